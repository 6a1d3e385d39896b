package qasm_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

var wide = qasm.Options{MaxQubits: 20_000}

// runClassical follows a circuit of X gates with any controls, on one basis state.
func runClassical(t *testing.T, c *circuit.Circuit) (ones []int) {
	t.Helper()
	state, shot := make([]bool, c.NumQubits), c.Start()
	for {
		op, err := shot.Next()
		switch {
		case err != nil:
			t.Fatal(err)
		case op == nil:
			for q, one := range state {
				if one {
					ones = append(ones, q)
				}
			}
			return ones
		case op.Kind == circuit.Measure:
			shot.Bits.Set(op.Bit, state[op.Qubits[0]])
		case op.Kind == circuit.Reset:
			state[op.Qubits[0]] = false
		case op.Kind == circuit.Apply:
			m, targets, set, unset := op.Split()
			acts := !slices.ContainsFunc(set, func(q int) bool { return !state[q] }) && !slices.ContainsFunc(unset, func(q int) bool { return state[q] })
			if acts && real(m[0])*real(m[0])+imag(m[0])*imag(m[0]) < 0.5 {
				state[targets[0]] = !state[targets[0]]
			}
		}
	}
}

func TestOperandsOfAnyWidth(t *testing.T) {
	pattern := new(big.Int).Lsh(big.NewInt(1), 299)
	pattern.SetBit(pattern, 64, 1)
	for name, test := range map[string]struct {
		source string
		want   []int
	}{
		"controls":            {"x q[64]; x q[19999]; ctrl(2) @ negctrl @ x q[19999], q[64], q[128], q[70]; ctrl @ x q[65], q[1];", []int{64, 70, 19999}},
		"a controlled gate":   {"gate g a, b { x a; ctrl @ x a, b; } x q[100]; ctrl @ g q[100], q[200], q[300]; negctrl @ g q[100], q[1], q[2];", []int{100, 200, 300}},
		"qubits 64 apart":     {"x q[0]; cx q[0], q[64]; let r = q[1] ++ q[65]; x r;", []int{0, 1, 64, 65}},
		"a wide condition":    {fmt.Sprintf("bit[300] c; x q[64]; x q[299]; c = measure q[0:299]; if (c == %v) x q[5000]; if (c == %[1]v + 1) x q[1];", pattern), []int{64, 299, 5000}},
		"a wide slice":        {"bit[20000] c; x q[19999]; c = measure q; if (c[19800:19999] == 2**199) x q[7];", []int{7, 19999}},
		"a measured angle":    {"x q[99]; bit c = measure q[99]; ctrl @ rx(pi * c) q[99], q[1000];", []int{99, 1000}},
		"subroutines":         {"def f(qubit[100] a, qubit b) { x a[99]; cx a[99], b; } f(q[0:99], q[163]);", []int{99, 163}},
		"discarded results":   {"bit c; x q[70]; measure q; c = measure q[6]; if (c) x q[1];", []int{70}},
		"barriers and resets": {"x q; barrier; reset q[1:19998]; barrier q[3], q[9000];", []int{0, 19999}},
	} {
		t.Run(name, func(t *testing.T) {
			c := mustCompile(t, header+"qubit[20000] q;\n"+test.source, wide)
			for _, c := range []*circuit.Circuit{c, mustCompile(t, qasm.Print(c), wide)} {
				if got := runClassical(t, c); !slices.Equal(got, test.want) {
					t.Errorf("the qubits that end as 1 are %v, want %v", got[:min(len(got), 10)], test.want)
				}
			}
		})
	}
}

func TestRepeatedQubitsAreRefusedAtAnyWidth(t *testing.T) {
	for _, source := range []string{"cx q[900], q[900];", "let r = q[64:70] ++ q[70];", "def f(qubit a, qubit[2] b) { } f(q[99], q[98:99]);"} {
		c, diagnostics := qasm.Compile(header+"qubit[1000] q;"+source, wide)
		if c != nil || !strings.Contains(rendered(source, diagnostics), "twice") {
			t.Errorf("%s gave %v", source, diagnostics)
		}
	}
}

func TestAWideDiagramIsBounded(t *testing.T) {
	c := mustCompile(t, header+"qubit[20000] q; ctrl @ x q[19999], q[19998]; for int i in [1:19999] cx q[i - 1], q[i];", wide)
	text := qasm.Diagram(c, 0)
	if len(text) > 4<<20 || !strings.Contains(text, "q[19999]: ─●") || !strings.HasSuffix(text, "more operations\n") {
		t.Errorf("the diagram has %d bytes, and ends with %q", len(text), text[len(text)-200:])
	}
}

func TestPhysicalQubitsKeepTheirNumbers(t *testing.T) {
	const gates, measured = header + "x $1; cx $100, $101;", "bit c = measure $101;"
	renumbering := qasm.Options{MaxQubits: 20_000, RenumberFrom: 28}
	for _, test := range []struct {
		source        string
		opts          qasm.Options
		qubits, of100 int
	}{{gates + measured, qasm.Options{}, 3, 1}, {gates + measured, renumbering, 3, 1}, {gates + measured, wide, 102, 100}, {gates, renumbering, 102, 100}} {
		c := mustCompile(t, test.source, test.opts)
		find := c.QubitFinder()
		q, found := find(100)
		if _, beyond := find(102); c.NumQubits != test.qubits || q != test.of100 || !found || beyond {
			t.Errorf("%+v: %d qubits numbered %v", test, c.NumQubits, c.QubitNumbers())
		}
	}
}

func BenchmarkWide(b *testing.B) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, "qubit q%d; bit c%[1]d; cx q%[2]d, q%[1]d; c%[1]d = measure q%[1]d;\n", i+1, i)
	}
	source := header + "qubit q0;" + text.String()
	for b.Loop() {
		c := mustCompile(b, source, qasm.Options{MaxQubits: 20_001})
		qasm.Print(c)
		qasm.Diagram(c, 0)
	}
}
