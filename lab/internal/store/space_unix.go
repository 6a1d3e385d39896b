//go:build linux || darwin || freebsd

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

func diskFree(dir string) (uint64, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return 0, err
	}
	if disk.Blocks == 0 {
		return 0, unix.ENOTSUP // some file systems report no sizes at all
	}
	return uint64(disk.Bavail) * uint64(disk.Bsize), nil //nolint:unconvert // the types differ between systems
}

func isOnDiskOf(file *os.File, dir string) bool {
	var own, other unix.Stat_t
	return unix.Fstat(int(file.Fd()), &own) == nil && unix.Stat(dir, &other) == nil && own.Dev == other.Dev
}
