package experiments

import "github.com/qlab/qlab/experiments/internal/device"

var t1Measurement = &experiment{
	name:        "t1_measurement",
	description: "Measure the energy lifetime T1: excite the qubit, wait, and fit the exponential decay. Needs pi_amplitude.",
	parameters: []Parameter{
		number("max_delay", 300.0, 1, 1000, microseconds, "The longest wait; three to five times T1 is best"),
		points(51, 21, 401),
		averages(4000, 1000, 50000),
	},
	plot:         populationCurve(delayColumn.name, "Delay"),
	columns:      []column{delayColumn, populationColumn},
	fromIQ:       alongPrincipalAxis,
	referenceFit: decayCurve,
	calibrates:   []string{t1Time},
	warn:         func(p params, k known) []Problem { return warnOfDelays(p, k, t1Time) },
	workload:     func(p params, _ known) workload { return sweepOf(p, p.number("max_delay")/2+device.PulseWidth) },

	measure: func(b *bench, p params) (table, error) {
		return b.sweep(delays(p), p, func(q drivenQubit) func(float64) float64 {
			excited, freq := q.excite(), q.known.qubit(qubitFreq)
			return func(delay float64) float64 { return q.Wait(excited, freq, delay).Excited() }
		}), nil
	},

	analyse: analyseLifetime(t1Time),
}
