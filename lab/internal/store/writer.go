package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/jmoiron/sqlx"
)

const (
	maxBatch   = 64
	maxLogSize = 64 << 20
	// checkpointPages in the log are copied into the file. SQLite would do that within
	// the commit, where the caller waits for it.
	checkpointPages = 1000
	// After checkpointDelay without a write, the log is copied into the file. If another
	// program then fills the disk, pruning can still use the log's space.
	checkpointDelay = time.Second
)

var errClosed = errors.New("the lab is closed")

// Write runs change in a transaction, which is on disk when Write returns nil.
// Concurrent changes share one commit, and when one of them fails the others
// run again. So change must be safe to repeat.
//
// It takes no context because a record is kept even when its caller has gone.
// It returns a [*Fault] rather than use the space that pruning needs.
func (s *Store) Write(change func(tx *Tx) error) error { return s.write(dataReserve, change) }

// write tries once more on a full disk, after freeing what space it can.
func (s *Store) write(leave reserve, change func(tx *Tx) error) error {
	err := s.submit(leave, change)
	if !isFull(err) {
		return err
	}
	if leave == noReserve {
		releaseSpare(s.dir)
	} else if s.CollectGarbage(context.Background()) != nil {
		return err
	}
	return s.submit(leave, change)
}

func (s *Store) submit(leave reserve, change func(tx *Tx) error) error {
	job := writeJob{change, leave, make(chan error, 1)}
	select {
	case s.writer.jobs <- job:
		return s.explain(<-job.done)
	case <-s.writer.stopping:
		return errClosed
	}
}

type writeJob struct {
	change func(*Tx) error
	leave  reserve
	done   chan error
}

// The writer owns the one connection that writes.
type writer struct {
	db *sqlx.DB
	tx Tx
	// damage is the first corruption that a write met. Later writes are refused, as they might spread it.
	damage            error
	nextTrim          time.Time
	jobs              chan writeJob
	stopping, stopped chan struct{}
}

func startWriter(ctx context.Context, path string) (*writer, error) {
	db := connect(path, fmt.Sprintf("%s&_journal_mode=WAL&_pragma=journal_size_limit(%d)&_pragma=temp_store(MEMORY)&_pragma=wal_autocheckpoint(0)",
		writeOptions, maxLogSize/2))
	conn, err := db.Connx(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	w := &writer{
		db: db, tx: Tx{conn: conn, path: path, prepared: map[string]*sqlx.Stmt{}},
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
	idle := time.NewTimer(0)
	for idle.Stop(); ; {
		select {
		case job := <-w.jobs:
			w.run(w.collectBatch(job))
			runtime.Gosched() // the callers go first
			w.checkpoint(checkpointPages)
			w.trimLog()
			idle.Reset(checkpointDelay)
		case <-idle.C:
			w.checkpoint(1)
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
		_, err = w.tx.run("BEGIN IMMEDIATE")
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
			_, _ = w.tx.run("ROLLBACK") // fails only when SQLite has already rolled back
		}
	}()
	w.tx.space = usableSpace(w.tx.path)
	for _, job := range batch {
		w.tx.leave = job.leave
		if err := job.change(&w.tx); err != nil {
			return err
		}
	}
	_, err = w.tx.run("COMMIT")
	return err
}

// checkpoint copies the log into the file if it has so many pages. The next write reports any fault.
func (w *writer) checkpoint(pages int) {
	var log struct{ Busy, Log, Checkpointed int }
	if w.damage == nil && w.tx.get(&log, "PRAGMA wal_checkpoint(NOOP)") == nil && log.Log >= pages {
		_, _ = w.tx.run("PRAGMA wal_checkpoint(PASSIVE)")
	}
}

// trimLog empties the write-ahead log when overlapping readers have kept it
// from wrapping, or when the disk is nearly full. It waits only briefly for
// readers, and tries again later.
func (w *writer) trimLog() {
	size := fileSize(w.tx.path + "-wal")
	needed := size >= maxLogSize || size > 0 && w.tx.space < lowSpace
	if !needed || time.Now().Before(w.nextTrim) {
		return
	}
	var blocked, pages, moved int
	_, _ = w.tx.conn.ExecContext(context.Background(), "PRAGMA busy_timeout = 200")
	err := w.tx.conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, &pages, &moved)
	_, _ = w.tx.conn.ExecContext(context.Background(), "PRAGMA busy_timeout = "+busyMillis)
	if err == nil && blocked != 0 {
		w.nextTrim = time.Now().Add(2 * time.Second)
	}
}
