package lab

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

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
	Sweep         *SweepDistance   `json:"sweep,omitempty"`
}

// A SweepDistance compares two sweeps at the points that both have.
type SweepDistance struct {
	CommonPoints int `json:"common_points"`
	// LargestDifferences covers what both plots show: fitted values, and up to
	// eight each of the observables and of the most frequent outcomes.
	LargestDifferences map[string]float64 `json:"largest_differences"`
}

// A Shift is how a fitted value or an expectation moved from A to B.
type Shift struct {
	A          float64 `json:"a"`
	B          float64 `json:"b"`
	Difference float64 `json:"difference"`
	Unit       string  `json:"unit"`
	// Sigmas is the difference's size in combined standard errors, or nil when
	// neither value has one.
	Sigmas *float64 `json:"sigmas"`
}

func (l *Lab) comparePair(ctx context.Context, a, b *store.Record) (Pair, error) {
	pair := Pair{A: a.ID, B: b.ID, Results: shifts(a, b)}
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
	if a.Type == "sweep" && b.Type == "sweep" && a.Finished() && b.Finished() {
		pair.Sweep, err = l.sweepDistance(ctx, a, b)
		return pair, err
	}
	if a.Type != "sweep" && b.Type != "sweep" {
		if pair.TotalVariationDistance, err = l.countsDistance(ctx, a, b); err != nil {
			return pair, err
		}
	}
	pair.StateFidelity, err = l.stateFidelity(ctx, a, b)
	if pair.StateFidelity != nil {
		pair.Notes = append(pair.Notes, "The fidelity compares only the final states, reached from all zeros. "+
			"Circuits that act differently on other states can have fidelity 1.")
	}
	return pair, err
}

func (l *Lab) sweepDistance(ctx context.Context, a, b *store.Record) (*SweepDistance, error) {
	first, second, err := l.bothWithArrays(ctx, a, b)
	if err != nil {
		return nil, err
	}
	points, largest, err := figure.SweepDistance(ctx, first, second)
	return &SweepDistance{points, largest}, err
}

func (l *Lab) countsDistance(ctx context.Context, a, b *store.Record) (*float64, error) {
	first, second, err := l.bothWithArrays(ctx, a, b)
	if err != nil || first.ErrorCode != "" || second.ErrorCode != "" || !a.Finished() || !b.Finished() {
		return nil, err
	}
	distance, ok, err := figure.CountsDistance(ctx, first, second)
	if !ok {
		return nil, err
	}
	return new(rounded(distance)), nil
}

func (l *Lab) bothWithArrays(ctx context.Context, a, b *store.Record) (first, second figure.Record, err error) {
	first.Record, second.Record = a, b
	if first.Arrays, err = l.store.Arrays(ctx, a.Seq); err == nil {
		second.Arrays, err = l.store.Arrays(ctx, b.Seq)
	}
	return first, second, err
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
			shift := Shift{A: from.Value, B: to.Value, Difference: to.Value - from.Value, Unit: to.Unit}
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
