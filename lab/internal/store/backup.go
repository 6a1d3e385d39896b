package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jmoiron/sqlx"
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
	s.removeBackupFiles()
	// The note lets the next process remove the copy if this one is killed.
	if absolute, err := filepath.Abs(path); err == nil && os.WriteFile(s.backupNote(), []byte(absolute), 0o600) == nil {
		defer s.removeBackupFiles()
	}
	err = copyDatabase(ctx, db, path)
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err // its path is the temp's
	}
	if err != nil {
		return fmt.Errorf("cannot back up to %s: %w", path, err)
	}
	return nil
}

func copyDatabase(ctx context.Context, db *sqlx.DB, path string) error {
	var size int64
	err := db.GetContext(ctx, &size, "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
	if err != nil {
		return err
	}
	if err := checkSpaceForCopy(path, size); err != nil {
		return err
	}
	return writeAtomically(path, func(temp string) error {
		_, err := db.ExecContext(ctx, "VACUUM INTO ?", temp)
		return err
	})
}

// backupNote is a file that holds the path of the backup under way.
func (s *Store) backupNote() string { return filepath.Join(s.dir, "backup.pending") }

// removeBackupFiles needs the import lock, which a running backup holds.
func (s *Store) removeBackupFiles() {
	if path, err := os.ReadFile(s.backupNote()); err == nil && filepath.IsAbs(string(path)) {
		removeTemporary(string(path))
	}
	_ = os.Remove(s.backupNote())
}

func (s *Store) removeAbandonedBackup() {
	if _, err := os.Stat(s.backupNote()); err != nil {
		return
	}
	lock := s.importLock()
	defer lock.Close()
	if idle, _ := lock.TryLock(); idle {
		s.removeBackupFiles()
	}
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
