package store

import (
	"context"
	"errors"

	"github.com/qlab/qlab/lab/internal/array"
)

// ErrTaken reports that a record is no longer owned by this process: it was
// cancelled, or given to another.
var ErrTaken = errors.New("the record is no longer running in this process")

// Begin stores a record that this process owns, as running unless its status is queued.
func (s *Store) Begin(r *Record) error {
	begun := *r
	if begun.Status != Queued {
		begun.Status = Running
	}
	if err := s.Write(func(tx *Tx) error { return tx.Insert(&begun, s.lease.owner) }); err != nil {
		return err
	}
	r.Seq, r.Status = begun.Seq, begun.Status
	return nil
}

// Report notes the status, progress and summary of a record under way. It
// returns ErrTaken when the work should stop.
func (s *Store) Report(h *Header) error {
	var owned bool
	err := s.Write(func(tx *Tx) (err error) {
		owned, err = tx.changed("UPDATE records SET status = ?, progress = ?, summary = ? WHERE seq = ? AND owner = ?",
			h.Status, h.Progress, h.Summary, h.Seq, s.lease.owner)
		return err
	})
	if err == nil && !owned {
		return ErrTaken
	}
	return err
}

// Confirm returns ErrTaken like Report, but writes nothing.
func (s *Store) Confirm(ctx context.Context, seq int64) error {
	err := s.get(ctx, &seq, "SELECT seq FROM records WHERE seq = ? AND owner = ?", seq, s.lease.owner)
	if errors.Is(err, ErrNotFound) {
		return ErrTaken
	}
	return err
}

// Finish commits a record's outcome in one transaction with its arrays and with the
// writes of also, which may be nil. The record is new, or owned by this process.
func (s *Store) Finish(ctx context.Context, r *Record, arrays []array.Array, also func(*Tx) error) error {
	return s.finish(ctx, r, arrays, also, s.lease.owner)
}

// Overrule is Finish for an unfinished record of any process, or of none. Its
// owner stops when it next reports.
func (s *Store) Overrule(ctx context.Context, r *Record, arrays []array.Array) error {
	return s.finish(ctx, r, arrays, nil, anyOwner)
}

const anyOwner = ""

func (s *Store) finish(ctx context.Context, r *Record, arrays []array.Array, also func(*Tx) error, owner string) error {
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
			err = tx.updateOutcome(r, owner)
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

// updateOutcome writes a stored record's outcome, and picks up any notes and tags
// that it was given meanwhile.
func (tx *Tx) updateOutcome(r *Record, owner string) error {
	err := tx.get(r, `UPDATE records SET status = ?, progress = ?, owner = NULL, summary = ?, error_code = ?, error = ?, results = ?
		WHERE seq = ? AND status IN ('queued', 'running') AND ? IN (owner, '') RETURNING notes, tags`,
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
