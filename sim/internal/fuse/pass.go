package fuse

import (
	"cmp"
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
)

// window bounds the gates in a pass, and those looked at to choose it.
const window = 1024

// A Pass reads and writes the state once. It copies each block to a buffer, does
// its stages there, and copies it back with its qubits in a new order. Steps
// number the buffer's bits from 0, and then those that choose the block.
type Pass struct {
	// Before and After are the state's bits. It grows by qubits in |0⟩.
	Before, After int
	// Block is the bits in which a block's indices differ.
	Block uint64
	// In and Out are the buffer's bit for each of those. If the block is the whole
	// state they are nil, and the stages are done in place.
	In, Out []int
	Stages  []Stage
}

// A Step is a gate, or else the swap of two bits.
type Step struct {
	Gate *Gate
	// Layout is where the gate's qubits are.
	Layout    *Layout
	Low, High int
	// Empty is bits that are 0 in every amplitude that is not zero itself.
	Empty uint64

	// writes and reads are qubits until the step is put in order, and then bits.
	writes, reads uint64
}

// waitsFor reports whether s must follow earlier steps that write and read so much.
func (s *Step) waitsFor(writes, reads uint64) bool {
	return s.writes&(writes|reads) != 0 || s.reads&writes != 0
}

type planner struct {
	*Queue
	Machine
	layout *Layout
	// pending is the gates that no pass has yet, and fresh their qubits that are not
	// yet resident.
	pending []Step
	fresh   uint64
	widest  int
}

// Plan empties the queue into passes, which are good until it is reset. It changes
// the layout to what they will leave, and returns what is then known besides.
func (q *Queue) Plan(layout *Layout, m Machine) ([]Pass, Basis) {
	q.close()
	p := planner{Queue: q, Machine: m, layout: layout, fresh: q.dropUnused(layout.Resident)}
	if q.Rewrite {
		q.useSymmetries()
	}
	q.waiting, q.staged = q.waiting[:0], q.staged[:0]
	for i := range q.gates {
		g := &q.gates[i]
		layout.replaceSpares(g.Targets)
		q.waiting = append(q.waiting, Step{Gate: g, writes: g.Targets, reads: g.reads()})
		p.widest = max(p.widest, mask.Count(g.Targets))
	}
	p.pending, p.fresh = q.waiting, p.fresh&^layout.Resident

	var passes []Pass
	for next := (choice{}); len(p.pending) > 0; {
		if next.size == 0 {
			next = p.choose(layout.lowest(m.Run))
		}
		var pass Pass
		pass, next = p.pass(next)
		passes = append(passes, pass)
	}
	return passes, Basis{Known: ^layout.Resident &^ spares, Ones: q.ones, Factor: q.factor}
}

// pass plans a pass on the chosen qubits. If that can reorder them, it returns
// the choice for the following pass too, having made ready for it.
func (p *planner) pass(chosen choice) (pass Pass, next choice) {
	pass.Before = p.layout.Bits
	block := p.admit(chosen)
	pass.After, pass.Block = p.layout.Bits, p.layout.Positions(block)
	joined := block &^ p.layout.lowest(pass.Before)
	gates := p.take(block)

	o := orderer{planner: p, block: block, empty: joined, steps: p.ordered[:0]}
	if block == p.layout.Resident {
		o.order(gates, *p.layout, 0)
		*p.layout = *o.layout
	} else {
		buffer := p.arrange(block, gates)
		pass.In = p.route(pass.Block, &buffer)
		next = p.choose(block)
		o.order(gates, buffer, next.qubits)
		next.qubits = o.handOver(next)
		p.putBack(pass.Block, o.layout, next.qubits)
		pass.Out = p.route(pass.Block, o.layout)
	}
	p.ordered, pass.Stages = o.steps, p.stages(o.steps, mask.Count(block))
	return pass, next
}

// admit makes the chosen qubits resident, and fills out a block with the lowest.
func (p *planner) admit(chosen choice) (block uint64) {
	// A state too small for its gates takes in real qubits before any spares.
	joining := mask.Fill(p.layout.Resident|chosen.qubits, p.fresh, p.Least(p.widest)) & p.fresh
	for qubit := range mask.Members(joining) {
		p.layout.Push(qubit)
	}
	p.layout.Pad(p.Least(p.widest))
	block, p.fresh = chosen.qubits, p.fresh&^joining
	for position := 0; position < p.layout.Bits && mask.Count(block) < chosen.size; position++ {
		block |= 1 << p.layout.Qubit(position)
	}
	return block
}

// take removes from pending the gates that can be done on a block.
func (p *planner) take(block uint64) []Step {
	p.taken = p.taken[:0]
	p.pending = p.sift(p.pending, window, func(s *Step) bool {
		if s.writes&^block != 0 || len(p.taken) == window {
			return false
		}
		p.taken = append(p.taken, *s)
		return true
	})
	return p.taken
}

// sift offers each step that commutes with all those left before it, until it has
// left so many. It returns the steps that were not accepted.
func (q *Queue) sift(steps []Step, patience int, accept func(*Step) bool) []Step {
	var writes, reads uint64
	skipped, i := q.skipped[:0], 0
	for ; i < len(steps) && len(skipped) < patience; i++ {
		s := &steps[i]
		if s.waitsFor(writes, reads) || !accept(s) {
			skipped, writes, reads = append(skipped, *s), writes|s.writes, reads|s.reads
		}
	}
	rest := steps[i-len(skipped):]
	copy(rest, skipped)
	q.skipped = skipped
	return rest
}

// arrange lays out a buffer. The busiest qubits take the lowest bits, which are in
// every tile.
func (p *planner) arrange(block uint64, gates []Step) (buffer Layout) {
	var uses [64]int
	for i := range gates {
		for qubit := range mask.Members(gates[i].writes) {
			uses[qubit]++
		}
	}
	for qubit := range mask.Members(^block) {
		uses[qubit] = -1
	}
	qubits := slices.Clone(p.layout.qubit[:p.layout.Bits])
	slices.SortStableFunc(qubits[p.Pinned:], func(a, b uint8) int { return cmp.Compare(uses[b], uses[a]) })
	for _, qubit := range qubits {
		buffer.Push(int(qubit))
	}
	return buffer
}

// putBack gives the bits of a block to the buffer's qubits, the lowest to those
// that the next pass wants, so that it reads long runs.
func (p *planner) putBack(bits uint64, buffer *Layout, wanted uint64) {
	block := buffer.lowest(mask.Count(bits))
	pinned := buffer.lowest(p.Pinned)
	for _, group := range [...]uint64{pinned, block &^ pinned & wanted, block &^ pinned &^ wanted} {
		for position := range mask.Members(buffer.Positions(group)) {
			p.layout.put(buffer.Qubit(position), mask.Lowest(bits))
			bits &= bits - 1
		}
	}
}

// route returns where the buffer has the qubit at each of the state's bits.
func (p *planner) route(bits uint64, buffer *Layout) []int {
	route := make([]int, 0, mask.Count(bits))
	for position := range mask.Members(bits) {
		route = append(route, buffer.Position(p.layout.Qubit(position)))
	}
	return route
}
