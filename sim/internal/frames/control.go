package frames

import (
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// isClassical reports whether op works on bits alone, and always goes on to the next operation.
func isClassical(op *circuit.Op, inLoop bool) bool {
	switch op.Kind {
	case circuit.Compute:
		return !op.HasOperands() && !op.Block.Step.Measures()
	case circuit.Break, circuit.Continue:
		return inLoop
	case circuit.If, circuit.While:
		for _, ops := range [...][]circuit.Op{op.Block.Body, op.Block.Else} {
			for i := range ops {
				if !isClassical(&ops[i], inLoop || op.Kind == circuit.While) {
					return false
				}
			}
		}
		return true
	default:
		return op.Kind == circuit.Barrier
	}
}

func (c *compiler) appendComputation(list []instruction, op *circuit.Op) ([]instruction, error) {
	work := computation{ops: []circuit.Op{*op}}
	(&circuit.Circuit{Ops: work.ops}).Walk(func(inner *circuit.Op) {
		switch inner.Kind {
		case circuit.Compute:
			work.bits = union(work.bits, method.UsedBits(inner.Block.Step, c.bits))
		case circuit.If, circuit.While:
			work.bits = union(work.bits, method.UsedBits(inner.Block.Condition, c.bits))
		default:
		}
	})
	if op.Kind == circuit.Compute {
		work.changes = c.tabulate(work.bits, len(work.bits), func(storage circuit.Bits) (flipped uint64, ok bool) {
			before := gather(storage, work.bits)
			ops, err := op.Block.Step.Run(storage)
			return before ^ gather(storage, work.bits), err == nil && len(ops) == 0
		})
	}
	// Work for single shots joins any just before it, since turning the record into rows and
	// back costs more than most steps.
	if work.changes == nil && len(list) > 0 && list[len(list)-1].op == classical {
		last := &c.computations[list[len(list)-1].index]
		if last.changes == nil {
			last.ops, last.bits = append(last.ops, *op), union(last.bits, work.bits)
			return list, c.ctx.Err()
		}
	}
	c.computations = append(c.computations, work)
	return append(list, instruction{op: classical, index: int32(len(c.computations) - 1)}), c.ctx.Err()
}

func union(a, b []int) []int {
	a = append(a, b...)
	slices.Sort(a)
	return slices.Compact(a)
}

// gather packs some bits into a word.
func gather(storage circuit.Bits, bits []int) (word uint64) {
	for place, bit := range bits {
		if storage.Get(bit) {
			word |= 1 << place
		}
	}
	return word
}

func (c *compiler) appendBranch(list []instruction, op *circuit.Op) ([]instruction, error) {
	qubits := slices.Collect(op.Operands())
	gates, err := c.translator.Finish(qubits)
	if err != nil {
		return nil, err
	}
	list = c.appendGates(list, gates)
	b := conditional{condition: op.Block.Condition}
	b.body, err = c.branchBody(op.Block.Body, qubits)
	if err == nil {
		b.otherwise, err = c.branchBody(op.Block.Else, qubits)
	}
	if err != nil {
		return nil, err
	}
	b.bits = method.UsedBits(b.condition, c.bits)
	b.holds = c.tabulate(b.bits, 1, func(storage circuit.Bits) (uint64, bool) {
		holds, err := b.condition.Holds(storage)
		if holds {
			return 1, err == nil
		}
		return 0, err == nil
	})
	c.branches = append(c.branches, b)
	return append(list, instruction{op: branch, index: int32(len(c.branches) - 1)}), c.ctx.Err()
}

func (c *compiler) branchBody(ops []circuit.Op, qubits []int) (list []instruction, err error) {
	for i := range ops {
		list, err = c.append(list, &ops[i], true)
		if err != nil {
			return nil, err
		}
	}
	gates, err := c.translator.Finish(qubits)
	list = c.appendGates(list, gates)
	if err == nil && slices.ContainsFunc(list, func(in instruction) bool { return in.op == gate && !in.IsPauli() }) {
		err = errBranches
	}
	return list, err
}
