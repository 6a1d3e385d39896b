// Package fuse plans how to apply a list of gates to a state. It does no
// arithmetic on the state, and knows the processor only as a few sizes.
//
// Gates on qubits that are not yet entangled are done on the spot (basis.go). Ladders
// of cx gates become rotations (rotation.go), and the rest are merged where the cost
// model says that it pays (merge.go). Some are cheaper in another basis (symmetry.go). They are then
// divided into passes, each of which reads the state once, a block at a time
// (pass.go, choose.go). Within a pass they are put in order (order.go), diagonal
// ones are gathered into tables (diagonal.go), and all are grouped by the tiles of a
// block that they can share (stage.go).
//
// A plan depends on nothing but its inputs, and never on the number of threads.
package fuse

import (
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/shape"
)

// A Queue collects gates until they are planned.
type Queue struct {
	// Rewrite lets it replace ladders of cx gates, and change the basis between gates.
	Rewrite bool

	gates  []Gate
	closed bool
	// known and ones are a Basis's. Each turned qubit has a run of gates on it alone,
	// multiplied together in turns. The loose ones among them are not entangled, and
	// their runs begin at |0⟩.
	known, ones, turned, loose uint64
	turns                      [64][4]complex128
	factor                     complex128

	entries  arena
	splitter shape.Splitter
	// The rest is memory kept from one plan to the next.
	waiting, taken, ordered []Step
	staged, skipped         []Step
	demands                 []demand
	spare                   []Gate
	ladders                 []ladder
	// latest numbers each qubit's gates.
	latest [64][]int32
}

// Reset empties the queue, for a state of which so much is known.
func (q *Queue) Reset(b Basis) {
	q.gates, q.closed, q.turned, q.loose = q.gates[:0], false, 0, 0
	q.known, q.ones, q.factor = b.Known, b.Ones, b.Factor
	q.entries.reset()
}

// Full reports that the queue holds as much as is worth planning at once.
func (q *Queue) Full() bool {
	const maxGates, maxEntries = 1 << 13, 1 << 18
	return len(q.gates) >= maxGates || q.entries.total >= maxEntries
}

// Add queues a matrix on the targets, the first of which is the lowest bit of its
// index. It acts where the qubits in ones are 1 and those in zeros are 0.
func (q *Queue) Add(m []complex128, targets []int, ones, zeros uint64) {
	if len(targets) == 1 && ones|zeros == 0 {
		q.turn(targets[0], m)
		return
	}
	g := Gate{Targets: mask.Of(targets...), Ones: ones, Zeros: zeros, Matrices: q.entries.take(len(m))}
	if slices.IsSorted(targets) {
		copy(g.Matrices, m)
	} else {
		sorted := func(index int) int { return int(mask.Extract(mask.Spread(uint64(index), targets), g.Targets)) }
		order := g.Order()
		for i, entry := range m {
			g.Matrices[sorted(i/order)*order+sorted(i%order)] = entry
		}
	}
	if !g.isCX() || g.qubits()&q.known != 0 {
		q.tidy(&g)
		if q.absorb(&g) {
			return
		}
	}
	q.release(g.qubits())
	q.gates = append(q.gates, g)
}

// Scale multiplies the state by a number.
func (q *Queue) Scale(factor complex128) { q.factor *= factor }

// close ends the adding of gates, and merges them.
func (q *Queue) close() {
	if !q.closed {
		q.closed = true
		q.release(q.turned)
		if q.Rewrite {
			q.findRotations()
		}
		q.boundFactor()
		q.merge(mask.Count(^q.known &^ spares))
	}
}

// Offer hands over merged gates for as long as they are taken, and leaves the rest
// to be planned. If none is left, it says so and returns what is known besides.
func (q *Queue) Offer(take func(*Gate) bool) (b Basis, done bool) {
	q.close()
	for i := range q.gates {
		if g := &q.gates[i]; g.Matrices != nil && !take(g) {
			return Basis{}, false
		}
		q.gates[i] = Gate{}
	}
	return Basis{Known: q.known, Ones: q.ones, Factor: q.factor}, true
}

// An arena hands out matrix entries that are all freed together.
type arena struct {
	chunk       []complex128
	used, total int
}

// take returns so many zeros.
func (a *arena) take(n int) []complex128 {
	if a.used+n > len(a.chunk) {
		a.chunk, a.used = make([]complex128, max(2*len(a.chunk), n, 256)), 0
	}
	entries := a.chunk[a.used : a.used+n : a.used+n]
	a.used, a.total = a.used+n, a.total+n
	clear(entries)
	return entries
}

// rewind frees what was taken since the total was mark.
func (a *arena) rewind(mark int) { a.used, a.total = max(a.used-(a.total-mark), 0), mark }

func (a *arena) reset() { a.rewind(0) }
