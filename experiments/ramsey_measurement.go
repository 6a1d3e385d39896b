package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

var ramseyMeasurement = &experiment{
	name: "ramsey_measurement",
	description: "Measure T2* and the qubit's exact frequency: two pi/2 pulses a delay apart, and a fit of the decaying fringes. " +
		"detuning is the qubit's frequency minus the drive's, with its sign. Needs pi_amplitude.",
	parameters: []Parameter{
		number("max_delay", 30.0, 0.2, 200, microseconds, "The longest wait"),
		number("artificial_detuning", 0.75, 0.1, 10, "MHz",
			"How fast the second pulse's phase advances; the fringes run at this plus the detuning"),
		number("drive_freq", nil, 4, 5.5, "GHz", "Frequency of the pulses; by default the calibrated qubit_freq"),
		points(151, 31, 401),
		averages(5000, 1000, 50000),
	},
	plot:       populationCurve(delayColumn.name, "Delay"),
	columns:    []column{delayColumn, populationColumn, {name: "quadrature_population", words: "quadrature", optional: true}},
	fromIQ:     alongPrincipalAxis,
	calibrates: []string{qubitFreq, t2Star},
	defaults:   func(k known) params { return params{"drive_freq": k.qubit(qubitFreq)} },

	warn: func(p params, k known) []Problem {
		detuning, window := p.number("artificial_detuning"), p.number("max_delay")
		return slices.Concat(
			warnOfAliasing(p, "artificial_detuning", fmt.Sprintf("%g MHz over %g us", detuning, window), detuning*window),
			warning(detuning*window < 1, "artificial_detuning", "the window will hold less than one fringe; raise artificial_detuning or max_delay"),
			warnOfDelays(p, k, t2Star),
		)
	},

	// The sweep is taken twice, the second time with the last pulse a quarter of
	// a turn behind. A cosine alone cannot tell which way the fringes run.
	measure: func(b *bench, p params) (table, error) {
		first := b.pulse(0.5, 0)
		first.Freq = p.number("drive_freq")
		start := b.Drive(device.Ground, first)
		fringes := func(lag float64) table {
			return b.sweep(delays(p), p, func(delay float64) float64 {
				second := first
				second.Phase = 2*math.Pi*p.number("artificial_detuning")*delay - lag
				return b.Drive(b.Wait(start, first.Freq, delay), second).Excited()
			})
		}
		t := fringes(0)
		t.columns = append(t.columns, fringes(math.Pi / 2).columns[1])
		return t, nil
	},

	analyse: analyseRamsey,
}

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
