package experiments

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
)

// safePower is the highest power that leaves the resonator where the readout finds it.
const safePower = device.PunchOutPower - 6

var magnitudeColumn = column{name: "magnitude", words: "mag magn s21 s11 reflection transmission amplitude amp abs signal y"}

var resonatorSpectroscopy = &experiment{
	name:        "resonator_spectroscopy",
	description: "Find the readout resonator: sweep a tone and fit the dip in its transmission. Needs nothing, and everything else needs it.",
	parameters: []Parameter{
		number("center_freq", nil, 5.5, 6.5, "GHz", "Centre of the sweep; by default the calibrated resonator_freq"),
		spanParameter(0.1),
		number("power", device.ReadoutPower, -40, 0, "dBm", "Power of the tone; a weak one is noisy, and a strong one shifts the resonator"),
		points(201, 51, 401),
		averages(1000, 100, 10000),
	},
	plot:       curve(frequencyColumn.name, "Probe frequency", magnitudeColumn.name, "Transmission |S21|"),
	columns:    []column{frequencyColumn, magnitudeColumn},
	fromIQ:     magnitudes,
	calibrates: []string{resonatorFreq},
	defaults:   func(k known) params { return params{"center_freq": k.qubit(resonatorFreq)} },
	workload: func(p params, _ known) workload {
		return workload{p.number("num_points") * p.number("num_averages"), device.ReadoutTime + device.RingDownTime}
	},

	warn: func(p params, k known) []Problem {
		return slices.Concat(
			warnOfWindow(p, k.qubit(resonatorFreq), device.DesignLinewidth),
			warning(p.number("power") > safePower, "power",
				"above %g dBm the resonator punches out towards its bare frequency, which is not the one to read at", safePower),
		)
	},

	measure: func(b *bench, p params) (table, error) {
		freqs, power := frequencies(p), p.number("power")
		noise := b.Noise(power) / math.Sqrt(p.number("num_averages"))
		rest := func(tone device.Tone) complex128 {
			return complex(1-b.Thermal, 0)*b.Transmission(tone, 0) + complex(b.Thermal, 0)*b.Transmission(tone, 1)
		}
		levels := make([]float64, len(freqs))
		for i, freq := range freqs {
			signal := rest(device.Tone{Freq: freq, Power: power}) + complex(noise*b.random.NormFloat64(), noise*b.random.NormFloat64())
			levels[i] = round(cmplx.Abs(signal), 6)
		}
		return table{columns: [][]float64{freqs, levels}, errors: slices.Repeat([]float64{noise}, len(freqs))}, nil
	},

	analyse: analyseResonator,
}
