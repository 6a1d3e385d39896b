package store

import (
	"errors"
	"testing"
)

func TestRecoveryEndsOnlyTheWorkOfDeadProcesses(t *testing.T) {
	dir := t.TempDir()
	dead, living, observer := openIn(t, dir), openIn(t, dir), openIn(t, dir)
	contents := noise(batchSize + (maxPacking+1)*chunkSize)
	var staged []Staged
	for _, s := range []*Store{dead, living} {
		must(t, s.Begin(newRecord(s.lease.owner)))
		var err error
		staged, err = s.stage(t.Context(), arraysOf(contents), dataReserve)
		must(t, err)
	}
	must(t, dead.Close())
	must(t, observer.Recover(t.Context()))
	must(t, observer.CollectGarbage(t.Context()))

	for owner, want := range map[string]string{dead.lease.owner: Interrupted, living.lease.owner: Running} {
		if h, err := observer.Header(t.Context(), owner); err != nil || h.Status != want {
			t.Errorf("a record is %s (%v), want %s", h.Status, err, want)
		}
	}
	if n := number(t, observer, "SELECT count(*) FROM arrays"); n != 1 || number(t, observer, "SELECT count(*) FROM history_arrays") != 0 {
		t.Errorf("%d arrays are left, want only the living one's, and that unseen", n)
	}
	h, err := living.Header(t.Context(), living.lease.owner)
	must(t, err)
	must(t, living.Write(func(tx *Tx) error { return tx.Attach(h.Seq, staged) }))
	wantUndamaged(t, observer)
}

func TestRecordTakenFromItsProcessIsNotOverwritten(t *testing.T) {
	s := openIn(t, t.TempDir())
	r := newRecord("r")
	must(t, s.Begin(r))
	must(t, s.Report(&r.Header))
	must(t, s.Write(func(tx *Tx) error { return tx.releaseOwner(s.lease.owner) }))
	r.Status = Success
	for _, err := range []error{s.Report(&r.Header), s.Confirm(t.Context(), r.Seq), s.Finish(t.Context(), r, arraysOf(noise(16)), nil)} {
		if !errors.Is(err, ErrTaken) {
			t.Errorf("got %v, want ErrTaken", err)
		}
	}
	if number(t, s, "SELECT count(*) FROM arrays") != 0 {
		t.Error("its array was kept")
	}
}

func TestNotesAddedDuringARunSurviveIt(t *testing.T) {
	s := openIn(t, t.TempDir())
	r := newRecord("r")
	must(t, s.Begin(r))
	must(t, s.Write(func(tx *Tx) error {
		_, err := tx.Annotate("r", new("meanwhile"), &[]string{"late"})
		return err
	}))
	r.Status = Success
	add(t, s, r)
	if found, err := s.List(t.Context(), Filter{Text: "meanwhile", Tag: "late", Status: Success}, 2); len(found) != 1 {
		t.Errorf("found %v (%v)", found, err)
	}
}

func TestServerURLLastsAsLongAsItsProcess(t *testing.T) {
	dir := t.TempDir()
	server, other := openIn(t, dir), openIn(t, dir)
	must(t, server.Announce("http://127.0.0.1:1"))
	before := other.ServerURL()
	must(t, server.lease.lock.Close()) // as a kill does, leaving the files
	if after := other.ServerURL(); before != "http://127.0.0.1:1" || after != "" {
		t.Errorf("got %q, then %q", before, after)
	}
}
