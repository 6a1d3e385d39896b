package compile

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// maxTapeNodes keeps a tape, and the angles that refer to it, within a quarter of the memory.
func maxTapeNodes(maxBytes int64) int {
	const maxNodes, bytesPerNode = 1 << 20, 512
	if maxBytes == 0 {
		return maxNodes
	}
	return int(min(maxNodes, maxBytes/4/bytesPerNode))
}

// leftToShot notes that a shot will compute with a value. A replay of the tape
// cannot change that one.
func (c *compiler) leftToShot(traced bool) {
	if traced {
		c.out.Tape.Incomplete = true
	}
}

// Inputs returns a program's inputs, as far as it compiles, and the values of
// those that opts gives.
func Inputs(source *syntax.Source, opts Options) []Input {
	opts.OpenInputs = true
	c := newCompiler(source, opts, &plan{dynamicLoops: map[int32]bool{}, registerNames: map[string]bool{}})
	c.run()
	return c.inputs
}

// A Trace is a compiled program with the tape of how its angles follow from its
// real inputs. It is read-only.
type Trace struct {
	inputs  []Input
	circuit *circuit.Circuit
	tape    *classical.Tape
	angles  map[*float64][]classical.Value
}

// TraceProgram compiles a source for binding. The trace is nil if the report has
// an error, or if the program uses an input in a way that a tape cannot record.
func TraceProgram(source *syntax.Source, opts Options) (*Trace, *syntax.Report) {
	opts.trace = true
	c := runPasses(source, opts)
	if len(c.Errors) > 0 || c.out.Tape.Incomplete {
		return nil, c.Report
	}
	return &Trace{c.inputs, c.circuit, c.out.Tape, c.out.Angles}, c.Report
}

// A Replay is a trace with values for its inputs.
type Replay struct {
	*Trace
	values []classical.Value
}

// Replay returns nil if the program needs compiling again for these inputs.
func (t *Trace) Replay(inputs map[string]any) *Replay {
	if len(inputs) != len(t.inputs) {
		return nil
	}
	var reals []classical.Value
	for _, input := range t.inputs {
		given, ok := inputs[input.Name]
		values, err := appendInput(reals, given, input.Type, input.Dims)
		switch {
		case !ok || err != nil:
			return nil
		case input.Type.Real():
			reals = values
		case !slices.EqualFunc(values[len(reals):], input.Values, classical.Value.Same):
			return nil
		}
	}
	values := t.tape.Replay(reals)
	if values == nil {
		return nil
	}
	return &Replay{t, values}
}

// Circuit returns the circuit, and its angles that depend on real inputs, in order.
// Those of a circuit with basis rotations are in its Unrotated.
func (r *Replay) Circuit() (*circuit.Circuit, []circuit.Angle) {
	c := *r.circuit
	var angles []circuit.Angle
	c.Ops = r.bind(c.Ops, &angles)
	if c.Unrotated != nil {
		c.Unrotated, angles = new(*c.Unrotated), nil
		c.Unrotated.Ops = r.bind(c.Unrotated.Ops, &angles)
	}
	return &c, angles
}

func (r *Replay) bind(ops []circuit.Op, angles *[]circuit.Angle) []circuit.Op {
	if len(r.angles) == 0 {
		return ops
	}
	ops = slices.Clone(ops)
	for i := range ops {
		op := &ops[i]
		if op.Kind == circuit.If || op.Kind == circuit.While {
			op.Block = new(*op.Block)
			op.Block.Body = r.bind(op.Block.Body, angles)
			op.Block.Else = r.bind(op.Block.Else, angles)
		}
		traced := r.tracedAngles(op)
		if traced != nil {
			op.Params = slices.Clone(op.Params)
		}
		for j, v := range traced {
			if node, ok := v.Node(); ok {
				op.Params[j] = r.values[node].Float()
				*angles = append(*angles, circuit.Angle{Op: op, Param: j})
			}
		}
	}
	return ops
}

func (t *Trace) tracedAngles(op *circuit.Op) []classical.Value {
	if len(op.Params) == 0 {
		return nil
	}
	return t.angles[&op.Params[0]]
}

// Chain turns derivatives by the circuit's angles into those by the real inputs.
func (r *Replay) Chain(byAngle []float64) map[string][]float64 {
	slopes := make([]float64, len(r.values))
	r.circuit.Walk(func(op *circuit.Op) {
		for _, v := range r.tracedAngles(op) {
			if node, ok := v.Node(); ok {
				slopes[node] += byAngle[0]
				byAngle = byAngle[1:]
			}
		}
	})
	all, byInput := r.tape.Backpropagate(r.values, slopes), map[string][]float64{}
	for _, input := range r.inputs {
		if n := len(input.Values); input.Type.Real() {
			byInput[input.Name], all = all[:n:n], all[n:]
		}
	}
	return byInput
}
