package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

var dragCalibration = &experiment{
	name: "drag_calibration",
	description: "Find the DRAG coefficient that cancels a pulse's phase error: repeat a pi pulse and its inverse, sweep the coefficient, " +
		"and fit the minimum nearest the centre. Needs qubit_freq and pi_amplitude.",
	parameters: []Parameter{
		number("center_beta", nil, -5, 5, "", "Centre of the sweep; by default the calibrated drag_beta"),
		number("span", 3.0, 0.1, 10, "", "Width of the sweep"),
		count("repetitions", 10, 1, 50, "Pairs of a pulse and its inverse; more give a narrower minimum, and more false ones"),
		points(41, 21, 201),
		averages(2000, 500, 20000),
	},
	plot:       populationCurve("betas", "DRAG coefficient"),
	columns:    []column{{name: "betas", words: "beta drag alpha coefficient"}, populationColumn},
	calibrates: []string{dragBeta},
	defaults:   func(k known) params { return params{"center_beta": k.qubit(dragBeta)} },
	firstTry:   params{"center_beta": device.DesignDragBeta}, // a wrong stored value may lie nearer a false minimum
	workload:   func(p params, _ known) workload { return sweepOf(p, 2*p.number("repetitions")*device.PulseWidth) },

	warn: func(p params, _ known) []Problem {
		// Each pair turns the qubit by four times the tilt of the pulse's axis.
		tilt := device.RabiRate(1, 1) / -device.DesignAnharmonicity
		periods := 4 * tilt * p.number("repetitions") * p.number("span") / (2 * math.Pi)
		return slices.Concat(
			warnOfAliasing(p, "repetitions", "this sequence", periods),
			warning(periods < fewestPeriods, "span", "the sweep will hold only about %.2g of a period; raise span or repetitions", periods),
			warning(periods > 2, "span", "the sweep will hold about %.0f minima, and only the one nearest center_beta is taken", periods),
		)
	},

	measure: func(b *bench, p params) (table, error) {
		there, back := b.pulse(1, 0), b.pulse(1, math.Pi)
		return b.sweep(around(p.number("center_beta"), p.number("span"), p.count("num_points")), p, func(q drivenQubit) func(float64) float64 {
			return func(beta float64) float64 {
				there.Beta, back.Beta = beta, beta
				return q.Drive(q.Rest(), slices.Repeat([]device.Pulse{there, back}, p.count("repetitions"))...).Excited()
			}
		}), nil
	},

	analyse: func(t table, p params, _ known) analysis {
		d := t.data(1)
		wave := fit.Cosine(d)
		centre := d.X[0] + d.Span()/2
		beta := wave.MinimumNear(centre)
		a := fitted(wave.Result, map[string]Estimate{dragBeta: estimate(beta, "")})
		a.summary = fmt.Sprintf("a minimum at %.3f, with the next %.2g away", beta.Value, 1/wave.Frequency.Value)
		a.fault = judgeOscillation(wave, d, p, remedy{
			longer:  params{"span": round(2*d.Span(), 2), "repetitions": 2 * p.number("repetitions")},
			shorter: params{"repetitions": p.number("repetitions") / 4},
			misfit:  "check qubit_freq and pi_amplitude",
		})
		nearDesign := params{"center_beta": device.DesignDragBeta, "span": 3, "repetitions": 10}
		switch {
		case t.imported && wave.Detected:
			crest := beta.Value + math.Copysign(0.5/wave.Frequency.Value, centre-beta.Value)
			a.find("the signal was taken to rise with the excited population; if it falls, drag_beta is at the maximum, %.4g", crest)
		case t.imported:
		case wave.Misfit:
			a.fault = misfit(wave.Result, nearDesign, "narrow the sweep, or check qubit_freq and pi_amplitude")
		case a.fault == nil && math.Abs(beta.Value-device.DesignDragBeta)*wave.Frequency.Value > 0.5:
			a.fault = faulty(nearDesign, "another minimum lies nearer the design value of %g, so this one may be false; "+
				"centre the sweep there, and check qubit_freq", device.DesignDragBeta)
		}
		if a.fault == nil && math.Abs(beta.Value-centre)*wave.Frequency.Value > 0.3 {
			a.fault = faulty(params{"repetitions": p.number("repetitions") / 2, "span": round(2*d.Span(), 2)},
				"two minima lie about as near the centre, and only one is true; use fewer repetitions, and check qubit_freq")
		}
		return a
	},
}
