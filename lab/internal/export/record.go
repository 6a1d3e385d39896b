// Package export writes records and arrays in the formats that other programs
// read, and reads and writes the archive in which they move between labs.
//
// Everything is streamed: memory does not grow with the number of records or
// with the size of an array.
package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/jsonlite"
)

const (
	bufferSize = 256 << 10
	timeLayout = "2006-01-02T15:04:05.000000Z"
)

// A Record is what an export shows of a record. It has no field for the frozen
// device, which determines the hidden truth. The tags are the archive's.
type Record struct {
	ID                 string    `json:"experiment_id"`
	Created            time.Time `json:"timestamp"`
	Kind               string    `json:"kind"`
	Type               string    `json:"type"`
	Target             string    `json:"target,omitempty"`
	Status             string    `json:"status"`
	Summary            string    `json:"summary,omitempty"`
	Tags               []string  `json:"tags,omitempty"`
	Notes              string    `json:"notes,omitempty"`
	Error              string    `json:"error,omitempty"`
	ErrorCode          string    `json:"error_code,omitempty"`
	Params             string    `json:"params"`  // a JSON object
	Results            string    `json:"results"` // a JSON object
	Seed               *int64    `json:"seed,omitempty"`
	CalibrationVersion *int64    `json:"calibration_version,omitempty"`
	ParentID           string    `json:"parent_id,omitempty"`
	Replay             bool      `json:"replay,omitempty"`
	Tool               string    `json:"tool"`
	Client             string    `json:"client,omitempty"`
	Author             string    `json:"author,omitempty"`
	Engine             string    `json:"engine_version"`
	Source             string    `json:"-"`
}

// Records is a stream of records, which ends at its first error.
type Records = iter.Seq2[*Record, error]

// A valueType says how a value's text is to be read.
type valueType byte

const (
	integer valueType = iota
	float
	boolean
	text
	timestamp // in timeLayout
	textList  // a JSON array of strings
	object    // a JSON object
)

// A field is a value that every record has. An empty value is a missing one.
type field struct {
	name  string
	typ   valueType
	value func(*Record) string
}

// fields is the one list of what the formats hold, in their order.
var fields = []field{
	{"experiment_id", text, func(r *Record) string { return r.ID }},
	{"timestamp", timestamp, func(r *Record) string { return r.Created.UTC().Format(timeLayout) }},
	{"kind", text, func(r *Record) string { return r.Kind }},
	{"type", text, func(r *Record) string { return r.Type }},
	{"target", text, func(r *Record) string { return r.Target }},
	{"status", text, func(r *Record) string { return r.Status }},
	{"summary", text, func(r *Record) string { return r.Summary }},
	{"tags", textList, func(r *Record) string {
		return string(jsonlite.AppendArray(nil, slices.Values(r.Tags), appendString))
	}},
	{"notes", text, func(r *Record) string { return r.Notes }},
	{"error", text, func(r *Record) string { return r.Error }},
	{"error_code", text, func(r *Record) string { return r.ErrorCode }},
	{"params", object, func(r *Record) string { return cmp.Or(r.Params, "{}") }},
	{"results", object, func(r *Record) string { return cmp.Or(r.Results, "{}") }},
	{"seed", integer, func(r *Record) string { return optional(r.Seed) }},
	{"calibration_version", integer, func(r *Record) string { return optional(r.CalibrationVersion) }},
	{"parent_id", text, func(r *Record) string { return r.ParentID }},
	{"replay", boolean, func(r *Record) string { return strconv.FormatBool(r.Replay) }},
	{"tool", text, func(r *Record) string { return r.Tool }},
	{"client", text, func(r *Record) string { return r.Client }},
	{"engine_version", text, func(r *Record) string { return r.Engine }},
	{"source", text, func(r *Record) string { return r.Source }},
	{"author", text, func(r *Record) string { return r.Author }},
}

func optional(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

// JSONLines writes each record as a JSON object on a line of its own.
func JSONLines(w io.Writer, records Records) error {
	out := bufio.NewWriterSize(w, bufferSize)
	for r, err := range records {
		if err != nil {
			return err
		}
		if _, err := out.Write(append(appendMembers(out.AvailableBuffer(), r), "}\n"...)); err != nil {
			return err
		}
	}
	return out.Flush()
}

// appendMembers writes a record as a JSON object, all but its closing brace.
func appendMembers(b []byte, r *Record) []byte {
	separator := byte('{')
	for _, f := range fields {
		b = append(append(append(b, separator, '"'), f.name...), '"', ':')
		separator = ','
		if value := f.value(r); f.typ == text || f.typ == timestamp {
			b = appendString(b, value)
		} else {
			b = append(b, cmp.Or(value, "null")...)
		}
	}
	return b
}

// appendString writes a JSON string. Only encoding/json knows which characters
// beyond ASCII need care, and it is several times slower.
func appendString(b []byte, s string) []byte {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			quoted, _ := json.Marshal(s) // strings always encode
			return append(b, quoted...)
		}
	}
	return jsonlite.AppendQuote(b, s)
}
