package fit

import "math"

// On hardware a baseline drifts, and a drift can look like a broad line, a slow
// oscillation or a decay. Against independent noise it would pass for a signal.

// A curve must lower the deviance of a random walk by this much. Each is set so
// that well under 1% of walks pass; a curve that can take more shapes needs more.
const (
	minDecayGain       = 14
	minOscillationGain = 25
	minLineGain        = 28
	// gainPerParameter is added for each parameter of a trait.
	gainPerParameter = 4
)

// onlyDrifts reports whether a random walk under the noise explains the data,
// less any fitted baseline, about as well without the curve as with it.
func (r *Result) onlyDrifts(y []float64) bool {
	p := r.fitted
	gain := walkDeviance(y) - walkDeviance(difference(p.Y, r.Curve))
	// Few points leave small residuals by chance.
	gain *= p.dof() / float64(len(y)-1)
	return gain < p.minGain+gainPerParameter*float64(len(p.traitParams(r.Traits)))
}

// walkDeviance is -2 log likelihood, up to a constant, of the best mixture of a
// random walk and independent noise. A Kalman filter follows the walk, with
// variances in units of the noise's.
func walkDeviance(y []float64) float64 {
	least, n := math.Inf(1), float64(len(y)-1)
	for step := 1e-6; step < 1e3; step *= 2 {
		level, levelVariance := y[0], 1.0
		squares, logs, product := 0.0, 0.0, 1.0
		for _, value := range y[1:] {
			innovation, variance := value-level, levelVariance+step+1
			squares, product = squares+innovation*innovation/variance, product*variance
			if product > 1e200 { // a logarithm for each point would be most of the cost
				logs, product = logs+math.Log(product), 1
			}
			levelVariance = 1 - 1/variance
			level += levelVariance * innovation
		}
		least = min(least, n*math.Log(squares/n+math.SmallestNonzeroFloat64)+logs+math.Log(product))
	}
	return least
}
