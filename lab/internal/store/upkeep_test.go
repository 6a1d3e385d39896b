package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBackupWhileWriting(t *testing.T) {
	s := openIn(t, t.TempDir())
	contents := noise(2 * chunkSize)
	add(t, s, newRecord("r"), contents)
	done := make(chan error, 1)
	restored := t.TempDir()
	go func() { done <- s.Backup(t.Context(), filepath.Join(restored, fileName)) }()
	for i := 0; len(done) == 0; i++ {
		add(t, s, newRecord(fmt.Sprint(i)), noise(64))
	}
	must(t, <-done)

	copied := openIn(t, restored)
	wantUndamaged(t, copied)
	h, err := copied.Header(t.Context(), "r")
	must(t, err)
	if arrays, _ := copied.Arrays(t.Context(), h.Seq); len(arrays) != 1 || !bytes.Equal(readAll(t, arrays[0]), contents) {
		t.Error("the array changed")
	}
	if number(t, copied, "PRAGMA auto_vacuum") != 2 {
		t.Error("the copy cannot shrink")
	}
	for _, path := range []string{s.path, s.path + "-wal", copied.path} {
		wantError(t, s.Backup(t.Context(), path), "in use")
	}
}

func TestPruneReturnsSpaceAndKeepsWhatIsNeeded(t *testing.T) {
	s := openIn(t, t.TempDir())
	step := newRecord("step")
	step.ParentID = "running"
	must(t, s.Begin(newRecord("running")))
	add(t, s, step)
	add(t, s, newRecord("fitted"), noise(16))
	add(t, s, newRecord("large"), noise(4*chunkSize))
	add(t, s, newRecord("bare"))
	must(t, s.Write(func(tx *Tx) error {
		if err := tx.SetDevice(nil); err != nil {
			return err
		}
		_, err := tx.AddCalibration(Simulated, Version{Setup: Setup{Calibration: JSON(`{"values":{"Q0":{"t1_time":{"experiment_id":"fitted"}}}}`)}})
		return err
	}))
	for _, c := range []struct {
		arraysOnly, dryRun bool
		want               Pruned
		records, mebibytes int
	}{
		{false, true, Pruned{2, 1, 4 * chunkSize, 3}, 5, 4},
		{true, false, Pruned{1, 1, 4 * chunkSize, 3}, 5, 0},
		{false, false, Pruned{2, 0, 0, 3}, 3, 0},
	} {
		got, err := s.Prune(s.Pages(t.Context(), Filter{}), c.arraysOnly, c.dryRun)
		must(t, errors.Join(err, s.Shrink(t.Context())))
		if n := number(t, s, "SELECT count(*) FROM texts"); got != c.want || n != c.records || int(s.Size()>>20) != c.mebibytes {
			t.Errorf("%+v: got %+v, leaving %d sources in %d bytes", c, got, n, s.Size())
		}
	}
	wantUndamaged(t, s)
}

func TestExamineNamesEachKindOfDamage(t *testing.T) {
	for damage, want := range map[string]string{
		"UPDATE records SET results = '{'":                "record r has malformed",
		`UPDATE records SET results = '{"a":1}'`:          "record r: its parameters, results",
		"UPDATE texts SET body = 'other'":                 "record r: its source",
		"DELETE FROM record_words":                        "missing from the search index",
		"UPDATE tallies SET n = 5":                        "count of success",
		"INSERT INTO device VALUES (1, 'not json', NULL)": "device is malformed",
	} {
		s := openIn(t, t.TempDir())
		add(t, s, newRecord("r"))
		execute(t, s, damage)
		wantError(t, errors.New(problems(t, s)), want)
	}
	if problems(t, withPageOfNoise(t, "records_by_type")) == "" {
		t.Error("a page of noise went unnoticed")
	}
	const freePageCount = 36 // its place in the file's header
	path := closedLab(t)
	overwrite(t, path, freePageCount, []byte{0, 0, 0, 3})
	wantError(t, errors.New(problems(t, openIn(t, filepath.Dir(path)))), "Freelist")
}

func withPageOfNoise(t *testing.T, tableOrIndex string) *Store {
	const pageSize = 16384
	s := openIn(t, filepath.Dir(closedLab(t)))
	page := number(t, s, "SELECT rootpage FROM sqlite_schema WHERE name = '"+tableOrIndex+"'")
	must(t, s.Close())
	overwrite(t, s.path, int64(page-1)*pageSize, noise(pageSize))
	return openIn(t, s.dir)
}

func TestWritingStopsAtTheFirstDamage(t *testing.T) {
	s := withPageOfNoise(t, "chunks")
	wantError(t, s.Finish(t.Context(), newRecord("with"), arraysOf(noise(16)), nil), "is damaged")
	wantError(t, s.Finish(t.Context(), newRecord("without"), nil, nil), "is damaged")
	if number(t, s, "SELECT count(*) FROM records") != 1 {
		t.Error("the old record cannot be read, or a new one was written")
	}
}

func TestMergeAddsOnlyWhatIsMissing(t *testing.T) {
	s := openIn(t, t.TempDir())
	add(t, s, newRecord("old"), noise(16))
	for _, want := range []Merged{{Records: 1, Arrays: 2}, {}} {
		old := Incoming{*newRecord("old"), arraysOf(noise(32), noise(48))}
		old.Notes = "theirs"
		got, err := s.Merge(t.Context(), []Incoming{old, {*newRecord("new"), arraysOf(noise(64))}, {*newRecord("new"), arraysOf(noise(64))}})
		if err != nil || got != want {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
	}
	if number(t, s, "SELECT sum(length(data)) FROM chunks") != 16+48+64 || number(t, s, "SELECT count(*) FROM records WHERE notes != ''") != 0 {
		t.Error("what the lab had was replaced")
	}
}

func TestImportIsAppliedWholeOrNever(t *testing.T) {
	s := openIn(t, t.TempDir())
	var applied []byte
	apply := func(r io.Reader) (err error) {
		applied, err = io.ReadAll(r)
		return err
	}
	accept, refuse := func(io.Reader) error { return nil }, func(io.Reader) error { return errors.New("refused") }

	wantError(t, s.Import(t.Context(), strings.NewReader("unsound"), refuse, apply, apply), "refused")
	must(t, s.ResumeImport(apply))
	if applied != nil {
		t.Fatalf("%q was applied", applied)
	}

	if err := s.Import(t.Context(), strings.NewReader("sound"), accept, refuse, apply); !errors.Is(err, ErrImportPending) {
		t.Fatalf("got %v", err)
	}
	wantError(t, errors.New(problems(t, s)), "import could not be finished")
	must(t, openIn(t, s.dir).ResumeImport(apply))
	if _, err := os.Stat(s.journal()); string(applied) != "sound" || err == nil {
		t.Errorf("resumed with %q, and the journal's error is %v", applied, err)
	}
}
