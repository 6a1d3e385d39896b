package experiments

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A qubit's signal moves along a line in the IQ plane, from |0⟩ to |1⟩. Its projection
// onto that line is linear in the population, but suffers if the phase drifts. Its
// magnitude ignores the phase, but is distorted unless the line points at the origin.

// alongPrincipalAxis projects points onto the line on which they spread most.
func alongPrincipalAxis(is, qs []float64) []float64 { return project(is, qs, principalAngle(is, qs)) }

func principalAngle(is, qs []float64) float64 {
	return math.Atan2(2*stat.Covariance(is, qs, nil), stat.Variance(is, nil)-stat.Variance(qs, nil)) / 2
}

func project(is, qs []float64, angle float64) []float64 {
	sin, cos := math.Sincos(angle)
	along := floats.ScaleTo(make([]float64, len(is)), cos, is)
	floats.AddScaled(along, sin, qs)
	return along
}

// leavesPrincipalAxis reports whether the distance from that line depends on x, by
// over two standard errors. The part of x that the signal follows only turns the line.
func leavesPrincipalAxis(xs, is, qs []float64) bool {
	angle := principalAngle(is, qs)
	withSignal := stat.Correlation(xs, project(is, qs, angle), nil)
	partial := stat.Correlation(xs, project(is, qs, angle+math.Pi/2), nil) / math.Sqrt(1-withSignal*withSignal)
	return math.Abs(partial)*math.Sqrt(float64(len(xs))) > 2
}

// maxDriftShift is the largest share of a result that a drifting phase is thought to move.
const maxDriftShift = 0.3

// chooseSignal picks one of the two fits, and says why. Where they disagree, the
// projection is right unless a drifting phase may be the cause.
func chooseSignal(magnitude, projected *Outcome, phaseDrifts bool) *Outcome {
	disputed := disagreements(magnitude, projected)
	isLarge := func(name string) bool {
		return math.Abs(projected.Results[name].Value/magnitude.Results[name].Value-1) > maxDriftShift
	}
	switch {
	case disputed == nil && !projected.improvesOn(magnitude):
		return magnitude.noting("the phase was not used, since it does not improve on the magnitude alone")
	case disputed == nil:
		return projected.noting("magnitude and phase were projected onto the line between the states, which fits better than the magnitude")
	case !phaseDrifts || slices.ContainsFunc(disputed, isLarge):
		return projected.noting("magnitude and phase were projected onto the line between the states; "+
			"the magnitude alone is not linear in the population, and gives %s = %v", disputed[0], magnitude.Results[disputed[0]])
	}
	for _, name := range disputed {
		e := magnitude.Results[name]
		e.Stderr = round(math.Hypot(e.Stderr, (e.Value-projected.Results[name].Value)/2), 4)
		magnitude.Results[name] = e
	}
	return magnitude.noting("the phase drifts, so only the magnitude was fitted, which may not be linear in the population; "+
		"with the phase %s = %v, and the errors allow for the difference", disputed[0], projected.Results[disputed[0]])
}

func (o *Outcome) noting(format string, args ...any) *Outcome {
	o.Fit.Findings = slices.Insert(o.Fit.Findings, 0, fmt.Sprintf(format, args...))
	return o
}

// disagreements lists the results that both fits call usable, and put over two standard errors apart.
func disagreements(a, b *Outcome) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(a.Results)) {
		x, y := a.Results[name], b.Results[name]
		dependsOnSignal := name == "contrast" || name == "snr"
		if x.Usable && y.Usable && !dependsOnSignal && math.Abs(x.Value-y.Value) > 2*max(x.Stderr, y.Stderr) {
			names = append(names, name)
		}
	}
	return names
}

// improvesOn compares two fits by their usable results, and then by the typical ratio of their errors.
func (o *Outcome) improvesOn(other *Outcome) bool {
	if o.Fit.Good() != other.Fit.Good() {
		return o.Fit.Good()
	}
	var ratios []float64
	for name, own := range o.Results {
		theirs := other.Results[name]
		switch {
		case own.Usable && theirs.Usable:
			ratios = append(ratios, own.Stderr/theirs.Stderr)
		case own.Usable:
			ratios = append(ratios, 0)
		}
	}
	slices.Sort(ratios)
	return len(ratios) > 0 && ratios[len(ratios)/2] < 0.7
}
