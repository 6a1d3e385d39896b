package store

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/qlab/qlab/lab/internal/array"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one that says %q", err, phrase)
	}
}

// openIn opens a store that the test need not close.
func openIn(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() {
		select {
		case <-s.writer.stopping:
		default:
			must(t, s.Close())
		}
	})
	return s
}

func newRecord(id string) *Record {
	return &Record{Header: Header{ID: id, Created: time.Now().UnixMicro(), Kind: "circuit", Status: Success}, Source: "source of " + id}
}

// add stores a record with a complex array for each of contents, named a, b and so on.
func add(t *testing.T, s *Store, r *Record, contents ...[]byte) []Stored {
	t.Helper()
	must(t, s.Finish(t.Context(), r, arraysOf(contents...), nil))
	stored, err := s.Arrays(t.Context(), r.Seq)
	must(t, err)
	return stored
}

func arraysOf(contents ...[]byte) (arrays []array.Array) {
	for i, raw := range contents {
		info := array.Info{Name: string(rune('a' + i)), DType: array.Complex128, Width: 16, Shape: []int{len(raw) / 16}}
		arrays = append(arrays, array.Array{Info: info, Data: bytes.NewReader(raw)})
	}
	return arrays
}

// noise does not compress.
func noise(size int) []byte {
	raw := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(raw)
	return raw
}

func readAll(t *testing.T, a Stored) []byte {
	t.Helper()
	raw, err := io.ReadAll(a.Open(t.Context()))
	must(t, err)
	return raw
}

func number(t *testing.T, s *Store, query string) (n int) {
	t.Helper()
	must(t, s.get(t.Context(), &n, query))
	return n
}

func execute(t *testing.T, s *Store, statement string) {
	t.Helper()
	must(t, s.Write(func(tx *Tx) error {
		_, err := tx.exec(statement)
		return err
	}))
}

// problems is all that Examine finds.
func problems(t *testing.T, s *Store) string {
	t.Helper()
	checks, err := s.Examine(t.Context())
	must(t, err)
	var all []string
	for _, c := range checks {
		all = append(all, c.Problems...)
	}
	return strings.Join(all, "\n")
}

func wantUndamaged(t *testing.T, s *Store) {
	t.Helper()
	if found := problems(t, s); found != "" {
		t.Error(found)
	}
}
