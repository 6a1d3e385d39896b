package experiments

import (
	"math"

	"github.com/qlab/qlab/experiments/internal/device"
)

var hahnEcho = &experiment{
	name: "hahn_echo",
	description: "Measure T2 with slow noise cancelled: " +
		"two pi/2 pulses with a pi pulse halfway between, and a fit of the exponential decay. Needs pi_amplitude.",
	parameters: []Parameter{
		number("max_delay", 240.0, 1, 1000, microseconds, "The longest time between the pi/2 pulses"),
		points(51, 21, 401),
		averages(8000, 1000, 50000),
	},
	plot:         populationCurve(delayColumn.name, "Total delay"),
	columns:      []column{delayColumn, populationColumn},
	fromIQ:       alongPrincipalAxis,
	referenceFit: decayCurve,
	calibrates:   []string{t2Echo},
	warn:         func(p params, k known) []Problem { return warnOfDelays(p, k, t2Echo) },
	workload:     func(p params, _ known) workload { return sweepOf(p, p.number("max_delay")/2+3*device.PulseWidth) },

	measure: func(b *bench, p params) (table, error) {
		half, middle := b.pulse(0.5, 0), b.pulse(1, math.Pi/2)
		return b.sweep(delays(p), p, func(q drivenQubit) func(float64) float64 {
			start := q.Drive(q.Rest(), half)
			return func(delay float64) float64 { return q.Drive(q.Echo(start, middle, delay), half).Excited() }
		}), nil
	},

	analyse: analyseLifetime(t2Echo),
}
