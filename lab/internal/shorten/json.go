// Package shorten cuts a reply down to a number of values and of bytes.
package shorten

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/qlab/qlab/lab/internal/wording"
)

// Lists and objects up to these sizes are structure, such as a range or a
// reply's own fields, and are never shortened.
const (
	structuralItems  = 8
	structuralFields = 32
)

// Object copies decoded JSON with at most limit values in any one place, and
// with fewer if that takes more than maxSize bytes.
func Object(whole map[string]any, limit, maxSize int) (short map[string]any, shortened bool) {
	for ; ; limit /= 2 {
		s := shortener{limit: limit}
		short = s.object(whole)
		if limit == 0 || Size(short) <= maxSize {
			return short, s.shortened
		}
	}
}

type shortener struct {
	limit     int
	shortened bool
}

func (s *shortener) value(key string, value any) any {
	switch value := value.(type) {
	case string:
		return s.text(value)
	case []any:
		short := make([]any, s.keep(len(value), structuralItems))
		for i := range short {
			short[i] = s.value("", value[i])
		}
		return short
	case map[string]any:
		if counts, ok := asCounts(value); ok && key == "counts" {
			return Counts(counts, s.keep(len(counts), 0))
		}
		return s.object(value)
	}
	return value
}

func (s *shortener) object(whole map[string]any) map[string]any {
	short := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(whole))[:s.keep(len(whole), structuralFields)] {
		name := key
		if clipped := s.text(key); clipped != key {
			name = Key(key, len(clipped))
		}
		short[name] = s.value(key, whole[key])
	}
	return short
}

func (s *shortener) text(whole string) string {
	return wording.Clip(whole, 64*s.keep((len(whole)+63)/64, structuralItems))
}

// keep says how many of n things stay.
func (s *shortener) keep(n, least int) int {
	kept := min(n, max(s.limit, least))
	s.shortened = s.shortened || kept < n
	return kept
}

func asCounts(object map[string]any) (map[string]int, bool) {
	counts := make(map[string]int, len(object))
	for key, value := range object {
		number, _ := value.(json.Number)
		n, err := number.Int64()
		if err != nil {
			return nil, false
		}
		counts[key] = int(n)
	}
	return counts, true
}

// Counts keeps the limit outcomes that came most often.
func Counts(counts map[string]int, limit int) map[string]int {
	if len(counts) <= limit {
		return counts
	}
	type entry struct {
		outcome string
		shots   int
	}
	entries := make([]entry, 0, len(counts))
	for outcome, shots := range counts {
		entries = append(entries, entry{outcome, shots})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.shots != b.shots {
			return b.shots - a.shots
		}
		return cmp.Compare(a.outcome, b.outcome)
	})
	top := make(map[string]int, limit)
	for _, e := range entries[:limit] {
		top[e.outcome] = e.shots
	}
	return top
}

// Key returns the start of a long key and a hash of it all, so that keys which
// differ only at their ends stay apart.
func Key(whole string, maxStart int) string {
	sum := sha256.Sum256([]byte(whole))
	return fmt.Sprintf("%s #%x", wording.Clip(whole, maxStart), sum[:6])
}

// Text returns as much of text as takes maxSize bytes in JSON.
func Text(text string, maxSize int) string {
	short := wording.Clip(text, maxSize)
	for size := maxSize; Size(short) > maxSize+len(`"…"`); size = size * 7 / 8 {
		short = wording.Clip(text, size)
	}
	return short
}

// Size is the length of a value's JSON in a reply, or 0 if it has none.
func Size(value any) int {
	var size byteCounter
	encoder := json.NewEncoder(&size)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return 0 // the error is reported when the reply is sent
	}
	return int(size) - len("\n")
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
