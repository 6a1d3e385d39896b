package experiments

import (
	"maps"
	"strings"
)

// What a tune-up does besides on a realistic device, where runs take time and the
// tallest line need not be the qubit's.

// fewerShots keeps a tune-up short, so that the chip drifts little meanwhile.
var fewerShots = map[*experiment]params{
	ramseyMeasurement:   {"num_averages": 1000, "num_points": 101},
	dragCalibration:     {"num_averages": 1000},
	fineAmplitude:       {"num_averages": 1000},
	readoutOptimization: {"num_averages": 500},
	t1Measurement:       {"num_averages": 1000},
	hahnEcho:            {"num_averages": 2000},
	czChevron:           {"num_averages": 200},
	zzInteraction:       {"num_averages": 1000},
}

// The search for a qubit moves a window outwards from the stored frequency. The
// windows overlap, so that some window holds the qubit's line whole and alone.
const searchSpan, searchStep, searchSteps = 0.06, 0.03, 15

// minRabiContrast tells a qubit from the far wing of one.
const minRabiContrast = 0.5

// findQubit tries one line after another, until a Rabi oscillation shows one to
// be the qubit's: a package mode and a two-photon line give none.
func (w *tuner) findQubit(qubit string) (failure string, err error) {
	stored := w.working.at(slot{qubit, qubitFreq}).Value
	for i := range 2*searchSteps + 1 {
		centre := round(stored+searchStep*float64((i+1)/2*(1-i%2*2)), 10)
		p := qubitSpectroscopy.schema().clamp(params{"center_freq": centre})
		if p.number("center_freq") != centre {
			continue
		}
		maps.Copy(p, params{"qubit": qubit, "span": searchSpan, "num_points": 51, "num_averages": 500})
		line, err := w.measure(w.working, qubitSpectroscopy, p)
		if err != nil {
			return "", err
		}
		update, unusable := w.working.Measured(line.Measurement, line.hours)
		if !line.Fit.Good() || unusable != nil {
			continue
		}
		rabi, err := w.measure(w.working.With(update), rabiOscillation, params{"qubit": qubit})
		if err != nil {
			return "", err
		}
		if rabi.Fit.Good() && rabi.Results["contrast"].Value > minRabiContrast {
			return w.take(line) + w.take(rabi), nil
		}
	}
	return "qubit_spectroscopy: no line within 450 MHz gives a Rabi oscillation; the qubit may be dead", nil
}

// refresh measures a qubit's frequency again, since it has drifted while the others
// were tuned. It then repeats whatever that made stale, for a qubit or a pair.
func (w *tuner) refresh(target string) (failure string, err error) {
	if !strings.Contains(target, "-") {
		failure, err = w.step(ramseyMeasurement, target)
	}
	if failure == "" && err == nil {
		failure, err = w.runPass(target, true)
	}
	if failure == "" || err != nil {
		return failure, err
	}
	return w.tune(target) // its frequency has jumped
}
