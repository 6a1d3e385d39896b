package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

var fineAmplitude = &experiment{
	name: "fine_amplitude",
	description: "Refine pi_amplitude by amplifying its error: a pi/2 pulse, then more and more pairs of pi pulses, " +
		"all overdriven on purpose so that the error shows as the frequency of an oscillation. Needs pi_amplitude roughly.",
	parameters: []Parameter{
		number("amplitude", nil, 0.01, 1, "", "Amplitude of the repeated pulse; by default 8% above the calibrated pi_amplitude"),
		count("num_points", 41, 11, 201, "Points in the sweep; each has one more pair of pulses"),
		averages(2000, 500, 20000),
	},
	plot:       populationCurve("pulse_pairs", "Pairs of pi pulses"),
	columns:    []column{{name: "pulse_pairs", words: "pairs repetitions"}, populationColumn},
	calibrates: []string{piAmplitude},
	needed:     []string{"amplitude"},
	defaults:   func(k known) params { return params{"amplitude": round(1.08*k.qubit(piAmplitude), 5)} },
	workload:   func(p params, _ known) workload { return sweepOf(p, p.number("num_points")*device.PulseWidth) },

	warn: func(p params, k known) []Problem {
		excess := math.Abs(p.number("amplitude")/k.qubit(piAmplitude) - 1)
		return slices.Concat(
			warning(excess > 0.4, "amplitude",
				"aliasing: it is %.0f%% from the calibrated pi_amplitude, and errors near 50%% or beyond look like smaller ones", 100*excess),
			warning(excess*p.number("num_points") < fewestPeriods, "amplitude",
				"it is so near pi_amplitude that the signal will hardly oscillate; go about 8%% above"),
		)
	},

	measure: func(b *bench, p params) (table, error) {
		whole, half := b.pulse(1, 0), b.pulse(1, 0)
		whole.Amplitude, half.Amplitude = p.number("amplitude"), p.number("amplitude")*b.known.piHalfRatio()
		n := p.count("num_points")
		return b.sweep(between(0, float64(n-1), n), p, func(q drivenQubit) func(float64) float64 {
			states := []device.State{q.Drive(q.Rest(), half)}
			for len(states) < n {
				states = append(states, q.Drive(states[len(states)-1], whole, whole))
			}
			return func(pairs float64) float64 { return states[int(pairs)].Excited() }
		}), nil
	},

	// A pulse that turns by π(1 + excess) gives ½ − ½cos(π(1 + excess)/2 + 2π·excess·pairs).
	// The curve starts by rising if excess is positive.
	analyse: func(t table, p params, k known) analysis {
		d := t.data(1)
		wave := fit.DampedCosine(d)
		excess := wave.Frequency.Scale(-math.Copysign(1, math.Sin(wave.PhaseAt(0).Value)))
		amplitude := p.number("amplitude")
		pi := excess.Shift(1).Reciprocal().Scale(amplitude / k.predistortion(1+excess.Value))
		a := fitted(wave.Result, map[string]Estimate{
			piAmplitude:     estimate(pi, ""),
			"over_rotation": estimate(excess.Scale(math.Pi), "rad"),
		})
		a.summary = fmt.Sprintf("a pulse of amplitude %g turns by %.5f pi", amplitude, 1+excess.Value)
		a.fault = judgeOscillation(wave, d, p, remedy{
			longer: params{"amplitude": round(1.08*amplitude, 5)}, shorter: params{"amplitude": round(1.08*pi.Value, 5)},
			misfit: "a drive off resonance does this, so check qubit_freq",
		})
		start := wave.PhaseAt(0)
		if a.fault == nil && math.Abs(math.Cos(start.Value)-math.Sin(math.Pi*excess.Value/2)) > 0.2+5*start.Stderr {
			a.fault = faulty(nil, "the first pulse does not turn the qubit as far as the oscillation says, so that is aliased; "+
				"take amplitude from rabi_oscillation, about 8%% above pi_amplitude")
		}
		if !wave.Detected {
			a.fault = faulty(params{"amplitude": round(1.08*amplitude, 5)},
				"no oscillation stands out of the noise; the amplitude may be exactly that of a pi pulse, or else %s", needsPulses)
		}
		return a
	},
}
