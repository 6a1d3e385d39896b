package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jmoiron/sqlx"
)

const (
	maxBatch   = 64
	maxLogSize = 64 << 20
)

var errClosed = errors.New("the lab is closed")

// Write runs change in a transaction, which is on disk when Write returns nil.
// Concurrent changes share one commit, and when one of them fails the others
// run again. So change must be safe to repeat.
//
// It takes no context because a record is kept even when its caller has gone.
func (s *Store) Write(change func(tx *Tx) error) error {
	job := writeJob{change, make(chan error, 1)}
	select {
	case s.writer.jobs <- job:
		return s.explain(<-job.done)
	case <-s.writer.stopping:
		return errClosed
	}
}

type writeJob struct {
	change func(*Tx) error
	done   chan error
}

// The writer owns the one connection that writes.
type writer struct {
	db      *sqlx.DB
	tx      Tx
	logPath string
	// damage is the first corruption that a write met. Later writes are refused, as they might spread it.
	damage            error
	nextTrim          time.Time
	jobs              chan writeJob
	stopping, stopped chan struct{}
}

func startWriter(ctx context.Context, path string) (*writer, error) {
	db := connect(path, fmt.Sprintf("%s&_journal_mode=WAL&_pragma=journal_size_limit(%d)&_pragma=temp_store(MEMORY)",
		writeOptions, maxLogSize/2))
	conn, err := db.Connx(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	w := &writer{
		db: db, tx: Tx{conn: conn, prepared: map[string]*sqlx.Stmt{}}, logPath: path + "-wal",
		jobs: make(chan writeJob), stopping: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.serve()
	return w, nil
}

func (w *writer) stop() error {
	close(w.stopping)
	<-w.stopped
	for _, statement := range w.tx.prepared {
		_ = statement.Close() // closing the connection reports what matters
	}
	return errors.Join(w.tx.conn.Close(), w.db.Close())
}

func (w *writer) serve() {
	defer close(w.stopped)
	for {
		select {
		case job := <-w.jobs:
			w.run(w.collectBatch(job))
			w.trimLog()
		case <-w.stopping:
			return
		}
	}
}

// collectBatch adds the jobs that are already waiting. It never waits for more.
func (w *writer) collectBatch(first writeJob) []writeJob {
	batch := []writeJob{first}
	for len(batch) < maxBatch {
		select {
		case job := <-w.jobs:
			batch = append(batch, job)
		default:
			return batch
		}
	}
	return batch
}

func (w *writer) run(batch []writeJob) {
	err := w.damage
	if err == nil {
		_, err = w.tx.exec("BEGIN IMMEDIATE")
	}
	if err == nil {
		err = w.commit(batch)
		if isDamage(err) {
			w.damage = err
		} else if err != nil && len(batch) > 1 {
			for i := range batch {
				w.run(batch[i : i+1])
			}
			return
		}
	}
	for _, job := range batch {
		job.done <- err
	}
}

func (w *writer) commit(batch []writeJob) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error while writing: %v", cause)
		}
		if err != nil {
			_, _ = w.tx.exec("ROLLBACK") // fails only when SQLite has already rolled back
		}
	}()
	for _, job := range batch {
		if err := job.change(&w.tx); err != nil {
			return err
		}
	}
	_, err = w.tx.exec("COMMIT")
	return err
}

// trimLog empties the write-ahead log when overlapping readers have kept it
// from wrapping. It waits only briefly for them, and tries again later.
func (w *writer) trimLog() {
	if info, err := os.Stat(w.logPath); err != nil || info.Size() < maxLogSize || time.Now().Before(w.nextTrim) {
		return
	}
	var blocked, pages, moved int
	_, _ = w.tx.conn.ExecContext(context.Background(), "PRAGMA busy_timeout = 200")
	err := w.tx.conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, &pages, &moved)
	_, _ = w.tx.conn.ExecContext(context.Background(), "PRAGMA busy_timeout = "+busyMillis)
	if err != nil || blocked != 0 {
		w.nextTrim = time.Now().Add(2 * time.Second)
	}
}

// A Tx is the open transaction that [Store.Write] passes to a change.
type Tx struct {
	conn *sqlx.Conn
	// prepared keeps every statement, so queries must be constants.
	prepared map[string]*sqlx.Stmt
}

func (tx *Tx) statement(query string) (*sqlx.Stmt, error) {
	if statement, ok := tx.prepared[query]; ok {
		return statement, nil
	}
	statement, err := tx.conn.PreparexContext(context.Background(), query)
	if err == nil {
		tx.prepared[query] = statement
	}
	return statement, err
}

func (tx *Tx) exec(query string, args ...any) (sql.Result, error) {
	statement, err := tx.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

// changed runs a statement and reports whether it changed any row.
func (tx *Tx) changed(query string, args ...any) (bool, error) {
	result, err := tx.exec(query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// insert runs an INSERT and returns the new row's id.
func (tx *Tx) insert(query string, args ...any) (int64, error) {
	result, err := tx.exec(query, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

func (tx *Tx) get(dest any, query string, args ...any) error {
	statement, err := tx.statement(query)
	if err != nil {
		return err
	}
	err = statement.Get(dest, args...)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}
