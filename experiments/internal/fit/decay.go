package fit

import "math"

// A Decay is a fitted exponential.
type Decay struct {
	Result
	// Height is measured at the first point.
	Height Value
	// Rate is one over the time constant.
	Rate Value
}

// Exponential fits offset + height·exp(−rate·x).
func Exponential(d Data) Decay {
	start := d.X[0]
	best, guess := -1.0, []float64(nil)
	for rate := 0.1 / d.Span(); rate < 4/d.FirstStep(); rate *= 1.5 {
		l := regress(d, func(x float64) float64 { return math.Exp(-rate * (x - start)) })
		if guess == nil || l.explained > best {
			best, guess = l.explained, []float64{l.offset, l.height, rate}
		}
	}
	r := solve(d, model{
		at:     func(x float64, p []float64) float64 { return p[0] + p[1]*math.Exp(-p[2]*(x-start)) },
		scales: []float64{d.height(), d.height(), guess[2]},
	}, guess)
	return Decay{Result: r, Height: r.param(1), Rate: r.param(2)}
}
