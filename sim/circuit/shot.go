package circuit

import (
	"fmt"
	"slices"
)

const maxClassicalSteps = 10_000_000

// A Shot follows a circuit's classical control and yields the operations that
// act on qubits. Shots that have measured the same values can share one.
type Shot struct {
	// Bits is the classical storage. The caller writes each measurement's
	// result here before it asks for the next operation.
	Bits   Bits
	frames []frame
	steps  int
}

// A frame is what remains of a list of operations. A loop's frame holds its
// While, to test again when the body is done.
type frame struct {
	ops  []Op
	loop *Op
}

// Start begins a shot with every bit 0.
func (c *Circuit) Start() *Shot {
	return &Shot{Bits: make(Bits, (c.NumBits+63)/64), frames: []frame{{ops: c.Ops}}}
}

// Clone returns a shot that goes on from here by itself.
func (s *Shot) Clone() *Shot {
	return &Shot{Bits: slices.Clone(s.Bits), frames: slices.Clone(s.frames), steps: s.steps}
}

// Next returns the next Apply, Measure, Reset, Barrier or Noise, or nil when
// the shot has ended.
func (s *Shot) Next() (*Op, error) {
	for len(s.frames) > 0 {
		top := &s.frames[len(s.frames)-1]
		var op *Op
		if len(top.ops) > 0 {
			op, top.ops = &top.ops[0], top.ops[1:]
		} else {
			op, s.frames = top.loop, s.frames[:len(s.frames)-1]
		}
		switch {
		case op == nil:
		case op.Kind <= Noise:
			return op, nil
		default:
			if err := s.follow(op); err != nil {
				return nil, fmt.Errorf("line %d: %w", op.Line, err)
			}
		}
	}
	return nil, nil
}

func (s *Shot) follow(op *Op) error {
	if s.steps++; s.steps > maxClassicalSteps {
		return fmt.Errorf("a shot exceeds the limit of %d classical steps; does this loop end?", maxClassicalSteps)
	}
	switch op.Kind {
	case If, While:
		holds, err := op.Block.Condition.Holds(s.Bits)
		switch {
		case err != nil:
			return err
		case holds && op.Kind == While:
			s.frames = append(s.frames, frame{ops: op.Block.Body, loop: op})
		case holds:
			s.frames = append(s.frames, frame{ops: op.Block.Body})
		default:
			s.frames = append(s.frames, frame{ops: op.Block.Else})
		}
	case Break, Continue:
		for s.frames[len(s.frames)-1].loop == nil {
			s.frames = s.frames[:len(s.frames)-1]
		}
		top := &s.frames[len(s.frames)-1]
		if top.ops = nil; op.Kind == Break {
			top.loop = nil
		}
	case End:
		s.frames = nil
	case Compute:
		ops, err := op.Block.Step.Run(s.Bits)
		if err != nil {
			return err
		}
		s.frames = append(s.frames, frame{ops: ops})
	}
	return nil
}
