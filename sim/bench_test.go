package sim_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

type workload struct {
	name    string
	circuit *circuit.Circuit
}

func benchmarkRuns(b *testing.B, opts sim.Options, workloads ...workload) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := sim.Run(b.Context(), w.circuit, opts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func ghz(qubits int) *circuit.Circuit {
	b := build(qubits, qubits).gate("h", 0)
	for q := 1; q < qubits; q++ {
		b.gate("cx", q-1, q)
	}
	return b.measured()
}

func BenchmarkSmall(b *testing.B) {
	benchmarkRuns(b, sim.Options{Shots: 1024},
		workload{"bell", bell()}, workload{"ghz_28", ghz(28)}, workload{"ansatz_10", ansatz(10, 4)},
		workload{"hadamard_20", build(20, 20).each("h").measured()})
}

func BenchmarkLarge(b *testing.B) {
	benchmarkRuns(b, sim.Options{Shots: 4096},
		workload{"ansatz_16", ansatz(16, 100)}, workload{"volume_24", volume(24, 16)},
		workload{"clifford_8", clifford(8, 100_000)}, workload{"clifford_22", clifford(22, 2000)},
		workload{"feedback_12", feedback(12, 16)}, workload{"noisy_14", noisy(14, 5, 0.005)})
}

// BenchmarkCancel reports the longest that a large run took to stop, of several
// that were cancelled at different moments.
func BenchmarkCancel(b *testing.B) {
	c := volume(28, 30)
	var worst time.Duration
	for b.Loop() {
		for wait := 10 * time.Millisecond; wait < 4*time.Second; wait += wait / 2 {
			ctx, cancel := context.WithTimeout(b.Context(), wait)
			_, err := sim.Run(ctx, c, sim.Options{Shots: 1})
			deadline, _ := ctx.Deadline()
			worst = max(worst, time.Since(deadline))
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				b.Fatalf("the run ended with %v", err)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst.Seconds()*1000, "ms-to-stop")
}
