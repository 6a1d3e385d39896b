package lab

import (
	"context"
	"strconv"
)

// A HistoryRow is a record as a page's list shows it.
type HistoryRow struct {
	Entry
	// Notes is the start of the record's notes.
	Notes string
	// ParentID is the record that this is a step of or, with Replay, repeats.
	ParentID string
	Replay   bool
	// Steps counts its own steps.
	Steps int
}

// ViewHistory is [Lab.History] for a page. It returns the cursor of the next
// page, or "". With foldSteps, a record's steps have no rows of their own.
func (l *Lab) ViewHistory(ctx context.Context, query HistoryQuery, foldSteps bool) (rows []HistoryRow, next string, err error) {
	filter, limit, err := l.pageFilter(query)
	if err != nil {
		return nil, "", err
	}
	stored, err := l.store.Rows(ctx, filter, foldSteps, limit+1)
	if len(stored) > limit {
		stored, next = stored[:limit], strconv.FormatInt(stored[limit-1].Seq, 10)
	}
	for _, r := range stored {
		rows = append(rows, HistoryRow{entryOf(r.Header), r.Notes, r.ParentID, r.Replay, r.Steps})
	}
	return rows, next, err
}

// CountMatches counts the records that a filter chooses, and stops at limit.
func (l *Lab) CountMatches(ctx context.Context, f Filter, limit int) (int, error) {
	filter, err := l.storeFilter(f)
	if err != nil {
		return 0, err
	}
	return l.store.CountMatches(ctx, filter, limit)
}
