package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab/internal/array"
)

// limitDisk makes dir look like a disk of that size, and returns what is free on it.
func limitDisk(t *testing.T, dir string, size int64) (free func() int64) {
	free = func() int64 {
		left := size
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			left -= fileSize(path)
			return nil
		})
		return left
	}
	freeSpace = func(string) (uint64, error) { return uint64(max(free(), 0)), nil }
	t.Cleanup(func() { freeSpace = diskFree })
	return free
}

func TestEveryWriterLeavesTheReserve(t *testing.T) {
	accept := func(r io.Reader) error { return nil }
	large := func(i int) []byte { return noise(300<<10 + 16*i) }
	for name, write := range map[string]func(s *Store, sweep *Record, i int) error{
		"array": func(s *Store, _ *Record, i int) error {
			return s.Finish(t.Context(), newRecord(fmt.Sprint(i)), arraysOf(large(i)), nil)
		},
		"source": func(s *Store, _ *Record, i int) error {
			r := newRecord(fmt.Sprint(i))
			r.Source += strings.Repeat(" ", 300<<10)
			return s.Enqueue(r, false)
		},
		"sweep": func(s *Store, sweep *Record, i int) error { return s.SavePart(sweep.Seq, Span{i, 1}, large(i)) },
		"merge": func(s *Store, _ *Record, i int) error {
			_, err := s.Merge(t.Context(), []Incoming{{*newRecord(fmt.Sprint(i)), arraysOf(large(i))}})
			return err
		},
		"import": func(s *Store, _ *Record, i int) error {
			return s.Import(t.Context(), strings.NewReader(strings.Repeat("x", i<<20)), accept, accept, accept)
		},
		"backup": func(s *Store, _ *Record, i int) error {
			return s.Backup(t.Context(), filepath.Join(s.dir, fmt.Sprint(i)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			free := limitDisk(t, dir, int64(dataReserve)+8<<20)
			s, sweep := openIn(t, dir), newRecord("sweep")
			must(t, s.Enqueue(sweep, true))
			var err error
			written := 0
			for ; err == nil && written < 100; written++ {
				err = write(s, sweep, written)
			}
			const rowOverhead = 512 << 10
			if !isFull(err) || written < 3 || free() < int64(dataReserve)-rowOverhead {
				t.Fatalf("write %d gave %v, with %d bytes free", written, err, free())
			}
			failed := newRecord("failed")
			failed.Status, failed.ErrorCode = Failed, "STORAGE_ERROR"
			add(t, s, failed)
			wantUndamaged(t, s)
		})
	}
}

func TestStoredRecordCanEndOnAFullDisk(t *testing.T) {
	s, r := openIn(t, t.TempDir()), newRecord("r")
	must(t, s.Begin(r))
	limitDisk(t, s.dir, 0)
	must(t, s.Report(&r.Header))
	r.Status = Success
	wantError(t, s.Finish(t.Context(), r, nil, nil), "is full")
	r.Status, r.ErrorCode = Cancelled, "CANCELLED"
	must(t, s.TakeOver(r))
	add(t, s, r)
}

func TestTakeOverShutsOutTheOwnerAndOtherCallers(t *testing.T) {
	s, owners := openIn(t, t.TempDir()), newRecord("r")
	must(t, s.Enqueue(owners, true))
	must(t, s.SavePart(owners.Seq, Span{0, 1}, noise(16)))
	first, second := *owners, *owners
	must(t, s.TakeOver(&first))
	must(t, s.Recover(t.Context()))
	for i, err := range []error{
		s.TakeOver(&second), s.SavePart(owners.Seq, Span{1, 1}, nil), s.DeletePart(owners, Span{0, 1}), s.Finish(t.Context(), owners, nil, nil),
	} {
		if !errors.Is(err, ErrTaken) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	must(t, s.DeletePart(&first, Span{0, 1}))
	first.Status = Cancelled
	add(t, s, &first)
}

func TestDestructiveArrayIsReadLastAndKeepsItsPlace(t *testing.T) {
	s, r := openIn(t, t.TempDir()), newRecord("r")
	arrays, shared := arraysOf(noise(16), noise(16)), strings.NewReader("read first      read second     ")
	arrays = []array.Array{{Info: arrays[0].Info, Data: Destructive{shared}}, {Info: arrays[1].Info, Data: shared}}
	must(t, s.Finish(t.Context(), r, arrays, nil))
	stored, err := s.Arrays(t.Context(), r.Seq)
	must(t, err)
	if got := stored[0].Name + string(readAll(t, stored[0])); got != "aread second     " {
		t.Errorf("got %q", got)
	}
}

func TestUpgradeWithNoSpaceForABackupSaysWhatToDo(t *testing.T) {
	dir := filepath.Dir(closedLab(t))
	withMigration(t, "CREATE TABLE later (x);")
	limitDisk(t, dir, int64(dataReserve))
	_, err := Open(t.Context(), dir)
	wantError(t, err, skipBackupVariable)
	t.Setenv(skipBackupVariable, "1")
	number(t, openIn(t, dir), "SELECT count(*) FROM later")
}

func TestFilesOfAKilledBackupAreRemoved(t *testing.T) {
	s, target := openIn(t, t.TempDir()), filepath.Join(t.TempDir(), "copy.db")
	for name, text := range map[string]string{s.backupNote(): target, target: "old", target + tempSuffix: "", target + tempSuffix + "-journal": ""} {
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	count := func() int {
		must(t, s.Recover(t.Context()))
		files, _ := filepath.Glob(target + "*")
		return len(files)
	}
	running, err := s.lockImports(t.Context())
	must(t, err)
	during := count()
	must(t, running.Close())
	if after := count(); during != 3 || after != 1 {
		t.Errorf("%d files during the backup and %d after it, want 3 and 1", during, after)
	}
}

func TestCommitsAreFullySynced(t *testing.T) {
	must(t, openIn(t, t.TempDir()).Write(func(tx *Tx) error {
		var full, level int
		err := errors.Join(tx.get(&full, "PRAGMA fullfsync"), tx.get(&level, "PRAGMA synchronous"))
		if full != 1 || level != 2 {
			t.Errorf("fullfsync is %d and synchronous %d, want 1 and 2", full, level)
		}
		return err
	}))
}
