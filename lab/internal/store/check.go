package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
)

// maxProblems bounds what one check reports.
const maxProblems = 100

// A Check is one examination of the database, and what it found wrong.
type Check struct {
	Name     string
	Problems []string
}

// sqlChecks each select a sentence for every problem.
var sqlChecks = []struct{ name, query string }{
	// In a schema with views the whole check may pass over the free list. That of sqlite_schema never does.
	{"file structure", `SELECT * FROM (SELECT * FROM pragma_integrity_check UNION SELECT * FROM pragma_integrity_check('sqlite_schema'))
		WHERE integrity_check != 'ok'`},
	{"references", `SELECT format('row %d of %s refers to a missing row of %s', rowid, "table", parent) FROM pragma_foreign_key_check`},
	{"records", `SELECT 'record ' || id || ' has malformed parameters, results or tags' FROM records
			WHERE NOT (json_valid(params) AND json_valid(results) AND json_valid(tags))
		UNION ALL SELECT 'record ' || id || ' is missing from the search index' FROM records
			WHERE seq NOT IN (SELECT id FROM record_words_docsize)
		UNION ALL SELECT format('the count of %s %s records is wrong', status, type) FROM (
			SELECT kind, type, target, status, -n AS n FROM tallies
			UNION ALL SELECT kind, type, target, status, count(*) FROM records NOT INDEXED GROUP BY 1, 2, 3, 4)
			GROUP BY kind, type, target, status HAVING sum(n) != 0`},
	{"calibration", `SELECT format('calibration %d is malformed', version) FROM calibrations WHERE NOT (json_valid(calibration) AND json_valid(device))
		UNION ALL SELECT 'the device is malformed' FROM device WHERE NOT json_valid(state)`},
}

// Examine reads the whole database and checks all that can be checked. It
// changes nothing, and fails only when ctx ends: what cannot be read is a problem.
func (s *Store) Examine(ctx context.Context) ([]Check, error) {
	var checks []Check
	add := func(name string, problems []string, err error) {
		if err != nil {
			problems = append(problems, s.explain(err).Error())
		}
		checks = append(checks, Check{name, problems})
	}
	// A connection of its own, since FTS5 checks the index against what a connection has cached.
	fresh := connect(s.path, readOptions)
	defer fresh.Close()
	for _, c := range sqlChecks {
		var problems []string
		err := fresh.SelectContext(ctx, &problems, c.query+" LIMIT ?", maxProblems)
		add(c.name, problems, err)
	}
	problems, err := s.examineTexts(ctx)
	add("source checksums", problems, err)
	problems, err = s.examineRecords(ctx)
	add("record checksums", problems, err)
	problems, err = s.examineSetups(ctx)
	add("calibration checksums", problems, err)
	problems, err = s.examineArrays(ctx)
	add("array checksums", problems, err)
	add("imports", nil, s.examineImports())
	return checks, ctx.Err()
}

func (s *Store) examineTexts(ctx context.Context) (problems []string, err error) {
	rows, err := s.read.QueryContext(ctx, "SELECT id, sha256, CAST(body AS BLOB) FROM texts")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for len(problems) < maxProblems && rows.Next() {
		var id int64
		var want, body []byte
		if err := rows.Scan(&id, &want, &body); err != nil {
			return problems, err
		}
		if sum := sha256.Sum256(body); string(sum[:]) == string(want) {
			continue
		}
		var users []string
		err := s.all(ctx, &users, `SELECT 'record ' || id || ': its source or frozen device has the wrong checksum'
			FROM records WHERE source_id = ?1 OR setup_id = ?1 LIMIT ?2`, id, maxProblems-len(problems))
		problems = append(problems, users...)
		if err != nil {
			return problems, err
		}
	}
	return problems, rows.Err()
}

func (s *Store) examineRecords(ctx context.Context) (problems []string, err error) {
	rows, err := s.read.QueryxContext(ctx, "SELECT "+rowColumns+" FROM records")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for len(problems) < maxProblems && ctx.Err() == nil && rows.Next() {
		var row recordRow
		if err := rows.StructScan(&row); err != nil || !row.checksumMatches() {
			problems = append(problems, fmt.Sprintf("record %s: its parameters, results or labels have the wrong checksum", row.ID))
		}
	}
	return problems, rows.Err()
}

func (s *Store) examineArrays(ctx context.Context) (problems []string, err error) {
	for page, err := range s.IDPages(ctx, Filter{}) {
		if err != nil {
			return problems, err
		}
		arrays, err := s.OpenArrays(ctx, page)
		if err != nil {
			return problems, err
		}
		for _, r := range page {
			for _, a := range arrays[r.Seq] {
				_, err := io.Copy(io.Discard, a.Data)
				if fault, ok := errors.AsType[*Fault](err); ok {
					err = fault.cause
				}
				if err != nil && s.stillHas(ctx, r.Seq, a.Name) {
					problems = append(problems, fmt.Sprintf("record %s: a chunk of the array %s is damaged: %v", r.ID, a.Name, err))
				}
				if len(problems) == maxProblems {
					return problems, nil
				}
			}
			delete(arrays, r.Seq) // frees the readers' buffers
		}
	}
	return problems, nil
}

// stillHas reports false for an array that was pruned while it was being read.
func (s *Store) stillHas(ctx context.Context, seq int64, name string) bool {
	var id int64
	return !errors.Is(s.get(ctx, &id, "SELECT id FROM arrays WHERE record = ? AND name = ?", seq, name), ErrNotFound)
}
