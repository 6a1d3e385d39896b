package store

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

func diskFree(dir string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}

func isOnDiskOf(file *os.File, dir string) bool {
	path, err := filepath.Abs(file.Name())
	return err == nil && file != os.Stdout && strings.EqualFold(filepath.VolumeName(path), filepath.VolumeName(dir))
}
