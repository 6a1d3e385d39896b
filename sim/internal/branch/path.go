package branch

import (
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// A group is the part of a run that takes one path: some of its shots, or for
// an exact walk just a probability.
type group struct {
	shots  []int32
	weight float64
}

// A choice is the result of an event: a measurement, a reset or a noise channel.
type choice struct {
	result int
	// norm is the squared norm that the result leaves, to be divided out.
	norm float64
	// flushed says that the state was computed to decide.
	flushed bool
	// misread says that a measurement records the other value.
	misread bool
	// identity says that the result leaves the state as it is.
	identity bool
}

// A branch is a choice and the group that makes it.
type branch struct {
	choice
	group
}

// A path is a group on its way through the circuit.
type path struct {
	group
	shot  *circuit.Shot
	state method.State
	// steps counts the operations done, events those that had several results,
	// and finals the final measurements passed.
	steps, events, finals int
	// collapsed says that the state depends on how an event came out.
	collapsed bool
	cycle     cycle
}

func (p *path) release() {
	if p.state != nil {
		p.state.Release()
		p.state = nil
	}
}

func (p *path) choose(op *circuit.Op, c choice) {
	if c.flushed {
		p.state.Flush()
	}
	if !c.identity {
		p.state.Choose(op, c.result, c.norm)
	}
	if op.Kind == circuit.Measure {
		p.shot.Bits.Set(op.Bit, (c.result == 1) != c.misread)
	}
	p.collapsed = p.collapsed || op.Kind != circuit.Reset || c.norm < 1-certainty
	p.events++
}

// certainty is how near to 1, in either precision, the weight of a sure result is.
const certainty = 1e-5
