package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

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
	return s.writeOwned("UPDATE records SET status = ?, progress = ?, summary = ? WHERE seq = ? AND owner = ?",
		h.Status, h.Progress, h.Summary, h.Seq, s.lease.owner)
}

// writeOwned runs a statement that needs no new space. It returns ErrTaken if no row changes.
func (s *Store) writeOwned(statement string, args ...any) error {
	var owned bool
	err := s.write(noReserve, func(tx *Tx) (err error) {
		owned, err = tx.changed(statement, args...)
		return err
	})
	if err == nil && !owned {
		return ErrTaken
	}
	return err
}

// TakeOver makes the caller the only one who may finish an unfinished record. Its
// owner, even in this process, gets ErrTaken from then on. So does TakeOver, if
// the record has ended or another caller has taken it over.
func (s *Store) TakeOver(r *Record) error {
	owner := s.lease.owner + takeOverMark + rand.Text()[:8]
	err := s.writeOwned(`UPDATE records SET owner = ? WHERE seq = ? AND status NOT IN ('success', 'failed', 'cancelled', 'interrupted')
		AND instr(coalesce(owner, ''), ?) = 0`, owner, r.Seq, takeOverMark)
	if err == nil {
		r.takenBy = owner
	}
	return err
}

// takeOverMark separates a process's lease from the caller within it.
const takeOverMark = "+"

func (s *Store) ownerOf(r *Record) string { return cmp.Or(r.takenBy, s.lease.owner) }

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
	leave := reserveFor(r, arrays)
	staged, err := s.stage(ctx, arrays, leave)
	if err != nil {
		return err
	}
	before := r.Seq
	err = s.write(leave, func(tx *Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		if before == 0 {
			err = tx.Insert(r, "")
		} else {
			err = tx.updateOutcome(r, s.ownerOf(r))
		}
		if err != nil {
			return err
		}
		return tx.Attach(r.Seq, staged)
	})
	if err != nil {
		r.Seq = before
		s.discard(staged)
	}
	return err
}

func reserveFor(r *Record, arrays []array.Array) reserve {
	switch {
	case r.ErrorCode != "" && r.Seq != 0 && len(arrays) == 0:
		return noReserve
	case r.ErrorCode != "" || slices.ContainsFunc(arrays, isDestructive):
		return failureReserve
	}
	return dataReserve
}

// updateOutcome writes a stored record's outcome, and picks up any notes and tags
// that it was given meanwhile.
func (tx *Tx) updateOutcome(r *Record, owner string) error {
	err := tx.update(r, `UPDATE records SET status = ?, progress = ?, owner = NULL, summary = ?, error_code = ?, error = ?, results = ?, target = ?
		WHERE seq = ? AND status IN ('queued', 'running', 'awaiting_approval') AND owner = ? RETURNING notes, tags`,
		r.Status, r.Progress, r.Summary, r.ErrorCode, r.Error, r.Results, r.Target, r.Seq, owner)
	if errors.Is(err, ErrNotFound) {
		return ErrTaken
	}
	if err != nil {
		return err
	}
	if err := errors.Join(tx.updateChecksum(r.Seq), tx.unindex(r)); err != nil {
		return err
	}
	return tx.index(r)
}
