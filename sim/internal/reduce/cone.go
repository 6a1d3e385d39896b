package reduce

import (
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

// BeforeFinals returns the circuit without its final measurements, given by index,
// and without the noise on those. noisy says that there was such noise.
func BeforeFinals(c *circuit.Circuit, finals []int) (before *circuit.Circuit, noisy bool) {
	// measuring is the qubit whose final measurement comes next, after its own noise.
	kept, measuring := make([]circuit.Op, 0, len(c.Ops)-len(finals)), -1
	for i, op := range slices.Backward(c.Ops) {
		switch last := len(finals) - 1; {
		case last >= 0 && finals[last] == i:
			finals, measuring = finals[:last], op.Qubits[0]
		case op.Kind == circuit.Noise && op.Block.OnMeasurement && op.Qubits[0] == measuring:
			noisy = true
		default:
			kept, measuring = append(kept, op), -1
		}
	}
	slices.Reverse(kept)
	before = new(*c)
	before.Ops = kept
	return before, noisy
}

// dephasing is what a measurement does to its qubit when nothing reads the bit.
var dephasing = &circuit.Block{Kraus: circuit.PauliChannel([]float64{0.5, 0, 0, 0.5})}

// LightCone returns the operations that can change the final state of some qubits,
// or decide when a loop or the shot ends. It returns c if that takes too long to find.
func LightCone(c *circuit.Circuit, qubits []int) *circuit.Circuit {
	t := tracer{qubits: c.NumQubits, finder: bitFinder{bits: c.NumBits}, uses: map[*circuit.Block][]int{}}
	t.atEnd = make(liveSet, (c.NumQubits+c.NumBits+63)/64)
	for _, q := range qubits {
		t.atEnd.add(q)
	}
	cone := *c
	cone.Ops = t.trace(c.Ops, slices.Clone(t.atEnd), loopExits{})
	if t.finder.exhausted() {
		return c
	}
	return &cone
}

// A liveSet has the qubits, and after them the bits, that something later depends on.
type liveSet []uint64

func (s liveSet) has(member int) bool { return circuit.Bits(s).Get(member) }
func (s liveSet) add(member int)      { circuit.Bits(s).Set(member, true) }
func (s liveSet) remove(member int)   { circuit.Bits(s).Set(member, false) }

func (s liveSet) union(other liveSet) {
	for i, word := range other {
		s[i] |= word
	}
}

// loopExits has what is live where a Break and a Continue lead.
type loopExits struct{ after, head liveSet }

type tracer struct {
	qubits int
	atEnd  liveSet
	finder bitFinder
	uses   map[*circuit.Block][]int
}

// trace reads ops backwards and returns those that matter. It changes live from
// what is live after them to what is live before.
func (t *tracer) trace(ops []circuit.Op, live liveSet, loop loopExits) (kept []circuit.Op) {
	t.finder.queries += len(live) + len(ops)
	for i := len(ops) - 1; i >= 0 && !t.finder.exhausted(); i-- {
		op, matters := ops[i], true
		switch op.Kind {
		case circuit.Barrier:
			matters = false
		case circuit.Measure:
			q, bit := op.Qubits[0], t.qubits+op.Bit
			if live.has(bit) {
				live.remove(bit)
				live.add(q)
			} else {
				op, matters = circuit.Op{Kind: circuit.Noise, Line: op.Line, Qubits: op.Qubits, Block: dephasing}, live.has(q)
			}
		case circuit.Reset:
			matters = live.has(op.Qubits[0])
			live.remove(op.Qubits[0])
		case circuit.If:
			op.Block, matters = t.traceIf(&ops[i], live, loop)
		case circuit.While:
			op.Block = t.traceWhile(&ops[i], live)
		case circuit.Break:
			copy(live, loop.after)
		case circuit.Continue:
			copy(live, loop.head)
		case circuit.End:
			copy(live, t.atEnd)
		default:
			matters = t.spread(&op, live)
		}
		if matters {
			kept = append(kept, op)
		}
	}
	slices.Reverse(kept)
	return kept
}

// spread makes all of an operation's qubits and bits live, if one of them is.
func (t *tracer) spread(op *circuit.Op, live liveSet) bool {
	var buffer [8]int
	members := slices.AppendSeq(buffer[:0], op.Operands())
	if op.Kind == circuit.Compute {
		members = append(members, t.bitsOf(op)...)
	}
	if !slices.ContainsFunc(members, live.has) {
		return false
	}
	for _, member := range members {
		live.add(member)
	}
	return true
}

func (t *tracer) traceIf(op *circuit.Op, live liveSet, loop loopExits) (*circuit.Block, bool) {
	traced, otherwise := *op.Block, slices.Clone(live)
	traced.Body, traced.Else = t.trace(op.Block.Body, live, loop), t.trace(op.Block.Else, otherwise, loop)
	live.union(otherwise)
	if len(traced.Body)+len(traced.Else) == 0 {
		return nil, false
	}
	for _, member := range t.bitsOf(op) {
		live.add(member)
	}
	return &traced, true
}

// traceWhile goes round the loop until nothing more becomes live at its head.
func (t *tracer) traceWhile(op *circuit.Op, live liveSet) *circuit.Block {
	traced, exits := *op.Block, loopExits{after: slices.Clone(live), head: live}
	for _, member := range t.bitsOf(op) {
		live.add(member)
	}
	for {
		before := slices.Clone(live)
		traced.Body = t.trace(op.Block.Body, before, exits)
		before.union(live)
		if slices.Equal(before, live) {
			return &traced
		}
		copy(live, before)
	}
}

func (t *tracer) bitsOf(op *circuit.Op) []int {
	members, ok := t.uses[op.Block]
	if !ok {
		members = t.finder.own(op)
		for i := range members {
			members[i] += t.qubits
		}
		t.uses[op.Block] = members
	}
	return members
}

// LastUses returns, for each bit, the index of the last operation that may use it,
// or −1. It returns nil if that takes too long to find.
func LastUses(c *circuit.Circuit) []int {
	last, finder := slices.Repeat([]int{-1}, c.NumBits), bitFinder{bits: c.NumBits}
	for i := range c.Ops {
		for _, bit := range finder.all(c.Ops[i : i+1]) {
			last[bit] = i
		}
	}
	if finder.exhausted() {
		return nil
	}
	return last
}
