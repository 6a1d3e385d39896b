package store

import "context"

// A Row is a record as a page's list shows it.
type Row struct {
	Header
	ParentID string `db:"parent_id"`
	Replay   bool   `db:"replay"`
	// Notes is the start of the notes.
	Notes string `db:"notes"`
	// Steps counts the records that are its steps.
	Steps int `db:"steps"`
}

const pageColumns = headerColumns + `, parent_id, replay, substr(notes, 1, 200) AS notes,
	(SELECT count(*) FROM records AS step INDEXED BY records_by_parent
		WHERE step.parent_id != '' AND step.parent_id = records.id AND NOT step.replay) AS steps`

// Rows is [Store.List] with more columns. withoutSteps leaves out the steps of
// records that still exist.
func (s *Store) Rows(ctx context.Context, f Filter, withoutSteps bool, limit int) ([]Row, error) {
	q, err := s.plan(ctx, f)
	if q == nil {
		return nil, err
	}
	if withoutSteps {
		q.require("(parent_id = ? OR replay OR NOT EXISTS (SELECT 1 FROM records AS parent WHERE parent.id = records.parent_id))", "")
	}
	var rows []Row
	err = s.all(ctx, &rows, q.sql(pageColumns, "DESC"), append(q.args, f.Since, f.end(), limit)...)
	return rows, err
}

// CountMatches counts the records that match, and stops at limit.
func (s *Store) CountMatches(ctx context.Context, f Filter, limit int) (n int, err error) {
	q, err := s.plan(ctx, f)
	if q == nil {
		return 0, err
	}
	err = s.get(ctx, &n, "SELECT count(*) FROM ("+q.sql("1", "DESC")+")", append(q.args, f.Since, f.end(), limit)...)
	return n, err
}
