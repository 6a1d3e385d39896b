package experiments

import (
	"math"

	"github.com/qlab/qlab/experiments/internal/device"
)

var readoutDiscrimination = &experiment{
	name: "readout_discrimination",
	description: "Measure how well single shots tell 0 from 1: prepare each state, record the IQ clouds, and count the shots " +
		"on the wrong side of the line between them. Needs resonator_freq and pi_amplitude.",
	parameters: []Parameter{
		number("readout_freq", nil, 5.5, 6.5, "GHz", "Frequency of the tone; by default the calibrated resonator_freq"),
		count("num_shots", 2000, 100, 20000, "Shots of each state"),
	},
	plot: Layout{Kind: "clouds", XLabel: "I", YLabel: "Q", Series: []Series{
		{Label: "prepared 0", X: "i_ground", Y: "q_ground"},
		{Label: "prepared 1", X: "i_excited", Y: "q_excited"},
	}},
	columns:    []column{{name: "i_ground"}, {name: "q_ground"}, {name: "i_excited"}, {name: "q_excited"}},
	calibrates: []string{readoutFidelity},
	defaults:   func(k known) params { return params{"readout_freq": k.qubit(resonatorFreq)} },
	workload:   func(p params, _ known) workload { return shotsOf(2*p.number("num_shots"), device.PulseWidth/2) },

	warn: func(p params, k known) []Problem {
		offset := 1000 * math.Abs(p.number("readout_freq")-k.qubit(resonatorFreq))
		return warning(offset > 2*device.DesignLinewidth, "readout_freq",
			"the tone is %.3g MHz from the calibrated resonator, so the clouds will merge", offset)
	},

	measure: func(b *bench, p params) (table, error) {
		var t table
		tone := device.Tone{Freq: p.number("readout_freq"), Power: b.known.tone().Power}
		for _, prepared := range []device.State{b.Rest(), b.excite()} {
			is, qs := make([]float64, p.count("num_shots")), make([]float64, p.count("num_shots"))
			for n := range is {
				shot := b.Shot(b.random, tone, prepared)
				is[n], qs[n] = round(real(shot), 5), round(imag(shot), 5)
			}
			t.columns = append(t.columns, is, qs)
		}
		return t, nil
	},

	analyse: analyseShots,
}
