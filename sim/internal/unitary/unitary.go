// Package unitary works on circuits that are gates followed by measurements: it
// differentiates their observables, and compares two of them.
package unitary

import (
	"context"
	"fmt"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/vector"
)

// A Program is a circuit's gates, in the order in which every shot applies them.
type Program struct {
	Gates []*circuit.Op
	// Resets has the resets of qubits that nothing had acted on, which leave |0⟩ as it is.
	Resets []*circuit.Op
	// Finals has the final measurements, and Bits the storage before them.
	Finals []*circuit.Op
	Bits   circuit.Bits
}

// Follow lists a circuit's gates. Its error says what keeps a circuit from being unitary.
func Follow(ctx context.Context, c *circuit.Circuit) (*Program, error) {
	final := map[*circuit.Op]bool{}
	for _, i := range c.FinalMeasurements() {
		final[&c.Ops[i]] = true
	}
	shot, touched := c.Start(), make([]bool, c.NumQubits)
	p := &Program{Bits: shot.Bits}
	for steps := 0; steps%(1<<16) != 0 || ctx.Err() == nil; steps++ {
		op, err := shot.Next()
		switch {
		case op == nil:
			return p, err
		case op.Kind == circuit.Apply:
			p.Gates = append(p.Gates, op)
			for q := range op.Operands() {
				touched[q] = true
			}
		case op.Kind == circuit.Reset && !touched[op.Qubits[0]]:
			p.Resets = append(p.Resets, op)
		case final[op] && op.Readout() == nil:
			p.Finals = append(p.Finals, op)
		case op.Kind != circuit.Barrier:
			return nil, NotUnitary(op)
		}
	}
	return nil, ctx.Err()
}

// NotUnitary describes a measurement, a reset or noise.
func NotUnitary(op *circuit.Op) error {
	what := "noise"
	switch {
	case op.Kind == circuit.Reset:
		what = "a reset"
	case op.Kind == circuit.Measure && op.Readout() == nil:
		what = "a mid-circuit measurement"
	}
	if op.Line > 0 {
		return fmt.Errorf("it has %s on line %d", what, op.Line)
	}
	return fmt.Errorf("it has %s", what)
}

// A numbering lists the qubits that matter, in rising order. A vector has those alone.
type numbering []int

func numberQubits(qubits []int, gates ...[]*circuit.Op) numbering {
	used := map[int]bool{}
	for _, q := range qubits {
		used[q] = true
	}
	for _, list := range gates {
		for _, op := range list {
			for q := range op.Operands() {
				used[q] = true
			}
		}
	}
	n := make(numbering, 0, len(used))
	for q := range used {
		n = append(n, q)
	}
	slices.Sort(n)
	return n
}

func (n numbering) of(qubit int) int {
	i, _ := slices.BinarySearch(n, qubit)
	return i
}

// An action is a gate in the form that a vector takes.
type action struct {
	matrix      circuit.Matrix
	targets     []int
	ones, zeros uint64
}

func (n numbering) action(op *circuit.Op) (a action) {
	moved := op.Renumber(n.of)
	a.matrix, a.targets, a.ones, a.zeros = moved.Action()
	return a
}

func (a action) apply(v *vector.Vector) { v.Apply(a.matrix, a.targets, a.ones, a.zeros) }

func (a action) undo(v *vector.Vector) {
	order, adjoint := 1<<len(a.targets), make(circuit.Matrix, len(a.matrix))
	for i, entry := range a.matrix {
		adjoint[i%order*order+i/order] = cmplx.Conj(entry)
	}
	v.Apply(adjoint, a.targets, a.ones, a.zeros)
}
