package experiments

import (
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
)

var amplitudeColumn = column{name: "amplitudes", words: "amplitude amp drive gain flux"}

var rabiOscillation = &experiment{
	name:        "rabi_oscillation",
	description: "Find the amplitude of a pi pulse: sweep one pulse's amplitude and fit the oscillation. Needs qubit_freq.",
	parameters: []Parameter{
		number("max_amplitude", 1.0, 0.1, 1, "", "The sweep runs from 0 to this"),
		number("pulse_width", device.PulseWidth, 0.01, 0.5, microseconds,
			"Length of the pulse; gates use the default, to which the calibration scales the result"),
		points(51, 21, 401),
		averages(2000, 500, 20000),
	},
	plot:         populationCurve(amplitudeColumn.name, "Pulse amplitude"),
	columns:      []column{amplitudeColumn, populationColumn},
	fromIQ:       alongPrincipalAxis,
	referenceFit: rabiCurve,
	calibrates:   []string{piAmplitude},
	rescale: func(p params) float64 {
		if width := p.number("pulse_width"); width > 0 {
			return width / device.PulseWidth
		}
		return 1
	},
	workload: func(p params, _ known) workload { return sweepOf(p, p.number("pulse_width")) },

	warn: func(p params, k known) []Problem {
		periods := expectedRabiPeriods(p, k)
		return slices.Concat(
			warnOfAliasing(p, "pulse_width", "this pulse", periods),
			warning(periods < fewestPeriods, "max_amplitude",
				"the sweep will hold only about %.2g of a period, so it stops short of a pi pulse; raise max_amplitude or pulse_width", periods),
		)
	},

	measure: func(b *bench, p params) (table, error) {
		pulse := b.pulse(1, 0)
		pulse.Width = p.number("pulse_width")
		return b.sweep(between(0, p.number("max_amplitude"), p.count("num_points")), p, func(q drivenQubit) func(float64) float64 {
			return func(amplitude float64) float64 {
				pulse.Amplitude = amplitude
				return q.Drive(q.Rest(), pulse).Excited()
			}
		}), nil
	},

	analyse: analyseRabi,
}

// expectedRabiPeriods trusts the calibration only as far as the design allows,
// so that a wild pi_amplitude cannot reject the sweep that would fix it.
func expectedRabiPeriods(p params, k known) float64 {
	pi := min(max(k.qubit(piAmplitude), 0.8*device.DesignPiAmplitude), 1.3*device.DesignPiAmplitude)
	return device.RabiRate(p.number("max_amplitude"), pi) * p.number("pulse_width")
}
