// Package qasm turns OpenQASM 2 and 3 into circuits, and circuits back into
// text.
package qasm

import (
	"cmp"
	"strings"

	"github.com/qlab/qlab/qasm/internal/compile"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	defaultMaxQubits = 28
	// mostQubits is what a circuit's masks have room for.
	mostQubits     = 63
	maxSourceBytes = 16 << 20
)

// Options says how to compile a program.
type Options struct {
	// Inputs gives the values of the program's input variables: each is a
	// json.Number, float64, int, bool, string or a []any of those. A string may
	// be an expression, such as "pi/2".
	Inputs map[string]any
	// MaxQubits is the most qubits that a program may use; 0 means 28.
	MaxQubits int
	// MaxOperations, if set, lowers the limit of 10 million operations after
	// expansion. A program over it has the code TOO_MANY_OPERATIONS.
	MaxOperations int
}

// Compile returns a program's circuit and its diagnostics in source order. The
// circuit is nil if any of them is an error. Compile never reads a file.
func Compile(source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	return build(source, opts, false)
}

// Check is Compile for validation: an input with no value is no error. The
// circuit of a program with such an input is for counting and drawing only.
func Check(source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	return build(source, opts, true)
}

func build(text string, opts Options, openInputs bool) (*circuit.Circuit, []Diagnostic) {
	if len(text) > maxSourceBytes {
		return nil, []Diagnostic{{Line: 1, Column: 1, Severity: "error", Code: syntax.InvalidCircuit, Message: errTooLong.Error()}}
	}
	source := newSource(text)
	how := compile.Options{Inputs: opts.Inputs, MaxQubits: min(cmp.Or(opts.MaxQubits, defaultMaxQubits), mostQubits), OpenInputs: openInputs}
	how.MaxOps = opts.MaxOperations
	c, report := compile.Program(source, how)
	if c == nil || c.NumQubits == 0 {
		if better := explainForeign(source, how); better != nil {
			c, report = nil, better
		}
	}
	return c, diagnostics(source, report)
}

func newSource(text string) *syntax.Source {
	return &syntax.Source{Text: strings.TrimPrefix(text, "\ufeff")}
}
