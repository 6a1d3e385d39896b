package fit

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// On hardware a baseline drifts, and a drift can look like a broad line, a slow
// oscillation or a decay. Against independent noise it would pass for a signal.

const (
	// A drift is suspected when neighbouring residuals are correlated by this
	// many standard errors.
	suspectCorrelation = 2
	// leastGainOverDrift is by how much a curve must then lower the deviance.
	leastGainOverDrift = 30
)

// onlyWanders reports whether a random walk under the noise explains the data
// about as well without the curve as with it.
func onlyWanders(y, residuals []float64) bool {
	n := len(residuals)
	correlation := stat.Correlation(residuals[1:], residuals[:n-1], nil)
	return correlation*math.Sqrt(float64(n)) > suspectCorrelation && walkDeviance(y)-walkDeviance(residuals) < leastGainOverDrift
}

// walkDeviance is -2 log likelihood, up to a constant, of the best mixture of a
// random walk and independent noise. A Kalman filter follows the walk, with
// variances in units of the noise's.
func walkDeviance(y []float64) float64 {
	least, n := math.Inf(1), float64(len(y)-1)
	for step := 1e-6; step < 1e3; step *= 2 {
		level, doubt := y[0], 1.0
		var squares, logs float64
		for _, value := range y[1:] {
			surprise, variance := value-level, doubt+step+1
			squares, logs = squares+surprise*surprise/variance, logs+math.Log(variance)
			doubt = 1 - 1/variance
			level += doubt * surprise
		}
		least = min(least, n*math.Log(squares/n)+logs)
	}
	return least
}
