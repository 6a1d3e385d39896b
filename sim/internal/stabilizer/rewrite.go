package stabilizer

import (
	"context"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
)

// pollEvery is the number of cheap steps between looks at the context.
const pollEvery = 1 << 8

// check translates operations, to see whether they can be. Gates whose angles depend on a
// measurement are examined only as they run.
func check(ctx context.Context, t *clifford.Translator, ops []circuit.Op) (err error) {
	for i := 0; i < len(ops) && err == nil; i++ {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		switch op := &ops[i]; op.Kind {
		case circuit.Barrier:
		case circuit.Apply:
			_, err = t.Gate(op)
		case circuit.Noise:
			_, _, err = t.Noise(op)
		case circuit.If, circuit.While:
			qubits := slices.Collect(op.Operands())
			for _, side := range [][]circuit.Op{nil, op.Block.Body, op.Block.Else} {
				if err == nil {
					err = check(ctx, t, side)
				}
				if err == nil {
					_, err = t.Finish(qubits)
				}
			}
		case circuit.Measure, circuit.Reset:
			_, err = t.Finish(op.Qubits)
		default:
			_, err = t.Finish(slices.Collect(op.Operands()))
		}
	}
	return err
}

// Rewrite refuses a circuit that is not Clifford. It writes each channel with operators that are
// multiples of Pauli strings, since a tableau can follow no others; phase damping often has others.
func (Method) Rewrite(ctx context.Context, c *circuit.Circuit) (*circuit.Circuit, error) {
	r := rewriter{operators: map[*clifford.Channel][]circuit.Matrix{}}
	if err := check(ctx, &r.translator, c.Ops); err != nil {
		return nil, err
	}
	if err := r.translator.FinishAll(); err != nil {
		return nil, err
	}
	ops, changed := r.rewrite(c.Ops)
	if !changed || r.err != nil {
		return c, r.err
	}
	rewritten := *c
	rewritten.Ops = ops
	return &rewritten, nil
}

type rewriter struct {
	translator clifford.Translator
	operators  map[*clifford.Channel][]circuit.Matrix
	err        error
}

// rewrite copies a list only if it changes.
func (r *rewriter) rewrite(ops []circuit.Op) (_ []circuit.Op, changed bool) {
	for i := 0; i < len(ops) && r.err == nil; i++ {
		block := r.block(&ops[i])
		if block == nil {
			continue
		}
		if !changed {
			ops, changed = slices.Clone(ops), true
		}
		ops[i].Block = block
	}
	return ops, changed
}

// block returns an operation's new block, or nil if it needs none.
func (r *rewriter) block(op *circuit.Op) *circuit.Block {
	switch op.Kind {
	case circuit.If, circuit.While:
		body, inBody := r.rewrite(op.Block.Body)
		otherwise, inElse := r.rewrite(op.Block.Else)
		if inBody || inElse {
			block := *op.Block
			block.Body, block.Else = body, otherwise
			return &block
		}
	case circuit.Noise:
		var channel *clifford.Channel
		channel, r.err = r.translator.Channel(op)
		if r.err == nil && channel.Strings == nil {
			if r.operators[channel] == nil {
				r.operators[channel] = circuit.PauliChannel(channel.Chances)
			}
			block := *op.Block
			block.Kraus = r.operators[channel]
			return &block
		}
	default:
	}
	return nil
}
