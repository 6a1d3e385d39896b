package main

import (
	"slices"
	"strings"
	"syscall"
	"testing"
)

// BenchmarkPeakMemory reports what a whole call takes under --max-memory 300MiB,
// whether it succeeds or is refused. The goal is 450 MiB.
func BenchmarkPeakMemory(b *testing.B) {
	loop := func(qubits, rounds, angle string) string {
		return header + "input float t; qubit[" + qubits + "] q; h q; for int i in [1:" + rounds + "] { rx(" + angle + ") q[0]; cx q[0], q[1]; }"
	}
	const wide = header + "qubit[17] q; bit[65536] c; h q; c[0:16] = measure q;"
	one, ones := object{"t": 1}, slices.Repeat([]int{1}, 3_900_000)
	for _, c := range []struct {
		name, tool string
		arguments  object
	}{
		{"wide outcomes", "run_circuit", object{"circuit": wide, "shots": 3000}},
		{"explain a long loop", "explain_circuit", object{"circuit": loop("2", "2000000", "t"), "inputs": one}},
		{"9 million operations", "run_circuit", object{"circuit": loop("2", "4500000", "i"), "inputs": one}},
		{"long and wide", "run_circuit", object{"circuit": loop("23", "1000000", "i"), "inputs": one}},
		{"large gate body", "run_circuit", object{"circuit": header + "gate g a {" + strings.Repeat("h a;", 2_750_000) + "} qubit q; g q;"}},
		{"3 million rows", "fit_data", object{"experiment_name": "t1_measurement", "csv": "x,y\n" + strings.Repeat("1,1\n", 3_000_000)}},
		{"16 MiB of numbers", "fit_data", object{"experiment_name": "t1_measurement", "x": ones, "y": ones}},
		{"2 million objects", "run_sweep", object{"tool": "run_circuit", "points": slices.Repeat([]object{one}, 2_000_000)}},
		{"long and noisy", "run_circuit", object{
			"circuit": loop("2", "700000", "i"), "inputs": one, "noise": slices.Repeat([]object{{"channel": "bit_flip", "p": 0.1}}, 5),
		}},
		{"long gradient", "run_circuit", object{"circuit": loop("2", "700000", "i * t"), "inputs": one, "observables": "ZZ", "gradient": true}},
		{"sweep of wide outcomes", "run_sweep", object{
			"tool": "run_circuit", "arguments": object{"circuit": wide + "input int t;", "shots": 3000}, "sweep": object{"t": []int{1, 2, 3, 4, 5, 6, 7, 8}},
		}},
		{"sweep of long circuits", "run_sweep", object{
			"tool": "run_circuit", "arguments": object{"circuit": loop("2", "800000", "i * t")}, "sweep": object{"t": []int{1, 2, 3}},
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var peak int64
			for b.Loop() {
				cmd := newSandbox(b).command("--max-memory", "300MiB", "call", c.tool, "-")
				cmd.Stdin = strings.NewReader(toJSON(c.arguments))
				if output, err := cmd.CombinedOutput(); err != nil && !strings.Contains(string(output), "exceeds the limit") {
					b.Fatalf("%v: %.300s", err, output)
				}
				peak = max(peak, int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)) //nolint:unconvert // the type differs between processors
			}
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		})
	}
}
