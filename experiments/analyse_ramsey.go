package experiments

import (
	"fmt"
	"math"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

func analyseRamsey(t table, p params, _ known) analysis {
	d := t.data(1)
	wave := fit.DampedCosine(d)
	artificial, direction := p.number("artificial_detuning"), 1.0
	if len(t.columns) > 2 {
		direction = fringeDirection(wave, t.data(2))
	}
	detuning := wave.Frequency.Scale(direction).Shift(-artificial)
	if !t.imported {
		// Frequencies a sampling rate apart give the same points; take the nearest.
		detuning.Value = math.Remainder(detuning.Value, 1/d.Step())
	}
	a := fitted(wave.Result, map[string]Estimate{
		t2Star:     estimate(wave.Rate.Reciprocal(), microseconds),
		"detuning": estimate(detuning, "MHz"),
	})
	a.summary = fmt.Sprintf("fringes at %.4g MHz put the qubit %+.1f kHz from the drive", artificial+detuning.Value, 1000*detuning.Value)
	if artificial == 0 && len(t.columns) == 2 {
		a.summary = "detuning is the fringes' frequency, and its sign is unknown without artificial_detuning"
	} else if drive := p.number("drive_freq"); drive > 0 {
		a.results[qubitFreq] = estimate(detuning.Scale(1e-3).Shift(drive), "GHz")
	}
	// Fringes at a fifth of the sampling rate are as far as can be from both
	// standing still and aliasing.
	midway := params{"artificial_detuning": round(max(0.2/d.Step()-detuning.Value, 0.1/d.Step()), 2)}
	a.fault = judgeOscillation(wave, d, p, remedy{
		longer: midway, shorter: midway, misfit: "two frequencies may be beating, or the decay is not exponential",
	})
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
		a.fault = judgeRate(wave.Rate, d, p, "max_delay", 0).sparing("detuning", qubitFreq)
	}
	return a
}

// fringeDirection is 1 if the quadrature follows the sine of the fitted phase,
// and -1 if it opposes it.
func fringeDirection(wave fit.Oscillation, quadrature fit.Data) float64 {
	phase := wave.PhaseAt(0).Value
	return math.Copysign(1, fit.Slope(quadrature, func(x float64) float64 {
		return math.Exp(-max(wave.Rate.Value, 0)*x) * math.Sin(2*math.Pi*wave.Frequency.Value*x+phase)
	}))
}

// isAliased compares the fringes' first phase with what the detuning should have
// gathered during the two pulses. That time is far shorter than a step, so it
// does not alias when the fringes do.
func isAliased(phase fit.Value, detuning float64) bool {
	expected := 2 * math.Pi * detuning * (4 / math.Pi * device.PulseWidth)
	return math.Abs(math.Remainder(phase.Value-expected, 2*math.Pi)) > 0.05+5*phase.Stderr+0.2*math.Abs(expected)
}
