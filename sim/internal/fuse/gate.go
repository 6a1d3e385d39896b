package fuse

import (
	"math"
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
)

// A Gate applies to its targets one of several matrices, chosen by the values of
// its selects. Only the targets need be in cache together, and a diagonal gate
// has none.
type Gate struct {
	Targets, Selects uint64
	// Ones and Zeros are the qubits that must be 1 and 0 for it to act.
	Ones, Zeros uint64
	// Matrices are in row-major order, end to end. In a row's number, and in a
	// matrix's, the qubits are in rising order.
	Matrices []complex128
	Rotation

	// price is the cost, or 0 until that is needed.
	price float64
	// repeats says that its two qubits meet again before either meets a third.
	repeats bool
}

// Order returns the number of rows in each matrix.
func (g *Gate) Order() int { return 1 << mask.Count(g.Targets) }

func (g *Gate) controls() uint64 { return g.Ones | g.Zeros }

// reads is the qubits that g depends on and leaves as they are.
func (g *Gate) reads() uint64 { return g.Selects | g.controls() }

func (g *Gate) qubits() uint64 { return g.Targets | g.reads() }

// Acts reports whether the controls hold in a basis state.
func (g *Gate) Acts(state uint64) bool { return state&g.controls() == g.Ones }

// Matrix returns the one that a basis state chooses.
func (g *Gate) Matrix(state uint64) []complex128 {
	size := g.Order() * g.Order()
	return g.Matrices[int(mask.Extract(state, g.Selects))*size:][:size]
}

// narrow keeps only some of g's targets and selects; a target may become a
// select. The others go in with their values in from, and come out as in to.
func (q *Queue) narrow(g *Gate, targets, selects, from, to uint64) {
	entries := q.entries.take(1 << (2*mask.Count(targets) + mask.Count(selects)))[:0]
	from, to = from&^(targets|selects), to&^(targets|selects)
	inner := mask.Extract(targets, g.Targets)
	var chosen, row, col uint64
	for len(entries) < cap(entries) {
		m := g.Matrix(from | chosen)
		firstRow, firstCol := mask.Extract(to|chosen, g.Targets), mask.Extract(from|chosen, g.Targets)
		for range 1 << (2 * mask.Count(inner)) {
			entries = append(entries, m[int(firstRow|row)*g.Order()+int(firstCol|col)])
			col = mask.Next(col, inner)
			if col == 0 {
				row = mask.Next(row, inner)
			}
		}
		chosen = mask.Next(chosen, selects)
	}
	g.Targets, g.Selects, g.Matrices = targets, selects, entries
}

// tidy gives g its simplest form: a target that never changes becomes a select,
// and a select becomes a control, or goes, if it can.
func (q *Queue) tidy(g *Gate) {
	moved, shift := 0, mask.Count(g.Targets)
	for i, entry := range g.Matrices {
		g.Matrices[i] = snap(entry)
		if g.Matrices[i] != 0 {
			moved |= i>>shift ^ i
		}
	}
	if targets := mask.Deposit(uint64(moved), g.Targets); targets != g.Targets {
		q.narrow(g, targets, g.Selects|g.Targets&^targets, 0, 0)
	}
	for qubit := range mask.Members(g.Selects) {
		bit := uint64(1) << qubit
		idleAt0, idleAt1, same := g.halves(bit)
		switch {
		case same:
			q.narrow(g, g.Targets, g.Selects&^bit, 0, 0)
		case idleAt0:
			q.narrow(g, g.Targets, g.Selects&^bit, bit, bit)
			g.Ones |= bit
		case idleAt1:
			q.narrow(g, g.Targets, g.Selects&^bit, 0, 0)
			g.Zeros |= bit
		}
	}
}

// halves compares the matrices at each value of a select with the identity, and
// with each other.
func (g *Gate) halves(bit uint64) (idleAt0, idleAt1, same bool) {
	idleAt0, idleAt1, same = true, true, true
	for others := range mask.Subsets(g.Selects &^ bit) {
		at0, at1 := g.Matrix(others), g.Matrix(others|bit)
		idleAt0, idleAt1 = idleAt0 && isIdentity(at0, g.Order()), idleAt1 && isIdentity(at1, g.Order())
		same = same && slices.Equal(at0, at1)
		if !same && !idleAt0 && !idleAt1 {
			break
		}
	}
	return idleAt0, idleAt1, same
}

func isIdentity(m []complex128, order int) bool {
	for row := range order {
		for col, entry := range m[row*order:][:order] {
			if col == row && entry != 1 || col != row && entry != 0 {
				return false
			}
		}
	}
	return true
}

// idle reports that a tidy gate does nothing.
func (g *Gate) idle() bool { return len(g.Matrices) == 1 && g.Matrices[0] == 1 }

// size is a cheap measure of a number's distance from 0.
func size(z complex128) float64 { return math.Abs(real(z)) + math.Abs(imag(z)) }

// noise is what rounding may leave in a product of a few matrices.
const noise = 1e-15

// snap removes what rounding has left of a 0 or added to a 1, so that a product
// such as H·Z·H is seen to be a plain X.
func snap(z complex128) complex128 {
	re, im := real(z), imag(z)
	if math.Abs(re) < noise {
		re = 0
	}
	if math.Abs(im) < noise {
		im = 0
		if math.Abs(math.Abs(re)-1) < noise {
			re = math.Copysign(1, re)
		}
	}
	return complex(re, im)
}
