package store

import (
	"cmp"
	"context"
	"errors"
)

// An Approval lets a record's measurement start, once, until it expires.
type Approval struct {
	// ID is the record's, and Folder its script's, or empty for a worker's.
	ID, Folder string
	Expires    int64
}

// Approve queues a record that awaits approval, with its new summary and results.
// It returns ErrTaken if the record no longer does.
func (tx *Tx) Approve(r *Record, folder string, expires int64) error {
	waiting, err := tx.changed("UPDATE records SET status = 'queued', summary = ?, results = ? WHERE seq = ? AND status = ? AND owner IS NULL",
		r.Summary, r.Results, r.Seq, AwaitingApproval)
	if err != nil || !waiting {
		return cmp.Or(err, ErrTaken)
	}
	r.Status = Queued
	if _, err := tx.exec("INSERT INTO approvals VALUES (?, ?, ?)", r.Seq, folder, expires); err != nil {
		return err
	}
	return errors.Join(tx.unindex(r), tx.index(r))
}

// EndUnstarted stores the last status of a measurement that has not started. It
// returns ErrTaken if it has started or ended.
func (tx *Tx) EndUnstarted(r *Record) error {
	const owner = "ending" // only within this transaction
	unowned, err := tx.changed("UPDATE records SET owner = ? WHERE seq = ? AND status IN (?, ?) AND owner IS NULL", owner, r.Seq, AwaitingApproval, Queued)
	if err != nil || !unowned {
		return cmp.Or(err, ErrTaken)
	}
	return tx.updateOutcome(r, owner)
}

// Approvals lists those of the measurements that have not started, oldest first.
func (s *Store) Approvals(ctx context.Context) (approvals []Approval, err error) {
	err = s.all(ctx, &approvals, `SELECT id, folder, expires FROM approvals CROSS JOIN records ON seq = record
		WHERE status = 'queued' AND owner IS NULL ORDER BY record`)
	return approvals, err
}

// Measuring reports whether any process is running a record of the tool.
func (s *Store) Measuring(ctx context.Context, tool string) (busy bool, err error) {
	err = s.get(ctx, &busy, anyRunning, tool)
	return busy, err
}

const anyRunning = "SELECT EXISTS (SELECT 1 FROM records WHERE status = 'running' AND tool = ?)"

// StartMeasurement uses up a record's approval, and makes this process its owner.
// The record is in no queue, so if this process dies it becomes interrupted.
// It returns ErrTaken if the approval is gone, or another measurement is running.
func (s *Store) StartMeasurement(id string, now int64, also func(*Tx, *Record) error) (r *Record, err error) {
	err = s.Write(func(tx *Tx) (err error) {
		if r, err = tx.Record(id); err != nil {
			return err
		}
		var busy bool
		if err := tx.get(&busy, anyRunning, r.Tool); err != nil || busy {
			return cmp.Or(err, ErrTaken)
		}
		started, err := tx.changed(`UPDATE records SET status = 'running', owner = ?, summary = 'measuring'
			WHERE seq = (SELECT record FROM approvals WHERE record = ? AND expires > ?) AND status = 'queued' AND owner IS NULL`, s.lease.owner, r.Seq, now)
		if err != nil || !started {
			return cmp.Or(err, ErrTaken)
		}
		r.Status = Running
		if _, err := tx.exec("DELETE FROM approvals WHERE (SELECT status FROM records WHERE seq = record) != 'queued'"); err != nil {
			return err
		}
		return also(tx, r)
	})
	return r, err
}

// ReportResults stores what a running record has so far. It returns ErrTaken when the work should stop.
func (s *Store) ReportResults(seq int64, results JSON) error {
	return s.writeOwned("UPDATE records SET results = ? WHERE seq = ? AND owner = ?", results, seq, s.lease.owner)
}
