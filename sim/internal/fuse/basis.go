package fuse

import (
	"math/cmplx"

	"github.com/qlab/qlab/sim/internal/mask"
)

// A Basis is the part of a state that needs no memory.
type Basis struct {
	// Known is the qubits that are simply 0 or 1, and Ones those of them that are 1.
	Known, Ones uint64
	// Factor multiplies every amplitude.
	Factor complex128
}

// absorb simplifies g by what is known, and reports whether that has done it all.
func (q *Queue) absorb(g *Gate) bool {
	if !q.assume(g, q.known, q.ones) {
		return true
	}
	q.followKnownTargets(g)
	switch qubits := g.qubits(); {
	case g.idle():
	case qubits == 0:
		q.factor *= g.Matrices[0]
	case mask.Count(qubits) == 1 && qubits&(q.known|q.loose) != 0:
		q.turn(mask.Lowest(qubits), g)
	default:
		return false
	}
	return true
}

// assume rids g of its known controls and selects, and reports whether it acts.
func (q *Queue) assume(g *Gate, known, ones uint64) bool {
	if (g.Ones^ones)&g.controls()&known != 0 {
		return false
	}
	g.Ones, g.Zeros = g.Ones&^known, g.Zeros&^known
	if g.Selects&known != 0 {
		q.narrow(g, g.Targets, g.Selects&^known, ones, ones)
		q.tidy(g)
	}
	return true
}

// followKnownTargets rids g of its known targets, if they come out known again.
func (q *Queue) followKnownTargets(g *Gate) {
	known := g.Targets & q.known
	if known == 0 {
		return
	}
	shift := mask.Count(g.Targets)
	inner, from := int(mask.Extract(known, g.Targets)), int(mask.Extract(q.ones, g.Targets))
	to, found := from, g.controls() != 0 // where the controls fail, they stay as they are
	for i, entry := range g.Matrices {
		if entry == 0 || i&inner != from {
			continue
		}
		if found && i>>shift&inner != to {
			return
		}
		to, found = i>>shift&inner, true
	}
	ones := q.ones&^known | mask.Deposit(uint64(to), g.Targets)
	q.narrow(g, g.Targets&^known, g.Selects, q.ones, ones)
	q.tidy(g)
	q.ones = ones
}

// turn applies g to its one qubit, which is not entangled.
func (q *Queue) turn(qubit int, g *Gate) {
	bit, state := uint64(1)<<qubit, &q.states[qubit]
	if q.known&bit != 0 {
		*state = [2]complex128{}
		state[q.ones>>qubit&1] = 1
	}
	m := q.widen(g, &Gate{Targets: bit})
	*state = [2]complex128{snap(m[0]*state[0] + m[1]*state[1]), snap(m[2]*state[0] + m[3]*state[1])}
	q.known, q.ones, q.loose = q.known&^bit, q.ones&^bit, q.loose|bit
	if state[0] == 0 || state[1] == 0 {
		q.known, q.loose, q.factor = q.known|bit, q.loose&^bit, q.factor*(state[0]+state[1])
		if state[0] == 0 {
			q.ones |= bit
		}
	}
}

// release stops following these qubits. They join the state as |0⟩, so it queues
// the gates that take them from there to where they are.
func (q *Queue) release(qubits uint64) {
	for qubit := range mask.Members(qubits & (q.ones | q.loose)) {
		m := q.entries.take(4)
		if a, b := q.states[qubit][0], q.states[qubit][1]; q.loose>>qubit&1 == 1 {
			m[0], m[1], m[2], m[3] = a, -cmplx.Conj(b), b, cmplx.Conj(a)
		} else {
			m[1], m[2] = 1, 1
		}
		q.gates = append(q.gates, Gate{Targets: 1 << qubit, Matrices: m})
	}
	q.known, q.ones, q.loose = q.known&^qubits, q.ones&^qubits, q.loose&^qubits
}

// dropUnused rids the gates of the qubits outside the state, for as long as those
// stay |0⟩: merging may have undone what released them. It returns the ones that
// do become targets.
func (q *Queue) dropUnused(resident uint64) (fresh uint64) {
	kept := q.gates[:0]
	for i := range q.gates {
		g := &q.gates[i]
		if g.Matrices != nil && q.assume(g, g.reads()&^(resident|fresh), 0) && !g.idle() {
			kept, fresh = append(kept, *g), fresh|g.Targets&^resident
		}
	}
	q.gates = kept
	return fresh
}

// boundFactor moves the factor into the state when it is far from 1, before the
// stored amplitudes, which make up for it, can leave single precision's range.
func (q *Queue) boundFactor() {
	const bound = 1 << 16
	if size := real(q.factor)*real(q.factor) + imag(q.factor)*imag(q.factor); size > bound || size < 1.0/bound {
		m := q.entries.take(1)
		m[0], q.factor = q.factor, 1
		q.gates = append(q.gates, Gate{Matrices: m})
	}
}
