package experiments

import (
	"fmt"
	"math"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

var durationColumn = column{name: "durations", unit: microseconds, words: "duration time length width t tau"}

// maxRabiDetuning is in turns over the pulse. Beyond it, a π pulse leaves over a
// fifth of the population behind.
const maxRabiDetuning = 0.25

func rabiCurve(d fit.Data) fit.Result { return fit.AmplitudeRabi(d).Result }

func analyseRabi(t table, p params, k known) analysis {
	d := t.data(1)
	if t.sweepsTime {
		return analyseRabiInTime(d, p)
	}
	wave := fit.AmplitudeRabi(d)
	a := fitted(wave.Result, map[string]Estimate{
		piAmplitude:     estimate(wave.Pi, ""),
		piHalfAmplitude: estimate(wave.HalfPi, ""),
		"contrast":      estimate(wave.Amplitude.Scale(2), ""),
	})
	a.summary = fmt.Sprintf("%.2g periods, with a contrast of %.2g", d.Span()*wave.Frequency.Value, 2*wave.Amplitude.Value)
	r := remedy{
		longer:  params{"max_amplitude": 4 * d.Span(), "pulse_width": max(p.number("pulse_width"), device.PulseWidth)},
		shorter: params{"num_points": 2 * len(d.X), "pulse_width": p.number("pulse_width") / 2},
		misfit:  "neither compression nor a drive off resonance explains it; a strong pulse may leak, so try a lower max_amplitude",
	}
	a.fault = judgeOscillation(wave.Oscillation, d, p, r)
	if wave.Detected {
		a.findInRabi(wave, t.imported)
	}
	if wave.Detected && wave.Has(fit.Detuned) && wave.Detuning.Value > maxRabiDetuning {
		a.fault = faulty(nil, "the contrast grows with the amplitude, as under a drive off resonance%s; check qubit_freq",
			rabiDetuning(wave, p))
	}
	if !t.imported && expectedRabiPeriods(p, k) > 0.45*float64(len(d.X)-1) {
		a.fault = faulty(r.shorter, "the sweep is too coarse for so long a pulse, so the oscillation is aliased")
	}
	return a
}

func rabiDetuning(wave fit.Rabi, p params) string {
	if p.number("pulse_width") == 0 {
		return ""
	}
	return fmt.Sprintf(" by about %.2g MHz", wave.Detuning.Value/p.number("pulse_width"))
}

func (a *analysis) findInRabi(wave fit.Rabi, imported bool) {
	switch {
	case wave.Has(fit.Compressed) && wave.Compression.Value > 0:
		a.find("amplifier compression: the drive falls %.2g%% short at the largest amplitude; both amplitudes are read from the fitted curve",
			100*wave.Compression.Value)
	case wave.Has(fit.Compressed):
		a.find("the drive is not linear, but %.2g%% too strong at the largest amplitude; both amplitudes are read from the fitted curve",
			-100*wave.Compression.Value)
	}
	if wave.Has(fit.Damped) {
		a.find("the contrast falls as the amplitude grows")
	}
	if wave.Has(fit.Distorted) {
		a.find("the crests and the troughs differ in shape, as when the signal is not linear in the population; the fit allows for that")
	}
	if wave.Has(fit.Detuned) {
		a.find("the contrast grows with the amplitude, as under a drive off resonance; pi_amplitude is that on resonance")
	}
	a.findDrift(wave.Result, wave.Drift, 2*wave.Amplitude.Value)
	extreme := wave.ExtremeNear(0)
	if imported && math.Abs(extreme.Value) > max(4*extreme.Stderr, 0.05*wave.Pi.Value) {
		a.find("the curve has an extreme at an amplitude of %.3g and not at 0, as with an offset in the drive; "+
			"pi_amplitude is half a period, and the next extreme is at about %.4g", extreme.Value, extreme.Value+wave.Pi.Value)
	}
}

// A pulse's edges delay the oscillation, so its durations are read from the curve
// and not from the period.
func analyseRabiInTime(d fit.Data, p params) analysis {
	const decayTime = "decay_time"
	wave := fit.DecayingFringes(d)
	pi := wave.ExtremeNear(0.5 / wave.Frequency.Value)
	a := fitted(wave.Result, map[string]Estimate{
		"pi_duration":      estimate(pi, microseconds),
		"pi_half_duration": estimate(wave.CrossingNear(pi.Value-0.25/wave.Frequency.Value), microseconds),
		"rabi_frequency":   estimate(wave.Frequency, "MHz"),
		"contrast":         estimate(wave.Amplitude.Scale(2), ""),
		decayTime:          estimate(wave.Rate.Reciprocal(), microseconds),
	})
	if wave.Rate.Value <= 0 || !wave.Rate.Within(maxMinorError) {
		a.loose = append(a.loose, decayTime)
	}
	a.findInFringes(wave, decayTime)
	a.summary = fmt.Sprintf("a sweep in time of %.2g periods, with a pi pulse of %.4g ns", d.Span()*wave.Frequency.Value, 1000*pi.Value)
	a.fault = judgeOscillation(wave.Oscillation, d, p, remedy{misfit: "it is not one decaying oscillation, nor two that beat"})
	return a
}
