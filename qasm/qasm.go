// Package qasm turns OpenQASM 2 and 3 into circuits, and circuits back into
// text.
package qasm

import (
	"cmp"
	"context"
	"strings"

	"github.com/qlab/qlab/qasm/internal/compile"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	defaultMaxQubits = 28
	maxSourceBytes   = 16 << 20
)

// Options says how to compile a program.
type Options struct {
	// Inputs gives the values of the program's input variables: each is a
	// json.Number, float64, int, bool, string or a []any of those. A string may
	// be an expression, such as "pi/2".
	Inputs map[string]any
	// MaxQubits is the most qubits that a program may use; 0 means 28.
	MaxQubits int
	// RenumberFrom is the physical qubit ($n) from which on a program counts as
	// laid out for a larger device: if it measures into bits, the qubits that it
	// uses are renumbered from 0. It is at most MaxQubits, which 0 stands for.
	RenumberFrom int
	// MaxOperations, if set, lowers the limit of 10 million operations after
	// expansion. A program over it has the code TOO_MANY_OPERATIONS.
	MaxOperations int
	// MaxMemory, if set, is the most bytes that compiling may hold, the circuit
	// included. A program that needs more has the code OUT_OF_MEMORY.
	MaxMemory int64
}

// Compile returns a program's circuit and its diagnostics in source order. The
// circuit is nil if any of them is an error. Compile never reads a file.
func Compile(source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	return CompileContext(context.Background(), source, opts)
}

// CompileContext is Compile that stops, with an error of the code CANCELLED,
// once ctx is done.
func CompileContext(ctx context.Context, source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	return build(source, opts.internal(ctx))
}

// Check is Compile for validation: an input with no value is no error. The
// circuit of a program with such an input is for counting and drawing only.
func Check(source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	return CheckContext(context.Background(), source, opts)
}

// CheckContext is Check that stops as CompileContext does.
func CheckContext(ctx context.Context, source string, opts Options) (*circuit.Circuit, []Diagnostic) {
	how := opts.internal(ctx)
	how.OpenInputs = true
	return build(source, how)
}

func build(text string, how compile.Options) (*circuit.Circuit, []Diagnostic) {
	if len(text) > maxSourceBytes {
		return nil, []Diagnostic{{Line: 1, Column: 1, Severity: "error", Code: syntax.InvalidCircuit, Message: errTooLong.Error()}}
	}
	source := newSource(text)
	c, report := compile.Program(source, how)
	if c == nil || c.NumQubits == 0 {
		if better := explainForeign(source, how); better != nil {
			c, report = nil, better
		}
	}
	return c, diagnostics(source, report)
}

func (o Options) internal(ctx context.Context) compile.Options {
	maxQubits := cmp.Or(o.MaxQubits, defaultMaxQubits)
	return compile.Options{
		Context: ctx, Inputs: o.Inputs, MaxOps: o.MaxOperations, MaxBytes: o.MaxMemory,
		MaxQubits: maxQubits, RenumberFrom: min(cmp.Or(o.RenumberFrom, maxQubits), maxQubits),
	}
}

func newSource(text string) *syntax.Source {
	return &syntax.Source{Text: strings.TrimPrefix(text, "\ufeff")}
}
