// Package fit is weighted least squares for the curves of calibration. It sees
// only data: it cannot import the device.
package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Data is a measured curve, with X in ascending order. Its noise is given by
// Shots, or else by Sigma, or else is judged from the residuals.
type Data struct {
	X, Y []float64
	// Sigma is each point's standard error.
	Sigma []float64
	// Shots says that each Y is the mean of that many ones and zeros.
	Shots int
}

// Span is the width of the window.
func (d Data) Span() float64 { return d.X[len(d.X)-1] - d.X[0] }

// Step is the mean distance between different points.
func (d Data) Step() float64 {
	return d.Span() / float64(len(slices.Compact(slices.Clone(d.X)))-1)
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

// A model is a curve with parameters.
type model struct {
	at func(x float64, p []float64) float64
	// scales are the changes in each parameter that alter the curve markedly.
	scales []float64
}

// A Result is a fitted curve, and how far to trust it.
type Result struct {
	// Curve and Sigma are the model and the standard error at each point.
	Curve, Sigma []float64
	// ReducedChi2 is near 1 when the model holds. For data without errors it
	// compares the residuals with their own point-to-point scatter.
	ReducedChi2 float64
	// Detected says that the curve beats a flat line by more than noise or drift could.
	Detected bool
	// Misfit says that the residuals are too large to be noise or to ignore.
	Misfit bool

	params, scales []float64
	covariance     [][]float64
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

func (r *Result) param(i int) Value { return Value{r.params[i], math.Sqrt(r.covariance[i][i])} }

// derive carries the parameters' covariance through a function of them.
func (r *Result) derive(f func(p []float64) float64) Value {
	slopes := make([]float64, len(r.params))
	gradient(slopes, f, slices.Clone(r.params), r.scales)
	variance := 0.0
	for i, row := range r.covariance {
		variance += slopes[i] * floats.Dot(row, slopes)
	}
	return Value{f(r.params), math.Sqrt(max(variance, 0))}
}

// solve fits a model from a first guess. Counted data is weighted by the fitted
// curve, not by its own values: those would favour the points that chanced to
// fall near 0 or 1, and bias the fit.
func solve(d Data, m model, guess []float64) Result {
	p := problem{Data: d, model: m, sigma: d.noise(d.Y)}
	params := p.minimise(guess)
	for pass := 0; d.Shots > 0 && pass < 2; pass++ {
		p.sigma = d.noise(p.curve(params))
		params = p.minimise(params)
	}
	r := Result{Curve: p.curve(params), Sigma: p.sigma, params: params, scales: m.scales, covariance: p.covariance(params)}
	r.assess(d, p.chi2(params))
	return r
}

const (
	// falseAlarm is the chance that noise passes for a signal at one place in
	// the window. It is small because a search tries hundreds of places.
	falseAlarm = 1e-7
	// Residuals are a misfit above this reduced χ², unless they are a smaller
	// share of the signal than negligible: no model is exact on real hardware.
	worstChi2, negligible = 3.0, 0.01
)

func (r *Result) assess(d Data, chi2 float64) {
	dof, shape := float64(len(d.Y)-len(r.params)), float64(len(r.params)-1)
	gain := max(flatChi2(d.Y, r.Sigma)-chi2, 0)
	residuals := floats.SubTo(make([]float64, len(d.Y)), d.Y, r.Curve)
	rms := floats.Norm(residuals, 2) / math.Sqrt(dof)
	tolerated := negligible * d.height()
	r.ReducedChi2 = chi2 / dof
	variance, chance := 1.0, 0.0
	if d.Shots == 0 && d.Sigma == nil {
		variance = max(r.ReducedChi2, 1e-24)
		r.Detected = distuv.F{D1: shape, D2: dof}.Survival(gain/shape/variance) < 100*falseAlarm
		scatter := max(floats.Distance(residuals[1:], residuals[:len(residuals)-1], 2)/math.Sqrt(2*dof), 1e-9*d.height())
		r.ReducedChi2 = rms * rms / (scatter * scatter)
		r.Sigma = slices.Repeat([]float64{rms}, len(d.Y))
		tolerated *= 3
	} else {
		chance = distuv.ChiSquared{K: dof}.Survival(chi2)
		if chance < 1e-3 {
			variance = r.ReducedChi2 // the stated errors are plainly too small
		}
		r.Detected = distuv.ChiSquared{K: shape}.Survival(gain/variance) < falseAlarm
	}
	if chance < 1e-3 && r.Detected { // the noise is not known, or not as stated
		r.Detected = !onlyWanders(d.Y, residuals)
	}
	r.Misfit = r.ReducedChi2 > worstChi2 && rms > tolerated && chance < 1e-5 // few points reach that χ² by chance
	for _, row := range r.covariance {
		floats.Scale(variance, row)
	}
}

// flatChi2 is χ² of the best constant.
func flatChi2(y, sigma []float64) float64 {
	weights := make([]float64, len(y))
	for i, s := range sigma {
		weights[i] = 1 / (s * s)
	}
	return stat.PopVariance(y, weights) * floats.Sum(weights)
}

// A line is the best offset + height·shape(x) through the data. First guesses
// try many shapes, and keep the one whose line explains the most.
type line struct{ offset, height, explained float64 }

func regress(d Data, shape func(x float64) float64) line {
	var s, ss, y, sy float64
	for i, x := range d.X {
		v, dy := shape(x), d.Y[i]-d.Y[0]
		s, ss, y, sy = s+v, ss+v*v, y+dy, sy+v*dy
	}
	n := float64(len(d.X))
	spread, together := ss-s*s/n, sy-s*y/n
	if !(spread > 1e-12*ss) {
		return line{offset: d.Y[0] + y/n}
	}
	height := together / spread
	return line{d.Y[0] + (y-height*s)/n, height, height * together}
}

// Slope is the height of the best offset + height·shape(x) through the data.
func Slope(d Data, shape func(x float64) float64) float64 { return regress(d, shape).height }
