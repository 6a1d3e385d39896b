package lab

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"reflect"
	"slices"

	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// CompareQuery names the records to compare.
type CompareQuery struct {
	ExperimentIDs []string `json:"experiment_ids" required:"true" min:"2" max:"12" help:"The records; each is compared with the first."`
}

// A Comparison is the reply of history_compare.
type Comparison struct {
	Records []Entry `json:"records"`
	// Differences has each setting that is not the same in all the records,
	// with its value in each. A long one is shown by its start and its hash.
	Differences map[string][]any `json:"differences"`
	// Pairs compares each later record with the first.
	Pairs []Pair `json:"pairs"`
	Truncation
}

// A Pair measures how far record B's results are from record A's. A measure is
// nil when the two have nothing to compare that way.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// Identical means that both have results, which are the same, and bit for bit the same arrays.
	Identical bool `json:"identical"`
	// Differences names the parts of their outcomes that are not the same.
	Differences []string `json:"differences,omitempty"`
	// Notes say what the measures leave out.
	Notes []string `json:"notes,omitempty"`
	// TotalVariationDistance is between the counts: 0 when alike, 1 when disjoint.
	TotalVariationDistance *float64 `json:"total_variation_distance,omitempty"`
	// StateFidelity is |⟨a|b⟩|².
	StateFidelity *float64         `json:"state_fidelity,omitempty"`
	Results       map[string]Shift `json:"results,omitempty"`
}

// A Shift is how a fitted value moved from A to B.
type Shift struct {
	Difference float64 `json:"difference"`
	Unit       string  `json:"unit"`
	// Sigmas is the difference's size in combined standard errors, or nil when
	// neither value has one.
	Sigmas *float64 `json:"sigmas"`
}

// Compare is history_compare.
func (l *Lab) Compare(ctx context.Context, query CompareQuery) (*Comparison, error) {
	var records []*store.Record
	comparison := &Comparison{}
	for _, id := range query.ExperimentIDs {
		r, err := l.record(ctx, id)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
		if len(records) > 1 {
			pair, err := l.comparePair(ctx, records[0], r)
			if err != nil {
				return nil, err
			}
			comparison.Pairs = append(comparison.Pairs, pair)
		}
		comparison.Records = append(comparison.Records, entryOf(r.Header))
	}
	var err error
	comparison.Differences, err = differingSettings(records)
	return comparison, err
}

// compare is Compare within a reply's budget.
func (l *Lab) compare(ctx context.Context, query CompareQuery) (*Comparison, error) {
	c, err := l.Compare(ctx, query)
	if err != nil || shorten.Size(c) <= replyBudget {
		return c, err
	}
	c.cut("qca_history_show gives each record's tags and settings whole")
	for i := range c.Records {
		c.Records[i].Tags = wording.First(c.Records[i].Tags, 2)
	}
	all := c.Differences
	c.Differences = map[string][]any{}
	free := replyBudget - shorten.Size(c)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if size := shorten.Size(name) + shorten.Size(all[name]) + 2; size <= free {
			c.Differences[name], free = all[name], free-size
		}
	}
	return c, nil
}

func differingSettings(records []*store.Record) (map[string][]any, error) {
	columns := map[string][]any{}
	for i, r := range records {
		settings := map[string]any{
			"kind": r.Kind, "type": r.Type, "target": r.Target, "status": r.Status, "source": r.Source, "seed": r.Seed,
			"engine_version": r.Engine, "calibration_version": r.CalibrationVersion,
		}
		var params map[string]any
		if err := decode(r.Params, &params); err != nil {
			return nil, err
		}
		flatten("params", params, settings)
		for name, value := range settings {
			if columns[name] == nil {
				columns[name] = make([]any, len(records))
			}
			columns[name][i] = brief(value)
		}
	}
	for name, values := range columns {
		if !slices.ContainsFunc(values, func(value any) bool { return !reflect.DeepEqual(value, values[0]) }) {
			delete(columns, name)
		}
	}
	return columns, nil
}

