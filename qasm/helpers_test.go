package qasm_test

import (
	"context"
	"flag"
	"math"
	"math/cmplx"
	"strings"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

var update = flag.Bool("update", false, "rewrite the expected diagnostics and the gate table")

const (
	testdata = "../testdata/language/"
	header   = "OPENQASM 3.0; include \"stdgates.inc\";\n"
)

// A testingT is a test of the testing package or of rapid.
type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustCompile(t testingT, source string, opts qasm.Options) *circuit.Circuit {
	t.Helper()
	c, diagnostics := qasm.Compile(source, opts)
	if c == nil {
		t.Fatalf("refused:\n%s\n%s", rendered(source, diagnostics), source)
	}
	return c
}

func rendered(source string, diagnostics []qasm.Diagnostic) string {
	var text strings.Builder
	for _, d := range diagnostics {
		text.WriteString(d.Render("test.qasm", source) + "\n")
	}
	return text.String()
}

// stateOf returns the state before the final measurements.
func stateOf(t testingT, c *circuit.Circuit) []complex128 {
	t.Helper()
	result, err := sim.Run(context.Background(), c, sim.Options{KeepState: true})
	if err != nil {
		t.Fatalf("%v", err)
	}
	defer result.State.Release()
	state := make([]complex128, result.State.Len())
	result.State.Read(state, 0)
	return state
}

// matrixOf multiplies out a circuit of gates alone.
func matrixOf(c *circuit.Circuit) circuit.Matrix {
	return circuit.Composite("", c.NumQubits, c.Ops).Matrix(nil)
}

func expectMatrix(t testingT, got, want circuit.Matrix) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("the matrix has %d entries, want %d", len(got), len(want))
	}
	for i := range want {
		if !(cmplx.Abs(got[i]-want[i]) < 1e-9) {
			t.Fatalf("entry %d is %v, want %v", i, got[i], want[i])
		}
	}
}

// plausible allows a share of shots five standard deviations from p.
func plausible(count, shots int, p float64) bool {
	if p < 1e-11 {
		return count == 0
	}
	mean := p * float64(shots)
	return math.Abs(float64(count)-mean) <= 5*math.Sqrt(mean*max(1-p, 0))+3*math.Min(1, (1-p)*1e6)+1e-6
}
