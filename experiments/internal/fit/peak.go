package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Peak is a fitted line in a spectrum.
type Peak struct {
	Result
	Centre Value
	// Width is the full width at half height.
	Width Value
	// Height is negative for a dip.
	Height Value
	// Q is the centre over the width.
	Q Value
}

func lorentzian(x, centre, width float64) float64 {
	u := 2 * (x - centre) / width
	return 1 / (1 + u*u)
}

// Lorentzian fits offset + height/(1 + 4(x − centre)²/width²).
func Lorentzian(d Data) Peak {
	guess := guessPeak(d)
	return newPeak(solve(d, model{
		at:     func(x float64, p []float64) float64 { return p[0] + p[1]*lorentzian(x, p[2], p[3]) },
		scales: []float64{d.height(), d.height(), guess[3], guess[3]},
	}, guess))
}

// Resonance fits the magnitude of a resonator's transmission, whose square is
// a Lorentzian. Width is that of the square.
func Resonance(d Data) Peak {
	power := Data{X: d.X, Y: floats.MulTo(make([]float64, len(d.Y)), d.Y, d.Y)}
	guess := guessPeak(power)
	// The parameters are the magnitudes far from the resonance and on it, so that
	// no trial has a negative power, where the root would make a false minimum.
	least := 0.01 * power.height()
	guess[0], guess[1] = math.Sqrt(max(guess[0], least)), math.Sqrt(max(guess[0]+guess[1], least))
	peak := newPeak(solve(d, model{
		at: func(x float64, p []float64) float64 {
			near := lorentzian(x, p[2], p[3])
			return math.Sqrt(p[0]*p[0]*(1-near) + p[1]*p[1]*near)
		},
		scales: []float64{d.height(), d.height(), guess[3], guess[3]},
	}, guess))
	peak.Height = peak.derive(func(p []float64) float64 { return math.Abs(p[1]) - math.Abs(p[0]) })
	return peak
}

func newPeak(r Result) Peak {
	return Peak{
		Result: r, Height: r.param(1), Centre: r.param(2),
		Width: r.derive(func(p []float64) float64 { return math.Abs(p[3]) }),
		Q:     r.derive(func(p []float64) float64 { return math.Abs(p[2] / p[3]) }),
	}
}

// guessPeak tries widths from a step to the window, each at centres half a
// width apart and at the two extreme points.
func guessPeak(d Data) []float64 {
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
