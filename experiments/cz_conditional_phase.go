package experiments

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

var czConditionalPhase = &experiment{
	name: "cz_conditional_phase",
	description: "Measure the phases of the calibrated CZ pulse: " +
		"a Ramsey sequence around it on the higher qubit, with the other in 0 and then in 1. " +
		"conditional_phase should be pi; cz_phase is what the gate must undo. Needs cz_amplitude and cz_duration.",
	onPair:     true,
	parameters: []Parameter{points(41, 11, 201), averages(2000, 500, 20000)},
	plot: Layout{Kind: "curve", XLabel: "Phase of the second pulse", YLabel: "Excited population", Series: []Series{
		{Label: "control in 0", X: "phases", Y: "population_control_0", Errors: "errors_control_0", Fit: "fit_control_0"},
		{Label: "control in 1", X: "phases", Y: "population_control_1", Errors: "errors_control_1", Fit: "fit_control_1"},
	}},
	columns: []column{
		{name: "phases", unit: "rad", words: "phase angle"},
		{name: "population_control_0", words: "0 off"},
		{name: "population_control_1", words: "1 on"},
	},
	calibrates: []string{czPhase, conditionalPhase},
	workload:   func(p params, k known) workload { return sweepOf(p, 2*device.PulseWidth+k.pair(czDuration)).times(2) },

	measure: func(b *bench, p params) (table, error) {
		pair, high, low := b.pair()
		duration, half := b.known.pair(czDuration), high.pulse(0.5, 0)
		phase, both := pair.Flux(b.known.pair(czAmplitude), duration)
		t := table{columns: [][]float64{between(0, 2*math.Pi, p.count("num_points"))}, shots: p.count("num_averages")}
		for _, control := range []float64{low.Rest().Excited(), low.excite().Excited()} {
			t.columns = append(t.columns, b.read(high, t.columns[0], t.shots, func(q drivenQubit) func(float64) float64 {
				alone := q.Wait(q.Drive(q.Rest(), half), half.Freq, duration).Turn(device.AxisZ, phase)
				// With the control excited, ZZ shifts the qubit during its pulses, the flux pulse
				// turns it further, and what leaks takes its share of the coherence with it.
				shifted := q.Shifted(pair.ZZ())
				together := q.Wait(shifted.Drive(q.Rest(), half), half.Freq, duration).Turn(device.AxisZ, phase)
				together = together.Turn(device.AxisZ, cmplx.Phase(both)).Dephase(cmplx.Abs(both))
				return func(phase float64) float64 {
					second := q.pulse(0.5, phase)
					return (1-control)*q.Drive(alone, second).Excited() + control*shifted.Drive(together, second).Excited()
				}
			}))
		}
		return t, nil
	},

	// Each curve peaks where the second pulse's phase equals the qubit's.
	analyse: func(t table, p params, _ known) analysis {
		off, on := fit.Harmonic(t.data(1), 1/(2*math.Pi)), fit.Harmonic(t.data(2), 1/(2*math.Pi))
		alone, together := off.PhaseAt(0).Scale(-1), on.PhaseAt(0).Scale(-1)
		excess := math.Remainder(together.Value-alone.Value-math.Pi, 2*math.Pi)
		a := analysis{
			results: map[string]Estimate{
				czPhase:          estimate(alone, "rad"),
				conditionalPhase: {Value: math.Pi + excess, Stderr: math.Hypot(alone.Stderr, together.Stderr), Unit: "rad"},
			},
			reducedChi2: (off.ReducedChi2 + on.ReducedChi2) / 2,
			arrays: []Array{
				derived("errors_control_0", off.Sigma), derived("fit_control_0", off.Curve),
				derived("errors_control_1", on.Sigma), derived("fit_control_1", on.Curve),
			},
			summary: fmt.Sprintf("the conditional phase is %+.3f rad from pi", excess),
		}
		switch {
		case !off.Detected:
			a.fault = faulty(moreAverages(p), "no oscillation stands out of the noise; %s", needsPulses)
		case off.Misfit || on.Misfit:
			a.fault = faulty(nil, "the data is not a sinusoid of the phase (reduced chi-squared %.3g)", a.reducedChi2)
		case alone.Stderr > 0.1:
			a.fault = faulty(moreAverages(p), "the oscillation is too weak to measure; average more, or %s", needsPulses)
		case on.Amplitude.Value < 0.7*off.Amplitude.Value:
			a.fault = faulty(nil, "the contrast falls with the control in 1, so the pulse leaks or the control's pi pulse is wrong; "+
				"repeat cz_chevron")
		case math.Abs(excess) > 0.3:
			a.fault = faulty(nil, "%s, so this pulse is not a CZ; repeat cz_chevron", a.summary)
		}
		return a
	},
}
