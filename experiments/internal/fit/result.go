package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Result is a fitted curve, and how far to trust it.
type Result struct {
	// Curve and Sigma are the model and the standard error at each point. For data
	// without errors, Sigma is the residuals' scatter from point to point.
	Curve, Sigma []float64
	// ReducedChi2 is that of Curve and Sigma, over the points that were fitted.
	ReducedChi2 float64
	// Detected says that the curve beats a flat line by more than noise or drift could.
	Detected bool
	// OnlyDrifts says that the data is not flat, but a random walk explains it as well.
	OnlyDrifts bool
	// Misfit says that the curve misses the data by too much to trust its values.
	Misfit bool
	// Unexplained is the part of the residuals that is not noise, as a share of the signal.
	Unexplained float64
	// Correlated says that the residuals are not independent, and Uneven that they
	// are largest where they matter most. The errors allow for both.
	Correlated, Uneven bool
	// Traits are those that the fit added to its curve.
	Traits Trait
	// Outliers holds the X of the points that were left out as such.
	Outliers []float64
	// Excluded marks the points that were not fitted. It is nil if all were.
	Excluded []bool

	// fitted is the problem that was solved, which lacks the excluded points.
	fitted problem
	params []float64
	// covariance is of the free parameters, and nil where the data leaves it infinite.
	covariance *mat.SymDense
}

// Has reports whether the fit added any of those traits.
func (r *Result) Has(traits Trait) bool { return r.Traits&traits != 0 }

// At is the curve at any x.
func (r *Result) At(x float64) float64 { return r.fitted.at(x, r.params) }

func (r *Result) param(i int) Value {
	n := slices.Index(r.fitted.free, i)
	switch {
	case n < 0:
		return Value{Value: r.params[i]}
	case r.covariance == nil:
		return Value{r.params[i], math.Inf(1)}
	}
	return Value{r.params[i], math.Sqrt(r.covariance.At(n, n)) * r.fitted.scales[i]}
}

// derive carries the parameters' covariance through a function of them.
func (r *Result) derive(f func(p []float64) float64) Value {
	if r.covariance == nil {
		return Value{f(r.params), math.Inf(1)}
	}
	slopes := make([]float64, len(r.fitted.free))
	r.fitted.gradient(slopes, f, slices.Clone(r.params))
	floats.Mul(slopes, Pick(r.fitted.scales, r.fitted.free))
	v := mat.NewVecDense(len(slopes), slopes)
	return Value{f(r.params), math.Sqrt(max(mat.Inner(v, r.covariance, v), 0))}
}

// size is a parameter without its sign.
func (r *Result) size(i int) Value {
	return r.derive(func(p []float64) float64 { return math.Abs(p[i]) })
}

// solve fits a model from a first guess. Counted data is weighted by the fitted
// curve, not by its own values: those would favour the points that chanced to
// fall near 0 or 1, and bias the fit.
func solve(d Data, m model, guess []float64) Result {
	p := newProblem(d, m)
	best, rivals := p.selectTraits(p.minimise(append(guess, make([]float64, len(m.scales)-len(guess))...)))
	p.free = best.free
	params := best.params
	if best.traits != 0 {
		params = p.minimise(params)
	}
	for pass := 0; d.Shots > 0 && pass < 2; pass++ {
		p.sigma = d.noise(p.curve(params))
		params = p.minimise(params)
	}
	r := Result{Curve: p.curve(params), Sigma: p.sigma, Traits: best.traits, fitted: p, params: params}
	r.assess(best.drifts || d.Imported && best.traits&Sloped != 0)
	r.allowFor(rivals, len(m.free))
	return r
}

const (
	// falseAlarm is the chance that noise passes for a signal at one place in
	// the window. It is small because a search tries hundreds of places.
	falseAlarm = 1e-7
	// implausible is the chance below which χ² rejects the stated errors.
	implausible = 1e-3
	// Residuals are a misfit above maxChi2, unless they are a small share of the
	// signal. The simulated device follows its models; real hardware never quite does.
	maxChi2                   = 3.0
	maxSimulatedResiduals     = 0.01
	maxUnexplainedInOtherData = 0.07
)

// assess judges the fit and finds its covariance. drifts says that the baseline is known to move.
func (r *Result) assess(drifts bool) {
	p := r.fitted
	chi2, dof := p.chi2(r.params), p.dof()
	residuals := difference(p.Y, r.Curve)
	rms := floats.Norm(residuals, 2) / math.Sqrt(dof)
	noise := max(scatter(residuals, dof), 1e-9*p.height())
	r.ReducedChi2 = chi2 / dof
	variance, chance := 1.0, 0.0
	if p.statesNoise() {
		chance = distuv.ChiSquared{K: dof}.Survival(chi2)
	} else {
		r.ReducedChi2 = rms * rms / (noise * noise)
		r.Sigma = slices.Repeat([]float64{noise}, len(p.Y))
	}
	if chance < implausible { // the noise is not known, or not as stated
		variance = max(chi2/dof, 1e-24)
	}
	doubtsNoise := p.Imported || chance < implausible
	r.detect(chi2, variance, doubtsNoise)

	r.Unexplained = math.Sqrt(max(rms*rms-noise*noise, 0)) / Data{Y: r.Curve}.height()
	if p.Imported {
		r.Misfit = rms*rms > maxChi2*noise*noise && r.Unexplained > maxUnexplainedInOtherData
	} else {
		r.Misfit = r.ReducedChi2 > maxChi2 && rms > maxSimulatedResiduals*p.height() && chance < 1e-5 // few points reach that χ² by chance
	}

	r.covariance = p.inverseCurvature(r.params)
	minGain := minCorrelatedGain
	if drifts {
		minGain = math.Inf(-1)
	} else if chance > 0.05 {
		minGain *= 2 // χ² agrees with the stated errors
	}
	if r.covariance != nil && !(doubtsNoise && r.widen(minGain)) {
		r.covariance.ScaleSym(variance, r.covariance)
	}
}

// detect compares the curve with a bare baseline, first under independent noise
// and then under a drift.
func (r *Result) detect(chi2, variance float64, mayDrift bool) {
	p, degree := r.fitted, r.Traits.baselineDegree()
	baseline := p.Data
	if degree > 0 {
		baseline, _ = detrend(p.Data, degree)
	}
	gain, shape := max(flatChi2(baseline.Y, p.sigma)-chi2, 0), float64(len(p.free)-1-degree)
	if p.statesNoise() {
		r.Detected = distuv.ChiSquared{K: shape}.Survival(gain/variance) < falseAlarm
	} else {
		r.Detected = distuv.F{D1: shape, D2: p.dof()}.Survival(gain/shape/variance) < 100*falseAlarm
	}
	if r.Detected && mayDrift {
		r.OnlyDrifts = r.onlyDrifts(baseline.Y)
		r.Detected = !r.OnlyDrifts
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

// spread extends a fit of some of the points to all of d.
func (r *Result) spread(d Data, kept []int) {
	r.Curve = problem{Data: d, model: r.fitted.model}.curve(r.params)
	if d.statesNoise() {
		r.Sigma = d.noise(r.Curve)
	} else {
		r.Sigma = slices.Repeat(r.Sigma[:1], len(d.X))
	}
	excluded := slices.Repeat([]bool{true}, len(d.X))
	for n, i := range kept {
		excluded[i] = r.Excluded != nil && r.Excluded[n]
	}
	r.Excluded = excluded
}
