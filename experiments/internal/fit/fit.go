// Package fit is weighted least squares for the curves of calibration. It sees
// only data: it cannot import the device.
//
// A fit starts from the textbook curve, adds the traits of real hardware that
// the data shows (traits.go), leaves out outliers (outliers.go), and widens its
// errors for what remains in the residuals (widen.go).
package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Data is a measured curve, with X in ascending order. Its noise is given by
// Shots, or else by Sigma, or else is judged from the residuals.
type Data struct {
	X, Y []float64
	// Sigma is each point's standard error.
	Sigma []float64
	// Shots says that each Y is the mean of that many ones and zeros.
	Shots int
	// Imported says that it comes from real hardware, where no model is exact
	// and stated errors do not rule out a drift.
	Imported bool
}

// Span is the width of the window.
func (d Data) Span() float64 { return d.X[len(d.X)-1] - d.X[0] }

// Step is the mean distance between different points.
func (d Data) Step() float64 {
	return d.Span() / float64(len(slices.Compact(slices.Clone(d.X)))-1)
}

// StepAt is the distance between the points on either side of x.
func (d Data) StepAt(x float64) float64 {
	distinct := slices.Compact(slices.Clone(d.X))
	i, _ := slices.BinarySearch(distinct, x)
	i = min(max(i, 1), len(distinct)-1)
	return distinct[i] - distinct[i-1]
}

// FirstStep is the distance from the first point to the next that differs. It is
// the one that resolves a decay, which is often swept in growing steps.
func (d Data) FirstStep() float64 {
	return d.X[slices.IndexFunc(d.X, func(x float64) bool { return x > d.X[0] })] - d.X[0]
}

// height is the range of Y, and never zero, so that it can serve as a scale.
func (d Data) height() float64 {
	if h := floats.Max(d.Y) - floats.Min(d.Y); h > 0 {
		return h
	}
	return 1
}

// place maps the window onto −1 to 1.
func (d Data) place(x float64) float64 { return 2*(x-d.X[0])/d.Span() - 1 }

// beyond is the distance from the nearer end of the window, negative inside it.
func (d Data) beyond(x float64) float64 { return max(d.X[0]-x, x-d.X[len(d.X)-1]) }

func (d Data) statesNoise() bool { return d.Shots > 0 || d.Sigma != nil }

// Pick returns the points at those indices.
func (d Data) Pick(indices []int) Data {
	d.X, d.Y, d.Sigma = Pick(d.X, indices), Pick(d.Y, indices), Pick(d.Sigma, indices)
	return d
}

// Pick returns the values at those indices, or nil for nil.
func Pick(values []float64, indices []int) []float64 {
	if values == nil {
		return nil
	}
	picked := make([]float64, len(indices))
	for n, i := range indices {
		picked[n] = values[i]
	}
	return picked
}

// indicesWhere lists the numbers below n that pass a test.
func indicesWhere(n int, passes func(i int) bool) (indices []int) {
	for i := range n {
		if passes(i) {
			indices = append(indices, i)
		}
	}
	return indices
}

// MinPoints is the fewest different X that a fit needs.
const MinPoints = 6

// CanFit reports whether the data has enough different X.
func (d Data) CanFit() bool { return len(slices.Compact(slices.Clone(d.X))) >= MinPoints }

// ShotNoise is each point's standard error, as its own value suggests.
func (d Data) ShotNoise() []float64 { return d.noise(d.Y) }

// noise returns each point's standard error, were the true curve as given.
func (d Data) noise(curve []float64) []float64 {
	if d.Shots == 0 && d.Sigma != nil {
		return d.Sigma
	}
	if d.Shots == 0 {
		return slices.Repeat([]float64{d.height()}, len(d.Y))
	}
	sigma, n := make([]float64, len(d.Y)), float64(d.Shots)
	for i, p := range curve {
		p = (min(max(p, 0), 1)*n + 1) / (n + 2) // never quite 0 or 1, which would weigh infinitely
		sigma[i] = math.Sqrt(p * (1 - p) / n)
	}
	return sigma
}

// A Value is an estimate with its standard error.
type Value struct{ Value, Stderr float64 }

// Within reports whether the standard error is at most that share of the value.
func (v Value) Within(share float64) bool { return v.Stderr <= share*math.Abs(v.Value) }

// Scale multiplies an estimate by an exact number.
func (v Value) Scale(by float64) Value { return Value{v.Value * by, v.Stderr * math.Abs(by)} }

// Shift adds an exact number to an estimate.
func (v Value) Shift(by float64) Value { return Value{v.Value + by, v.Stderr} }

// Reciprocal is one over an estimate.
func (v Value) Reciprocal() Value { return Value{1 / v.Value, v.Stderr / (v.Value * v.Value)} }
