package experiments

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

var readoutOptimization = &experiment{
	name: "readout_optimization",
	description: "Find the amplitude of the readout tone that tells 0 from 1 best: a weak tone is lost in noise, " +
		"and a strong one disturbs the qubit. Amplitude 0.1 is -20 dBm. Needs resonator_freq and pi_amplitude.",
	parameters: []Parameter{
		number("min_amplitude", 0.03, 0.005, 0.3, "", "The weakest tone; the sweep rises in equal ratios"),
		number("max_amplitude", 1.0, 0.1, 1, "", "The strongest tone"),
		points(41, 11, 101),
		count("num_averages", 1000, 100, 20000, "Shots of each state at each point"),
	},
	plot:       curve(amplitudeColumn.name, "Readout amplitude", "fidelity", "Readout fidelity"),
	columns:    []column{amplitudeColumn, {name: "fidelity", words: "assignment f y"}},
	calibrates: []string{readoutAmplitude},
	workload:   func(p params, _ known) workload { return sweepOf(p, device.PulseWidth/2).times(2) },

	warn: func(p params, _ known) []Problem {
		return warning(p.number("max_amplitude") < 4*p.number("min_amplitude"), "max_amplitude",
			"the sweep needs to span a factor of about 4 or more, to show the fidelity both rising and falling")
	},

	measure: func(b *bench, p params) (table, error) {
		low, high, shots := p.number("min_amplitude"), p.number("max_amplitude"), p.count("num_averages")
		amplitudes := floats.LogSpan(make([]float64, p.count("num_points")), min(low, high/1.01), high)
		zero, one := b.Rest().Excited(), b.excite().Excited()
		fidelities := make([]float64, len(amplitudes))
		for i := range amplitudes {
			amplitudes[i] = round(amplitudes[i], 6)
			c := b.Confusion(device.Tone{Freq: b.known.qubit(resonatorFreq), Power: device.PowerOf(amplitudes[i])})
			fidelities[i] = round((1-b.sample(c.ReadsOne(zero), shots)+b.sample(c.ReadsOne(one), shots))/2, 6)
		}
		return table{columns: [][]float64{amplitudes, fidelities}, shots: 2 * shots}, nil
	},

	analyse: func(t table, p params, _ known) analysis {
		d := t.data(1)
		best := fit.ReadoutOptimum(d, device.ReadoutMargin)
		a := fitted(best.Result, map[string]Estimate{readoutAmplitude: estimate(best.Amplitude, "")})
		amplitude, low, high := best.Amplitude.Value, d.X[0], d.X[len(d.X)-1]
		a.summary = fmt.Sprintf("the fidelity reaches its peak of %.3f at an amplitude of %.3g (%.1f dBm)",
			best.Fidelity.Value, amplitude, device.PowerOf(amplitude))
		wider := params{"min_amplitude": round(low/2, 2), "max_amplitude": round(3*high, 2)}
		switch {
		case !best.Detected:
			a.fault = faulty(wider, "the fidelity does not change with the amplitude; widen the sweep, or %s", needsPulses)
		case amplitude < 1.05*low || amplitude > high/1.05 || math.IsNaN(amplitude):
			a.fault = faulty(wider, "the fidelity has no peak between %.3g and %.3g; widen the sweep", low, high)
		case best.Misfit:
			a.fault = misfit(best.Result, nil, "the tone may be off the resonator, so check resonator_freq")
		case !best.Amplitude.Within(0.2):
			a.fault = faulty(moreAverages(p), "the peak is too flat to place; average more, or widen the sweep")
		}
		return a
	},
}
