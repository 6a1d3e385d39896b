package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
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
	plot:         populationCurve(delayColumn.name, "Delay"),
	columns:      []column{delayColumn, populationColumn, {name: "quadrature_population", words: "quadrature", optional: true}},
	fromIQ:       alongPrincipalAxis,
	referenceFit: fringeCurve,
	calibrates:   []string{qubitFreq, t2Star},
	defaults:     func(k known) params { return params{"drive_freq": k.qubit(qubitFreq)} },
	workload: func(p params, _ known) workload {
		return sweepOf(p, p.number("max_delay")/2+2*device.PulseWidth).times(2)
	},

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
		first, artificial := b.pulse(0.5, 0), p.number("artificial_detuning")
		first.Freq = p.number("drive_freq")
		fringes := func(lag float64) table {
			return b.sweep(delays(p), p, func(q drivenQubit) func(float64) float64 {
				start, second := q.Drive(q.Rest(), first), first
				return func(delay float64) float64 {
					second.Phase = 2*math.Pi*artificial*delay - lag
					return q.Drive(q.Wait(start, first.Freq, delay), second).Excited()
				}
			})
		}
		t := fringes(0)
		t.columns = append(t.columns, fringes(math.Pi / 2).columns[1])
		return t, nil
	},

	analyse: analyseRamsey,
}
