package lab

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
)

func historyTools() []Tool {
	return []Tool{{
		Name: "history_list", Title: "List records", ReadOnly: true, Idempotent: true,
		Description: "List the records of validations, runs and exercise checks, newest first. Filters combine. " +
			"Pass next_cursor as cursor for the next page.",
		method: typed((*Lab).History),
	}, {
		Name: "history_annotate", Title: "Annotate a record", Destructive: true, Idempotent: true,
		Description: "Replace a record's notes, its tags, or both. What is left out stays as it is; an empty value clears it.",
		method:      typed((*Lab).annotate),
	}, {
		Name: "history_compare", Title: "Compare records", ReadOnly: true, Idempotent: true,
		Description: "Compare records with the first of them: the settings that differ, the distance between counts, " +
			"the fidelity between statevectors, and how many standard errors apart fitted values are.",
		method: typed((*Lab).compare),
	}, {
		Name: "history_replay", Title: "Replay a record",
		Description: "Run a record again as it was frozen, with its source, seed, device state and calibration, " +
			"and say whether the new record is identical. Calibration and progress stay as they are.",
		method: typed((*Lab).replay),
	}}
}

// A Filter chooses records. Empty fields choose all.
type Filter struct {
	Kind     string `json:"kind" enum:"@kinds"`
	Type     string `json:"type" help:"What was run, such as qasm or an experiment's name."`
	Target   string `json:"target" help:"What it ran on, such as a qubit or a backend."`
	Status   string `json:"status" enum:"awaiting_approval,queued,running,success,failed,cancelled,interrupted"`
	Tag      string `json:"tag"`
	Text     string `json:"text" help:"Words that must all be in the notes, tags, summary or source."`
	Since    string `json:"since" help:"An RFC 3339 time, a date in UTC, or an age such as 90m, 24h or 7d."`
	Until    string `json:"until" help:"As since. A date includes its whole day."`
	ParentID string `json:"parent_id" help:"Only the steps and replays of this record."`
}

// A HistoryQuery asks for one page of records.
type HistoryQuery struct {
	Filter
	// Limit is 20 when it is 0.
	Limit  int    `json:"limit" default:"20" min:"1" help:"Most records in the reply, up to 1000."`
	Cursor string `json:"cursor" help:"The next_cursor of the page before."`
}

// A HistoryPage is the reply of history_list.
type HistoryPage struct {
	Records []Entry `json:"records"`
	// NextCursor is nil on the last page.
	NextCursor *string `json:"next_cursor"`
}

// An Entry is a record as a list shows it.
type Entry struct {
	ExperimentID string    `json:"experiment_id"`
	Kind         string    `json:"kind"`
	Type         string    `json:"type"`
	Target       string    `json:"target"`
	Timestamp    time.Time `json:"timestamp"`
	Status       string    `json:"status"`
	// Progress runs from 0 to 1, and is nil once the record has finished.
	Progress *float64 `json:"progress,omitempty"`
	Summary  string   `json:"summary"`
	Tags     []string `json:"tags"`
}

func entryOf(h store.Header) Entry {
	entry := Entry{
		ExperimentID: h.ID, Kind: h.Kind, Type: h.Type, Target: h.Target, Timestamp: time.UnixMicro(h.Created).UTC(),
		Status: h.Status, Summary: h.Summary, Tags: h.Tags,
	}
	if !h.Finished() {
		entry.Progress = &h.Progress
	}
	return entry
}

const defaultPageSize, maxPageSize = 20, 1000

func (l *Lab) pageFilter(query HistoryQuery) (filter store.Filter, limit int, err error) {
	filter, err = l.storeFilter(query.Filter)
	if err == nil && query.Cursor != "" {
		filter.Before, err = strconv.ParseInt(query.Cursor, 10, 64)
		if err != nil || filter.Before <= 0 {
			err = refuse(codeInvalidArgument, "cursor '%.60s' is not a next_cursor of history_list", query.Cursor)
		}
	}
	return filter, min(cmp.Or(max(query.Limit, 0), defaultPageSize), maxPageSize), err
}

// History is history_list.
func (l *Lab) History(ctx context.Context, query HistoryQuery) (*HistoryPage, error) {
	filter, limit, err := l.pageFilter(query)
	if err != nil {
		return nil, err
	}
	headers, err := l.store.List(ctx, filter, limit+1)
	page, size := &HistoryPage{}, 0
	for i, h := range headers {
		entry := entryOf(h)
		if limit == defaultPageSize {
			size += shorten.Size(entry)
		}
		if i == limit || i > 0 && size > replyBudget {
			page.NextCursor = new(strconv.FormatInt(headers[i-1].Seq, 10))
			break
		}
		page.Records = append(page.Records, entry)
	}
	return page, err
}

func (l *Lab) storeFilter(f Filter) (store.Filter, error) {
	filter := store.Filter{
		Kind: f.Kind, Type: f.Type, Target: f.Target, Status: f.Status, Tag: strings.TrimSpace(f.Tag), Text: f.Text, ParentID: f.ParentID,
	}
	var err error
	if filter.Since, _, err = l.timeSpan("since", f.Since); err != nil {
		return filter, err
	}
	_, filter.Until, err = l.timeSpan("until", f.Until)
	return filter, err
}

// timeSpan reads a time as the span of microseconds that it covers. Both ends
// are 0 when the text is empty.
func (l *Lab) timeSpan(name, text string) (first, after int64, err error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, 0, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.UnixMicro(), max(day.AddDate(0, 0, 1).UnixMicro(), 1), nil
	}
	at, ok := l.pointInTime(text)
	if !ok {
		return 0, 0, refuse(codeInvalidArgument, "%s '%.60s' is not a time: write 2026-03-01, 2026-03-01T14:30:00Z, or an age such as 24h or 7d",
			name, text)
	}
	return at.UnixMicro(), max(at.UnixMicro()+1, 1), nil
}

func (l *Lab) pointInTime(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at, true
		}
	}
	for suffix, days := range map[string]int{"d": 1, "w": 7} {
		if count, ok := strings.CutSuffix(text, suffix); ok {
			n, err := strconv.ParseUint(count, 10, 20)
			return l.now().UTC().AddDate(0, 0, -days*int(n)), err == nil
		}
	}
	age, err := time.ParseDuration(text)
	return l.now().Add(-age), err == nil && age >= 0
}
