package lab

import "testing"

// tenQubits has three layers of rotations and entanglers, and nearly every outcome.
const tenQubits = qasmHeader + `input float theta;
input float phi;
qubit[10] q;
bit[10] c;
for int layer in [0:2] {
  for int i in [0:9] { ry(theta + 0.1 * i) q[i]; rz(phi) q[i]; }
  for int i in [0:8] { cx q[i], q[i + 1]; }
}
c = measure q;
`

func BenchmarkSweepOf10000TenQubitPoints(b *testing.B) {
	l := openLab(b, Config{})
	axis := []any{object{"start": 0, "stop": 3, "points": 100}}
	for b.Loop() {
		reply := ask[SweepReply](b, l, sweepTool, object{
			"tool": runCircuitTool, "arguments": object{"circuit": tenQubits, "observables": []string{"Z0 Z1"}},
			"sweep": object{"theta": axis, "phi": axis},
		})
		if reply.Succeeded != 10_000 {
			b.Fatal(reply.Summary)
		}
	}
}
