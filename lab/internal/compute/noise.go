package compute

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/noise"
)

// NoiseRules is the argument noise, as it was given.
type NoiseRules []map[string]any

// Normalise also takes rules in their short form, with ";" or a new line between
// them: "depolarizing 0.01 gates=cx,cz; readout p=rate".
func (NoiseRules) Normalise(value any) any {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	rules := []any{}
	for _, item := range items {
		text, ok := item.(string)
		if !ok || strings.ContainsAny(text, "{[") {
			rules = append(rules, item)
			continue
		}
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
			if words := strings.FieldsFunc(line, func(r rune) bool { return r == ':' || unicode.IsSpace(r) }); len(words) > 0 {
				rules = append(rules, shortRule(words))
			}
		}
	}
	return rules
}

// shortRule reads a channel and its settings. A number alone is p, and other words
// alone are the gates.
func shortRule(words []string) map[string]any {
	if channel, p, ok := strings.Cut(words[0], "="); ok {
		words = append([]string{channel, "p=" + p}, words[1:]...)
	}
	rule := map[string]any{"channel": words[0]}
	for _, word := range words[1:] {
		name, text, named := strings.Cut(word, "=")
		if !named {
			name, text = "gates", word
			if _, err := strconv.ParseFloat(word, 64); err == nil {
				name = "p"
			}
		}
		var values []any
		for item := range strings.SplitSeq(text, ",") {
			var number json.Number
			if json.Unmarshal([]byte(item), &number) == nil && number != "" {
				values = append(values, number)
			} else if item != "" {
				values = append(values, item)
			}
		}
		switch earlier, _ := rule[name].([]any); {
		case name == "gates" || name == "qubits":
			rule[name] = append(earlier, values...)
		case len(values) == 1 && rule[name] == nil:
			rule[name] = values[0]
		default: // more than one value, which is refused as no number
			rule[name] = fmt.Sprint(rule[name], values)
		}
	}
	return rule
}

// A wireRule has every key that a rule may have. A number may be an input's name.
type wireRule struct {
	Channel  string    `json:"channel" required:"true"`
	Gates    *[]string `json:"gates"`
	Qubits   *[]int    `json:"qubits"`
	Matrices [][][]any `json:"matrices"`
	P        any       `json:"p"`
	PX       any       `json:"px"`
	PY       any       `json:"py"`
	PZ       any       `json:"pz"`
	T1       any       `json:"t1"`
	T2       any       `json:"t2"`
	Duration any       `json:"duration"`
	Up       any       `json:"p1_given_0"`
	Down     any       `json:"p0_given_1"`
}

// A noiseReader turns rules into the engine's, and notes the inputs that they name.
type noiseReader struct {
	inputs map[string]any
	named  []string
}

func (r *noiseReader) read(given NoiseRules) ([]noise.Rule, error) {
	rules := make([]noise.Rule, len(given))
	for i, raw := range given {
		if err := r.readRule(raw, &rules[i]); err != nil {
			return nil, badArgument("noise[%d]: %v", i, err)
		}
	}
	return rules, nil
}

func (r *noiseReader) readRule(raw map[string]any, rule *noise.Rule) (err error) {
	var wire wireRule
	if err := schema.Decode(raw, &wire); err != nil {
		return err
	}
	rule.Channel, rule.Values = strings.ToLower(strings.TrimSpace(wire.Channel)), map[string]float64{}
	if wire.Gates != nil {
		rule.Gates = *wire.Gates
	}
	if wire.Qubits != nil {
		rule.Qubits = *wire.Qubits
	}
	for _, name := range slices.Sorted(maps.Keys(raw)) {
		if raw[name] == nil || slices.Contains([]string{"channel", "gates", "qubits", "matrices"}, name) {
			continue
		}
		if rule.Values[name], err = r.number(raw[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for i, rows := range wire.Matrices {
		m, err := r.matrix(rows)
		if err != nil {
			return fmt.Errorf("matrices[%d]: %w", i, err)
		}
		rule.Matrices = append(rule.Matrices, m)
	}
	return nil
}

func (r *noiseReader) matrix(rows [][]any) (m circuit.Matrix, err error) {
	for _, row := range rows {
		if len(row) != len(rows) {
			return nil, fmt.Errorf("it is not square: it has %d rows, and a row of %d", len(rows), len(row))
		}
		for _, entry := range row {
			pair, ok := entry.([]any)
			if !ok || len(pair) != 2 {
				pair = []any{entry, 0}
			}
			var parts [2]float64
			for i := range parts {
				if parts[i], err = r.number(pair[i]); err != nil {
					return nil, err
				}
			}
			m = append(m, complex(parts[0], parts[1]))
		}
	}
	return m, nil
}

func (r *noiseReader) number(value any) (float64, error) {
	text := strings.TrimSpace(fmt.Sprint(value))
	if input, ok := r.inputs[text]; ok {
		r.named, text = append(r.named, text), strings.TrimSpace(fmt.Sprint(input))
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("'%.60s' is neither a finite number nor the name of one in inputs", text)
	}
	return x, nil
}
