package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab/internal/array"
)

func sampleEntries() []Entry {
	return []Entry{
		{Record: *samples()[0], Progress: 1, Setup: `{"seed":7}`, Arrays: sampleArrays()},
		{Record: *samples()[1], Setup: `{"seed":7}`},
	}
}

func archiveOf(t *testing.T, batches ...[]Entry) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := NewArchiveWriter(&out, "the lab")
	must(t, err)
	for _, entries := range batches {
		must(t, w.Write(entries))
	}
	must(t, w.Close())
	return out.Bytes()
}

// describe reads entries, arrays and all, into text that can be compared.
func describe(entries []Entry) string {
	var out strings.Builder
	for _, e := range entries {
		fmt.Fprintln(&out, e.Progress, e.Setup)
		fmt.Fprintln(&out, JSON(&out, &e.Record, e.Arrays))
	}
	return out.String()
}

func readArchive(archive []byte) (content string, err error) {
	r, err := OpenArchive(bytes.NewReader(archive), &content)
	for err == nil {
		var entries []Entry
		entries, err = r.Next()
		if err == nil {
			content += describe(entries)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return content, err
}

func TestArchiveRoundTrip(t *testing.T) {
	got, err := readArchive(archiveOf(t, sampleEntries(), sampleEntries()[:1]))
	must(t, err)
	if want := "the lab" + describe(sampleEntries()) + describe(sampleEntries()[:1]); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDamageAnywhereIsNoticed(t *testing.T) {
	archive := archiveOf(t, sampleEntries())
	sound, _ := readArchive(archive)
	for i := range archive {
		if _, err := readArchive(archive[:i]); err == nil {
			t.Errorf("accepted when cut to %d of %d bytes", i, len(archive))
		}
		flipped := bytes.Clone(archive)
		flipped[i] ^= 1 << (i % 8)
		if got, err := readArchive(flipped); err == nil && got != sound {
			t.Errorf("misread with byte %d changed", i)
		}
	}
}

func TestMalformedRecordsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Entry){
		"malformed id":         func(e *Entry) { e.ID = "../a" },
		"malformed parameters": func(e *Entry) { e.Params = "[]" },
		`array "counts"`:       func(e *Entry) { e.Arrays[0].Name = "counts" },
		`array "../a"`:         func(e *Entry) { e.Arrays[0].Name = "../a" },
		"unfinished":           func(e *Entry) { e.Status = "running" },
		`array "outcomes"`:     func(e *Entry) { e.Arrays[0].DType = array.Float64 },
	} {
		entries := sampleEntries()
		spoil(&entries[0])
		if _, err := readArchive(archiveOf(t, entries)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
