package qasm_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
)

// Whatever could change a result is honoured, refused or named in a warning.
func TestNothingIsSkippedInSilence(t *testing.T) {
	const v2, braket = `OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; creg c[2];`, "qubit[2] q; bit[2] c;\n#pragma braket "
	const autoqasm, hqs = "qubit[2] __qubits__; bit[2] c = measure __qubits__;", `include "hqslib1.inc"; qreg q[4];`
	const bitOrder = "warning: bit 0 of a register is read as its lowest"
	for source, want := range map[string]string{
		autoqasm + "if (c == 1) x __qubits__[0];": bitOrder,
		autoqasm + `c = "01";`:                    bitOrder,
		autoqasm + "c = 2;":                       bitOrder,
		autoqasm + "uint[2] n = c;":               bitOrder,
		"qubit[2] q; cnot q[0], q[1]; bit[2] c = measure q; rx(int(c)) q;":       bitOrder,
		hqs + "c3sqrtx q[0], q[1], q[2], q[3];":                                  "warning: 'c3sqrtx' is read as Qiskit has it",
		hqs + "cu3(1, 2, 3) q[0], q[1];":                                         "warning: 'cu3' is read as Qiskit has it",
		hqs + "Rxxyyzz_zphase(1, 1, 1, 1, 1) q[0], q[1];":                        "error: gate 'Rxxyyzz_zphase' is not supported",
		v2 + "c[0] = 0 ^ 0;":                                                     "warning: this '^' between two numbers is read as a power",
		v2 + "gate k a { x a[0]; } @k q;":                                        "error: gate 'k' indexes one of its qubits",
		"measure_ff(0) $0;":                                                      "error: gate 'measure_ff' is not supported",
		v2 + "@missing q[0];":                                                    "error: gate 'missing' is not supported",
		v2 + "rx(c ^ 2) q;":                                                      "warning: this '^' is read as a power",
		v2 + "c[0] = c[0] ^ c[1];":                                               "warning: '^' on bits is read as XOR",
		header + "qubit q;\n@x q;\nx q;":                                         "warning: the annotation 'x' runs to the end of its line",
		"qubit q;\npragma qiskit.simulator noise\n":                              "warning: the pragma 'qiskit.simulator' is unknown, and is ignored",
		"qubit q; gpi2(0.25) q;":                                                 "warning: the angles of 'gpi2' are read in radians",
		"qubit[2] q; zz(0.25) q[0], q[1];":                                       "warning: the angles of 'zz' are read in radians",
		"qubit[2] q; gate g a { U(1, 0, 0) a; } ctrl @ g q[0], q[1];":            "warning: U(θ, φ, λ) is read with the phase",
		"def f() { x q; } f(); qubit q;":                                         "error: 'q' is not declared yet when this runs",
		header + "def h(qubit a) { x a; } qubit q; h q;":                         "error: 'h' could be the standard gate or the def",
		"qubit[0] e; qubit q; x e[0];":                                           "error: this index is out of range: 'e' is empty",
		"qubit q; array[int, 100] a;":                                            "warning: outputs has at most 64",
		braket + "teleport q[0]":                                                 "error: expected one of unitary, noise, result, verbatim",
		braket + "noise bit_flip(0.1)\nq[0];":                                    "error: the pragma's line ends after ')'",
		braket + "noise bit_flip(0.1) q[0] x q[1];":                              "error: expected the end of the pragma's line",
		braket + "noise bit_flip(1.1) q[0]":                                      "error: this is out of range",
		braket + "noise pauli_channel(.5, .5, .5) q[0]":                          "error: this is out of range",
		braket + "noise bit_flip(0.1) q":                                         "error: the channel 'bit_flip' takes 1 parameter and 1 qubit",
		braket + "noise bit_flip(0.1) all":                                       "error: this pragma needs its qubits by name",
		braket + "noise leakage(0.1) q[0]":                                       "error: the channel 'leakage' is not supported",
		braket + "noise kraus([[1, 0], [0, 0]]) q[0]":                            "error: the Kraus operators do not preserve the trace",
		braket + "noise kraus() q[0]":                                            "error: there are no Kraus operators",
		braket + "unitary([[1, 1], [1, 1]]) q[0]":                                "error: this matrix is not unitary",
		braket + "unitary([[1, 0], [0, 1]]) q":                                   "error: the sizes differ",
		braket + `result amplitude "0"`:                                          "error: the basis state \"0\" needs a 0 or a 1 for each of the program's 2 qubits",
		braket + "result sample x(q[0]) @ y(q[0])":                               "error: this pragma is given q[0] twice",
		braket + "result sample x(q) @ y all":                                    "error: each factor of a product",
		braket + "result sample x(q[0])\nc[0] = measure q[1];":                   "error: q[0] is sampled, but",
		braket + "result expectation hermitian([[0, 1], [0, 0]]) q[0]":           "error: this matrix is not Hermitian",
		braket + "result adjoint_gradient expectation(z(q[0])) c":                "error: a gradient is taken with respect to inputs",
		braket + "result sample x(q[0])\n#pragma braket result sample z(q[0])":   "error: one shot cannot sample a qubit in two bases",
		braket + "result variance x(q[0])\n#pragma braket result variance z all": "warning: the results need a qubit in two bases",
	} {
		c, diagnostics := qasm.Compile(source, qasm.Options{})
		if got := rendered(source, diagnostics); !strings.Contains(got, want) || (c == nil) != strings.HasPrefix(want, "error") {
			t.Errorf("want %q, got\n%s", want, got)
		}
	}
}

