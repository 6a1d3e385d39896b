package sparsewide

import (
	"fmt"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

const (
	none = -1
	// maxQueued bounds the queue's memory.
	maxQueued = 1 << 20
	// maxChain is the furthest that the search for a gate goes back from the one that is wanted.
	maxChain = 32
)

// A queue holds gates that may run in any order which keeps that on each qubit.
type queue struct {
	gates    []gate
	operands []operand
	// focus is a stack of the qubits whose superpositions were opened last.
	focus []int
}

// A gate is a queued matrix. Its operands are the targets, and then the controls.
type gate struct {
	matrix              circuit.Matrix
	start, targets, end int32
	done                bool
}

type operand struct {
	qubit, gate int32
	// next is the following gate on the qubit, or none.
	next int32
	// value is the one that a control must have.
	value bool
}

func (q *queue) operandsOf(g int32) []operand { return q.operands[q.gates[g].start:q.gates[g].end] }

func (s *state) enqueue(m circuit.Matrix, targets, ones, zeros []int) {
	switch {
	case len(targets) > maxTargets:
		s.fail(fmt.Errorf("%w: a gate has more than %d targets", method.ErrUnsupported, maxTargets))
	case len(targets) > 0:
	case len(ones) > 0: // a controlled phase is a gate on one of its controls
		m, targets, ones = circuit.Matrix{1, 0, 0, m[0]}, ones[:1], ones[1:]
	case len(zeros) > 0:
		m, targets, zeros = circuit.Matrix{m[0], 0, 0, 1}, zeros[:1], zeros[1:]
	default:
		return
	}
	if !s.spend(gateWork) || len(targets)+len(ones)+len(zeros) == 1 && s.merge(local(m), &s.qubits[targets[0]]) {
		return
	}
	g, start := int32(len(s.gates)), int32(len(s.operands))
	for part, qubits := range [...][]int{targets, ones, zeros} {
		for _, q := range qubits {
			on := &s.qubits[q]
			if on.head == none {
				on.head = g
			} else {
				s.operands[on.tail].next = g
			}
			on.tail = int32(len(s.operands))
			s.operands = append(s.operands, operand{qubit: int32(q), gate: g, next: none, value: part == 1})
		}
	}
	s.gates = append(s.gates, gate{matrix: m, start: start, targets: int32(len(targets)), end: int32(len(s.operands))})
	if len(s.gates) >= maxQueued {
		s.Flush()
	}
}

// merge multiplies a one-qubit gate into the one before it, if there is one, and reports whether it did.
func (s *state) merge(m local, q *qubit) bool {
	if q.head == none {
		q.pending = m.times(q.pending)
		return true
	}
	last := &s.gates[s.operands[q.tail].gate]
	if last.end-last.start > 1 {
		return false
	}
	product := m.times(local(last.matrix))
	last.matrix = product[:]
	return true
}

// Flush runs the queue: first what open superpositions wait for, and otherwise the oldest gate.
func (s *state) Flush() {
	const reportWork = 1 << 20
	reported := s.work
	for oldest := int32(0); int(oldest) < len(s.gates) && s.err == nil; {
		if s.gates[oldest].done {
			oldest++
			continue
		}
		g := s.urgent()
		if g == none {
			g = oldest
		}
		s.pop(g)
		s.run(g)
		for _, o := range s.operandsOf(g) {
			s.absorbLocal(int(o.qubit))
		}
		if s.report != nil && s.work-reported > reportWork {
			reported = s.work
			s.report(float64(oldest) / float64(len(s.gates)))
		}
	}
	if s.report != nil && len(s.gates) > 0 && s.err == nil {
		s.report(1)
	}
	clear(s.gates)
	s.gates, s.operands, s.focus = s.gates[:0], s.operands[:0], s.focus[:0]
}

// absorbLocal makes a qubit's next gate pending, if that acts on it alone.
func (s *state) absorbLocal(q int) {
	g := s.qubits[q].head
	if g != none && len(s.operandsOf(g)) == 1 {
		s.pop(g)
		s.qubits[q].pending = local(s.gates[g].matrix).times(s.qubits[q].pending)
	}
}

// urgent returns a ready gate that brings an open qubit's next gate nearer, or none.
func (s *state) urgent() int32 {
	for ; len(s.focus) > 0; s.focus = s.focus[:len(s.focus)-1] {
		q := &s.qubits[s.focus[len(s.focus)-1]]
		if q.open == 0 {
			continue
		}
		for g, steps := q.head, 0; g != none && steps < maxChain; steps++ {
			earlier := s.blocker(g)
			if earlier == none {
				return g
			}
			g = earlier
		}
	}
	return none
}

// blocker returns a gate that must run before g, or none if g is ready.
func (s *state) blocker(g int32) int32 {
	for _, o := range s.operandsOf(g) {
		head := s.qubits[o.qubit].head
		if head != g {
			return head
		}
	}
	return none
}

// pop takes a ready gate out of the queue.
func (s *state) pop(g int32) {
	s.gates[g].done = true
	for _, o := range s.operandsOf(g) {
		s.qubits[o.qubit].head = o.next
	}
}

// unpop undoes the latest pop.
func (s *state) unpop(g int32) {
	s.gates[g].done = false
	for _, o := range s.operandsOf(g) {
		s.qubits[o.qubit].head = g
	}
}