func flatten(path string, value any, into map[string]any) {
	object, ok := value.(map[string]any)
	if !ok {
		into[path] = value
	}
	for key, inner := range object {
		flatten(path+"."+key, inner, into)
	}
}

func brief(value any) any {
	const maxSize = 200
	text, ok := value.(string)
	if !ok {
		text = string(mustEncode(value))
	}
	if len(text) <= maxSize {
		return value
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s (%d bytes, sha256 %x)", wording.Clip(text, maxSize/2), len(text), sum[:6])
}

func (l *Lab) comparePair(ctx context.Context, a, b *store.Record) (Pair, error) {
	pair := Pair{A: a.ID, B: b.ID, TotalVariationDistance: countsDistance(a, b), Results: shifts(a, b)}
	differences, err := l.differingResults(ctx, a, b)
	if err != nil {
		return pair, err
	}
	const maxListed = 12
	pair.Differences = wording.First(differences, maxListed)
	for _, r := range []*store.Record{a, b} {
		if !r.Finished() || r.ErrorCode != "" {
			pair.Notes = append(pair.Notes, fmt.Sprintf("%s has no complete results to compare: its status is %s.", r.ID, r.Status))
		}
	}
	pair.Identical = len(differences) == 0 && pair.Notes == nil
	pair.StateFidelity, err = l.stateFidelity(ctx, a, b)
	if pair.StateFidelity != nil {
		pair.Notes = append(pair.Notes, "The fidelity compares only the final states, reached from all zeros: circuits that act differently on other states can have fidelity 1.")
	}
	return pair, err
}

func countsDistance(a, b *store.Record) *float64 {
	gaps := map[string]float64{}
	for i, r := range []*store.Record{a, b} {
		var results struct{ Counts map[string]int }
		if json.Unmarshal(r.Results, &results) != nil || len(results.Counts) == 0 {
			return nil
		}
		shots := 0
		for _, n := range results.Counts {
			shots += n
		}
		for outcome, n := range results.Counts {
			gaps[outcome] += float64(1-2*i) * float64(n) / float64(shots)
		}
	}
	sum := 0.0
	for _, gap := range gaps {
		sum += math.Abs(gap)
	}
	return new(rounded(sum / 2))
}

// rounded drops the digits that rounding and the order of a sum decide.
func rounded(x float64) float64 { return math.Round(x*1e12) / 1e12 }

func shifts(a, b *store.Record) map[string]Shift {
	before, after := kind.Of(a.Kind, a.Type).Values(a), kind.Of(b.Kind, b.Type).Values(b)
	if before == nil || after == nil {
		return nil
	}
	moved := map[string]Shift{}
	for name, from := range before {
		if to, ok := after[name]; ok && to.Unit == from.Unit {
			shift := Shift{Difference: to.Value - from.Value, Unit: to.Unit}
			if sigma := math.Hypot(from.Stderr, to.Stderr); sigma > 0 {
				shift.Sigmas = new(math.Abs(shift.Difference) / sigma)
			}
			moved[name] = shift
		}
	}
	return moved
}

func (l *Lab) stateFidelity(ctx context.Context, a, b *store.Record) (*float64, error) {
	var states []store.Stored
	for _, r := range []*store.Record{a, b} {
		arrays, err := l.store.Arrays(ctx, r.Seq)
		i := slices.IndexFunc(arrays, func(s store.Stored) bool { return s.Name == "statevector" })
		if i < 0 {
			return nil, err
		}
		states = append(states, arrays[i])
	}
	if states[0].Len() != states[1].Len() {
		return nil, nil
	}
	const batch = 1 << 17
	var overlap complex128
	for start := 0; start < states[0].Len(); start += batch {
		var parts [2][]complex128
		for i, state := range states {
			raw, err := state.Read(ctx, start, min(start+batch, state.Len()))
			if err != nil {
				return nil, err
			}
			parts[i] = state.Complexes(raw)
		}
		for i, z := range parts[0] {
			overlap += cmplx.Conj(z) * parts[1][i]
		}
	}
	return new(min(rounded(real(overlap*cmplx.Conj(overlap))), 1)), nil
}
