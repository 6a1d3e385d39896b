package store

import (
	"fmt"
	"os"
	"syscall"
)

// reserve is the space that a large write must leave on the disk. On a disk
// with none, SQLite could not even delete, nor record that the write failed.
const reserve = 16 << 20

// freeSpace is a variable so that a test can fill the disk.
var freeSpace = diskFree

// checkSpace refuses to write size bytes if the disk cannot take them twice, in
// the log and in the file. Small writes just try.
func (s *Store) checkSpace(size int) error {
	if size < chunkSize {
		return nil
	}
	if free, err := freeSpace(s.dir); err == nil && free < uint64(2*size+reserve) {
		return &Fault{fmt.Sprintf(diskFull, s.path), fmt.Errorf("%w: %d MiB are free", syscall.ENOSPC, free>>20)}
	}
	return nil
}

// Path is the database's file.
func (s *Store) Path() string { return s.path }

// Size is the space that the database takes on disk, its log included.
func (s *Store) Size() (size int64) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(s.path + suffix); err == nil {
			size += info.Size()
		}
	}
	return size
}
