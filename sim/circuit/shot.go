package circuit

import (
	"errors"
	"fmt"
	"slices"
)

// maxSteps limits a shot's classical steps, and the operations in its blocks.
const maxSteps = 10_000_000

// ErrEndless is the cause of every error about a loop that does not end.
var ErrEndless = errors.New("does this loop end?")

var (
	errSteps   = fmt.Errorf("a shot exceeds the limit of %d classical steps (10 million); %w", maxSteps, ErrEndless)
	errOps     = fmt.Errorf("a shot exceeds the limit of %d operations (10 million); %w", maxSteps, ErrEndless)
	errEndless = unchangingLoop{}
)

type unchangingLoop struct{}

func (unchangingLoop) Unwrap() error { return ErrEndless }

func (unchangingLoop) Error() string {
	return fmt.Sprintf("this loop never ends, since it neither measures nor assigns: it exceeds the limit of %d classical steps", maxSteps)
}

// A Shot follows a circuit's classical control and yields the operations that
// act on qubits. Shots that have measured the same values can share one.
type Shot struct {
	// Bits is the classical storage. The caller writes each measurement's
	// result here before it asks for the next operation.
	Bits   Bits
	frames []frame
	// writes counts the operations that may have changed Bits.
	steps, ops, writes int
}

// A frame is what remains of a list of operations. A loop's frame holds its
// While, to test again when the body is done.
type frame struct {
	ops  []Op
	loop *Op
	// writes is the shot's count when a loop's round began.
	writes int
}

// Start begins a shot with every bit 0.
func (c *Circuit) Start() *Shot {
	return &Shot{Bits: make(Bits, (c.NumBits+63)/64), frames: []frame{{ops: c.Ops}}}
}

// Clone returns a shot that goes on from here by itself.
func (s *Shot) Clone() *Shot {
	clone := *s
	clone.Bits, clone.frames = slices.Clone(s.Bits), slices.Clone(s.frames)
	return &clone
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
			if op != nil && top.writes == s.writes {
				return nil, fmt.Errorf("line %d: %w", op.Line, errEndless)
			}
		}
		switch {
		case op == nil:
		case op.Kind <= Noise:
			s.count(op)
			return op, nil
		default:
			if err := s.follow(op); err != nil {
				return nil, fmt.Errorf("line %d: %w", op.Line, err)
			}
		}
	}
	return nil, nil
}

// count notes an operation. A measurement in a block writes a bit, and so is a
// classical step too.
func (s *Shot) count(op *Op) {
	if len(s.frames) == 1 || op.Kind == Noise {
		return
	}
	s.ops++
	if op.Kind == Measure {
		s.writes++
		s.steps++
	}
}

func (s *Shot) follow(op *Op) error {
	s.steps++
	if s.steps > maxSteps {
		return errSteps
	}
	if s.ops > maxSteps {
		return errOps
	}
	switch op.Kind {
	case If, While:
		holds, err := op.Block.Condition.Holds(s.Bits)
		switch {
		case err != nil:
			return err
		case holds && op.Kind == While:
			s.frames = append(s.frames, frame{ops: op.Block.Body, loop: op, writes: s.writes})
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
		top.ops = nil
		if op.Kind == Break {
			top.loop = nil
		}
	case End:
		s.frames = nil
	case Compute:
		s.writes++
		ops, err := op.Block.Step.Run(s.Bits)
		if err != nil {
			return err
		}
		s.frames = append(s.frames, frame{ops: ops})
	}
	return nil
}
