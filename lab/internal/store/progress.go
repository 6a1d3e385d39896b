package store

import "context"

// A Standing is what one learner has done on one exercise.
type Standing struct {
	Learner  string `db:"learner" json:"learner"`
	Exercise string `db:"exercise" json:"exercise"`
	Attempts int    `db:"attempts" json:"attempts"`
	Failures int    `db:"failures" json:"failures"`
	// SolvedBy names the first attempt that passed, if one has.
	SolvedBy    string `db:"solved_by" json:"solved_by"`
	LastAttempt string `db:"last_attempt" json:"last_attempt"`
	LastActive  int64  `db:"last_active" json:"last_active"` // microseconds since 1970
}

// CountAttempt adds a checked answer to its learner's progress, and reports
// whether it is their first to pass. The record's type is the exercise, and its
// target the learner.
func (tx *Tx) CountAttempt(r *Record) (first bool, err error) {
	failures, solvedBy := 1, ""
	if r.Status == Success {
		failures, solvedBy = 0, r.ID
	}
	err = tx.update(&solvedBy, `INSERT INTO progress VALUES (?, ?, 1, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET attempts = attempts + 1, failures = failures + excluded.failures,
			solved_by = iif(solved_by = '', excluded.solved_by, solved_by),
			last_attempt = iif(excluded.last_active >= last_active, excluded.last_attempt, last_attempt),
			last_active = max(last_active, excluded.last_active)
		RETURNING solved_by`, r.Target, r.Type, failures, solvedBy, r.ID, r.Created)
	return solvedBy == r.ID, err
}

// CountInvalidAttempts counts a learner's stored answers to an exercise that did not compile.
func (s *Store) CountInvalidAttempts(ctx context.Context, learner, exercise string) (int, error) {
	var found []int64
	err := s.all(ctx, &found, `SELECT seq FROM records
		WHERE target = ? AND type = ? AND kind = 'exercise' AND NOT replay AND results LIKE '%"validation_error":%'`, learner, exercise)
	return len(found), err
}

// Standings reads one learner's progress.
func (s *Store) Standings(ctx context.Context, learner string) (standings []Standing, err error) {
	err = s.all(ctx, &standings, "SELECT * FROM progress WHERE learner = ?", learner)
	return standings, err
}

// AllStandings reads every learner's progress.
func (s *Store) AllStandings(ctx context.Context) (standings []Standing, err error) {
	err = s.all(ctx, &standings, "SELECT * FROM progress")
	return standings, err
}
