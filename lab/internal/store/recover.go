package store

import "context"

// Recover cleans up after processes that died: their work from the queue goes
// back there, their other records become interrupted, and their half-written
// arrays become garbage.
func (s *Store) Recover(ctx context.Context) error {
	var owners []string
	err := s.all(ctx, &owners, `SELECT owner FROM records WHERE status IN ('queued', 'running') AND owner IS NOT NULL
		UNION SELECT owner FROM arrays WHERE record IS NULL AND owner IS NOT NULL`)
	if err != nil {
		return err
	}
	for _, owner := range owners {
		if s.lease.alive(owner) {
			continue
		}
		if err := s.write(noReserve, func(tx *Tx) error { return tx.releaseOwner(owner) }); err != nil {
			return err
		}
	}
	s.lease.removeDead()
	s.removeAbandonedBackup()
	return s.UpdateWaiting(ctx)
}

func (tx *Tx) releaseOwner(owner string) error {
	const (
		owned   = " WHERE status IN ('queued', 'running') AND owner = ?"
		stopped = "'the process that was running this stopped before it finished'"
	)
	for _, statement := range []string{
		// A record whose summary says what it was waiting for was not running, so it did not cause the crash.
		"UPDATE queue SET deaths = deaths + 1 WHERE record IN (SELECT seq FROM records" + owned + " AND summary = '')",
		"UPDATE records SET status = 'queued', owner = NULL, summary = 'its process died: " + waitingForServer + "'" +
			owned + " AND seq IN (SELECT record FROM queue)",
		"UPDATE records SET status = 'interrupted', owner = NULL, error_code = 'INTERRUPTED', error = " + stopped + ", summary = " + stopped + owned,
		"UPDATE arrays SET owner = NULL WHERE record IS NULL AND owner = ?",
	} {
		if _, err := tx.exec(statement, owner); err != nil {
			return err
		}
	}
	return nil
}
