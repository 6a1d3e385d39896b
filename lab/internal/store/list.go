package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// A Filter chooses records. Empty and zero fields choose all.
type Filter struct {
	Kind, Type, Target, Status, Tag, Text, ParentID string
	// Since and Until bound the creation time in microseconds; Until is excluded.
	Since, Until int64
	// Before continues a list after the record with that Seq.
	Before int64
	// Strict is for deleting. A tag's letter case must then match, and a word is
	// the start of others only if no record has it whole.
	Strict bool
}

// List returns up to limit records that match, newest first.
func (s *Store) List(ctx context.Context, f Filter, limit int) ([]Header, error) {
	q, err := s.plan(ctx, f)
	if q == nil {
		return nil, err
	}
	var headers []Header
	err = s.all(ctx, &headers, q.sql(headerColumns, "DESC"), append(q.args, f.Since, f.end(), limit)...)
	return headers, err
}

// end is the first Seq past those that the filter allows.
func (f Filter) end() int64 {
	return min(cmp.Or(f.Until, math.MaxInt64), cmp.Or(f.Before, math.MaxInt64))
}

// A query walks one index in time order and stops when its page is full.
type query struct {
	from, seq string
	where     []string
	args      []any
}

func (q *query) require(condition string, args ...any) {
	q.where, q.args = append(q.where, condition+" AND "), append(q.args, args...)
}

// sql takes three arguments after q.args: the first Seq, the end, and the limit.
func (q *query) sql(columns, direction string) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s%[4]s >= ? AND %[4]s < ? ORDER BY %[4]s %s LIMIT ?",
		columns, q.from, strings.Join(q.where, ""), q.seq, direction)
}

// plan chooses the index for a filter, and returns nil if nothing can match.
// One condition has an index of its own. Several are intersected in the word
// index: walking the index of one and testing the others could read every
// record to fill a page.
func (s *Store) plan(ctx context.Context, f Filter) (*query, error) {
	q := &query{from: "records", seq: "seq"}
	for _, column := range [][2]string{{"kind", f.Kind}, {"type", f.Type}, {"target", f.Target}, {"status", f.Status}} {
		if column[1] != "" {
			q.require(column[0]+" = ?", column[1])
		}
	}
	columns := len(q.where)
	if f.ParentID != "" {
		q.from = "records INDEXED BY records_by_parent"
		q.require("parent_id != '' AND parent_id = ?", f.ParentID)
	}
	searching := strings.TrimSpace(f.Text) != ""
	tags, err := Tags{f.Tag}, error(nil)
	if f.Tag != "" && !f.Strict {
		tags, err = s.tagSpellings(ctx, f.Tag)
		if len(tags) == 0 {
			return nil, err
		}
	}
	if f.Tag != "" && len(tags) == 1 && columns == 0 && !searching && f.ParentID == "" {
		q.from, q.seq = "record_tags CROSS JOIN records ON seq = record", "record"
		q.require("tag = ?", tags[0])
		return q, nil
	}
	if f.Tag != "" {
		q.require("EXISTS (SELECT 1 FROM record_tags WHERE tag IN (SELECT value FROM json_each(?)) AND record = seq)", tags)
	}
	if !searching && (len(q.where) < 2 && f.Tag == "" || f.ParentID != "") {
		return q, nil
	}
	match, err := s.match(ctx, f, tags)
	switch {
	case err != nil:
		return nil, err
	case !f.Strict && startOfID.MatchString(strings.TrimSpace(f.Text)):
		q.requireID(strings.ToLower(strings.TrimSpace(f.Text)), match)
	case match == "":
		return nil, nil
	default:
		q.from, q.seq = "record_words CROSS JOIN records ON seq = record_words.rowid", "record_words.rowid"
		q.require("record_words MATCH ?", match)
	}
	return q, nil
}

var startOfID = regexp.MustCompile(`^\d{8}-\d{6}(-\w*)?$`)

// requireID allows the records whose id has that start, and those that mention it.
func (q *query) requireID(start, match string) {
	// The word index refuses an empty query, and no record has this word.
	match = cmp.Or(match, anyOf([]string{label("")}))
	q.from = "records NOT INDEXED"
	q.require(`seq IN (SELECT seq FROM records WHERE id >= ? AND id < ?
		UNION SELECT rowid FROM record_words WHERE record_words MATCH ?)`, start, start+"~", match)
}

// A Tally counts the records of one kind, type, target and status.
type Tally struct {
	Kind, Type, Target, Status string
	N                          int
}

// Tallies lists the tallies that are not zero.
func (s *Store) Tallies(ctx context.Context) ([]Tally, error) {
	var tallies []Tally
	err := s.all(ctx, &tallies, "SELECT * FROM tallies WHERE n > 0")
	return tallies, err
}

// Count counts the records.
func (s *Store) Count(ctx context.Context) (n int, err error) {
	err = s.get(ctx, &n, "SELECT coalesce(sum(n), 0) FROM tallies")
	return n, err
}
