// Package store keeps the lab's records in one SQLite file, which any number of
// processes may share. Every SQL statement of qlab is in this package.
//
// Reads use a pool of connections. Writes go through [Store.Write] to a single
// connection, and are on disk when it returns.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	fileName    = "lab.db"
	busyMillis  = "30000"
	readOptions = "_busy_timeout=" + busyMillis + "&_dqs=0&_error_rc=1&_query_only=1"
	// On macOS an ordinary sync stops at the drive's cache. Other systems ignore fullfsync.
	syncOptions  = "_synchronous=FULL&_pragma=fullfsync(1)"
	writeOptions = "_busy_timeout=" + busyMillis + "&_dqs=0&_error_rc=1&_foreign_keys=1&_txlock=immediate&" + syncOptions
	maxReaders   = 8
)

// ErrNotFound reports that no such record, array or version exists.
var ErrNotFound = errors.New("not found")

// A Store is an open lab.db. It is safe for concurrent use.
type Store struct {
	dir, path string
	read      *sqlx.DB
	writer    *writer
	lease     *lease
}

// Open opens the database in dir, creating or migrating it as needed. A file
// that is damaged, foreign or from a newer qlab is refused untouched.
func Open(ctx context.Context, dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, path: filepath.Join(dir, fileName)}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data directory: %w", err)
	}
	if freeIn(dir) < spareSize/2 {
		releaseSpare(dir) // SQLite needs a little space to open the log
	}
	if err := prepare(ctx, s.path); err != nil {
		return nil, s.explain(err)
	}
	s.lease, err = takeLease(dir)
	if err != nil {
		return nil, err
	}
	s.writer, err = startWriter(ctx, s.path)
	if err != nil {
		s.lease.release()
		return nil, s.explain(err)
	}
	restoreSpare(dir)
	s.read = connect(s.path, readOptions)
	s.read.SetMaxOpenConns(maxReaders)
	s.read.SetMaxIdleConns(maxReaders)
	return s, nil
}

// Close finishes the writes under way and closes the file.
func (s *Store) Close() error {
	defer s.lease.release()
	return errors.Join(s.read.Close(), s.writer.stop())
}

// connect returns a pool, which touches the file only when first used.
func connect(path, options string) *sqlx.DB {
	// As a URI, because the driver cuts a plain name at its first '?'.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return sqlx.MustOpen("sqlite", uri.String())
}

const diskFull = "the disk that holds %s is full: free some space, or run `qlab prune`"

// A Fault is a failure of the file or the disk, worded for the user.
type Fault struct {
	advice string
	cause  error
}

func (f *Fault) Error() string { return fmt.Sprintf("%s (%v)", f.advice, f.cause) }
func (f *Fault) Unwrap() error { return f.cause }

// explain turns the driver's errors into ones that a caller or a user can act on.
func (s *Store) explain(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	cause, ok := errors.AsType[*sqlite.Error](err)
	if _, explained := errors.AsType[*Fault](err); !ok || explained {
		return err
	}
	advice := "cannot use %s"
	switch cause.Code() & 0xff {
	case sqlite3.SQLITE_FULL:
		advice = diskFull
	case sqlite3.SQLITE_IOERR:
		advice = "cannot read or write %s: the disk may be full or failing"
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		advice = "cannot write to %s: make it and its directory writable, or choose another --data-dir"
	case sqlite3.SQLITE_CORRUPT:
		advice = "%s is damaged: restore a backup, or move it aside"
	case sqlite3.SQLITE_NOTADB:
		advice = "%s is damaged or is not a qlab database: restore a backup, or move it aside"
	case sqlite3.SQLITE_BUSY:
		advice = "another program has held %s locked for too long: close it and try again"
	}
	return &Fault{fmt.Sprintf(advice, s.path), err}
}

func isDamage(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code()&0xff == sqlite3.SQLITE_CORRUPT
}

// get reads one row. Once a statement's first row is in, the driver cannot be
// interrupted, so every query is written to be short.
func (s *Store) get(ctx context.Context, dest any, query string, args ...any) error {
	return s.explain(s.read.GetContext(ctx, dest, query, args...))
}

// all reads every row of a query.
func (s *Store) all(ctx context.Context, dest any, query string, args ...any) error {
	return s.explain(s.read.SelectContext(ctx, dest, query, args...))
}
