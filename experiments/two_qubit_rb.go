package experiments

import (
	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/native"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

var twoQubitRB = &experiment{
	name: "two_qubit_rb",
	description: "Measure the average error of a pair's gates: run random sequences of two-qubit Cliffords, of 1.5 CZs each, " +
		"that should end in 00, and fit how their survival decays with length. Needs cz_amplitude, cz_duration and cz_phase.",
	onPair: true,
	parameters: []Parameter{
		count("max_length", 250, 10, 1000, "Cliffords in the longest sequence"),
		count("num_points", 8, 6, 40, "Lengths in the sweep; the short ones lie closer together"),
		count("num_sequences", 6, 4, 50, "Random sequences of each length"),
		count("num_averages", 1000, 100, 20000, "Shots of each sequence"),
	},
	plot:       curve("lengths", "Cliffords", "survival", "Survival of |00⟩"),
	columns:    survivalColumns,
	calibrates: []string{twoQubitError},
	workload: func(p params, k known) workload {
		return survivalWorkload(p, 1.5*k.pair(czDuration)+2.5*device.PulseWidth)
	},

	measure: func(b *bench, p params) (table, error) {
		return measureSurvival(p, func(length, sequences, shots int) ([]float64, error) {
			lost := make([]float64, sequences)
			for s := range lost {
				chances, err := sim.Probabilities(b.ctx, b.pairCircuit(native.RandomPairIdentity(b.random, length)))
				if err != nil {
					return nil, err
				}
				lost[s] = b.sample(1-chances["00"], shots)
			}
			return lost, nil
		})
	},

	analyse: analyseSurvival(twoQubitError, 4),
}

// pairCircuit plays native gates on the run's pair as the device backend would, and measures both qubits.
func (b *bench) pairCircuit(gates []native.Gate) *circuit.Circuit {
	c := circuit.New(2, 2)
	c.Measure(0, 0)
	c.Measure(1, 1)
	t := newTimeline(b.setup, c, b.known.index)
	t.playNative(gates)
	return t.circuit(c, c.Ops)
}
