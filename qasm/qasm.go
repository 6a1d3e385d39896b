// Package qasm turns OpenQASM 2 and 3 into circuits, and circuits back into
// text.
package qasm

import "github.com/qlab/qlab/sim/circuit"

// Options says how to compile a program.
type Options struct {
	// Inputs gives the values of the program's input variables: each is a
	// json.Number, float64, int, bool, string or a []any of those.
	Inputs map[string]any
	// MaxQubits is the most qubits that a program may use; 0 means 28.
	MaxQubits int
}

// Compile returns a program's circuit and its diagnostics in source order. The
// circuit is nil if any of them is an error. Compile never reads a file.
func Compile(source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	return nil, []Diagnostic{{Line: 1, Column: 1, Severity: "error", Code: "INVALID_CIRCUIT", Message: "the compiler is not written yet"}}
}

// Check is Compile for validation: an input with no value is no error.
func Check(source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	return Compile(source, opts)
}

// Print writes a circuit as OpenQASM 3.
func Print(c *circuit.Circuit) string { return "" }

// Diagram draws a circuit as text, folded to a width in columns.
func Diagram(c *circuit.Circuit, width int) string { return "" }
