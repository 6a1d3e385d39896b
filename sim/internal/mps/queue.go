package mps

import (
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	// maxFused is the most qubits of a block that takes in later gates.
	maxFused = 3
	// maxQueued is the most blocks that wait.
	maxQueued = 1 << 14

	none = -1
)

// A block is a unitary on wires.
type block struct {
	matrix circuit.Matrix
	// wires has those that the matrix acts on, and then one for each control.
	wires []int
	// controls has the values that the last wires must have for it to act.
	controls []bool
	// links has the previous block on each wire while it is queued, and the next once it
	// is scheduled.
	links []int
}

func (b *block) targets() []int { return b.wires[:len(b.wires)-len(b.controls)] }

// removed reports whether nothing is left to do.
func (b *block) removed() bool { return b.wires == nil }

// A queue fuses gates into blocks, and removes those that entangle nothing.
type queue struct {
	// wireOf is the wire that each qubit is on.
	wireOf []int
	blocks []block
	// ends describes the wires, of which those in touched have something queued.
	ends    []wireEnd
	touched []int
}

type wireEnd struct {
	touched bool
	// block is the wire's last block while they are queued, and its next once they are scheduled.
	block int
	// after is the product of the one-qubit gates that follow its last block.
	after single
}

func newQueue(qubits int) queue { return queue{wireOf: upTo(qubits)} }

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func (q *queue) end(wire int) *wireEnd {
	if q.ends == nil {
		q.ends = make([]wireEnd, len(q.wireOf))
	}
	e := &q.ends[wire]
	if !e.touched {
		*e = wireEnd{true, none, identity}
		q.touched = append(q.touched, wire)
	}
	return e
}

func (q *queue) clear() {
	for _, wire := range q.touched {
		q.ends[wire].touched = false
	}
	clear(q.blocks)
	q.blocks, q.touched = q.blocks[:0], q.touched[:0]
}

// add queues a unitary on some qubits, under controls that must be 1 and 0.
func (q *queue) add(m circuit.Matrix, targets, ones, zeros []int) {
	switch width := len(targets) + len(ones) + len(zeros); {
	case width == 0: // a global phase
	case len(targets) == 0 && len(ones) > 0:
		q.add(circuit.Matrix{1, 0, 0, m[0]}, ones[:1], ones[1:], zeros)
	case len(targets) == 0:
		q.add(circuit.Matrix{m[0], 0, 0, 1}, zeros[:1], nil, zeros[1:])
	case width == 1:
		e := q.end(q.wireOf[targets[0]])
		e.after = times((*single)(m), &e.after)
	case width == 2 && slices.Equal(m, swapMatrix):
		q.swap(targets[0], targets[1])
	case width <= maxFused:
		var buffer [maxFused]int
		q.fuse(m, append(append(append(buffer[:0], targets...), ones...), zeros...), len(targets), len(ones))
	default:
		b := block{matrix: m, wires: q.wires(slices.Concat(targets, ones, zeros))}
		b.controls = append(slices.Repeat([]bool{true}, len(ones)), make([]bool, len(zeros))...)
		for _, wire := range b.wires {
			if e := q.end(wire); e.after != identity {
				q.push(block{matrix: slices.Clone(e.after[:]), wires: []int{wire}})
				e.after = identity
			}
		}
		q.push(b)
	}
}

func (q *queue) swap(a, b int) { q.wireOf[a], q.wireOf[b] = q.wireOf[b], q.wireOf[a] }

func (q *queue) wires(qubits []int) []int {
	wires := make([]int, len(qubits))
	for i, qubit := range qubits {
		wires[i] = q.wireOf[qubit]
	}
	return wires
}

func (q *queue) push(b block) {
	b.links = make([]int, len(b.wires))
	for i, wire := range b.wires {
		e := q.end(wire)
		b.links[i], e.block = e.block, len(q.blocks)
	}
	q.blocks = append(q.blocks, b)
}

// fuse multiplies a gate into the last block on its qubits, or into a new one. The
// qubits are so many targets, so many controls that must be 1, and those that must be 0.
func (q *queue) fuse(m circuit.Matrix, qubits []int, targets, ones int) {
	last := q.end(q.wireOf[qubits[0]]).block
	fresh := last == none || len(q.blocks[last].wires) > maxFused ||
		slices.ContainsFunc(qubits, func(qubit int) bool { return q.end(q.wireOf[qubit]).block != last })
	if fresh {
		last = len(q.blocks)
		q.push(block{matrix: eye(1 << len(qubits)), wires: q.wires(qubits)})
	}
	b := &q.blocks[last]
	var bits [maxFused]int
	var controls, values uint64
	for i, qubit := range qubits {
		bits[i] = slices.Index(b.wires, q.wireOf[qubit])
		if e := q.end(q.wireOf[qubit]); e.after != identity {
			follow(b.matrix, e.after[:], bits[i:i+1], 0, 0)
			e.after = identity
		}
		if i >= targets {
			controls |= 1 << bits[i]
		}
		if i >= targets && i < targets+ones {
			values |= 1 << bits[i]
		}
	}
	follow(b.matrix, m, bits[:targets], controls, values)
	if !fresh && len(b.wires) == 2 && !q.dissolve(b, b.matrix) {
		var swapped [16]complex128
		for i, row := range [4]int{0, 2, 1, 3} {
			copy(swapped[4*i:], b.matrix[4*row:][:4])
		}
		if q.dissolve(b, swapped[:]) {
			q.swap(qubits[0], qubits[1])
		}
	}
}

// dissolve replaces the last block on two wires with m, if that is two one-qubit gates.
// Later gates can then reach the blocks before it.
func (q *queue) dissolve(b *block, m circuit.Matrix) bool {
	second, first := separate(m, 0)
	if second == nil {
		return false
	}
	*q.end(b.wires[0]) = wireEnd{true, b.links[0], first}
	*q.end(b.wires[1]) = wireEnd{true, b.links[1], single(second)}
	*b = block{}
	return true
}
