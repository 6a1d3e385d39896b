package store

import "context"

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
