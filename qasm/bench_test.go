package qasm_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
)

// plainGates writes a program of about that many bytes.
func plainGates(size int, gate func(r *rand.Rand) string) string {
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString(header + "qubit[20] q;\n")
	for text.Len() < size {
		text.WriteString(gate(r))
	}
	return text.String()
}

func mixedGate(r *rand.Rand) string {
	a := r.IntN(19)
	return [...]string{
		fmt.Sprintf("h q[%d];\n", a), fmt.Sprintf("cx q[%d], q[%d];\n", a, a+1), fmt.Sprintf("rz(%v) q[%d];\n", r.Float64(), a),
	}[r.IntN(3)]
}

func shortGate(r *rand.Rand) string { return fmt.Sprintf("h q[%d];\n", r.IntN(10)) }

func BenchmarkValidate(b *testing.B) {
	for _, test := range []struct {
		name      string
		mebibytes int
		gate      func(*rand.Rand) string
	}{{"mixed", 1, mixedGate}, {"mixed", 5, mixedGate}, {"mixed", 10, mixedGate}, {"short", 10, shortGate}} {
		b.Run(fmt.Sprintf("%s/%dMiB", test.name, test.mebibytes), func(b *testing.B) {
			source := plainGates(test.mebibytes<<20, test.gate)
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				if c, _ := qasm.Check(source, qasm.Options{}); c == nil || c.Depth() == 0 {
					b.Fatal("refused")
				}
			}
		})
	}
}

func BenchmarkRefuseEndlessLoop(b *testing.B) {
	for b.Loop() {
		if c, _ := qasm.Check(header+"qubit q; int i; while (i >= 0) { x q; i += 1; }", qasm.Options{}); c != nil {
			b.Fatal("accepted")
		}
	}
}
