package experiments

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

var zzInteraction = &experiment{
	name: "zz_interaction",
	description: "Measure how far a qubit's frequency moves when its neighbour is excited: an echo on the higher qubit of a pair, " +
		"with the other flipped halfway. The fringes run at artificial_detuning plus half of zz_rate. Needs pi_amplitude of both.",
	onPair: true,
	parameters: []Parameter{
		number("max_delay", 30.0, 1, 200, microseconds, "The longest time between the pi/2 pulses"),
		number("artificial_detuning", 0.4, 0.2, 10, "MHz", "How fast the last pulse's phase advances; keep it above half of the ZZ rate"),
		points(61, 21, 401),
		averages(2000, 500, 50000),
	},
	plot:       populationCurve(delayColumn.name, "Total delay"),
	columns:    []column{delayColumn, populationColumn},
	calibrates: []string{zzRate},
	needed:     []string{"artificial_detuning"},
	workload:   func(p params, _ known) workload { return sweepOf(p, p.number("max_delay")/2+3*device.PulseWidth) },

	warn: func(p params, _ known) []Problem {
		detuning, window := p.number("artificial_detuning"), p.number("max_delay")
		return warnOfAliasing(p, "artificial_detuning", fmt.Sprintf("%g MHz over %g us", detuning, window), detuning*window)
	},

	measure: func(b *bench, p params) (table, error) {
		pair, high, low := b.pair()
		shift, decay := complex(0, -2*math.Pi*pair.ZZ()), complex(1/low.T1, 0)
		flipped, thermal := complex(low.excite().Excited(), 0), complex(low.Thermal, 0)
		t := table{columns: [][]float64{delays(p)}, shots: p.count("num_averages")}
		t.columns = append(t.columns, b.read(high, t.columns[0], t.shots, func(q drivenQubit) func(float64) float64 {
			start, middle, last := q.Drive(q.Rest(), q.pulse(0.5, 0)), q.pulse(1, math.Pi/2), q.pulse(0.5, 0)
			return func(delay float64) float64 {
				// The qubit turns further for as long as its neighbour stays excited. A
				// neighbour that starts excited turns it before the echo, the other way.
				whole := cmplx.Exp((shift - decay) * complex(delay/2, 0))
				turn := whole + decay*(1-whole)/(decay-shift) - 1
				factor := 1 + flipped*turn + thermal*cmplx.Conj(turn)
				s := q.Echo(start, middle, delay).Turn(device.AxisZ, cmplx.Phase(factor)).Dephase(cmplx.Abs(factor))
				last.Phase = 2 * math.Pi * p.number("artificial_detuning") * delay
				return q.Drive(s, last).Excited()
			}
		}))
		return t, nil
	},

	analyse: func(t table, p params, _ known) analysis {
		d, artificial := t.data(1), p.number("artificial_detuning")
		wave := fit.DampedCosine(d)
		// A neighbour that decays adds a faint second frequency, which the errors already allow for.
		wave.Misfit = wave.Misfit && wave.Unexplained > 0.05
		rate := wave.Frequency.Shift(-artificial).Scale(2)
		a := fitted(wave.Result, map[string]Estimate{zzRate: estimate(rate, "MHz")})
		a.summary = fmt.Sprintf("an excited neighbour moves the qubit by %+.1f kHz", 1000*rate.Value)
		finer := params{"max_delay": round(d.Span()/2, 2), "num_points": 2 * len(d.X)}
		a.fault = judgeOscillation(wave, d, p, remedy{
			longer: params{"artificial_detuning": 2 * artificial, "max_delay": round(2*d.Span(), 2), "num_points": 4 * len(d.X)}, shorter: finer,
			misfit: "the neighbour may be only partly flipped, so check its qubit_freq and pi_amplitude",
		})
		if a.fault == nil && artificial*d.Step() > 0.48 {
			a.fault = faulty(finer, "artificial_detuning is too fast for the step, so the fringes are aliased")
		}
		return a
	},
}