func TestGlobalVariablesAreReturnedUnlessAnOutputIsDeclared(t *testing.T) {
	const measured = "qubit q; x q; bit m = measure q; input int k; const int fixed = 1;"
	for source, want := range map[string]map[string]string{
		"int total; for int n in [1:3] { bit b = measure q; total += int(b) * n; }": {"total": "6"},
		"float half = 0.5; array[int, 2] a = {k, 2}; a[1] += int(m);":               {"half": "0.5", "a": "{7, 3}"},
		"int n = int(m); n = 5;":                  {"n": "5"},
		"int n = 1; if (m) end; n = 2;":           {"n": "1"},
		"int n = 1; end; n = 2;":                  {"n": "1"},
		"int n = 1; output int shown; shown = n;": {"shown": "1"},
		"": {},
	} {
		got := map[string]string{}
		for name, values := range run(t, mustCompile(t, header+measured+source, qasm.Options{Inputs: map[string]any{"k": 7}})).Outputs {
			for value := range values {
				got[name] += value
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s returns %v, want %v", source, got, want)
		}
	}
}

func TestBitOrderIsNamedOnlyWhereItMatters(t *testing.T) {
	for _, source := range []string{
		`qubit[2] __qubits__; bit[2] b = "00"; b = measure __qubits__; bit[2] c = b; if (c != 0 && c[1] == 1) c = "11";`,
		header + `qubit[2] q; bit[2] c = measure q; if (c == 1) c = "10";`,
	} {
		_, diagnostics := qasm.Compile(source, qasm.Options{})
		if got := rendered(source, diagnostics); got != "" {
			t.Errorf("%s gives\n%s", source, got)
		}
	}
}

func TestPytketComputesInWholeWords(t *testing.T) {
	const start = `include "hqslib1.inc"; qreg q[2]; creg a[2]; creg c[4]; x q; measure q -> a;`
	for statement, want := range map[string]string{
		"c = (a << 2);": "1100", "c = ((a << 3) >> 2);": "0110", "c = (~ a);": "1100", "c = (a[0] << 3);": "1000",
		"c = (- a);": "1101", "c = (a * a);": "1001", "c[1] = (~ c[0]);": "0010", "c[1] = (~ a[0]);": "0000",
	} {
		counts := run(t, mustCompile(t, start+statement, qasm.Options{})).Outcomes
		if len(counts) != 1 || counts[0] != want+"11" {
			t.Errorf("%s gives %v, want c = %s", statement, counts, want)
		}
	}
}
