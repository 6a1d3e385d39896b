package sim

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/vector"
)

const (
	// maxQubits keeps a state's size in bytes well within an int64.
	maxQubits = vector.MaxQubits
	// maxBitQueries bounds the search for conditions that read a measured bit.
	// Past it a measurement counts as midway, which is slower and still right.
	maxBitQueries = 20_000_000
	// pollEvery is the number of cheap steps between looks at the context.
	pollEvery = 1 << 10
)

// A program is a circuit with what can be known about it before it runs.
type program struct {
	*circuit.Circuit
	// finals are the measurements that nothing later depends on, in order. They
	// are sampled when a shot ends, and do not collapse the state.
	finals []*circuit.Op
	// touched is the mask of the qubits that some operation acts on.
	touched uint64
	// splits counts the other measurements, the resets of used qubits and the
	// noise channels, as written; measures counts the first of these alone.
	splits, measures int
	// loops says that an operation may run more often than it is written.
	loops bool
	// branches says that shots may part before they end.
	branches    bool
	noisy       bool
	measuresAll bool
}

func analyse(ctx context.Context, c *circuit.Circuit) (*program, error) {
	if c.NumQubits < 0 || c.NumQubits > maxQubits {
		return nil, fmt.Errorf("a circuit of %d qubits exceeds the engine's limit of %d", c.NumQubits, maxQubits)
	}
	p := &program{Circuit: c, measuresAll: true}
	if err := p.findFinals(ctx); err != nil {
		return nil, err
	}
	finals := p.finals
	for i := range c.Ops {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		op := &c.Ops[i]
		if len(finals) > 0 && finals[0] == op {
			finals, p.measuresAll = finals[1:], false
			p.touched |= touches(op)
		} else {
			p.survey(op)
		}
	}
	if p.touched>>c.NumQubits != 0 {
		return nil, fmt.Errorf("qubit %d is out of range for %d qubits", bits.Len64(p.touched)-1, c.NumQubits)
	}
	p.measuresAll = p.measuresAll || len(c.BitRegisters) == 0
	p.branches = p.splits > 0
	return p, nil
}

// survey notes what an operation, other than a final measurement, may do.
func (p *program) survey(op *circuit.Op) {
	switch op.Kind {
	case circuit.Measure:
		p.splits++
		p.measures++
		p.measuresAll = false
	case circuit.Reset:
		if p.loops || p.touched&touches(op) != 0 {
			p.splits++
		}
	case circuit.Noise:
		p.splits++
		p.noisy = true
	case circuit.Compute:
		if op.Block.Step.Touches() != 0 {
			p.splits++
			p.loops = true
		}
		p.measuresAll = p.measuresAll && !op.Block.Step.Measures()
	case circuit.If, circuit.While:
		p.loops = p.loops || op.Kind == circuit.While
		for _, ops := range [][]circuit.Op{op.Block.Body, op.Block.Else} {
			for i := range ops {
				p.survey(&ops[i])
			}
		}
		return
	default:
	}
	p.touched |= touches(op)
}

// touches is op.Touches, quicker for a plain operation and blind to barriers.
func touches(op *circuit.Op) uint64 {
	switch {
	case op.Kind == circuit.Barrier:
		return 0
	case op.Kind > circuit.Noise:
		return op.Touches()
	}
	return op.Controls | op.NegControls | mask.Of(op.Qubits...)
}

// findFinals reads the circuit backwards, to see what follows each measurement.
func (p *program) findFinals(ctx context.Context) error {
	var disturbed uint64
	var later bitUsers
	all := uint64(1)<<p.NumQubits - 1
	for i := len(p.Ops) - 1; i >= 0 && disturbed != all; i-- {
		op := &p.Ops[i]
		if (i%pollEvery == 0 || len(later.ops) > pollEvery) && ctx.Err() != nil {
			return ctx.Err()
		}
		if op.Kind == circuit.Measure && disturbed&touches(op) == 0 && !later.use(op.Bit) {
			p.finals = append(p.finals, op)
			continue
		}
		if op.Kind != circuit.Measure {
			disturbed |= touches(op)
		}
		if op.Kind == circuit.Measure || op.Kind > circuit.Noise {
			later.ops = append(later.ops, op)
		}
	}
	slices.Reverse(p.finals)
	return nil
}

// bitUsers is a growing list of operations that read or write bits.
type bitUsers struct {
	ops []*circuit.Op
	// cleared counts, for a bit, the leading ops known not to use it.
	cleared map[int]int
	queries int
}

func (u *bitUsers) use(bit int) bool {
	if len(u.ops) == 0 {
		return false
	}
	if u.cleared == nil {
		u.cleared = map[int]int{}
	}
	i := u.cleared[bit]
	for ; i < len(u.ops) && u.queries < maxBitQueries && !u.ops[i].Uses(bit); i++ {
		u.queries++
	}
	u.cleared[bit] = i
	return i < len(u.ops)
}

// active counts the qubits that may need room in the state.
func (p *program) active() int { return bits.OnesCount64(p.touched) }
