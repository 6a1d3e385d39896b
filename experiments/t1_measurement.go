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
	plot:       populationCurve(delayColumn.name, "Delay"),
	columns:    []column{delayColumn, populationColumn},
	fromIQ:     alongPrincipalAxis,
	calibrates: []string{t1Time},
	warn:       func(p params, k known) []Problem { return warnOfDelays(p, k, t1Time) },

	measure: func(b *bench, p params) (table, error) {
		pi := b.pulse(1, 0)
		excited := b.Drive(device.Ground, pi)
		return b.sweep(delays(p), p, func(delay float64) float64 { return b.Wait(excited, pi.Freq, delay).Excited() }), nil
	},

	analyse: analyseLifetime(t1Time),
}
