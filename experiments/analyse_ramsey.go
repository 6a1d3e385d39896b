package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

const detuningResult, beatSplitting = "detuning", "beat_splitting"

func fringeCurve(d fit.Data) fit.Result { return fit.DecayingFringes(d).Result }

// The fringes run at artificial_detuning plus the qubit's offset from the drive.
// A set-up in which the offset counts the other way has a negative artificial_detuning.
func analyseRamsey(t table, p params, _ known) analysis {
	d := t.data(1)
	fringes := fit.DecayingFringes(d)
	wave := fringes.Oscillation
	artificial := p.number("artificial_detuning")
	direction := math.Copysign(1, artificial)
	if len(t.columns) > 2 {
		direction = fringeDirection(fringes, t.data(2))
	}
	detuning := wave.Frequency.Scale(direction).Shift(-artificial)
	step := gridStep(d)
	undersampled := t.imported && math.Abs(artificial)*step > 0.5
	if !undersampled {
		step = d.Step()
	}
	if !t.imported || undersampled {
		// Frequencies a sampling rate apart give the same points; take the nearest.
		detuning.Value = math.Remainder(detuning.Value, 1/step)
	}
	// Without a quadrature sweep, so does the negative of a frequency.
	mirrored := math.Remainder(-2*artificial-detuning.Value, 1/step)
	if undersampled && len(t.columns) == 2 && math.Abs(mirrored) < math.Abs(detuning.Value) {
		detuning.Value, mirrored = mirrored, detuning.Value
	}
	a := fitted(wave.Result, map[string]Estimate{
		t2Star:         estimate(wave.Rate.Reciprocal(), microseconds),
		detuningResult: estimate(detuning, "MHz"),
	})
	a.findInFringes(fringes, t2Star)
	a.summary = fmt.Sprintf("fringes at %.4g MHz put the qubit %+.1f kHz from the drive", artificial+detuning.Value, 1000*detuning.Value)
	if artificial == 0 && len(t.columns) == 2 {
		a.summary = "detuning is the fringes' frequency, and its sign is unknown without artificial_detuning"
	} else if drive := p.number("drive_freq"); drive > 0 {
		a.results[qubitFreq] = estimate(detuning.Scale(1e-3).Shift(drive), "GHz")
	}
	if t.imported && wave.Detected {
		a.findSignConvention(artificial, detuning.Value, len(t.columns) > 2)
	}
	if undersampled && wave.Detected {
		a.findUndersampling(step, detuning.Value, mirrored, len(t.columns) > 2)
	}
	// Fringes at a fifth of the sampling rate are as far as can be from both
	// standing still and aliasing.
	midway := params{"artificial_detuning": round(max(0.2/d.Step()-detuning.Value, 0.1/d.Step()), 2)}
	a.fault = judgeOscillation(wave, d, p, remedy{
		longer: midway, shorter: midway, misfit: "neither two beating frequencies nor a Gaussian decay explains it",
	})
	if a.fault != nil && t.imported && decaysWithoutFringes(wave, d) {
		a.fault = faulty(midway, "the signal decays without fringes, so the dephasing cannot be told from a small detuning; "+
			"measure with an artificial detuning, or fit it as hahn_echo for a lower bound on t2_star")
	}
	if a.fault == nil && !t.imported && isAliased(wave.PhaseAt(0).Scale(direction), detuning.Value) {
		a.fault = faulty(params{"max_delay": round(d.Span()/2, 2), "num_points": 2 * len(d.X)},
			"the fringes are aliased: their phase at zero delay shows the qubit further from the drive than this step can resolve; "+
				"use a finer step, or repeat qubit_spectroscopy")
	}
	if a.fault == nil && !t.imported && wave.Amplitude.Value < 0.2 {
		a.fault = faulty(nil, "the fringes have a contrast of only %.2g, as when a drive far off resonance aliases them; "+
			"check pi_amplitude, or else %s", 2*wave.Amplitude.Value, needsPulses)
	}
	if a.fault == nil {
		// Fringes show their own baseline, so a short window is enough if it is precise.
		a.fault = judgeRate(wave.Result, wave.Rate, d, p, "max_delay", 0).sparing(detuningResult, qubitFreq, beatSplitting)
	}
	return a
}

