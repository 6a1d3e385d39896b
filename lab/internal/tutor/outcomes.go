package tutor

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// A distribution gives each outcome's probability.
type distribution map[string]float64

// A wantedOutcomes is a whole distribution, or a bound on one outcome.
type wantedOutcomes struct {
	width int
	exact distribution
	// Without exact, outcome must have at least this probability, or never
	// come when that is 0.
	outcome string
	atLeast float64
}

var (
	neverForm   = regexp.MustCompile(`^not\s+([01]+)$`)
	atLeastForm = regexp.MustCompile(`^([01]+)\s*(?:>=|≥)(.+)$`)
	exactForm   = regexp.MustCompile(`^([01]+)\s*(?:[=≈](.+))?$`)
)

// parseOutcomes reads "101", "00 = 1/2, 11 = 50%", "101 >= 0.9" or "not 000".
func parseOutcomes(text string) (*wantedOutcomes, error) {
	text = strings.TrimSpace(text)
	m := neverForm.FindStringSubmatch(text)
	if m != nil {
		return &wantedOutcomes{width: len(m[1]), outcome: m[1]}, nil
	}
	m = atLeastForm.FindStringSubmatch(text)
	if m != nil {
		p, err := parseProbability(m[2])
		return &wantedOutcomes{width: len(m[1]), outcome: m[1], atLeast: p}, err
	}
	want, total := &wantedOutcomes{exact: distribution{}}, 0.0
	for entry := range strings.SplitSeq(text, ",") {
		m := exactForm.FindStringSubmatch(strings.TrimSpace(entry))
		if m == nil || want.width != 0 && len(m[1]) != want.width {
			return nil, fmt.Errorf(`cannot read the outcome %q: write bit strings of one length, as in "00 = 1/2, 11 = 1/2"`,
				strings.TrimSpace(entry))
		}
		p := 1.0
		if m[2] != "" {
			var err error
			p, err = parseProbability(m[2])
			if err != nil {
				return nil, err
			}
		}
		want.width = len(m[1])
		want.exact[m[1]] += p
		total += p
	}
	if math.Abs(total-1) > statedTolerance {
		return nil, fmt.Errorf("the probabilities add up to %s, not 1", decimal(total))
	}
	for outcome := range want.exact {
		want.exact[outcome] /= total
	}
	return want, nil
}

// score is 1 when got is what is wanted, and falls as a fidelity does.
func (w *wantedOutcomes) score(got distribution) float64 {
	switch {
	case got.width() != w.width:
		return 0
	case w.exact != nil:
		overlap := 0.0
		for _, outcome := range slices.Sorted(maps.Keys(w.exact)) {
			overlap += math.Sqrt(w.exact[outcome] * got[outcome])
		}
		return overlap * overlap
	case w.atLeast > 0:
		return min(1, got[w.outcome]/w.atLeast)
	}
	return 1 - got[w.outcome]
}

func (w *wantedOutcomes) String() string {
	switch {
	case w.exact != nil:
		return w.exact.String()
	case w.atLeast > 0:
		return fmt.Sprintf("%s at least %s of the time", w.outcome, percent(w.atLeast))
	}
	return "never " + w.outcome
}

func (d distribution) width() int {
	for outcome := range d {
		return len(outcome)
	}
	return 0
}

// likeliest returns up to limit outcomes, with rounded probabilities.
func (d distribution) likeliest(limit int) distribution {
	outcomes := slices.Sorted(maps.Keys(d))
	slices.SortStableFunc(outcomes, func(a, b string) int { return int(1e9*d[b]) - int(1e9*d[a]) })
	top := distribution{}
	for _, outcome := range outcomes[:min(limit, len(outcomes))] {
		p := rounded(d[outcome])
		if p > 0 {
			top[outcome] = p
		}
	}
	return top
}

func (d distribution) String() string {
	var entries []string
	top, rest := d.likeliest(ketTerms), 1.0
	for _, outcome := range slices.Sorted(maps.Keys(top)) {
		if top[outcome] == 1 {
			return "always " + outcome
		}
		entries = append(entries, fmt.Sprintf("%s (%s)", outcome, percent(top[outcome])))
		rest -= top[outcome]
	}
	if rest > 1e-4 {
		entries = append(entries, fmt.Sprintf("others (%s)", percent(rest)))
	}
	return strings.Join(entries, ", ")
}

// outcomesOf returns the exact outcomes of c from a given state, as a run would count them.
func outcomesOf(ctx context.Context, c *circuit.Circuit, start vector) (distribution, error) {
	branches, err := sim.Branches(ctx, c, start)
	got, all := distribution{}, c.MeasuresAll()
	for _, b := range branches {
		if !all {
			got[c.Outcome(b.Bits)] += b.Probability
			continue
		}
		for i, a := range b.State {
			got[bitString(i, c.NumQubits)] += b.Probability * weight(a)
		}
	}
	return got, err
}
