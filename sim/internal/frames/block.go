package frames

import (
	"context"

	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/random"
)

// blockShots is the number of shots that run together. Each block has a random stream of its
// own and always draws for all its shots, so a shot depends on the seed and its number alone.
const blockShots = 1024

// A plane has one bit for each shot of a block.
type plane [blockShots / 64]uint64

const planeBytes = blockShots / 8

func (p *plane) xor(other *plane) {
	for i := 0; i < len(p); i += 4 { // the compiler does not unroll
		p[i] ^= other[i]
		p[i+1] ^= other[i+1]
		p[i+2] ^= other[i+2]
		p[i+3] ^= other[i+3]
	}
}

func (p *plane) invert() {
	for i := range p {
		p[i] = ^p[i]
	}
}

func (p *plane) bit(shot int) uint64 { return p[uint(shot)%blockShots/64] >> (uint(shot) % 64) & 1 }

// flip adds a bit, 0 or 1, to a shot's.
func (p *plane) flip(shot int, bit uint64) { p[uint(shot)%blockShots/64] ^= bit << (uint(shot) % 64) }

// firstShots returns the plane in which the first n bits are set.
func firstShots(n int) (p plane) {
	for i := range p {
		p[i] = 1<<min(max(n-64*i, 0), 64) - 1
	}
	return p
}

// A block holds the frames and the bits of the shots that run together.
type block struct {
	*program
	ctx context.Context
	// frames has each qubit's X and Z parts.
	frames []struct{ x, z plane }
	// record has a plane for each bit, and more up to a whole word's.
	record []plane
	// rows is the record by shots, for classical work.
	rows []uint64

	stream stream
	// shots is scratch memory for the shots that have an error.
	shots [blockShots + 1]uint16
}

func newBlock(ctx context.Context, p *program) *block {
	return &block{program: p, ctx: ctx, frames: make([]struct{ x, z plane }, p.qubits), record: make([]plane, 64*wordsFor(p.bits))}
}

// blockBytes bounds a block's memory.
func blockBytes(qubits, bits int) int64 { return planeBytes * 2 * int64(qubits+64*wordsFor(bits)) }

// start begins the block with this number.
func (b *block) start(seed uint64, number int) {
	b.stream.start(random.At(seed, uint64(number)))
	clear(b.record)
	for q := range b.frames {
		b.frames[q].x = plane{}
		b.randomize(&b.frames[q].z)
	}
}

func (b *block) randomize(p *plane) {
	for i := range p {
		p[i] = b.stream.Uint64()
	}
}

// run does a list of instructions. Those of a branch change only the active shots, and are
// unknown to the reference run.
func (b *block) run(list []instruction, active *plane, inBranch bool) (err error) {
	for i := range list {
		in := &list[i]
		switch in.op {
		case gate:
			if inBranch {
				b.feedBack(in.Gate, active)
			} else {
				b.apply(in.Gate)
			}
		case noise:
			b.addNoise(&b.channels[in.B], b.operands[in.index:], active)
		case measure, reset:
			b.measure(in)
		case misread:
			b.misread(&b.readouts[in.B], &b.record[in.index])
		case branch:
			err = b.branch(&b.branches[in.index], active)
		case classical:
			err = b.compute(&b.computations[in.index], active)
		}
		if err == nil && i%pollEvery == pollEvery-1 {
			err = b.ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// apply conjugates the frames by a gate. Their signs do not matter.
func (b *block) apply(g clifford.Gate) {
	first, second := &b.frames[g.A], &b.frames[g.B]
	switch g.Kind {
	case clifford.H:
		first.x, first.z = first.z, first.x
	case clifford.S, clifford.Sdg:
		first.z.xor(&first.x)
	case clifford.SX, clifford.SXdg:
		first.x.xor(&first.z)
	case clifford.CX:
		xorTwo(&second.x, &first.x, &first.z, &second.z)
	case clifford.CZ:
		xorTwo(&second.z, &first.x, &first.z, &second.x)
	case clifford.Swap:
		*first, *second = *second, *first
	default:
	}
}

func (b *block) feedBack(g clifford.Gate, active *plane) {
	if g.Kind != clifford.Z {
		b.frames[g.A].x.xor(active)
	}
	if g.Kind != clifford.X {
		b.frames[g.A].z.xor(active)
	}
}

// measure takes a measurement or a reset.
func (b *block) measure(in *instruction) {
	frame := &b.frames[in.A]
	if in.op == reset {
		frame.x = plane{}
	} else {
		b.record[in.index] = frame.x
		if in.one {
			b.record[in.index].invert()
		}
	}
	// Z has become a stabilizer. If it was one before, the frames hold it at random already.
	if in.uncertain {
		b.randomize(&frame.z)
	}
}
