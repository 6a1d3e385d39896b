package fit

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// guessPeak tries widths from a step to the window, each at centres half a
// width apart and at the two extreme points.
func guessPeak(d Data) []float64 {
	if len(d.X) > maxSearchPoints {
		return scanLine(d)
	}
	best, guess := -1.0, []float64(nil)
	extremes := []float64{d.X[floats.MinIdx(d.Y)], d.X[floats.MaxIdx(d.Y)]}
	for width := d.Step(); width <= d.Span(); width *= 2 {
		count := min(int(2*d.Span()/width)+1, 200)
		for _, centre := range slices.Concat(extremes, floats.Span(make([]float64, count), d.X[0], d.X[len(d.X)-1])) {
			l := regress(d, func(x float64) float64 { return lorentzian(x, centre, width) })
			if guess == nil || l.explained > best {
				best, guess = l.explained, []float64{l.offset, l.height, centre, width}
			}
		}
	}
	return guess
}

// scanLine finds the line that stands out most from its own surroundings. Unlike
// [guessPeak], it is not misled by the baseline far away.
func scanLine(d Data) []float64 {
	return scanLineBy(d, func(l regression, _ float64) float64 { return l.explained })
}

// scanLineBy returns the line with the best score, or one of height 0 if none scores.
func scanLineBy(d Data, score func(l regression, width float64) float64) []float64 {
	const reach = 5 // widths
	best, guess := 0.0, []float64{d.Y[0], 0, d.X[0], d.Span() / 4}
	for width := d.Step(); width <= d.Span()/4; width *= 2 {
		for n := range int(2*d.Span()/width) + 1 {
			centre := d.X[0] + float64(n)*width/2
			from, to := sort.SearchFloat64s(d.X, centre-reach*width), sort.SearchFloat64s(d.X, centre+reach*width)
			if to-from < 3 {
				continue
			}
			l := regress(Data{X: d.X[from:to], Y: d.Y[from:to]}, func(x float64) float64 { return lorentzian(x, centre, width) })
			if score(l, width) > best {
				best, guess = score(l, width), []float64{l.offset, l.height, centre, width}
			}
		}
	}
	return guess
}
