package fuse

import (
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/internal/mask"
)

// A Rotation about a product of Pauli matrices takes ψ[i] to keep·ψ[i] ± mix·ψ[j], where
// j is i with the gate's targets flipped. The sign is the parity of i&Sign. The gate's
// Matrices are keep, which is real, and mix, which is real or imaginary.
type Rotation struct {
	Rotates bool
	Sign    uint64
}

const (
	// minRotationQubits leaves narrower rotations to be merged with their neighbours.
	minRotationQubits = 3
	// maxFlips keeps a rotation's targets within the smallest block.
	maxFlips = 7
)

// findRotations turns each ladder of cx gates around a phase into one rotation.
func (q *Queue) findRotations() {
	if q.foldLadders() {
		q.turnAxes()
	}
}

// A ladder is a phase on one qubit, with the cx gates around it that have been taken
// in. Its gate's selects are the qubits on whose parity the phase now depends.
type ladder struct {
	gate      int32
	even, odd complex128
}

// foldLadders reports whether it has made any rotation.
func (q *Queue) foldLadders() (found bool) {
	for qubit := range q.latest {
		q.latest[qubit] = q.latest[qubit][:0]
	}
	q.ladders = q.ladders[:0]
	for i := range q.gates {
		if g := &q.gates[i]; !g.isCX() || !q.fold(g) {
			for qubit := range mask.Members(g.qubits()) {
				q.latest[qubit] = append(q.latest[qubit], int32(i))
			}
		}
	}
	for _, l := range q.ladders {
		g := &q.gates[l.gate]
		g.Rotates = mask.Count(g.Selects) >= minRotationQubits
		if !g.Rotates {
			g.Matrices = append(q.entries.take(4)[:0], l.even, l.odd, l.odd, l.even)
			continue
		}
		half := cmplx.Sqrt(l.even / l.odd)
		g.Matrices = append(q.entries.take(2)[:0], complex(real(half), 0), complex(0, imag(half)))
		g.Sign, q.factor, found = g.Selects, q.factor*l.even/half, true
	}
	return found
}

func (g *Gate) isCX() bool {
	return len(g.Matrices) == 4 && g.Selects|g.Zeros == 0 && mask.Count(g.Ones) == 1 && [4]complex128(g.Matrices) == bitFlip
}

// fold removes a cx and an equal one before it, if only a phase or a ladder lies between.
func (q *Queue) fold(cx *Gate) bool {
	control, target := &q.latest[mask.Lowest(cx.Ones)], &q.latest[mask.Lowest(cx.Targets)]
	c, t := len(*control)-1, len(*target)-2
	if c < 0 || t < 0 || (*control)[c] != (*target)[t] {
		return false
	}
	between := (*target)[t+1]
	first, middle := &q.gates[(*target)[t]], &q.gates[between]
	if !first.isCX() || first.Ones != cx.Ones || !middle.Rotates && !q.beginLadder(between) {
		return false
	}
	middle.Selects |= cx.Ones
	(*control)[c], *target = between, append((*target)[:t], between)
	*first, *cx = Gate{}, Gate{}
	return true
}

// beginLadder reports whether a gate is a phase on one qubit, and if so makes it a ladder.
func (q *Queue) beginLadder(i int32) bool {
	g := &q.gates[i]
	if g.Targets != 0 || mask.Count(g.qubits()) != 1 {
		return false
	}
	m := q.widen(g, &Gate{Selects: g.qubits()})
	if m[0] == 0 || math.Abs(cmplx.Abs(m[1])/cmplx.Abs(m[0])-1) > noise {
		return false
	}
	q.ladders = append(q.ladders, ladder{i, m[0], m[1]})
	*g = Gate{Selects: g.qubits(), Matrices: m, Rotation: Rotation{Rotates: true}}
	return true
}

// turnAxes moves one-qubit gates past the rotations that they only turn to other Pauli
// matrices. Changes of basis then meet their inverses, and cancel.
func (q *Queue) turnAxes() {
	gates := q.gates
	q.gates, q.spare = q.spare[:0], gates
	for i := range gates {
		g := &gates[i]
		switch qubits := g.qubits(); {
		case g.Matrices == nil:
			continue
		case mask.Count(qubits) == 1:
			q.turn(mask.Lowest(qubits), q.widen(g, &Gate{Targets: qubits}))
			continue
		case g.Rotates:
			q.passRuns(g)
		default:
			q.releaseRuns(qubits)
		}
		q.gates = append(q.gates, *g)
	}
	q.releaseRuns(q.turned)
}

// passRuns changes a rotation about Z matrices into the one that comes before its
// qubits' runs. It releases the runs that do not allow that.
func (q *Queue) passRuns(g *Gate) {
	for qubit := range mask.Members(g.Selects & q.turned) {
		bit := uint64(1) << qubit
		entry, flips, ok := turnedZ(&q.turns[qubit])
		if !ok || flips && mask.Count(g.Targets) == maxFlips {
			q.releaseRuns(bit)
			continue
		}
		g.Matrices[1] *= entry
		if flips {
			g.Targets, g.Selects = g.Targets|bit, g.Selects&^bit
		}
		if flips && imag(entry) == 0 {
			g.Sign &^= bit
		}
	}
}

// turnedZ describes U⁻¹·Z·U, if that is a Pauli matrix or its negative: by the entry
// in its first row, and by whether that is off the diagonal.
func turnedZ(u *[4]complex128) (entry complex128, flips, ok bool) {
	switch {
	case u[1] == 0 && u[2] == 0:
		return 1, false, true
	case u[0] == 0 && u[3] == 0:
		return -1, false, true
	}
	for _, entry := range [...]complex128{1, -1, 1i, -1i} {
		if size(u[1]-entry*u[0])+size(u[3]+entry*u[2]) < 2*noise*min(size(u[0]), size(u[2])) {
			return entry, true, true
		}
	}
	return 0, false, false
}
