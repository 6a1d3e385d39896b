package fuse

import (
	"math"
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/shape"
)

// The cost model's unit is a cycle for each vector of the state, on a core that does
// two multiply-adds in a cycle. The light kinds wait on their stores, which take two
// to four cycles, so two of them are better done as one.
var partCost = [shape.Kinds]float64{
	shape.Scale: 3, shape.Exchange: 3, shape.Flip: 3, shape.RealPair: 3, shape.CrossPair: 3,
	shape.Pair: 4.2, shape.RealQuad: 4.2, shape.CrossQuad: 4.2, shape.Quad: 8.4, shape.Wide: 16,
}

const (
	// gateCost is a gate's share of the traffic between caches.
	gateCost = 0.5
	// selectCost is for the shorter loops, and the lost freedom to reorder.
	selectCost = 0.15
	// diagonalCost is low because diagonal gates share tables.
	diagonalCost = 0.5
	// maxTargets bounds merging: a third target doubles the arithmetic, and saves
	// nothing on a state that is in cache already.
	maxTargets = 2
)

func (q *Queue) cost(g *Gate) float64 {
	if g.Targets == 0 {
		return diagonalCost
	}
	if g.price == 0 {
		n, work := g.Order(), 0.0
		for m := range slices.Chunk(g.Matrices, n*n) {
			for _, part := range q.splitter.Split(n, m) {
				work += partCost[part.Kind] * float64(len(part.Rows))
			}
		}
		g.price = gateCost + selectCost*float64(mask.Count(g.Selects)) +
			math.Ldexp(work, -mask.Count(g.qubits()))
	}
	return g.price
}

// A verdict says whether to merge two gates, judging by their qubits.
type verdict uint8

const (
	never verdict = iota
	ifCheaper
	always
)

// A rule gives the verdict on gate a followed by gate b.
type rule func(a, b *Gate) verdict

// merge merges gates for a state of so many qubits, and leaves empty gates in the
// places of those that went. The earlier rounds take what is sure to pay, so that
// the last, which is greedy, does not spoil it.
func (q *Queue) merge(qubits int) {
	q.findRepeats()
	q.mergeRound(func(a, b *Gate) verdict {
		if a.repeats && b.qubits()&^a.qubits() == 0 {
			return always
		}
		return never
	})
	// On a small state a gate costs less than the search for a better one.
	const qubitsForPairs, qubitsForAll, qubitsPerSelect = 12, 14, 6
	if qubits < qubitsForPairs {
		return
	}
	q.mergeRound(func(a, b *Gate) verdict {
		if mask.Count(a.qubits()|b.qubits()) <= 2 && (covers(a, b) || covers(b, a)) {
			return ifCheaper
		}
		return never
	})
	if qubits < qubitsForAll {
		return
	}
	q.mergeRound(func(a, b *Gate) verdict {
		g := outline(a, b)
		if mask.Count(g.Targets) > maxTargets || mask.Count(g.Selects) > min(qubits/qubitsPerSelect, 3) ||
			g.Targets == 0 && !covers(a, b) && !covers(b, a) {
			return never
		}
		return ifCheaper
	})
}

// covers reports whether g has all the other's qubits, and all its targets as such.
func covers(g, other *Gate) bool {
	return other.qubits()&^g.qubits() == 0 && other.Targets&^g.Targets == 0
}

// findRepeats marks the runs of gates on one pair of qubits. Such a run is merged
// whole, though its first steps may cost more than they save.
func (q *Queue) findRepeats() {
	var next [64]uint64
	for i := len(q.gates) - 1; i >= 0; i-- {
		g := &q.gates[i]
		qubits := g.qubits()
		if mask.Count(qubits) < 2 {
			continue
		}
		g.repeats = mask.Count(qubits) == 2
		for qubit := range mask.Members(qubits) {
			g.repeats = g.repeats && next[qubit] == qubits
			next[qubit] = qubits
		}
	}
}

// A round tries each gate with those just before it.
type round struct {
	*Queue
	judge rule
	// last is, for each qubit, one more than the number of its latest gate.
	last [64]int32
}

func (q *Queue) mergeRound(judge rule) {
	r := round{Queue: q, judge: judge}
	for i := range q.gates {
		if q.gates[i].Matrices != nil {
			r.place(i)
		}
	}
}

// place merges into gate i each gate before it that nothing else has followed.
// Failing that, it merges gate i back into the latest of them.
func (r *round) place(i int) {
	qubits := r.gates[i].qubits()
	latest, pulled := -1, false
	var tried uint64
	for qubit := range mask.Members(qubits) {
		before := int(r.last[qubit]) - 1
		latest = max(latest, before)
		if before < 0 || tried>>qubit&1 == 1 || !r.open(before) {
			continue
		}
		theirs := r.gates[before].qubits()
		tried |= theirs
		if r.join(before, i, i) {
			qubits, pulled = qubits|theirs, true
		}
	}
	if !pulled && latest >= 0 && !r.open(latest) && r.join(latest, i, latest) {
		i = latest
	}
	for qubit := range mask.Members(qubits) {
		r.last[qubit] = int32(i + 1)
	}
}

// open reports whether a gate is the latest on all its qubits.
func (r *round) open(i int) bool {
	for qubit := range mask.Members(r.gates[i].qubits()) {
		if int(r.last[qubit]) != i+1 {
			return false
		}
	}
	return true
}

// join puts the product of two gates in the place of one of them, if it pays.
func (r *round) join(first, second, into int) bool {
	a, b := &r.gates[first], &r.gates[second]
	if a.Matrices == nil || a.Rotates || b.Rotates {
		return false
	}
	verdict := r.judge(a, b)
	if verdict == never {
		return false
	}
	mark := r.entries.total
	g := r.product(a, b)
	if verdict == ifCheaper && r.cost(&g) > r.cost(a)+r.cost(b) {
		r.entries.rewind(mark)
		return false
	}
	g.repeats = b.repeats || a.repeats && mask.Count(b.qubits()) < 2
	*a, *b = Gate{}, Gate{}
	r.gates[into] = g
	return true
}
