package experiments

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

// A far wing ripples faster than the sweep's steps, and its alias can look like
// a whole chevron. Only its small depth shows the difference.
const minSwapped = 0.2

var czChevron = &experiment{
	name: "cz_chevron",
	description: "Find the flux pulse of a CZ: excite both qubits of a pair, sweep the pulse's amplitude and duration, " +
		"and fit the chevron in the lower qubit's population. Needs qubit_freq and pi_amplitude of both.",
	onPair: true,
	parameters: []Parameter{
		number("center_amplitude", nil, 0.1, 1, "", "Centre of the sweep; by default where the calibrated frequencies put the resonance"),
		number("span", 0.08, 0.005, 0.5, "", "Width of the sweep of amplitude"),
		number("max_duration", 0.1, 0.01, 0.5, microseconds, "The longest pulse"),
		count("num_points", 41, 11, 101, "Amplitudes in the sweep"),
		count("num_durations", 31, 11, 101, "Durations in the sweep"),
		averages(1000, 100, 20000),
	},
	plot: Layout{Kind: "map", XLabel: "Flux amplitude", YLabel: "Duration", ZLabel: "Excited population", Series: []Series{
		{X: "amplitudes", Y: "durations", Z: populationColumn.name, Errors: "errors", Fit: "fit"},
	}},
	columns:    []column{amplitudeColumn, {name: "durations", unit: microseconds, words: "duration time length t"}, populationColumn},
	calibrates: []string{czAmplitude, czDuration},
	defaults:   func(k known) params { return params{"center_amplitude": k.expectedCZAmplitude()} },
	workload: func(p params, _ known) workload {
		return sweepOf(p, device.PulseWidth+p.number("max_duration")/2).times(p.number("num_durations"))
	},

	warn: func(p params, k known) []Problem {
		swap := device.SwapTime(device.DesignCoupling)
		width := 1 / (swap * device.DesignFluxCurvature * p.number("center_amplitude"))
		step, pace := p.number("span")/(p.number("num_points")-1), p.number("max_duration")/(p.number("num_durations")-1)
		return slices.Concat(
			warning(step > width, "span", "the step of %.2g is wider than the resonance (about %.2g), so the sweep may miss it", step, width),
			warning(pace > swap/2.2, "max_duration",
				"aliasing: a swap takes about %.2g us, and the step is %.2g us; lower max_duration or raise num_durations", swap, pace),
			warning(p.number("max_duration") < swap, "max_duration", "the window is shorter than one swap (about %.2g us)", swap),
		)
	},

	measure: func(b *bench, p params) (table, error) {
		pair, high, low := b.pair()
		amplitudes := around(p.number("center_amplitude"), p.number("span"), p.count("num_points"))
		highExcited, start := high.excite().Excited(), low.excite()
		t := table{columns: make([][]float64, 3), shots: p.count("num_averages")}
		var excited []float64
		for _, duration := range between(0, p.number("max_duration"), p.count("num_durations")) {
			lowExcited := low.Wait(start, low.Freq, duration).Excited()
			for _, amplitude := range amplitudes {
				_, both := pair.Flux(amplitude, duration)
				t.columns[0], t.columns[1] = append(t.columns[0], amplitude), append(t.columns[1], duration)
				excited = append(excited, lowExcited*(1-highExcited*(1-math.Pow(cmplx.Abs(both), 2))))
			}
		}
		t.columns[2] = b.measure(low, excited, t.shots)
		return t, nil
	},

	analyse: analyseChevron,
}

// distinct returns the values that a column takes, in ascending order.
func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func analyseChevron(t table, p params, k known) analysis {
	across, along := fit.Data{X: distinct(t.columns[0])}, fit.Data{X: distinct(t.columns[1])}
	c := fit.ChevronMap(across.X, along.X, t.data(2))
	a := fitted(c.Result, map[string]Estimate{
		czAmplitude: estimate(c.Resonance, ""),
		czDuration:  estimate(c.Rate.Reciprocal(), microseconds),
		"coupling":  estimate(c.Rate.Scale(1/(2*math.Sqrt2)), "MHz"),
	})
	a.arrays = append(a.arrays, Array{Name: populationColumn.name, Values: t.columns[2]})
	for i := range a.arrays {
		a.arrays[i].Shape = []int{len(along.X), len(across.X)}
	}
	a.arrays = append(a.arrays,
		Array{"amplitudes", "", []int{len(across.X)}, across.X},
		Array{"durations", microseconds, []int{len(along.X)}, along.X})
	a.summary = fmt.Sprintf("a chevron, with one whole swap in %.1f ns", 1000/c.Rate.Value)

	centre, swaps := c.Resonance.Value, c.Rate.Value*along.Span()
	wider := params{"span": round(3*across.Span(), 2), "num_points": 2 * len(across.X)}
	if !t.imported {
		wider["center_amplitude"], wider["max_duration"] = k.expectedCZAmplitude(), min(along.Span(), 0.003*float64(len(along.X)))
	}
	closer := params{"center_amplitude": round(centre, 4), "span": round(max(4*c.Width.Value, 8*across.Step()), 2)}
	switch {
	case !c.Detected:
		a.fault = faulty(wider, "no chevron stands out of the noise; widen the window, or on both qubits %s", needsPulses)
	case centre-c.Width.Value/2 < across.X[0] || centre+c.Width.Value/2 > across.X[0]+across.Span():
		a.fault = faulty(wider, "the chevron lies outside the window, or is cut off by its edge; widen it")
	case t.shots > 0 && c.Depth.Value < minSwapped:
		a.fault = faulty(wider, "only %.2g of the population swaps, as in the far wing of a chevron; widen the window, or on both qubits %s",
			c.Depth.Value, needsPulses)
	case c.Misfit:
		a.fault = misfit(c.Result, wider, "the resonance may lie outside the window, or a step may be too coarse")
	case c.Width.Value < across.Step():
		a.fault = faulty(closer, "the chevron is narrower than the step; zoom in on it")
	case swaps < fewestPeriods:
		a.fault = faulty(params{"max_duration": round(4*along.Span(), 2)}, "too few periods: the longest pulse makes only %.2g of a swap", swaps)
	case !c.Rate.Within(0.02) || c.Resonance.Stderr > 0.05*c.Width.Value:
		a.fault = faulty(moreAverages(p), "the chevron is too weak to measure; average more, or on both qubits %s", needsPulses)
	}
	return a
}
