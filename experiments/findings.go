package experiments

import (
	"fmt"
	"math"
	"strings"

	"github.com/qlab/qlab/experiments/internal/fit"
)

// What any fit may see besides its model.

// fitted starts the analysis of one curve. A curve through mere noise can be
// sharply placed, so its errors are raised to show that its values mean nothing.
func fitted(r fit.Result, results map[string]Estimate) analysis {
	a := analysis{results: results, reducedChi2: r.ReducedChi2, arrays: []Array{derived("errors", r.Sigma), derived("fit", r.Curve)}}
	if r.Excluded != nil {
		marks := make([]float64, len(r.Excluded))
		for i, excluded := range r.Excluded {
			if excluded {
				marks[i] = 1
			}
		}
		a.arrays = append(a.arrays, derived(excludedArray, marks))
	}
	a.findOutliers(r.Outliers)
	if r.Detected {
		a.findInResiduals(r)
		return a
	}
	if r.OnlyDrifts {
		a.find("a drifting baseline")
	}
	for name, e := range results {
		e.Stderr = max(e.Stderr, math.Abs(e.Value))
		results[name] = e
	}
	return a
}

func (a *analysis) findOutliers(xs []float64) {
	const maxListed = 5
	var places []string
	for _, x := range xs[:min(len(xs), maxListed)] {
		places = append(places, fmt.Sprintf("%.7g", x))
	}
	switch {
	case len(xs) == 1:
		a.find("an outlier was left out, at %s", places[0])
	case len(xs) > maxListed:
		a.find("%d outliers were left out, the first at %s", len(xs), strings.Join(places, ", "))
	case len(xs) > 1:
		a.find("%d outliers were left out, at %s", len(xs), strings.Join(places, ", "))
	}
}

func (a *analysis) findInResiduals(r fit.Result) {
	if r.Correlated {
		a.find("the residuals are correlated (about %.2g%% of the signal), as from a drifting baseline or a shape that the model lacks; "+
			"the errors allow for that", 100*r.Unexplained)
	}
	if r.Uneven {
		a.find("the residuals are largest at the points that decide the results; the errors allow for that")
	}
}

// findDrift reports a sloped baseline, as a share of the signal's height.
func (a *analysis) findDrift(r fit.Result, drift fit.Value, height float64) {
	if r.Detected && r.Has(fit.Sloped) {
		a.find("a drifting baseline, which moves by %+.2g%% of the signal over the sweep, was fitted as a slope",
			100*drift.Value/math.Abs(height))
	}
}

// findStretch reports a decay as exp(−(t/T)ⁿ), given the result that is T.
func (a *analysis) findStretch(exponent fit.Value, lifetime string) {
	cause := "as when slow noise dephases the qubit (2 is a Gaussian)"
	if exponent.Value < 1 {
		cause = "as when the rate fluctuates or two decays mix"
	}
	a.find("the decay is not exponential but exp(-(t/T)^n) with n = %v, %s; %s is the time to fall to 1/e",
		estimate(exponent, ""), cause, lifetime)
}

// findBackground reports what a line was fitted on.
func (a *analysis) findBackground(r fit.Result) {
	switch {
	case r.Has(fit.Curved | fit.Rippled):
		a.find("a curved baseline was fitted under the line")
	case r.Has(fit.Sloped):
		a.find("a sloped baseline was fitted under the line")
	}
}
