package store

import (
	"context"
	"strings"
)

// A Filter chooses records. Empty and zero fields choose all.
type Filter struct {
	Kind, Type, Target, Status, Tag, Text, ParentID string
	// Since and Until bound the creation time in microseconds; Until is excluded.
	Since, Until int64
	// Before continues a list after the record with that Seq.
	Before int64
}

// List returns up to limit records that match, newest first.
func (s *Store) List(ctx context.Context, f Filter, limit int) ([]Header, error) {
	from, order := "records", "seq"
	var where []string
	var args []any
	add := func(condition string, arg any) { where, args = append(where, condition), append(args, arg) }

	switch {
	case strings.TrimSpace(f.Text) != "":
		match, err := s.match(ctx, f.Text)
		if err != nil || match == "" {
			return nil, err
		}
		from, order = "record_words CROSS JOIN records ON seq = record_words.rowid", "record_words.rowid"
		add("record_words MATCH ?", match)
		if f.Tag != "" {
			add("EXISTS (SELECT 1 FROM record_tags WHERE tag = ? AND record = seq)", f.Tag)
		}
	case f.Tag != "":
		from, order = "record_tags CROSS JOIN records ON seq = record", "record"
		add("tag = ?", f.Tag)
	}
	for _, column := range [][2]string{{"kind", f.Kind}, {"type", f.Type}, {"target", f.Target}, {"status", f.Status}} {
		if column[1] != "" {
			add(column[0]+" = ?", column[1])
		}
	}
	if f.ParentID != "" {
		add("parent_id != '' AND parent_id = ?", f.ParentID)
	}
	add(order+" >= ?", f.Since)
	if f.Until != 0 && (f.Before == 0 || f.Until < f.Before) {
		f.Before = f.Until
	}
	if f.Before != 0 {
		add(order+" < ?", f.Before)
	}

	var headers []Header
	err := s.all(ctx, &headers, "SELECT "+headerColumns+" FROM "+from+" WHERE "+strings.Join(where, " AND ")+
		" ORDER BY "+order+" DESC LIMIT ?", append(args, limit)...)
	return headers, err
}

// A Tally counts the records of one sort.
type Tally struct {
	Kind, Type, Target, Status string
	N                          int
}

// Tallies counts the records of every sort that there is.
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
