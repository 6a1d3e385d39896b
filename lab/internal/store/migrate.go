package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"

	"github.com/qlab/qlab/migrations"
)

// applicationID is "qlab" in ASCII, in the header field that SQLite keeps for it.
const applicationID = 0x716c6162

// skipBackupVariable lets a lab on a nearly full disk be upgraded, and so be pruned.
const skipBackupVariable = "QLAB_SKIP_UPGRADE_BACKUP"

// schema is a variable so that a test can add a migration.
var schema fs.FS = migrations.Files

// prepare brings the file at path to this version's schema. goose has no lock
// for SQLite, so processes that start together take turns by a file lock.
func prepare(ctx context.Context, path string) error {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot write to the data directory; make it writable, or choose another --data-dir: %w", err)
	}
	defer lock.Close()

	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Size() == 0 && isAlone(path):
		return create(ctx, path)
	case err != nil:
		return err
	case info.Size() == 0:
		return fmt.Errorf("%s is damaged: it is empty, though a lab has been used here: restore a backup, or delete it to start a new lab", path)
	case info.Mode()&0o200 == 0:
		// SQLite would leave a log with the same mode, which would block writes even after the fix.
		return fmt.Errorf("%s is read-only: make it writable, or choose another --data-dir", path)
	}
	version, err := inspect(ctx, path)
	if err != nil {
		return err
	}
	files, err := fs.Glob(schema, "*.sql")
	if err != nil {
		return err
	}
	switch latest := len(files); {
	case version > latest:
		return fmt.Errorf("%s was written by a newer qlab (schema %d; this one knows up to %d): upgrade qlab", path, version, latest)
	case version < latest:
		return upgrade(ctx, path, version)
	}
	return nil
}

// isAlone reports whether the directory holds none of the files that a lab in use leaves.
func isAlone(path string) bool {
	entries, _ := os.ReadDir(filepath.Dir(path))
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := entry.Name()
		return name == leaseDir || strings.HasPrefix(name, fileName) && name != fileName && name != fileName+".lock"
	})
}

// inspect returns the file's schema version, without writing to it.
func inspect(ctx context.Context, path string) (version int, err error) {
	db := connect(path, "mode=ro&"+readOptions)
	defer db.Close()
	var id int
	if err := db.GetContext(ctx, &id, "PRAGMA application_id"); err != nil {
		return 0, err
	}
	if id != applicationID {
		return 0, fmt.Errorf("%s is not a qlab database: move it aside, or choose another --data-dir", path)
	}
	err = db.GetContext(ctx, &version, "SELECT coalesce(max(version_id), 0) FROM goose_db_version")
	return version, err
}

// create builds a new database beside path and renames it, so that a crash
// leaves a whole one or none.
func create(ctx context.Context, path string) error {
	for _, suffix := range []string{"-wal", "-shm"} {
		// A deleted database's log would be replayed into the new one.
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return writeAtomically(path, func(temp string) error {
		db := connect(temp, "_dqs=0&_error_rc=1&_synchronous=OFF")
		db.SetMaxOpenConns(1)
		// In this order: WAL would fix the page size, and the first table the vacuum mode.
		_, err := db.ExecContext(ctx, fmt.Sprintf(`PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL;
			PRAGMA journal_mode = MEMORY; PRAGMA application_id = %d`, applicationID))
		if err == nil {
			err = migrate(ctx, db)
		}
		if err == nil {
			_, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		}
		return errors.Join(err, db.Close())
	})
}

// upgrade migrates an older database, after copying it as it is.
func upgrade(ctx context.Context, path string, version int) error {
	db := connect(path, writeOptions)
	defer db.Close()
	if os.Getenv(skipBackupVariable) == "" {
		if err := copyDatabase(ctx, db, fmt.Sprintf("%s.schema-%d.backup", path, version)); err != nil {
			return fmt.Errorf("cannot back up %s before upgrading it (%w): free some space, or set %s=1 to upgrade without a copy",
				path, err, skipBackupVariable)
		}
	}
	if err := migrate(ctx, db); err != nil {
		return err
	}
	return addSetupChecksums(ctx, db)
}

func migrate(ctx context.Context, db *sqlx.DB) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.DB, schema, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

const tempSuffix = ".partial"

// removeTemporary removes whatever an unfinished writeAtomically left.
func removeTemporary(path string) {
	_ = os.Remove(path + tempSuffix)
	_ = os.Remove(path + tempSuffix + "-journal")
}

// writeAtomically has write fill a private, empty file, and renames that to path
// once it is on disk.
func writeAtomically(path string, write func(temp string) error) error {
	temp := path + tempSuffix
	removeTemporary(path)
	file, err := os.OpenFile(temp, os.O_CREATE|os.O_TRUNC|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer removeTemporary(path)
	err = write(temp)
	if err == nil {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // makes the new name survive a power cut, where the system can
		_ = dir.Close()
	}
	return nil
}
