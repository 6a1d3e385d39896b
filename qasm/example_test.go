package qasm_test

import (
	"fmt"

	"github.com/qlab/qlab/qasm"
)

func ExampleCompile() {
	c, _ := qasm.Compile(`
		include "stdgates.inc";
		input int n;
		qubit[5] q;
		h q[0];
		for int i in [1:n - 1] cx q[i - 1], q[i];
	`, qasm.Options{Inputs: map[string]any{"n": 4}})
	fmt.Println(c.NumQubits, "qubits,", c.NumGates(), "gates")
	// Output: 5 qubits, 4 gates
}

func ExampleDiagnostic_Render() {
	source := "include \"stdgates.inc\";\nqubit[2] q;\ncx q[0], q[2];"
	_, diagnostics := qasm.Compile(source, qasm.Options{})
	fmt.Println(diagnostics[0].Render("bell.qasm", source))
	// Output:
	// bell.qasm:3:12: error: index 2 is out of range: 'q' has 2 qubits, so the last is q[1]
	//  3 | cx q[0], q[2];
	//    |            ^
}

func ExamplePrint() {
	c, _ := qasm.Compile(`
		OPENQASM 2.0;
		include "qelib1.inc";
		qreg q[2];
		creg c[2];
		rzz(3/4*pi) q[0], q[1];
		measure q[0] -> c[0];
		if (c == 1) x q[1];
	`, qasm.Options{})
	fmt.Print(qasm.Print(c))
	// Output:
	// OPENQASM 3.0;
	// include "stdgates.inc";
	// gate rzz(theta) a, b { cx a, b; rz(theta) b; cx a, b; }
	// qubit[2] q;
	// bit[2] c;
	// rzz(3*pi/4) q[0], q[1];
	// c[0] = measure q[0];
	// if (c == 1) {
	//   x q[1];
	// }
}

func ExampleDiagram() {
	c, _ := qasm.Compile(`
		include "stdgates.inc";
		qubit[3] q;
		bit c;
		h q[0];
		cx q[0], q[2];
		negctrl @ rz(pi/4) q[1], q[2];
		c = measure q[0];
		if (c) swap q[1], q[2];
	`, qasm.Options{})
	fmt.Print(qasm.Diagram(c, 80))
	// Output:
	// q[0]: ─H─●───M→c────────────────
	//          │
	// q[1]: ───┼────○────if (c) {─×─}─
	//          │    │       ┆     │ ┆
	// q[2]: ───⊕─RZ(π/4)────┆─────×─┆─
}
