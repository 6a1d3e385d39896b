package frames

import (
	"context"
	"slices"

	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/pauli"
)

// A propagation takes up to 64 Pauli strings from the end of a program to its start. Gates
// turn a string into another and Pauli noise scales it, so its expectation comes out exactly.
// Bit i of each mask belongs to string i.
type propagation struct {
	*program
	x, z []uint64
	// signedBy has, for each classical bit, the strings that feedback negates where it is 1.
	signedBy []uint64
	factors  factors
	// zero marks the strings whose expectation is 0, and inexact those that became sums.
	negative, zero, inexact uint64
	eigenvalues             [][]float64
}

type factors [64]float64

func unitFactors() (f factors) {
	for i := range f {
		f[i] = 1
	}
	return f
}

func (f *factors) scale(strings uint64, by float64) {
	for i := range mask.Members(strings) {
		f[i] *= by
	}
}

// exactValues returns the strings' expectations, and for each whether it could be had exactly.
func (p *program) exactValues(ctx context.Context, strings []pauli.String) (values []float64, exact []bool, err error) {
	b := propagation{
		program: p, x: make([]uint64, p.qubits), z: make([]uint64, p.qubits), signedBy: make([]uint64, p.bits),
		eigenvalues: make([][]float64, len(p.channels)),
	}
	for batch := range slices.Chunk(strings, 64) {
		b.load(batch)
		for i, in := range slices.Backward(p.body) {
			if i%pollEvery == 0 && ctx.Err() != nil {
				return nil, nil, ctx.Err()
			}
			b.undo(in)
		}
		for _, x := range b.x {
			b.vanish(x)
		}
		b.factors.scale(b.negative, -1)
		for i := range batch {
			if b.zero>>i&1 == 1 {
				b.factors[i] = 0
			}
			values, exact = append(values, b.factors[i]), append(exact, (b.inexact&^b.zero)>>i&1 == 0)
		}
	}
	return values, exact, nil
}

func (b *propagation) load(strings []pauli.String) {
	clear(b.x)
	clear(b.z)
	clear(b.signedBy)
	b.factors, b.negative, b.zero, b.inexact = unitFactors(), 0, 0, 0
	for i, s := range strings {
		for _, f := range s {
			b.x[f.Qubit] |= uint64(f.Letter&pauli.X) << i
			b.z[f.Qubit] |= uint64(f.Letter/pauli.Z) << i
		}
	}
}

func (b *propagation) vanish(strings uint64) { b.zero |= strings &^ b.inexact }

func (b *propagation) undo(in instruction) {
	switch in.op {
	case gate:
		b.negative ^= in.Inverse().Conjugate(b.x, b.z)
	case measure: // the sign that a result gives is the Z that was measured
		b.vanish(b.x[in.A])
		b.z[in.A] ^= b.signedBy[in.index]
		b.signedBy[in.index] = 0
	case reset:
		b.vanish(b.x[in.A])
		b.x[in.A], b.z[in.A] = 0, 0
	case misread:
		r := &b.readouts[in.B]
		b.factors.scale(b.signedBy[in.index], 1-2*r.OneGivenZero)
		if r.OneGivenZero != r.ZeroGivenOne {
			b.inexact |= b.signedBy[in.index]
		}
	case branch:
		c := &b.branches[in.index]
		opposite := b.scaleByBranch(c, &b.factors)
		if c.holds == nil {
			b.inexact |= opposite
		} else {
			b.signBy(c.holds[0], opposite)
		}
	case classical:
		b.undoComputation(in)
	default:
		b.scale(in, &b.factors)
	}
}

// signBy negates some strings where a polynomial is 1.
func (b *propagation) signBy(p polynomial, strings uint64) {
	for _, term := range p {
		switch len(term) {
		case 0:
			b.negative ^= strings
		case 1:
			b.signedBy[term[0]] ^= strings
		default:
			b.inexact |= strings
		}
	}
}

func (b *propagation) undoComputation(in instruction) {
	c := &b.computations[in.index]
	if c.changes == nil {
		b.scale(in, &b.factors)
		return
	}
	var after [maxTabulatedBits]uint64
	for i, bit := range c.bits {
		after[i] = b.signedBy[bit]
	}
	for i, change := range c.changes {
		b.signBy(change, after[i])
	}
}

// scale does an instruction that changes no letter, as all those in a branch are.
func (b *propagation) scale(in instruction, f *factors) {
	switch in.op {
	case gate:
		f.scale(in.Conjugate(b.x, b.z), -1)
	case noise:
		b.scaleByNoise(in, f)
	case branch:
		opposite := b.scaleByBranch(&b.branches[in.index], f)
		b.inexact |= opposite
	default:
		for _, bit := range b.computations[in.index].bits {
			b.inexact |= b.signedBy[bit]
		}
	}
}

// scaleByBranch scales the strings as the else side does, and returns those for which the
// other side has the opposite sign.
func (b *propagation) scaleByBranch(c *conditional, f *factors) (opposite uint64) {
	sides := [2]factors{unitFactors(), unitFactors()}
	for side, list := range [...][]instruction{c.otherwise, c.body} {
		for _, in := range list {
			b.scale(in, &sides[side])
		}
	}
	for i, factor := range &sides[0] {
		f[i] *= factor
		switch sides[1][i] {
		case factor:
		case -factor:
			opposite |= 1 << i
		default:
			b.inexact |= 1 << i
		}
	}
	return opposite
}

func (b *propagation) scaleByNoise(in instruction, f *factors) {
	c := &b.channels[in.B]
	qubits := b.operands[in.index:][:c.qubits]
	var touched uint64
	for _, q := range qubits {
		touched |= b.x[q] | b.z[q]
	}
	if b.eigenvalues[in.B] == nil {
		b.eigenvalues[in.B] = c.eigenvalues()
	}
	for i := range mask.Members(touched &^ b.zero) {
		var letters uint64
		for place, q := range qubits {
			letters |= (b.x[q]>>i&1 | b.z[q]>>i&1<<1) << (2 * place)
		}
		f[i] *= b.eigenvalues[in.B][letters]
	}
}

// eigenvalues returns the factor by which the channel scales each string, which is given as two
// bits of [pauli.Letter] for each qubit.
func (c *channel) eigenvalues() []float64 {
	values, total := make([]float64, len(c.Chances)), 0.0
	for _, chance := range c.Chances {
		total += chance
	}
	for letters := range values {
		flips := 0.0
		for _, index := range c.errors {
			anticommute := false
			for place := range c.qubits {
				a, b := pauli.Letter(letters>>(2*place)&3), clifford.Letter(index, place)
				anticommute = anticommute != (a != 0 && b != 0 && a != b)
			}
			if anticommute {
				flips += c.Chances[index]
			}
		}
		values[letters] = 1 - 2*flips/total
	}
	return values
}
