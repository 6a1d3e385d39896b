package lab

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/qlab/qlab/lab/internal/compute"
)

// Lists and objects up to these sizes are structure, such as a range or a
// reply's own fields, and are never shortened.
const (
	structuralItems  = 8
	structuralFields = 32
)

// abridge is the last resort for a default reply that its tool could not foresee
// to be long, as when a call has a thousand observables. Its record has the rest.
func abridge(reply []byte) ([]byte, error) {
	if len(reply) <= replyBudget {
		return reply, nil
	}
	var whole map[string]any
	if err := decode(reply, &whole); err != nil {
		return nil, err
	}
	short, _ := shorten(whole, defaultLimit, replyBudget)
	short["truncated"], short["more"] = true, "qca_history_show with a larger limit gives the rest"
	return encode(short)
}

// shorten copies decoded JSON with at most limit values in any one place, and
// with fewer if that takes more than room bytes.
func shorten(whole map[string]any, limit, room int) (short map[string]any, shortened bool) {
	for ; ; limit /= 2 {
		s := shortener{limit: limit}
		short = s.object(whole)
		if limit <= 1 || sizeOf(short) <= room {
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
			return mostFrequent(counts, s.keep(len(counts), 0))
		}
		return s.object(value)
	}
	return value
}

func (s *shortener) object(whole map[string]any) map[string]any {
	short := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(whole))[:s.keep(len(whole), structuralFields)] {
		short[s.text(key)] = s.value(key, whole[key])
	}
	return short
}

func (s *shortener) text(whole string) string {
	return compute.Clip(whole, 64*s.keep((len(whole)+63)/64, structuralItems))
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

// fitText returns as much of text as takes room bytes in JSON.
func (t *Truncation) fitText(name, text string, room int) string {
	room = max(room, 200)
	short := compute.Clip(text, room)
	for size := room; sizeOf(short) > room+len(`"…"`); size = size * 7 / 8 {
		short = compute.Clip(text, size)
	}
	if short != text {
		t.cut(fmt.Sprintf("qca_history_show with full_text gives all %d bytes of the %s", len(text), name))
	}
	return short
}
