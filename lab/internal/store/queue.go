package store

import (
	"context"
	"time"
)

// Enqueue stores a record as work that outlives its process. With keep this
// process owns it from the start; otherwise it waits for a [Store.Claim].
func (s *Store) Enqueue(r *Record, keep bool) error {
	queued, owner := *r, ""
	queued.Status = Queued
	switch {
	case keep:
		owner = s.lease.owner
	case s.HasRole(Runner):
		queued.Summary = waitingForSlot
	default:
		queued.Summary = waitingForServer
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

// A Claimed record is one that this process has taken from the queue.
type Claimed struct {
	*Record
	// Crashes counts the owners that died on it in a row.
	Crashes int
	// Damage, unless nil, says why it must not be run.
	Damage error
}

const (
	unowned  = " FROM queue CROSS JOIN records ON seq = record WHERE owner IS NULL"
	leastRun = unowned + " AND tool IN (SELECT value FROM json_each(?)) ORDER BY longest_run, record LIMIT 1"
)

// Claim makes this process the owner of the oldest work that has none, or returns ErrNotFound.
func (s *Store) Claim(ctx context.Context, engine string) (Claimed, error) {
	return s.claimFirst(ctx, engine, "SELECT id, deaths"+unowned+" ORDER BY record LIMIT 1")
}

// ClaimLeastRun is Claim for the record of those tools whose longest run was shortest.
func (s *Store) ClaimLeastRun(ctx context.Context, engine string, tools []string) (Claimed, error) {
	return s.claimFirst(ctx, engine, "SELECT id, deaths"+leastRun, jsonList(tools))
}

// LeastRun returns the longest run of the record that ClaimLeastRun would take.
func (s *Store) LeastRun(ctx context.Context, tools []string) (longest time.Duration, err error) {
	err = s.get(ctx, &longest, "SELECT longest_run"+leastRun, jsonList(tools))
	return longest, err
}

func (s *Store) claimFirst(ctx context.Context, engine, query string, args ...any) (claimed Claimed, err error) {
	var next struct {
		ID     string
		Deaths int
	}
	// Looking first keeps an idle process from ever taking the write lock.
	if err := s.get(ctx, &next, query, args...); err != nil {
		return claimed, err
	}
	var row recordRow
	err = s.Write(func(tx *Tx) error {
		if err := tx.get(&next, query, args...); err != nil {
			return err
		}
		if err := tx.claim(next.ID, s.lease.owner, engine); err != nil {
			return err
		}
		return tx.get(&row, recordByID, next.ID)
	})
	if err != nil {
		return claimed, err
	}
	return Claimed{&row.Record, next.Deaths, row.verify()}, nil
}

func (tx *Tx) claim(id, owner, engine string) error {
	// One record never mixes the numbers of two engines.
	_, err := tx.exec("DELETE FROM sweep_parts WHERE record = (SELECT seq FROM records WHERE id = ? AND engine != ?)", id, engine)
	if err == nil {
		_, err = tx.exec("UPDATE records SET owner = ?, engine = ?, summary = '' WHERE id = ?", owner, engine, id)
	}
	return err
}

// Requeue returns a record that this process owns to the queue, and reports false
// if it is not background work. ran is how long it ran before it made way for
// another, or 0 at a shutdown.
func (s *Store) Requeue(seq int64, ran time.Duration) (queued bool, err error) {
	summary := "its process shut down: " + waitingForServer
	if ran > 0 {
		summary = "it made way for shorter work: " + waitingForSlot
	}
	err = s.write(noReserve, func(tx *Tx) (err error) {
		queued, err = tx.changed(`UPDATE records SET status = 'queued', owner = NULL, summary = ?
			WHERE seq = (SELECT record FROM queue WHERE record = ?) AND owner = ?`, summary, seq, s.lease.owner)
		if queued {
			_, err = tx.exec("UPDATE queue SET longest_run = max(longest_run, ?) WHERE record = ?", int64(ran), seq)
		}
		return err
	})
	return queued, err
}

// The summaries of a record that no process has taken.
const (
	waitingForServer = "waiting for qlab serve or qlab mcp to take it"
	waitingForSlot   = "waiting for its turn in the queue"
)

// UpdateWaiting makes the summaries of queued records say whether a process runs the queue.
func (s *Store) UpdateWaiting(ctx context.Context) error {
	from, to := waitingForSlot, waitingForServer
	if s.HasRole(Runner) {
		from, to = to, from
	}
	const stale = "SELECT seq" + unowned + " AND instr(summary, ?1)"
	var needed bool
	if err := s.get(ctx, &needed, "SELECT EXISTS ("+stale+")", from); err != nil || !needed {
		return err
	}
	return s.write(noReserve, func(tx *Tx) error {
		_, err := tx.exec("UPDATE records SET summary = replace(summary, ?1, ?2) WHERE seq IN ("+stale+")", from, to)
		return err
	})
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

// AcquireRole tells the processes that share the directory that this one has a role.
func (s *Store) AcquireRole(role Role) error { return s.lease.publish(string(role), "") }

// HasRole reports whether any running process has the role.
func (s *Store) HasRole(role Role) bool {
	for _, owner := range s.lease.owners(string(role)) {
		if s.lease.alive(owner) {
			return true
		}
	}
	return false
}
