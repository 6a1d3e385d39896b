package tutor

import (
	"context"

	"github.com/qlab/qlab/sim/circuit"
)

// Locate finds the step at which the run with that seed first does an operation.
// position counts top-level operations from 1, and part counts from 0 those that
// one holds, in the order of [circuit.Circuit.Walk]. If the run does not do it,
// the step is the last one before its place.
func Locate(ctx context.Context, c *circuit.Circuit, seed uint64, position, part int) (step int, done bool, err error) {
	if position < 1 || position > len(c.Ops) {
		return 0, false, nil
	}
	var parts []*circuit.Op
	withOps(c, c.Ops[position-1:position]).Walk(func(op *circuit.Op) { parts = append(parts, op) })
	wanted := parts[min(max(part, 0), len(parts)-1)]
	w := newWalker(c, basis(c.NumQubits, 0), seed)
	for !w.exhausted() {
		more, err := w.advance(ctx)
		switch {
		case !more || w.last.Position > position:
			return step, done, err
		case w.last.Position == position && (part == 0 || w.lastOp == wanted):
			return w.last.Step, true, nil
		case w.last.Position != position:
			// A gate whose angle is computed during the run has no position.
			step, done = w.last.Step, w.last.Position == 0 && w.last.Line == int(wanted.Line)
		}
	}
	return step, false, nil
}
