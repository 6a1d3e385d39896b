package circuit

import (
	"iter"
	"math/bits"
	"slices"
)

// maskQubits is the number of qubits that a mask can name.
const maskQubits = 64

// A WideStep is a Step that may act on qubits from 64 up, which Touches cannot name.
type WideStep interface {
	Step
	// Qubits lists the qubits that Run's operations may act on.
	Qubits() []int
}

// AddControl makes a gate act only where a further qubit has that value.
// Copies of op made earlier do not change.
func (op *Op) AddControl(qubit int, value bool) {
	switch {
	case qubit < maskQubits && value:
		op.Controls |= 1 << qubit
	case qubit < maskQubits:
		op.NegControls |= 1 << qubit
	default:
		var block Block
		if op.Block != nil {
			block = *op.Block
		}
		list := &block.zeros
		if value {
			list = &block.ones
		}
		at, _ := slices.BinarySearch(*list, qubit)
		*list = slices.Insert(slices.Clip(*list), at, qubit)
		op.Block = &block
	}
}

// ControlQubits lists, in rising order, the qubits outside op.Qubits that must
// be 1 and 0 for the gate to act. The caller must not change the lists.
func (op *Op) ControlQubits() (ones, zeros []int) {
	if op.Block != nil {
		ones, zeros = op.Block.ones, op.Block.zeros
	}
	return prependMask(op.Controls, ones), prependMask(op.NegControls, zeros)
}

func prependMask(mask uint64, rest []int) []int {
	if mask == 0 {
		return rest
	}
	qubits := make([]int, 0, bits.OnesCount64(mask)+len(rest))
	for ; mask != 0; mask &= mask - 1 {
		qubits = append(qubits, bits.TrailingZeros64(mask))
	}
	return append(qubits, rest...)
}

// Split is [Op.Action] at any width: it gives lists of the qubits that must be 1
// and 0, the gate's own controls included. The caller must not change them.
func (op *Op) Split() (m Matrix, targets, ones, zeros []int) {
	own := op.Qubits[:op.Gate.Controls:op.Gate.Controls]
	ones, zeros = op.ControlQubits()
	return op.Gate.Matrix(op.Params), op.Qubits[len(own):], append(own, ones...), zeros
}

// Operands yields the qubits that op may act on, at any width. Those of the
// operations inside a block are included, and may come more than once.
func (op *Op) Operands() iter.Seq[int] {
	return func(yield func(int) bool) { op.yieldOperands(yield) }
}

func (op *Op) yieldOperands(yield func(int) bool) bool {
	if !yieldAll(op.Qubits, yield) || !yieldMask(op.Controls|op.NegControls, yield) {
		return false
	}
	if op.Block == nil {
		return true
	}
	if op.Kind == Compute {
		if wide, ok := op.Block.Step.(WideStep); ok {
			return yieldAll(wide.Qubits(), yield)
		}
		return yieldMask(op.Block.Step.Touches(), yield)
	}
	for _, ops := range [...][]Op{op.Block.Body, op.Block.Else} {
		for i := range ops {
			if !ops[i].yieldOperands(yield) {
				return false
			}
		}
	}
	return yieldAll(op.Block.ones, yield) && yieldAll(op.Block.zeros, yield)
}

func yieldAll(qubits []int, yield func(int) bool) bool {
	for _, q := range qubits {
		if !yield(q) {
			return false
		}
	}
	return true
}

func yieldMask(mask uint64, yield func(int) bool) bool {
	for ; mask != 0; mask &= mask - 1 {
		if !yield(bits.TrailingZeros64(mask)) {
			return false
		}
	}
	return true
}

// HasOperands reports whether op may act on any qubit.
func (op *Op) HasOperands() bool { return !op.yieldOperands(func(int) bool { return false }) }

// Touches returns [Op.Operands] as a mask, for circuits of up to 64 qubits.
func (op *Op) Touches() uint64 {
	var mask uint64
	for q := range op.Operands() {
		mask |= 1 << q
	}
	return mask
}

// Renumber returns op on other qubits. It does not change the operations inside
// a block, or those of a step.
func (op *Op) Renumber(to func(qubit int) int) Op {
	moved := *op
	moved.Qubits = make([]int, len(op.Qubits))
	for i, q := range op.Qubits {
		moved.Qubits[i] = to(q)
	}
	if op.Kind != Apply {
		return moved
	}
	ones, zeros := op.ControlQubits()
	moved.Controls, moved.NegControls, moved.Block = 0, 0, nil
	for _, q := range ones {
		moved.AddControl(to(q), true)
	}
	for _, q := range zeros {
		moved.AddControl(to(q), false)
	}
	return moved
}
