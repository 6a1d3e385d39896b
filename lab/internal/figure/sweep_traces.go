package figure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

// A table with more cells than this is not read to be drawn.
const maxCells = 1 << 20

// A trace is one thing that a sweep measured, with a value for each point.
type trace struct {
	name           string
	values, errors []float64
}

// A traceGroup is the traces that can share an axis.
type traceGroup struct {
	title, caption string
	axis           plot.Axis
	traces         []trace
}

func (f traceGroup) titleOf(t trace) string {
	if t.name == "" {
		return f.title
	}
	return f.axis.Label + " of " + t.name
}

func (s Record) traceGroups(ctx context.Context, results compute.SweepResults) ([]traceGroup, error) {
	var groups []traceGroup
	for _, name := range results.Quantities {
		columns, err := s.Columns(ctx, name, name+"_stderr")
		if err != nil {
			return nil, err
		}
		groups = append(groups, traceGroup{title: name, axis: s.Axis(name, name), traces: []trace{{"", columns[0], columns[1]}}})
	}
	for _, read := range []func(context.Context, compute.SweepResults) (traceGroup, error){s.expectationTraces, s.outcomeTraces} {
		f, err := read(ctx, results)
		if err != nil {
			return nil, err
		}
		if f.traces != nil {
			groups = append(groups, f)
		}
	}
	return groups, nil
}

// table reads an array with a row for each point, unless it is absent or too large.
func (s Record) table(ctx context.Context, name string) (cells []float64, width int, err error) {
	a, ok := s.Array(name)
	if !ok || a.Len() == 0 || a.Len() > maxCells {
		return nil, 0, nil
	}
	columns, err := s.Columns(ctx, name)
	if err != nil {
		return nil, 0, err
	}
	return columns[0], a.RowLength(), nil
}

func (s Record) expectationTraces(ctx context.Context, results compute.SweepResults) (traceGroup, error) {
	f := traceGroup{title: "Expectation values", axis: plot.Axis{Label: "Expectation"}}
	cells, width, err := s.table(ctx, compute.ExpectationsArray)
	if err != nil {
		return f, err
	}
	errors, _, err := s.table(ctx, compute.ErrorsArray)
	for column := range min(width, maxLines) {
		points := sweepAxis{size: results.Points, stride: width}
		t := trace{name: wording.Clip(results.Observables[column], 40), values: points.along(cells, column)}
		if slices.ContainsFunc(errors, func(e float64) bool { return e > 0 }) {
			t.errors = points.along(errors, column)
		}
		f.traces = append(f.traces, t)
	}
	if width > maxLines {
		f.caption = fmt.Sprintf("The first %d of %d observables.", maxLines, width)
	}
	return f, err
}

// outcomeTraces follows the outcomes that are most frequent over the whole sweep.
func (s Record) outcomeTraces(ctx context.Context, results compute.SweepResults) (traceGroup, error) {
	f := traceGroup{title: "Outcomes", axis: plot.Axis{Label: "Probability"}}
	counts, width, err := s.table(ctx, "counts")
	outcomes, ok := s.Array("outcomes")
	if counts == nil || !ok || outcomes.Len()*outcomes.Bits() > 64*maxCells {
		return f, err
	}
	labelled := len(counts)
	if results.AlignedOutcomes {
		labelled = width
	}
	raw, err := outcomes.Read(ctx, 0, labelled)
	if err != nil {
		return f, err
	}
	labels := outcomes.Strings(raw)
	sums, totals := make([]float64, labelled), map[string]float64{}
	for i, shots := range counts {
		sums[i%labelled] += shots
	}
	for i, shots := range sums {
		if shots > 0 {
			totals[labels[i]] += shots
		}
	}
	for _, outcome := range DistributionOf(totals).largest(maxLines) {
		t := trace{name: outcome, values: make([]float64, results.Points)}
		for point := range t.values {
			row := counts[point*width:][:width]
			t.values[point] = share(row, slices.Index(labels[point*width%labelled:][:width], outcome))
		}
		f.traces = append(f.traces, t)
	}
	if len(totals) > maxLines {
		f.caption = fmt.Sprintf("The %d most frequent of %d outcomes.", maxLines, len(totals))
	}
	return f, nil
}

// share is NaN for a point that has no shots, which leaves a gap.
func share(counts []float64, column int) float64 {
	shots := sum(counts)
	switch {
	case shots == 0:
		return math.NaN()
	case column < 0:
		return 0
	}
	return counts[column] / shots
}
