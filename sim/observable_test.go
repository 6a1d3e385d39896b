package sim_test

import (
	"math"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim"
)

func TestObservablesAsPeopleWriteThem(t *testing.T) {
	// Qubit 0 is |1⟩, qubit 1 is |+⟩ and qubit 2 is |+i⟩.
	c := build(3, 0).gate("x", 0).gate("h", 1).gate("h", 2).gate("s", 2).Circuit
	for text, want := range map[string]float64{
		"IIZ": -1, "ZII": 0, "YXZ": -1, "yxi": 1, "I": 1, "3": 3, "Z0": -1, "Y2 X1": 1, "Y2*X1*Z0": -1, "X1Y2": 1,
		"Z_0": -1, "Z(0)": -1, "Z[0]": -1, "-Z0": 1, "0.5*IXI - 1.25 IIZ + 2": 3.75, "1e-1 X1 + -2 Z0": 2.1,
		"−.5 Y2": -0.5, " X1\n+ Z0 ": 0, "energy = 2*Z0": -2,
		"(0.5+0j)*IIZ + (-1-0j) IXI": -1.5, "-0.5 [] +\n(0.25+0j) [X1 Y2] +\n2 [Z0]": -2.25, `[["IIZ", 0.5], ["YII", -2]]`: -2.5,
		"[('IIZ', (0.5+0j)), ('IXI', np.complex128(-1e-1+0j))]": -0.6, `{"IIZ": 3}`: -3, `[("ZX", [0, 1], 2)]`: -2,
		"SparsePauliOp(['IIZ', 'IXI'],\n coeffs=[ 0.5+0.j, -1.  +0.j])": -1.5, "0.5 * (Z(0) @ X(1)) + PauliY(wires=[2])": 0.5,
		"0.500*Z(q(0))*X(q(1))": -0.5,
	} {
		got := run(t, c, sim.Options{Observables: observables(t, 3, text)}).Expectations[0]
		if !(math.Abs(got-want) < 1e-14) {
			t.Errorf("⟨%s⟩ is %v, want %v", text, got, want)
		}
	}
}

func TestBadObservablesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"": "missing", "ZZI +": "missing", "2*": "missing", "Z0*": "missing", "ZZ": "length 2", "ZZZZ": "length 4",
		"Z3": "out of range", "Z99999999999999999999": "out of range", "Z0 X0": "twice", "ZAZ": `"AZ"`,
		"1e999 Z0": "too large", "1j*Z0": "not Hermitian", "(0.5+0.1j) [Z0]": "not Hermitian", `[["ZZ", 1]]`: "length 2",
		`[["ZZZ", 1, 2]]`: "2 weights", "[Z0": "missing", "Z0 2": `"2"`,
	} {
		if _, err := sim.ParseObservable(text, 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want an error with %q", text, err, want)
		}
	}
}
