package experiments

import (
	"fmt"
	"slices"

	"github.com/qlab/qlab/experiments/internal/fit"
)

// What the experiments that wait for a decay share.

var delayColumn = column{name: "delays", unit: microseconds, words: "delay time tau t wait"}

// fewestLifetimes is the least window in which a decay can be told from a slope.
const fewestLifetimes = 0.5

func delays(p params) []float64 { return between(0, p.number("max_delay"), p.count("num_points")) }

// warnOfDelays checks a sweep of delays against the calibrated lifetime.
func warnOfDelays(p params, k known, quantity string) []Problem {
	window, lifetime := p.number("max_delay"), k.qubit(quantity)
	step := window / (p.number("num_points") - 1)
	return slices.Concat(
		warning(window < fewestLifetimes*lifetime, "max_delay",
			"the window of %g us is much shorter than the decay (%s is about %.3g us), so the fit will be poor; raise max_delay",
			window, quantity, lifetime),
		warning(step > lifetime/2, "max_delay",
			"the step of %.3g us is too coarse for the decay (%s is about %.3g us); lower max_delay or raise num_points", step, quantity, lifetime),
	)
}

// maxRateError is the relative error up to which a rate of decay is usable. Data
// from hardware costs more to repeat, and an error that allows for a drift is a cautious one.
func maxRateError(r fit.Result, d fit.Data, lifetimes float64) float64 {
	switch {
	case !d.Imported:
		return 0.15
	case r.Correlated && lifetimes > 2:
		return 1.0 / 3
	}
	return 0.2
}

// judgeRate checks that a window, set by that parameter, suits a fitted rate of
// decay, and holds at least that many lifetimes.
func judgeRate(r fit.Result, rate fit.Value, d fit.Data, p params, window string, least float64) *fault {
	lifetimes := rate.Value * d.Span()
	precise := rate.Within(maxRateError(r, d, lifetimes))
	better := params{window: round(d.Span()*min(3/max(lifetimes, 0.01), 10), 2)}
	switch {
	case lifetimes < least || lifetimes < 1.5 && !precise:
		return faulty(better, "the window is too short: the signal has barely decayed by its end; raise %s", window)
	case rate.Value*d.FirstStep() > 1:
		return faulty(better, "the window is too long: the decay is over within a step or two; lower %s", window)
	case !precise && r.Correlated:
		return faulty(moreAverages(p), "the baseline drifts, which leaves the decay's rate uncertain by %.0f%%; "+
			"repeat the sweep quickly and average the repeats", 100*rate.Stderr/rate.Value)
	case !precise:
		return faulty(moreAverages(p), "the decay is too weak to measure: its rate is uncertain by %.0f%%; average more",
			100*rate.Stderr/rate.Value)
	}
	return nil
}

// judgeDecay finds what is wrong with a fitted exponential, if anything.
func judgeDecay(decay fit.Decay, d fit.Data, p params, window string) *fault {
	switch {
	case !decay.Detected:
		changes := moreAverages(p)
		changes[window] = round(4*d.Span(), 2)
		return noSignal(decay.Result, changes, "decay", "; the window may be too short, or else "+needsPulses)
	case decay.Misfit:
		return misfit(decay.Result, nil, "it is not one exponential")
	}
	return judgeRate(decay.Result, decay.Rate, d, p, window, fewestLifetimes)
}

func decayCurve(d fit.Data) fit.Result { return fit.Exponential(d).Result }

// analyseLifetime fits a decay, and reports its time constant.
func analyseLifetime(result string) func(table, params, known) analysis {
	return func(t table, p params, _ known) analysis {
		d := t.data(1)
		decay := fit.Relaxation(d)
		a := fitted(decay.Result, map[string]Estimate{result: estimate(decay.Rate.Reciprocal(), microseconds)})
		shape := "one exponential"
		if decay.Detected && decay.Has(fit.Stretched) {
			shape = "one decay"
			a.findStretch(decay.Exponent, result)
		}
		a.findDrift(decay.Result, decay.Drift, decay.Height.Value)
		a.summary = fmt.Sprintf("%s, followed for %.2g lifetimes", shape, decay.Rate.Value*d.Span())
		a.fault = judgeDecay(decay, d, p, "max_delay")
		return a
	}
}
