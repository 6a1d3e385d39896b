package stabilizer

import (
	"context"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
)

// pollEvery is the number of cheap steps between looks at the context.
const pollEvery = 1 << 8

// Rewrite refuses a circuit that is not Clifford, or returns one in which every operation is so by
// itself, which therefore stays Clifford when some are left out. Its channels' operators are
// multiples of Pauli strings, since a tableau can follow no others; phase damping often has others.
// Gates whose angles depend on a measurement are examined only as they run.
func (Method) Rewrite(ctx context.Context, c *circuit.Circuit) (*circuit.Circuit, error) {
	r := rewriter{ctx: ctx}
	if _, err := r.all(c.Ops); err != nil || !r.changes {
		return c, err
	}
	r.writes, r.operators = true, map[*clifford.Channel][]circuit.Matrix{}
	r.translator = r.translator.Restart()
	ops, err := r.all(c.Ops)
	rewritten := *c
	rewritten.Ops = ops
	return &rewritten, err
}

// A rewriter translates a circuit. Most need no change, so it first does that without writing.
type rewriter struct {
	ctx             context.Context
	translator      clifford.Translator
	writes, changes bool
	operators       map[*clifford.Channel][]circuit.Matrix
}

func (r *rewriter) all(ops []circuit.Op) ([]circuit.Op, error) {
	out, err := r.list(ops, nil)
	if err != nil {
		return nil, err
	}
	return out, r.translator.FinishAll()
}

// list translates operations, and finishes the gates on some qubits.
func (r *rewriter) list(ops []circuit.Op, qubits []int) (out []circuit.Op, err error) {
	for i := range ops {
		if i%pollEvery == 0 && r.ctx.Err() != nil {
			return nil, r.ctx.Err()
		}
		out, err = r.append(out, &ops[i])
		if err != nil {
			return nil, err
		}
	}
	gates, err := r.translator.Finish(qubits)
	return r.appendGates(out, gates), err
}

func (r *rewriter) append(out []circuit.Op, op *circuit.Op) (_ []circuit.Op, err error) {
	var gates []clifford.Gate
	block := op.Block
	switch op.Kind {
	case circuit.Barrier:
	case circuit.Apply:
		gates, err = r.translator.Gate(op)
		r.changes = r.changes || r.translator.FinishAll() != nil
		return r.appendGates(out, gates), err
	case circuit.Noise:
		var channel *clifford.Channel
		gates, channel, err = r.translator.Noise(op)
		if err == nil && channel.Strings == nil {
			block = r.withPauliOperators(*block, channel)
		}
	case circuit.Measure, circuit.Reset:
		gates, err = r.translator.Finish(op.Qubits)
	case circuit.Break, circuit.Continue, circuit.End: // the rest of a run might be skipped
		err = r.translator.FinishAll()
	default:
		gates, err = r.translator.Finish(slices.Collect(op.Operands()))
	}
	out = r.appendGates(out, gates)
	if err == nil && (op.Kind == circuit.If || op.Kind == circuit.While) {
		block, err = r.sides(*block, slices.Collect(op.Operands()))
	}
	if r.writes {
		out = append(out, *op)
		out[len(out)-1].Block = block
	}
	return out, err
}

func (r *rewriter) appendGates(out []circuit.Op, gates []clifford.Gate) []circuit.Op {
	for i := 0; r.writes && i < len(gates); i++ {
		out = append(out, gates[i].Op())
	}
	return out
}

func (r *rewriter) sides(block circuit.Block, qubits []int) (_ *circuit.Block, err error) {
	block.Body, err = r.list(block.Body, qubits)
	if err == nil {
		block.Else, err = r.list(block.Else, qubits)
	}
	return &block, err
}

func (r *rewriter) withPauliOperators(block circuit.Block, channel *clifford.Channel) *circuit.Block {
	r.changes = true
	if r.writes && r.operators[channel] == nil {
		r.operators[channel] = circuit.PauliChannel(channel.Chances)
	}
	block.Kraus = r.operators[channel]
	return &block
}