// gridStep is the step of which all the delays are whole numbers apart, though some
// may be missing. It is 0 if there is none, and then frequencies do not alias.
func gridStep(d fit.Data) float64 {
	xs, smallest := slices.Compact(slices.Clone(d.X)), d.Span()
	for i := 1; i < len(xs); i++ {
		smallest = min(smallest, xs[i]-xs[i-1])
	}
	steps := 0.0
	for i := 1; i < len(xs); i++ {
		steps += math.Round((xs[i] - xs[i-1]) / smallest)
	}
	step := d.Span() / steps
	if slices.ContainsFunc(d.X, func(x float64) bool { return math.Abs(math.Remainder((x-d.X[0])/step, 1)) > 0.1 }) {
		return 0
	}
	return step
}

// findUndersampling leaves the detuning loose where another alias is about as near to zero.
func (a *analysis) findUndersampling(step, detuning, mirrored float64, hasQuadrature bool) {
	other := mirrored
	if hasQuadrature {
		other = detuning - math.Copysign(1/step, detuning)
	}
	a.find("the fringes are aliased, since this step resolves only %.3g MHz; the alias nearest to artificial_detuning was taken, "+
		"and a detuning of %+.4g MHz gives the same points", 0.5/step, other)
	if math.Abs(other) < 3*math.Abs(detuning) {
		a.loose = append(a.loose, detuningResult, qubitFreq)
	}
}

func decaysWithoutFringes(wave fit.Oscillation, d fit.Data) bool {
	if wave.Detected && wave.Frequency.Value*d.Span() >= fewestPeriods {
		return false
	}
	decay := fit.Relaxation(d)
	return decay.Detected && !decay.Misfit && decay.Rate.Value*d.Span() > fewestLifetimes
}

// findSignConvention states what the sign of the detuning rests on, since the
// wrong convention doubles the error that it was meant to remove.
func (a *analysis) findSignConvention(artificial, detuning float64, hasQuadrature bool) {
	switch {
	case hasQuadrature:
		a.find("sign convention: the quadrature sweep was taken to lag by a quarter of a turn, " +
			"with fringes at artificial_detuning plus the qubit's offset")
	case artificial == 0:
		a.find("sign convention: without artificial_detuning, detuning is the fringes' frequency and its sign is unknown")
	default:
		same, other := "plus", "less"
		if artificial < 0 {
			same, other = other, same
		}
		a.find("sign convention: the fringes were taken to run at %g MHz %s the qubit's offset from the drive; "+
			"if in your set-up it is %s the offset, pass artificial_detuning=%g, which gives a detuning of %+.4g MHz",
			math.Abs(artificial), same, other, -artificial, -detuning)
		if math.Abs(detuning) > math.Abs(artificial)/2 {
			a.find("the offset is not small beside artificial_detuning, so the fringes may have passed through zero; "+
				"a detuning of %+.4g MHz gives the same ones", -2*artificial-detuning)
		}
	}
}

// findInFringes reports the traits of an oscillation in time, given the result that is its decay time.
func (a *analysis) findInFringes(f fit.Fringes, lifetime string) {
	if !f.Detected {
		return
	}
	if f.Has(fit.Beating) {
		taken := "the stronger one"
		if f.Midway {
			taken = "their midpoint"
		}
		a.results[beatSplitting] = estimate(f.Splitting, "MHz")
		a.find("beating between %.4g and %.4g MHz (%.0f%% and %.0f%% of the signal), as from charge parity or a nearby defect; "+
			"the frequency is that of %s", f.Low.Value, f.High.Value, 100*(1-f.HighShare), 100*f.HighShare, taken)
	}
	if f.Has(fit.Stretched) {
		a.findStretch(f.Exponent, lifetime)
	}
	a.findDrift(f.Result, f.Drift, 2*f.Amplitude.Value)
}

// fringeDirection is 1 if the quadrature follows the sine of the fitted phase,
// and -1 if it opposes it.
func fringeDirection(f fit.Fringes, quadrature fit.Data) float64 {
	phase, quarter := f.PhaseAt(0).Value, 0.25/f.Frequency.Value
	return math.Copysign(1, fit.Slope(quadrature, func(x float64) float64 {
		if f.Has(fit.Beating) { // the phase flips at each node, so take the curve a quarter of a period earlier
			return f.At(max(x, quarter) - quarter)
		}
		return math.Exp(-max(f.Rate.Value, 0)*x) * math.Sin(2*math.Pi*f.Frequency.Value*x+phase)
	}))
}

// isAliased compares the fringes' first phase with what the detuning should have
// gathered during the two pulses. That time is far shorter than a step, so it
// does not alias when the fringes do.
func isAliased(phase fit.Value, detuning float64) bool {
	expected := 2 * math.Pi * detuning * (4 / math.Pi * device.PulseWidth)
	return math.Abs(math.Remainder(phase.Value-expected, 2*math.Pi)) > 0.05+5*phase.Stderr+0.2*math.Abs(expected)
}
