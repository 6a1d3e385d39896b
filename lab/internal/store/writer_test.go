package store

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
)

func TestRecordComesBackAsStored(t *testing.T) {
	s := openIn(t, t.TempDir())
	want := newRecord("r")
	want.Tags, want.Notes, want.Setup = Tags{"α", `"`}, "nul\x00 and '); DROP TABLE records; --", `{"a":1}`
	want.Seed, want.Params, want.Results = new(int64(1<<53-1)), JSON(`{"x":0.10}`), JSON(`{}`)
	add(t, s, want)
	if got, err := s.Record(t.Context(), "r"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
	if _, err := s.Record(t.Context(), "other"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a missing record gives %v", err)
	}
}

func TestSharedCommitIsolatesAFailure(t *testing.T) {
	s := openIn(t, t.TempDir())
	insert := func(id string, then func() error) writeJob {
		return writeJob{func(tx *Tx) error { return errors.Join(tx.Insert(newRecord(id), ""), then()) }, dataReserve, make(chan error, 1)}
	}
	fine := func() error { return nil }
	batch := []writeJob{
		insert("first", fine), insert("failing", func() error { return errors.New("refused") }),
		insert("panicking", func() error { panic("a bug") }), insert("last", fine),
	}
	w, err := startWriter(t.Context(), s.path)
	must(t, err)
	w.run(batch) // its own goroutine is idle
	must(t, w.stop())
	must(t, <-batch[0].done)
	wantError(t, <-batch[1].done, "refused")
	wantError(t, <-batch[2].done, "a bug")
	must(t, <-batch[3].done)
	if n := number(t, s, "SELECT count(*) FROM records"); n != 2 || number(t, s, "SELECT count(*) FROM records WHERE id IN ('first', 'last')") != 2 {
		t.Errorf("%d records were kept, want the first and the last", n)
	}
	wantUndamaged(t, s)
}

func TestWaitingWritesShareACommit(t *testing.T) {
	w := writer{jobs: make(chan writeJob, maxBatch+1)}
	for range cap(w.jobs) {
		w.jobs <- writeJob{}
	}
	if first, second := len(w.collectBatch(writeJob{})), len(w.collectBatch(writeJob{})); first != maxBatch || second != 3 {
		t.Errorf("batches of %d and %d, want %d and 3", first, second, maxBatch)
	}
}

func TestLogIsReusedUnderSteadyWrites(t *testing.T) {
	s := openIn(t, t.TempDir())
	for i := range 12 {
		add(t, s, newRecord(fmt.Sprint(i)), noise(4*chunkSize))
		if size := fileSize(s.path + "-wal"); size > maxLogSize/2 {
			t.Fatalf("after %d writes the log has %d bytes", i+1, size)
		}
	}
}

func TestStoresWritingTogetherLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			s, err := Open(t.Context(), dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			for j := range 20 {
				r := newRecord(fmt.Sprint(i, "-", j))
				r.Created = 1 // all at the same moment
				if err := s.Finish(t.Context(), r, arraysOf(noise(32)), nil); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	s := openIn(t, dir)
	if n, err := s.Count(t.Context()); n != 160 || err != nil {
		t.Errorf("%d records (%v), want 160", n, err)
	}
	wantUndamaged(t, s)
}

func TestClosedStoreRefusesWrites(t *testing.T) {
	s := openIn(t, t.TempDir())
	must(t, s.Close())
	wantError(t, s.Finish(t.Context(), newRecord("r"), nil, nil), "closed")
}
