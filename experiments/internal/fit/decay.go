package fit

import "math"

// A Decay is a fitted offset + height·exp(−(rate·x)ⁿ).
type Decay struct {
	Result
	// Height is measured at the first point.
	Height Value
	// Rate is one over the time to fall to 1/e.
	Rate Value
	// Exponent is n, which is 1 unless the decay is [Stretched].
	Exponent Value
	// Drift is how far a [Sloped] baseline moves over the window.
	Drift Value
}

// Exponential fits a plain exponential.
func Exponential(d Data) Decay { return fitDecay(d, 0) }

// Relaxation fits a decay in time, which may be [Stretched] or [Sloped].
func Relaxation(d Data) Decay { return fitDecay(d, Stretched|Sloped) }

func fitDecay(d Data, traits Trait) Decay {
	const offset, height, rate, slope, stretch = 0, 1, 2, 3, 4
	r := withoutOutliers(d, func(d Data) Result {
		guess := guessDecay(d)
		m := model{
			at: func(x float64, p []float64) float64 {
				return p[offset] + p[height]*envelope(x, d.X[0], p[rate], p[stretch]) + p[slope]*d.place(x)
			},
			scales: []float64{d.height(), d.height(), guess[rate], d.height(), 1}, free: first(3), minGain: minDecayGain,
		}
		if traits != 0 {
			// A baseline can be told from the decay only once that is over.
			isSmallDrift := func(p []float64) bool { return p[rate]*d.Span() > 2 && math.Abs(p[slope]) < math.Abs(p[height])/2 }
			m.traits = []trait{{id: Sloped, params: []int{slope}, holds: isSmallDrift}, stretching(d, rate, stretch)}
		}
		return solve(d, m, guess)
	})
	return Decay{Result: r, Height: r.param(height), Rate: r.param(rate), Exponent: r.param(stretch).Shift(1), Drift: r.param(slope).Scale(2)}
}

// envelope is exp(−(rate·x)ⁿ) with n = 1 + stretch, scaled to 1 at start.
func envelope(x, start, rate, stretch float64) float64 {
	if stretch == 0 {
		return math.Exp(-rate * (x - start))
	}
	return math.Exp(math.Pow(rate*start, 1+stretch) - math.Pow(rate*x, 1+stretch))
}

// stretching is the trait of an envelope, given its parameters. The shape of a
// decay shows only in a window that holds most of it.
func stretching(d Data, rate, stretch int) trait {
	return trait{
		id: Stretched, params: []int{stretch},
		guesses: func(_ problem, p []float64) [][]float64 { return [][]float64{with(p, stretch, 1)} },
		holds:   func(p []float64) bool { return p[rate]*d.Span() > 1 && p[stretch] > -0.6 && p[stretch] < 2.5 },
	}
}

func guessDecay(d Data) (guess []float64) {
	best := -1.0
	for rate := 0.1 / d.Span(); rate < 4/d.FirstStep(); rate *= 1.5 {
		l := regress(d, func(x float64) float64 { return math.Exp(-rate * (x - d.X[0])) })
		if guess == nil || l.explained > best {
			best, guess = l.explained, []float64{l.offset, l.height, rate}
		}
	}
	return guess
}
