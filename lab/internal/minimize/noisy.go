package minimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
)

// The lowest of many estimates is mostly luck, so these methods return the mean of
// their latest points.

// evolve is CMA-ES, which uses only the order of each generation's values.
func (s *search) evolve() Solution {
	const spread = 0.5
	n := len(s.Start)
	population := 2 * (4 + int(3*math.Log(float64(n)))) // twice the usual, against noise
	var covariance mat.Cholesky
	covariance.Factorize(mat.NewDiagDense(n, slices.Repeat([]float64{spread * spread}, n)))
	latest := [][]float64{s.Start}
	problem := optimize.Problem{Status: s.status, Func: func(x []float64) float64 {
		value := s.evaluate(x, nil)
		if !math.IsInf(value, 0) {
			latest = append(latest[max(len(latest)-population+1, 0):], slices.Clone(x))
		}
		return value
	}}
	method := &optimize.CmaEsChol{InitStepSize: 1, InitCholesky: &covariance, Population: population, ForgetBest: true, Src: s.random}
	_, err := optimize.Minimize(problem, s.Start, &optimize.Settings{Converger: optimize.NeverTerminate{}}, method)
	return Solution{X: mean(latest), Converged: err == nil && !s.done() || s.levelled()}
}

// perturb is Spall's simultaneous perturbation: two values along a random direction
// estimate the gradient, however many angles there are.
func (s *search) perturb() Solution {
	const firstStep, firstProbe, stepDecay, probeDecay, calibrations = 0.3, 0.2, 0.602, 0.101, 10
	x, direction := s.near(s.Start, saddleJump), make([]float64, len(s.Start))
	slope := func(probe float64) float64 {
		for i := range direction {
			direction[i] = float64(2*s.random.IntN(2) - 1)
		}
		above := s.evaluate(floats.AddScaledTo(make([]float64, len(x)), x, probe, direction), nil)
		below := s.evaluate(floats.AddScaledTo(make([]float64, len(x)), x, -probe, direction), nil)
		if math.IsInf(above+below, 0) {
			return 0
		}
		return (above - below) / (2 * probe)
	}
	// Near a saddle the slopes are far smaller than those to come.
	typical := 0.2
	for range calibrations {
		typical = max(typical, math.Abs(slope(firstProbe)))
	}
	delay, path := float64(s.MaxEvaluations)/20, [][]float64{x}
	for k := 1.0; !s.done(); k++ {
		step := firstStep / typical * math.Pow((1+delay)/(k+delay), stepDecay) * slope(firstProbe/math.Pow(k, probeDecay))
		x = floats.AddScaledTo(make([]float64, len(x)), x, -max(min(step, firstStep), -firstStep), direction)
		path = append(path, x)
	}
	return Solution{X: mean(path[len(path)*4/5:]), Converged: s.levelled()}
}

func mean(points [][]float64) []float64 {
	sum := make([]float64, len(points[0]))
	for _, point := range points {
		floats.AddScaled(sum, 1/float64(len(points)), point)
	}
	return sum
}

// levelled reports whether the last fifth of the values is no lower than the fifth
// before it, beyond their scatter.
func (s *search) levelled() bool {
	const minWindow, sigmas = 20, 2
	values := slices.DeleteFunc(slices.Clone(s.values), func(value float64) bool { return math.IsInf(value, 0) })
	window := len(values) / 5
	if window < minWindow {
		return false
	}
	before, varianceBefore := stat.MeanVariance(values[len(values)-2*window:][:window], nil)
	last, varianceLast := stat.MeanVariance(values[len(values)-window:], nil)
	return before-last <= sigmas*math.Sqrt((varianceBefore+varianceLast)/float64(window))
}
