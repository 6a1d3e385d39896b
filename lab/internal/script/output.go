package script

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/parquet-go/jsonlite"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/wording"
)

// maxArrays keeps a record's list of arrays readable.
const maxArrays = 256

// An output is what a script returned, sorted by what a record does with it.
type output struct {
	failed   bool
	reason   string
	values   map[string]Value
	arrays   []namedArray
	plots    []Plot
	warnings []experiments.Problem
}

type namedArray struct {
	name, unit string
	shape      []int
	values     []float64
}

func (o *output) warn(name, format string, args ...any) {
	o.warnings = append(o.warnings, experiments.Problem{Parameter: name, Message: fmt.Sprintf(format, args...)})
}

// parseOutput keeps the order of the arrays, which tells a fit the swept one.
func parseOutput(text []byte) (*output, error) {
	result, err := jsonlite.Parse(string(text))
	if err != nil || result.Kind() != jsonlite.Object {
		return nil, failure(CodeFailed, "the script must return a dict, not %s", wording.Clip(string(text), 60))
	}
	o := &output{values: map[string]Value{}}
	switch status := textOf(result.Lookup("status")); status {
	case "success":
	case "failed":
		o.failed, o.reason = true, wording.Clip(cmp.Or(textOf(result.Lookup("error")), "it gave no error"), 2000)
	default: // the data is kept all the same
		o.failed, o.reason = true, fmt.Sprintf("its status must be success or failed, not %.60q", status)
	}
	for _, container := range []string{"arrays", "results", "data"} { // the first to have a name keeps it
		if members := result.Lookup(container); members != nil && members.Kind() == jsonlite.Object {
			for name, member := range members.Object {
				o.add(name, member)
			}
		}
	}
	for name, member := range result.Object {
		container := slices.Contains([]string{"arrays", "results", "data"}, name) && member.Kind() == jsonlite.Object
		if name == "plots" && compute.Decode(member.Append(nil), &o.plots) == nil {
			continue
		}
		if !container && name != "status" && name != "error" {
			o.add(name, member)
		}
	}
	return o, nil
}

func textOf(v *jsonlite.Value) string {
	if v == nil || v.Kind() == jsonlite.Null {
		return ""
	}
	return v.String()
}

// add takes an entry that is tagged with its type, or a bare value.
func (o *output) add(name string, entry *jsonlite.Value) {
	if _, taken := o.values[name]; taken || o.array(name) != nil {
		return
	}
	var value Value
	tag := ""
	if entry.Kind() == jsonlite.Object && entry.Lookup("value") != nil {
		tag, value.Unit = textOf(entry.Lookup("type")), wording.Clip(textOf(entry.Lookup("unit")), 40)
		if stderr := entry.Lookup("stderr"); stderr != nil && stderr.Kind() == jsonlite.Number {
			value.Stderr = stderr.Float()
		}
		entry = entry.Lookup("value")
	}
	a := namedArray{name: name, unit: value.Unit}
	isArray := entry.Kind() == jsonlite.Array && a.read(entry, 0) && len(a.values) > 0
	switch {
	case isArray && usableName(name) && len(o.arrays) < maxArrays:
		o.arrays = append(o.arrays, a)
		return
	case isArray:
		o.warn(name, "%.60q is kept among the script's values: a record has up to %d arrays, whose names have 1 to 100 bytes and no slash", name, maxArrays)
	case tag == "array":
		o.warn(name, "%.60q is kept among the script's values, since it is no rectangular array of numbers that a float64 holds", name)
	}
	_ = compute.Decode(entry.Append(nil), &value.Value) // it has been parsed once
	o.values[name] = value
}

func usableName(name string) bool {
	odd := func(r rune) bool { return r == '/' || r == '\\' || unicode.IsControl(r) }
	return strings.Trim(name, ".") != "" && len(name) <= 100 && !strings.ContainsFunc(name, odd)
}

func (o *output) array(name string) *namedArray {
	if i := slices.IndexFunc(o.arrays, func(a namedArray) bool { return a.name == name }); i >= 0 {
		return &o.arrays[i]
	}
	return nil
}

// read appends the numbers at a depth of nesting, and reports whether the array is still rectangular.
func (a *namedArray) read(v *jsonlite.Value, depth int) bool {
	const maxDimensions = 32
	if v.Kind() != jsonlite.Array {
		x, ok := numberOf(v)
		a.values = append(a.values, x)
		return ok && depth == len(a.shape)
	}
	if depth == len(a.shape) && len(a.values) == 0 && depth < maxDimensions {
		a.shape = append(a.shape, v.Len())
	}
	if depth >= len(a.shape) || a.shape[depth] != v.Len() {
		return false
	}
	for item := range v.Array {
		if !a.read(item, depth+1) {
			return false
		}
	}
	return true
}

// numberOf refuses an integer that a float64 would round.
func numberOf(v *jsonlite.Value) (float64, bool) {
	switch v.Kind() {
	case jsonlite.Null:
		return math.NaN(), true
	case jsonlite.True:
		return 1, true
	case jsonlite.False:
		return 0, true
	case jsonlite.Number:
		x, err := v.Number().Float64()
		return x, err == nil && (v.NumberType() == jsonlite.Float || math.Abs(x) < 1<<53)
	default:
		return 0, false
	}
}
