package atomicfile

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// openUnnamed reports false if the file system, or a missing /proc, does not allow it.
func openUnnamed(dir string, perm fs.FileMode) (*os.File, bool) {
	file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil {
		return nil, false
	}
	if _, err := os.Stat(procPath(file)); err != nil {
		_ = file.Close()
		return nil, false
	}
	return file, true
}

func link(file *os.File, path string) error {
	if err := unix.Linkat(unix.AT_FDCWD, procPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &fs.PathError{Op: "link", Path: file.Name(), Err: err}
	}
	return nil
}

func procPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }
