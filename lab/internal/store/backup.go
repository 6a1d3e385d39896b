package store

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Backup copies the database, as it is at one moment, to a file that works as
// a lab.db. Writers go on meanwhile.
func (s *Store) Backup(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: name the file to write", path)
	}
	// Replacing a database under its log would damage it, and this lab's has one now.
	if _, err := os.Stat(path + "-wal"); err == nil || s.owns(path) {
		return fmt.Errorf("%s is a database in use: choose another name", path)
	}
	// An import under way would be copied in part.
	lock, err := s.lockImports(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	db := connect(s.path, "mode=ro&_busy_timeout="+busyMillis)
	defer db.Close()
	err = writeAtomically(path, func(temp string) error {
		_, err := db.ExecContext(ctx, "VACUUM INTO ?", temp)
		return err
	})
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err // its path is the temp's
	}
	if err != nil {
		return fmt.Errorf("cannot back up to %s: %w", path, err)
	}
	return nil
}

// owns reports whether path is the database or its log, by any name.
func (s *Store) owns(path string) bool {
	other, err := os.Stat(path)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if own, ownErr := os.Stat(s.path + suffix); err == nil && ownErr == nil && os.SameFile(own, other) {
			return true
		}
	}
	return false
}
