package sim_test

import (
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

func BenchmarkRun(b *testing.B) {
	for _, w := range []struct {
		name    string
		circuit *circuit.Circuit
	}{
		{"bell", bell()},
		{"ansatz_10", ansatz(10, 4)},
		{"ansatz_16", ansatz(16, 100)},
		{"ansatz_22", ansatz(22, 20)},
		{"hadamard_20", build(20, 20).each("h").measured()},
		{"qft_24", qft(24)},
		{"qaoa_24", qaoa(24, 36, 4)},
		{"dense_qaoa_22", qaoa(22, 200, 4)},
		{"volume_24", volume(24, 16)},
		{"grover_20", grover(20, 100)},
		{"adder_23", adder(11, 8)},
		{"clifford_8", clifford(8, 100_000)},
		{"clifford_14", clifford(14, 20_000)},
		{"clifford_22", clifford(22, 2000)},
		{"feedback_14", feedback(14, 4)},
		{"long_feedback_12", feedback(12, 16)},
		{"noisy_14", noisy(14, 5, 0.005)},
	} {
		for _, precision := range []sim.Precision{sim.F64, sim.F32} {
			b.Run(w.name+"/"+string(precision), func(b *testing.B) {
				for b.Loop() {
					if _, err := sim.Run(b.Context(), w.circuit, sim.Options{Shots: 4096, Precision: precision}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
