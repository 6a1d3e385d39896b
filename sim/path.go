package sim

import "github.com/qlab/qlab/sim/circuit"

// A share is the part of a run that takes one path: some of its shots, or for
// an exact walk just a probability.
type share struct {
	shots  []int32
	weight float64
}

// A choice is the result of a measurement, a reset or a noise channel.
type choice struct {
	result int
	// norm is the squared norm that the result leaves, to be divided out.
	norm float64
	// looked says that the state was computed to decide.
	looked bool
}

// A turn is a choice and the share that makes it.
type turn struct {
	choice
	share
}

// A path is a share on its way through the circuit.
type path struct {
	share
	shot     *circuit.Shot
	register register
	// steps counts the operations done, events those that had several results,
	// and finals the final measurements passed.
	steps, events, finals int
	// midway says that the state depends on how an event came out.
	midway bool
}

func (p *path) release() {
	if p.register != nil {
		p.register.Release()
		p.register = nil
	}
}

func (p *path) choose(op *circuit.Op, c choice) {
	if c.looked {
		p.register.Flush()
	}
	p.register.choose(op, c.result, c.norm)
	if op.Kind == circuit.Measure {
		p.shot.Bits.Set(op.Bit, c.result == 1)
	}
	p.midway = p.midway || op.Kind != circuit.Reset || c.norm < 1-certainty
	p.events++
}

// certainty is how near to 1, in either precision, the weight of a sure result is.
const certainty = 1e-5
