package figure

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/compute"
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
	// bits is set if the outcomes are not text, but so many bits packed with the
	// highest byte first. Text would take eight times the memory.
	bits int
}

// width is the number of bits in an outcome.
func (d Distribution) width() int { return cmp.Or(d.bits, len(d.outcomes[0])) }

func (d Distribution) text(i int) string {
	if d.bits == 0 {
		return d.outcomes[i]
	}
	packed := []byte(d.outcomes[i])
	slices.Reverse(packed)
	return array.BitsInfo("", 1, d.bits).Strings(packed)[0]
}

// weightOf returns 0 for an outcome that is not there.
func (d Distribution) weightOf(outcome string) float64 {
	i := sort.Search(len(d.outcomes), func(i int) bool { return d.text(i) >= outcome })
	if i < len(d.outcomes) && d.text(i) == outcome {
		return d.weights[i]
	}
	return 0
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
	if outcomes.Bits() == 0 {
		return Distribution{outcomes: outcomes.Strings(raw), weights: columns[0]}, nil
	}
	d := Distribution{weights: columns[0], bits: outcomes.Bits()}
	for packed := range slices.Chunk(raw, outcomes.Width) {
		slices.Reverse(packed)
		d.outcomes = append(d.outcomes, string(packed))
	}
	return d, nil
}

// TopCounts returns a run's most frequent outcomes.
func (s Record) TopCounts(ctx context.Context, limit int) (map[string]int, error) {
	d, err := s.counts(ctx)
	counts := make([]int, len(d.weights))
	for i, weight := range d.weights {
		counts[i] = int(weight)
	}
	top := map[string]int{}
	for _, i := range compute.MostFrequent(counts, limit) {
		top[d.text(i)] = counts[i]
	}
	return top, err
}

// CountsDistance returns the total variation distance between two records' counts,
// and whether both have any.
func CountsDistance(ctx context.Context, a, b Record) (distance float64, ok bool, err error) {
	gaps := map[string]float64{}
	var sides [2]Distribution
	for i, r := range []Record{a, b} {
		sides[i], err = r.counts(ctx)
		if err != nil || len(sides[i].outcomes) == 0 {
			return 0, false, err
		}
	}
	for side, d := range sides {
		total := sum(d.weights)
		for i, outcome := range d.outcomes {
			if sides[0].bits != sides[1].bits {
				outcome = d.text(i)
			}
			gaps[outcome] += float64(1-2*side) * d.weights[i] / total
		}
	}
	for _, gap := range gaps {
		distance += math.Abs(gap) / 2
	}
	return distance, true, nil
}

func (d Distribution) largest(limit int) []string {
	top := ranking{limit: limit}
	for i, weight := range d.weights {
		top.offer(i, weight)
	}
	outcomes := make([]string, len(top.items))
	for n, i := range top.items {
		outcomes[n] = d.text(i)
	}
	return outcomes
}

func (d Distribution) weightsOf(outcomes []string, scale float64) []float64 {
	weights := make([]float64, len(outcomes))
	for n, outcome := range outcomes {
		weights[n] = d.weightOf(outcome) * scale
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
	return []plot.Panel{counts.histogram(Distribution{})}, nil
}

// histogram puts the counts beside those that an ideal distribution would give, if
// there is one.
func (d Distribution) histogram(ideal Distribution) plot.Panel {
	panel := plot.Panel{Title: "Counts", X: plot.Axis{Label: "Outcome"}, Y: plot.Axis{Label: "Shots", Whole: true}}
	labels := withAbsent(d.largest(MaxBars))
	if len(ideal.outcomes) > 0 {
		labels = withAbsent(append(d.largest(MaxBars/2), ideal.largest(MaxBars/2)...))
	}
	shots := d.weightsOf(labels, 1)
	panel.Bars = &plot.Bars{Labels: labels, Groups: []plot.BarGroup{{Values: shots}}}
	share := 100 * sum(shots) / sum(d.weights)
	if len(ideal.outcomes) > 0 {
		panel.Bars.Groups[0].Name = "With noise"
		panel.Bars.Groups = append(panel.Bars.Groups, plot.BarGroup{Name: "Expected without", Values: ideal.weightsOf(labels, sum(d.weights))})
		if max(len(d.outcomes), len(ideal.outcomes)) > MaxBars/2 {
			panel.Caption = fmt.Sprintf("The %d most frequent outcomes of each, with %.3g%% of the shots.", MaxBars/2, share)
		}
	} else if len(d.outcomes) > MaxBars {
		panel.Caption = fmt.Sprintf("The %d most frequent of %d outcomes, with %.3g%% of the shots.", MaxBars, len(d.outcomes), share)
	}
	return panel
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
