package experiments

import (
	"math"

	"github.com/qlab/qlab/experiments/internal/device"
)

var qubitSpectroscopy = &experiment{
	name:        "qubit_spectroscopy",
	description: "Find the qubit's frequency: sweep a long drive and fit the Lorentzian peak in the excited population. Needs resonator_freq.",
	parameters: []Parameter{
		number("center_freq", nil, 4, 5.5, "GHz", "Centre of the sweep; by default the calibrated qubit_freq"),
		spanParameter(0.1),
		number("drive_amplitude", 0.1, 0.01, 1, "", "Strength of the drive; a stronger one gives a wider line"),
		points(101, 51, 401),
		averages(2000, 500, 20000),
	},
	plot:       populationCurve(frequencyColumn.name, "Drive frequency"),
	columns:    []column{frequencyColumn, populationColumn},
	fromIQ:     alongPrincipalAxis,
	calibrates: []string{qubitFreq},
	defaults:   func(k known) params { return params{"center_freq": k.qubit(qubitFreq)} },
	workload:   func(p params, _ known) workload { return sweepOf(p, 0) },

	warn: func(p params, k known) []Problem {
		rabi := device.RabiRate(p.number("drive_amplitude"), k.qubit(piAmplitude))
		return warnOfWindow(p, k.qubit(qubitFreq), 2*rabi*math.Sqrt(k.qubit(t1Time)/k.qubit(t2Star)))
	},

	// The drive stays on between the shots, so it takes no time of its own.
	measure: func(b *bench, p params) (table, error) {
		amplitude := p.number("drive_amplitude")
		return b.sweep(frequencies(p), p, func(q drivenQubit) func(float64) float64 {
			return func(freq float64) float64 { return q.Saturation(freq, amplitude) }
		}), nil
	},

	analyse: analyseQubitLine,
}
