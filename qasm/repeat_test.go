package qasm_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// Comments inside the statements make each one's text unlike any other's.
func TestARepeatedStatementMeansWhatItWouldAlone(t *testing.T) {
	const start = "OPENQASM 3;\ninclude \"stdgates.inc\";\nconst float k = 2;\nqubit[3] q;\nbit c;\nfloat a = 1;\nint i = 0;\n"
	round := "cx q[0],q[1]; rz(-pi/k) q[2];\nh q;\ncx q[0],\nq[1]; s q[1];\ns q[1]; s q[1];\n"
	changes := "rx(a) q[i]; rx(a) q[i]; a += 1; i = (i + 1) % 3;\nc = measure q[0];\nif (c) s q[1];\n"
	angles := "ry(0.5) q[0]; ry(-1.25e-1) q[0]; ry(0.5*k) q[0]; ry(1.5) q[0]; U(0.1, 0.2,0.3) q[1]; U(1.0,2.0,3.0) q[1]; ry(1_0.5) q[0];\n"
	body := strings.Repeat(strings.Repeat(round, 20)+angles+changes, 3)
	var distinct strings.Builder
	for i, part := range strings.SplitAfter(body, "]") {
		fmt.Fprintf(&distinct, "%s/*%d*/", part, i)
	}
	gates := func(c *circuit.Circuit) (list []string) {
		c.Walk(func(op *circuit.Op) {
			if op.Kind == circuit.Apply {
				list = append(list, fmt.Sprint(op.Line, op.Gate.Name, op.Params, op.Qubits))
			}
		})
		return list
	}
	got, want := mustCompile(t, start+body, qasm.Options{}), mustCompile(t, start+distinct.String(), qasm.Options{})
	if !reflect.DeepEqual(gates(got), gates(want)) || len(gates(got)) != 3*(20*9+7+3) {
		t.Errorf("got %v\nwant %v", gates(got), gates(want))
	}

	for _, wrong := range []string{"s q[3];", "ry(0.5, 0.5) q[0];", "ry(1.0e999) q[0];", "ry(0.5) q[0]"} {
		c, diagnostics := qasm.Compile(start+strings.Repeat(round, 20)+angles+wrong, qasm.Options{})
		if c != nil || diagnostics[0].Line != 9+20*5 {
			t.Errorf("%s after repeats gives %v", wrong, diagnostics)
		}
	}
}
