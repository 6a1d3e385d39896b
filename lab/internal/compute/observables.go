package compute

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// Observables is the argument observables, each as text.
type Observables []string

// Normalise also takes Qiskit's lists of pairs as JSON, for one observable or for each.
func (Observables) Normalise(value any) any {
	items, ok := value.([]any)
	isPair := func(item any) bool {
		pair, _ := item.([]any)
		return len(pair) > 1 && isText(pair[0]) && !isText(pair[1])
	}
	switch text, _ := value.(string); {
	case strings.ContainsAny(text, "[({"): // its commas do not part observables
		return []any{text}
	case isText(value):
		return value
	case !ok || len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool { return !isPair(item) }):
		items = []any{value}
	}
	texts := make([]any, len(items))
	for i, item := range items {
		switch item.(type) {
		case []any, map[string]any:
			text, _ := json.Marshal(item) // it came from JSON
			texts[i] = string(text)
		default:
			texts[i] = item
		}
	}
	return texts
}

func isText(value any) bool {
	_, ok := value.(string)
	return ok
}

// Keys returns each observable's key in results and exports: its name, or else its
// text, or for a very long one the start of that and a hash.
func (o Observables) Keys() []string {
	const maxWhole, maxStart = 2048, 48
	keys := make([]string, len(o))
	for i, text := range o {
		name := sim.ObservableName(text)
		switch {
		case name != "":
			keys[i] = name
		case len(text) > maxWhole:
			keys[i] = shorten.Key(text, maxStart)
		default:
			keys[i] = text
		}
	}
	return keys
}

// Parse reads the observables in a circuit's own numbering.
func (o Observables) Parse(c *circuit.Circuit) (parsed []sim.Observable, err error) {
	texts := map[string]string{}
	for i, key := range o.Keys() {
		if other, ok := texts[key]; ok && other != o[i] {
			return nil, badArgument("observables: two have the name '%.60s'", key)
		}
		texts[key] = o[i]
		observable, err := sim.ParseObservableFor(o[i], c)
		if err != nil {
			return nil, badArgument("observables: %v", err)
		}
		parsed = append(parsed, observable)
	}
	return parsed, nil
}

// ExpectationText writes a value, with its error unless it is exact.
func ExpectationText(value, stderr float64, digits int) string {
	if stderr > 0 {
		return fmt.Sprintf("%.*g ± %.2g", min(digits, 6), value, stderr)
	}
	if -1e-13 < value && value < 1e-13 { // what rounding leaves of 0
		value = 0
	}
	return fmt.Sprintf("%.*g", digits, value)
}
