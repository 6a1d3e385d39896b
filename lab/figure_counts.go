package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/qlab/qlab/lab/internal/plot"
)

// mostBars is how many of a long list's values a bar chart shows.
const mostBars = 32

// A ranking keeps the heaviest of the items offered, and of equals the first.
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
		r.items = firstOf(slices.Insert(r.items, at, item), r.limit)
		r.weights = firstOf(slices.Insert(r.weights, at, weight), r.limit)
	}
}

// A spread gives a weight, in shots or as a probability, to each of its sorted outcomes.
type spread struct {
	outcomes []string
	weights  []float64
}

func spreadOf(weights map[string]float64) spread {
	d := spread{outcomes: slices.Sorted(maps.Keys(weights))}
	for _, outcome := range d.outcomes {
		d.weights = append(d.weights, weights[outcome])
	}
	return d
}

// counts prefers the arrays, which are much quicker to read than the results.
func (s subject) counts(ctx context.Context) (spread, error) {
	outcomes, ok := s.array("outcomes")
	if !ok {
		var results struct{ Counts map[string]float64 }
		err := json.Unmarshal(s.Results, &results)
		return spreadOf(results.Counts), err
	}
	raw, err := outcomes.Read(ctx, 0, outcomes.Len())
	if err != nil {
		return spread{}, err
	}
	columns, err := s.columns(ctx, "counts")
	if err != nil {
		return spread{}, err
	}
	return spread{outcomes.Strings(raw), columns[0]}, nil
}

func (d spread) heaviest(limit int) []string {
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

func (d spread) weightsOf(outcomes []string, scale float64) []float64 {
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
// are missing, since what never comes up is half of the picture.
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

func (s subject) histogram(ctx context.Context) ([]plot.Panel, error) {
	counts, err := s.counts(ctx)
	if err != nil || len(counts.outcomes) == 0 {
		return nil, err
	}
	panel := plot.Panel{Title: "Counts", X: plot.Axis{Label: "Outcome"}, Y: plot.Axis{Label: "Shots", Whole: true}}
	labels := withAbsent(counts.heaviest(mostBars))
	shots := counts.weightsOf(labels, 1)
	panel.Bars = &plot.Bars{Labels: labels, Groups: []plot.BarGroup{{Values: shots}}}
	if len(counts.outcomes) > mostBars {
		panel.Caption = fmt.Sprintf("The %d most frequent of %d outcomes, with %.3g%% of the shots.",
			mostBars, len(counts.outcomes), 100*sum(shots)/sum(counts.weights))
	}
	return []plot.Panel{panel}, nil
}

// sideBySide draws several spreads as probabilities, so that their shots need not agree.
func sideBySide(title string, names []string, spreads []spread) plot.Panel {
	panel := plot.Panel{Title: title, X: plot.Axis{Label: "Outcome"}, Y: plot.Axis{Label: "Probability"}, Bars: &plot.Bars{}}
	share := max(mostBars/len(spreads), 4)
	for _, d := range spreads {
		panel.Bars.Labels = append(panel.Bars.Labels, d.heaviest(share)...)
		if len(d.outcomes) > share {
			panel.Caption = fmt.Sprintf("The %d most likely outcomes of each.", share)
		}
	}
	panel.Bars.Labels = withAbsent(panel.Bars.Labels)
	for i, d := range spreads {
		panel.Bars.Groups = append(panel.Bars.Groups, plot.BarGroup{Name: names[i], Values: d.weightsOf(panel.Bars.Labels, 1/sum(d.weights))})
	}
	return panel
}
