// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const maxLinks = 40

// Write gives write a temporary file beside path, and moves it into place only
// if write succeeds. A file that is already there keeps its permissions and its
// owner, and a symbolic link stays a link; a new file gets perm, less the umask.
// A device or a pipe, which cannot be replaced, is written directly.
func Write(path string, perm fs.FileMode, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case old.IsDir():
		return fmt.Errorf("%s is a directory; name a file", path)
	case !old.Mode().IsRegular():
		return writeThrough(path, write)
	case old.Mode().Perm()&0o200 == 0:
		return fmt.Errorf("%s is read-only; make it writable first", path)
	default:
		perm = old.Mode().Perm()
	}
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	dir, _ := filepath.Split(target)
	temp, err := createTemp(dir, perm)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(temp.path)
	defer temp.Close()
	if old != nil {
		keepOwner(temp.File, old)
		_ = temp.Chmod(perm) // undoes the umask, where the file system has permissions
	}
	err = write(temp.File)
	if err == nil {
		err = temp.finish()
	}
	if own, ok := errors.AsType[*fs.PathError](err); ok && own.Path == temp.Name() {
		return fmt.Errorf("cannot write %s: %w", path, own.Err)
	} else if err != nil {
		return err
	}
	return os.Rename(temp.path, target)
}

func writeThrough(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// followLinks differs from [filepath.EvalSymlinks] in accepting a link whose
// target does not exist yet.
func followLinks(path string) (string, error) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			// Not Join: cleaning ".." is wrong where the directory is itself a link.
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return "", fmt.Errorf("%s: too many symbolic links", path)
}
