package store

import (
	"context"
	"errors"
)

// Enqueue stores a record as work that outlives its process. With keep this
// process owns it from the start; otherwise it waits for a [Store.Claim].
func (s *Store) Enqueue(r *Record, keep bool) error {
	queued, owner := *r, ""
	queued.Status = Queued
	if keep {
		owner = s.lease.owner
	} else {
		queued.Summary = "waiting for qlab serve or qlab mcp to take it"
	}
	err := s.Write(func(tx *Tx) error {
		if err := tx.Insert(&queued, owner); err != nil {
			return err
		}
		_, err := tx.exec("INSERT INTO queue (record, deaths) VALUES (?, 0)", queued.Seq)
		return err
	})
	if err == nil {
		r.Seq, r.Status = queued.Seq, Queued
	}
	return err
}

// Claim makes this process the owner of the oldest work that has none, or
// returns ErrNotFound. deaths counts the owners that died on it in a row.
func (s *Store) Claim(ctx context.Context, engine string) (r *Record, deaths int, err error) {
	const oldest = "SELECT id, deaths FROM queue CROSS JOIN records ON seq = record WHERE owner IS NULL ORDER BY record LIMIT 1"
	var next struct {
		ID     string
		Deaths int
	}
	// Looking first keeps an idle process from ever taking the write lock.
	if err := s.get(ctx, &next, oldest); err != nil {
		return nil, 0, err
	}
	err = s.Write(func(tx *Tx) (err error) {
		r = nil
		err = tx.get(&next, oldest)
		if errors.Is(err, ErrNotFound) {
			return nil
		} else if err == nil {
			r, err = tx.claim(next.ID, s.lease.owner, engine)
		}
		return err
	})
	if err == nil && r == nil {
		err = ErrNotFound
	}
	return r, next.Deaths, err
}

func (tx *Tx) claim(id, owner, engine string) (*Record, error) {
	// One record never mixes the numbers of two engines.
	_, err := tx.exec("DELETE FROM sweep_parts WHERE record = (SELECT seq FROM records WHERE id = ? AND engine != ?)", id, engine)
	if err != nil {
		return nil, err
	}
	if _, err := tx.exec("UPDATE records SET owner = ?, engine = ?, summary = '' WHERE id = ?", owner, engine, id); err != nil {
		return nil, err
	}
	return tx.Record(id)
}

// HandBack returns a record that this process owns to the queue, and reports
// false if it is not background work.
func (s *Store) HandBack(seq int64) (queued bool, err error) {
	err = s.write(noReserve, func(tx *Tx) (err error) {
		queued, err = tx.changed(`UPDATE records SET status = 'queued', owner = NULL,
			summary = 'its process shut down: waiting for qlab serve or qlab mcp to take it'
			WHERE seq = (SELECT record FROM queue WHERE record = ?) AND owner = ?`, seq, s.lease.owner)
		return err
	})
	return queued, err
}

// Unfinished counts the records that are queued and those that are running.
func (s *Store) Unfinished(ctx context.Context) (queued, running int, err error) {
	var n struct{ Queued, Running int }
	err = s.get(ctx, &n, `SELECT coalesce(sum(n) FILTER (WHERE status = 'queued'), 0) AS queued,
		coalesce(sum(n) FILTER (WHERE status = 'running'), 0) AS running FROM tallies`)
	return n.Queued, n.Running, err
}

// A Role is a job that a process does until it exits.
type Role string

// The roles of the processes that take work from the queue.
const (
	Runner     Role = ".runner"
	Dispatcher Role = ".dispatcher"
)

// Assume tells the processes that share the directory that this one has a role.
func (s *Store) Assume(role Role) error { return s.lease.publish(string(role), "") }

// Filled reports whether any running process has the role.
func (s *Store) Filled(role Role) bool {
	for _, owner := range s.lease.owners(string(role)) {
		if s.lease.alive(owner) {
			return true
		}
	}
	return false
}
