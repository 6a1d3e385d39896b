package store

import (
	"context"
	"errors"
)

// Recover tidies up after processes that died: the records that they were
// running become interrupted, and their half-written arrays are given up.
func (s *Store) Recover(ctx context.Context) error {
	var owners []string
	err := s.all(ctx, &owners, `SELECT owner FROM records WHERE status = 'running' AND owner IS NOT NULL
		UNION SELECT owner FROM arrays WHERE record IS NULL AND owner IS NOT NULL`)
	if err != nil {
		return err
	}
	for _, owner := range owners {
		if s.lease.alive(owner) {
			continue
		}
		if err := s.Write(func(tx *Tx) error { return tx.abandon(owner) }); err != nil {
			return err
		}
	}
	s.lease.forgetDead()
	return nil
}

func (tx *Tx) abandon(owner string) error {
	const message = "the process that was running this stopped before it finished"
	_, err := tx.exec(`UPDATE records SET status = 'interrupted', owner = NULL, error_code = 'INTERRUPTED', error = ?1, summary = ?1
		WHERE status = 'running' AND owner = ?2`, message, owner)
	if err != nil {
		return err
	}
	_, err = tx.exec("UPDATE arrays SET owner = NULL WHERE record IS NULL AND owner = ?", owner)
	return err
}

// Sweep deletes the arrays that have neither a record nor an owner, a little
// at a time so that other writers get their turn.
func (s *Store) Sweep(ctx context.Context) error {
	const unwanted = "SELECT id FROM arrays WHERE record IS NULL AND owner IS NULL"
	for {
		var id int64
		if err := s.get(ctx, &id, unwanted+" LIMIT 1"); errors.Is(err, ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		err := s.Write(func(tx *Tx) error {
			_, err := tx.exec(`DELETE FROM chunks WHERE rowid IN (SELECT rowid FROM (
				SELECT rowid, sum(length(data)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
				FROM chunks WHERE array_id IN (`+unwanted+` LIMIT 2048) LIMIT 2048) WHERE bytes <= ?)`, 4*batchSize)
			if err != nil {
				return err
			}
			_, err = tx.exec(`DELETE FROM arrays WHERE id IN (` + unwanted + ` LIMIT 2048)
				AND NOT EXISTS (SELECT 1 FROM chunks WHERE array_id = arrays.id)`)
			return err
		})
		if err != nil {
			return err
		}
		yield()
	}
}
