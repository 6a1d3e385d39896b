package experiments

import "github.com/qlab/qlab/experiments/internal/fit"

// What the experiments that fit an oscillation share.

// fewestPeriods is the least from which a frequency can be told from an amplitude.
const fewestPeriods = 0.5

// needsPulses ends the reason for a fit that found no signal.
const needsPulses = "check resonator_freq and qubit_freq, since a wrong readout or drive flattens the signal"

// A remedy is how to change a sweep so that it holds more periods, or fewer.
type remedy struct {
	longer, shorter params
	// misfit is the likely cause of data that is not a sinusoid.
	misfit string
}

// judgeOscillation finds what is wrong with a fitted oscillation, if anything.
func judgeOscillation(o fit.Oscillation, d fit.Data, p params, r remedy) *fault {
	periods := o.Frequency.Value * d.Span()
	switch {
	case !o.Detected:
		return noSignal(o.Result, moreAverages(p), "oscillation", "; "+needsPulses)
	case o.Misfit:
		return misfit(o.Result, nil, r.misfit)
	case periods < fewestPeriods:
		return faulty(r.longer, "too few periods: the window holds %.2g, and the fit needs %g or more", periods, fewestPeriods)
	case o.Frequency.Value*d.Step() > 0.48:
		return faulty(r.shorter, "the oscillation has only two points a period, so it may be aliased; use a finer step")
	case !o.Frequency.Within(0.15) && periods < 1.5:
		return faulty(r.longer, "too few periods (%.2g) to measure so weak an oscillation", periods)
	case !o.Frequency.Within(0.15) || !o.Amplitude.Within(0.25):
		return faulty(moreAverages(p), "the oscillation is too weak to measure; average more, or %s", needsPulses)
	}
	return nil
}

// warnOfAliasing checks that a sweep has over two points in each of the periods
// that it is expected to hold.
func warnOfAliasing(p params, parameter, what string, periods float64) []Problem {
	perPeriod := (p.number("num_points") - 1) / periods
	return warning(perPeriod <= 2.2, parameter,
		"aliasing: %s makes %.3g periods in %d points, which is %.2g points a period, and more than 2 are needed; lower %s or raise num_points",
		what, periods, p.count("num_points"), perPeriod, parameter)
}
