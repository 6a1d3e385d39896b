package store

import (
	"context"
	"errors"

	"github.com/qlab/qlab/lab/internal/array"
)

// ErrTaken reports that a record is no longer this process's to finish: it was
// cancelled, or given to another.
var ErrTaken = errors.New("the record is no longer running in this process")

// Begin stores a record as running in this process.
func (s *Store) Begin(r *Record) error {
	running := *r
	running.Status = Running
	if err := s.Write(func(tx *Tx) error { return tx.Insert(&running, s.lease.owner) }); err != nil {
		return err
	}
	r.Seq, r.Status = running.Seq, Running
	return nil
}

// Report notes a running record's progress. It returns ErrTaken when the work
// should stop.
func (s *Store) Report(id string, progress float64) error {
	var ours bool
	err := s.Write(func(tx *Tx) (err error) {
		ours, err = tx.changed("UPDATE records SET progress = ? WHERE id = ? AND status = 'running' AND owner = ?",
			progress, id, s.lease.owner)
		return err
	})
	if err == nil && !ours {
		return ErrTaken
	}
	return err
}

// Finish commits a record's outcome together with its arrays and with whatever
// also writes, if that is not nil: all of it becomes visible, or none. The
// record is either new, or running in this process.
func (s *Store) Finish(ctx context.Context, r *Record, arrays []array.Array, also func(*Tx) error) error {
	staged, err := s.Stage(ctx, arrays)
	if err != nil {
		return err
	}
	before := r.Seq
	err = s.Write(func(tx *Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		if before == 0 {
			err = tx.Insert(r, "")
		} else {
			err = tx.conclude(r, s.lease.owner)
		}
		if err != nil {
			return err
		}
		return tx.Attach(r.Seq, staged)
	})
	if err != nil {
		r.Seq = before
		s.Discard(staged)
	}
	return err
}

// conclude writes a running record's outcome, and picks up any notes and tags
// that it was given meanwhile.
func (tx *Tx) conclude(r *Record, owner string) error {
	err := tx.get(r, `UPDATE records SET status = ?, progress = ?, owner = NULL, summary = ?, error_code = ?, error = ?, results = ?
		WHERE seq = ? AND status = 'running' AND owner = ? RETURNING notes, tags`,
		r.Status, r.Progress, r.Summary, r.ErrorCode, r.Error, r.Results, r.Seq, owner)
	if errors.Is(err, ErrNotFound) {
		return ErrTaken
	}
	if err != nil {
		return err
	}
	if err := tx.unindex(r); err != nil {
		return err
	}
	return tx.index(r)
}
