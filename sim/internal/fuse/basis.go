package fuse

import (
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
	case mask.Count(qubits) == 1:
		q.turn(mask.Lowest(qubits), q.widen(g, &Gate{Targets: qubits}))
	default:
		return false
	}
	return true
}

// assume rids g of its known controls and selects, and reports whether it acts.
func (q *Queue) assume(g *Gate, known, ones uint64) bool {
	// Tidying may show that a known target is only a select or a control.
	for g.reads()&known != 0 {
		if (g.Ones^ones)&g.controls()&known != 0 {
			return false
		}
		g.Ones, g.Zeros = g.Ones&^known, g.Zeros&^known
		if g.Selects&known != 0 {
			q.narrow(g, g.Targets, g.Selects&^known, ones, ones)
			q.tidy(g)
		}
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

var identity, bitFlip = [4]complex128{1, 0, 0, 1}, [4]complex128{0, 1, 1, 0}

// turn adds a matrix to a qubit's run. A loose qubit that comes out as 0 or 1 is
// known again.
func (q *Queue) turn(qubit int, m []complex128) {
	bit, run := uint64(1)<<qubit, &q.turns[qubit]
	q.begin(qubit)
	for i, entry := range multiply2((*[4]complex128)(m), run) {
		run[i] = snap(entry)
	}
	if q.loose&bit != 0 && (run[0] == 0 || run[2] == 0) {
		q.known, q.turned, q.loose, q.factor = q.known|bit, q.turned&^bit, q.loose&^bit, q.factor*(run[0]+run[2])
		if run[0] == 0 {
			q.ones |= bit
		}
	}
}

// begin gives a qubit a run, if it has none. A known qubit becomes loose.
func (q *Queue) begin(qubit int) {
	bit := uint64(1) << qubit
	switch {
	case q.turned&bit != 0:
		return
	case q.ones&bit != 0:
		q.turns[qubit] = bitFlip
	default:
		q.turns[qubit] = identity
	}
	q.turned, q.loose = q.turned|bit, q.loose|q.known&bit
	q.known, q.ones = q.known&^bit, q.ones&^bit
}

// release queues the runs of these qubits. Those that were known or loose join the
// state as |0⟩.
func (q *Queue) release(qubits uint64) {
	for qubit := range mask.Members(qubits & q.ones) {
		q.begin(qubit)
	}
	q.releaseRuns(qubits)
	q.known, q.loose = q.known&^qubits, q.loose&^qubits
}

func (q *Queue) releaseRuns(qubits uint64) {
	for qubit := range mask.Members(qubits & q.turned) {
		g := Gate{Targets: 1 << qubit, Matrices: q.entries.take(4)}
		copy(g.Matrices, q.turns[qubit][:])
		if g.Matrices[1] == 0 && g.Matrices[2] == 0 {
			q.tidy(&g)
		}
		if !g.idle() {
			q.gates = append(q.gates, g)
		}
	}
	q.turned &^= qubits
}

// dropUnused rids the gates of the qubits outside the state, for as long as those
// stay |0⟩: merging may have undone what released them. It returns the ones that
// do become targets.
func (q *Queue) dropUnused(resident uint64) (fresh uint64) {
	kept := q.gates[:0]
	for i := range q.gates {
		g := &q.gates[i]
		if g.Rotates {
			unused := g.Selects &^ (resident | fresh)
			g.Selects, g.Sign = g.Selects&^unused, g.Sign&^unused
		}
		if g.Matrices != nil && q.assume(g, ^(resident|fresh), 0) && !g.idle() {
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
