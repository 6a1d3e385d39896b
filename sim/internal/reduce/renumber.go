// Package reduce makes smaller circuits that have the same results: the
// independent parts of a circuit, and the light cone of some of its qubits.
package reduce

import (
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// Compact returns the circuit on just the qubits listed, numbered from 0 in that
// order, which must be rising. Barriers are dropped.
func Compact(c *circuit.Circuit, qubits []int) *circuit.Circuit {
	compact := *c
	compact.NumQubits, compact.QubitRegisters = len(qubits), nil
	compact.Ops = renumber(c.Ops, func(q int) int { return index(qubits, q) })
	return &compact
}

func index(sorted []int, value int) int {
	i, _ := slices.BinarySearch(sorted, value)
	return i
}

func renumber(ops []circuit.Op, to func(int) int) []circuit.Op {
	moved := make([]circuit.Op, 0, len(ops))
	for i := range ops {
		if ops[i].Kind == circuit.Barrier {
			continue
		}
		op := ops[i].Renumber(to)
		if op.Kind > circuit.Noise && op.Block != nil {
			block := *op.Block
			block.Body, block.Else = renumber(block.Body, to), renumber(block.Else, to)
			if op.Kind == circuit.Compute && ops[i].HasOperands() {
				step := renumberedStep{Step: block.Step, to: to}
				for q := range ops[i].Operands() {
					step.qubits = append(step.qubits, to(q))
				}
				block.Step = step
			}
			op.Block = &block
		}
		moved = append(moved, op)
	}
	return moved
}

type renumberedStep struct {
	circuit.Step
	to     func(int) int
	qubits []int
}

func (s renumberedStep) Run(bits circuit.Bits) ([]circuit.Op, error) {
	ops, err := s.Step.Run(bits)
	return renumber(ops, s.to), err
}

func (s renumberedStep) Qubits() []int { return s.qubits }

func (s renumberedStep) Touches() uint64 { return (&circuit.Op{Qubits: s.qubits}).Touches() }

// maxQueries bounds the questions put to conditions and steps about their bits.
const maxQueries = 20_000_000

// A bitFinder lists the bits that conditions and steps use. Some can only confirm
// them one at a time.
type bitFinder struct{ bits, queries int }

func (f *bitFinder) exhausted() bool { return f.queries > maxQueries }

// own lists the bits of an operation's condition or step.
func (f *bitFinder) own(op *circuit.Op) []int {
	var user interface{ Uses(bit int) bool }
	switch {
	case op.Block == nil || f.exhausted():
		return nil
	case op.Kind == circuit.Compute:
		user = op.Block.Step
	default:
		user = op.Block.Condition
	}
	if _, lists := user.(method.BitLister); !lists {
		f.queries += f.bits
	}
	return method.UsedBits(user, f.bits)
}

// all lists the bits that an operation uses, and those that the operations in it do.
func (f *bitFinder) all(ops []circuit.Op) (bits []int) {
	(&circuit.Circuit{Ops: ops}).Walk(func(op *circuit.Op) {
		if op.Kind == circuit.Measure {
			bits = append(bits, op.Bit)
		} else if op.Kind > circuit.Noise {
			bits = append(bits, f.own(op)...)
		}
	})
	return bits
}

// Has reports whether the circuit has an operation of that kind.
func Has(c *circuit.Circuit, kind circuit.Kind) (found bool) {
	c.Walk(func(op *circuit.Op) { found = found || op.Kind == kind })
	return found
}
