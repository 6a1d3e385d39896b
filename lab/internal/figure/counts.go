package figure

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

// MaxBars is how many of a long list's values a bar chart shows.
const MaxBars = 32

// A ranking keeps the largest of the items offered, and of equals the first.
type ranking struct {
	limit   int
	items   []int
	weights []float64
}

func (r *ranking) offer(item int, weight float64) {
	at := len(r.items)
	for at > 0 && r.weights[at-1] < weight {
		at--
	}
	if at < r.limit {
		r.items = wording.First(slices.Insert(r.items, at, item), r.limit)
		r.weights = wording.First(slices.Insert(r.weights, at, weight), r.limit)
	}
}

// A Distribution gives a weight, in shots or as a probability, to each of its sorted outcomes.
type Distribution struct {
	outcomes []string
	weights  []float64
}

// DistributionOf sorts the outcomes of weights.
func DistributionOf(weights map[string]float64) Distribution {
	d := Distribution{outcomes: slices.Sorted(maps.Keys(weights))}
	for _, outcome := range d.outcomes {
		d.weights = append(d.weights, weights[outcome])
	}
	return d
}

// counts prefers the arrays, which are much quicker to read than the results.
func (s Record) counts(ctx context.Context) (Distribution, error) {
	outcomes, ok := s.Array("outcomes")
	if !ok {
		var results struct{ Counts map[string]float64 }
		err := json.Unmarshal(s.Results, &results)
		return DistributionOf(results.Counts), err
	}
	raw, err := outcomes.Read(ctx, 0, outcomes.Len())
	if err != nil {
		return Distribution{}, err
	}
	columns, err := s.Columns(ctx, "counts")
	if err != nil {
		return Distribution{}, err
	}
	return Distribution{outcomes.Strings(raw), columns[0]}, nil
}

func (d Distribution) largest(limit int) []string {
	top := ranking{limit: limit}
	for i, weight := range d.weights {
		top.offer(i, weight)
	}
	outcomes := make([]string, len(top.items))
	for n, i := range top.items {
		outcomes[n] = d.outcomes[i]
	}
	return outcomes
}

func (d Distribution) weightsOf(outcomes []string, scale float64) []float64 {
	weights := make([]float64, len(outcomes))
	for n, outcome := range outcomes {
		if i, ok := slices.BinarySearch(d.outcomes, outcome); ok {
			weights[n] = d.weights[i] * scale
		}
	}
	return weights
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// withAbsent sorts bit strings. Where they are few bits wide it adds those that
// are missing, since an outcome that never comes up matters too.
func withAbsent(labels []string) []string {
	const widestFilled = 3
	if len(labels) > 0 && len(labels[0]) <= widestFilled {
		width := len(labels[0])
		for i := range 1 << width {
			labels = append(labels, fmt.Sprintf("%0*b", width, i))
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// Histogram draws the most frequent outcomes, or nothing if there are no counts.
func Histogram(ctx context.Context, s Record) ([]plot.Panel, error) {
	counts, err := s.counts(ctx)
	if err != nil || len(counts.outcomes) == 0 {
		return nil, err
	}
	panel := plot.Panel{Title: "Counts", X: plot.Axis{Label: "Outcome"}, Y: plot.Axis{Label: "Shots", Whole: true}}
	labels := withAbsent(counts.largest(MaxBars))
	shots := counts.weightsOf(labels, 1)
	panel.Bars = &plot.Bars{Labels: labels, Groups: []plot.BarGroup{{Values: shots}}}
	if len(counts.outcomes) > MaxBars {
		panel.Caption = fmt.Sprintf("The %d most frequent of %d outcomes, with %.3g%% of the shots.",
			MaxBars, len(counts.outcomes), 100*sum(shots)/sum(counts.weights))
	}
	return []plot.Panel{panel}, nil
}

// SideBySide draws several distributions as probabilities, so that their shots need not agree.
func SideBySide(title string, names []string, distributions []Distribution) plot.Panel {
	panel := plot.Panel{Title: title, X: plot.Axis{Label: "Outcome"}, Y: plot.Axis{Label: "Probability"}, Bars: &plot.Bars{}}
	share := max(MaxBars/len(distributions), 4)
	for _, d := range distributions {
		panel.Bars.Labels = append(panel.Bars.Labels, d.largest(share)...)
		if len(d.outcomes) > share {
			panel.Caption = fmt.Sprintf("The %d most likely outcomes of each.", share)
		}
	}
	panel.Bars.Labels = withAbsent(panel.Bars.Labels)
	for i, d := range distributions {
		panel.Bars.Groups = append(panel.Bars.Groups, plot.BarGroup{Name: names[i], Values: d.weightsOf(panel.Bars.Labels, 1/sum(d.weights))})
	}
	return panel
}
