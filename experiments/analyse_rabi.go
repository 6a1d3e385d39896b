package experiments

import (
	"fmt"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

func analyseRabi(t table, p params, k known) analysis {
	d := t.data(1)
	wave := fit.Cosine(d)
	period := wave.Frequency.Reciprocal()
	a := fitted(wave.Result, map[string]Estimate{
		piAmplitude:         estimate(period.Scale(0.5), ""),
		"pi_half_amplitude": estimate(period.Scale(0.25), ""),
		"contrast":          estimate(wave.Amplitude.Scale(2), ""),
	})
	a.summary = fmt.Sprintf("%.2g periods, with a contrast of %.2g", d.Span()/period.Value, 2*wave.Amplitude.Value)
	r := remedy{
		longer:  params{"max_amplitude": 4 * d.Span(), "pulse_width": max(p.number("pulse_width"), device.PulseWidth)},
		shorter: params{"num_points": 2 * len(d.X), "pulse_width": p.number("pulse_width") / 2},
		misfit:  "a drive off resonance does this, so check qubit_freq",
	}
	a.fault = judgeOscillation(wave, d, p, r)
	if !t.imported && expectedRabiPeriods(p, k) > 0.45*float64(len(d.X)-1) {
		a.fault = faulty(r.shorter, "the sweep is too coarse for so long a pulse, so the oscillation is aliased")
	}
	return a
}
