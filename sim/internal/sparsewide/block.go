package sparsewide

import (
	"math/cmplx"
	"slices"
)

const (
	// maxBlockQubits is enough for a Toffoli gate, and maxBlockGates for its parts with some swaps.
	maxBlockQubits = 3
	maxBlockGates  = 16
)

// A block is the product of some gates, with the pending gates of their qubits before them.
type block struct {
	qubits           []int
	product, rotated matrix
	// taken lists the gates after the first.
	taken []int32
	best  candidate
}

// A candidate is a way to apply the first gates of a block: a matrix on the list, and a new
// pending gate on each qubit.
type candidate struct {
	matrix  matrix
	pending [maxBlockQubits]local
	// entries bounds the length of the list afterwards.
	entries       int
	qubits, taken int
}

// runBlock applies a gate on a few qubits. While that would lengthen the list it multiplies in
// the gates that follow, and then applies as many of them as leave the list shortest.
func (s *state) runBlock(m []complex128, operands []operand, targets int) {
	b := &s.block
	b.qubits, b.taken, b.best.entries = b.qubits[:0], b.taken[:0], -1
	b.product.reset()
	s.extend(m, operands, targets)
	for s.err == nil && b.best.entries > s.len() && len(b.taken) < maxBlockGates {
		g := s.following()
		if g == none {
			break
		}
		s.pop(g)
		b.taken = append(b.taken, g)
		s.extend(s.gates[g].matrix, s.operandsOf(g), int(s.gates[g].targets))
	}
	for _, g := range slices.Backward(b.taken[min(b.best.taken, len(b.taken)):]) {
		s.unpop(g)
	}
	if s.err != nil || b.best.qubits < len(b.qubits) && !s.classify(b.qubits[:b.best.qubits]) {
		return
	}
	qubits := b.qubits[:b.best.qubits]
	var all [maxBlockQubits]operand
	for i, q := range qubits {
		s.qubits[q].pending, all[i].qubit = b.best.pending[i], int32(q)
	}
	s.review(all[:len(qubits)], s.transform(&b.best.matrix, qubits))
	for _, o := range all[:len(qubits)] {
		s.absorbLocal(int(o.qubit))
	}
}

// following returns the ready gate on the block's qubits that adds the fewest others, or none.
func (s *state) following() int32 {
	b := &s.block
	best, fewest := int32(none), maxBlockQubits-len(b.qubits)+1
	for _, q := range b.qubits {
		g := s.qubits[q].head
		if g == none || len(s.operandsOf(g)) > maxBlockQubits || s.blocker(g) != none {
			continue
		}
		added := 0
		for _, o := range s.operandsOf(g) {
			if !slices.Contains(b.qubits, int(o.qubit)) {
				added++
			}
		}
		if added < fewest {
			best, fewest = g, added
		}
	}
	return best
}

// extend multiplies a gate into the block, and keeps the result if it is the best so far.
func (s *state) extend(m []complex128, operands []operand, targets int) {
	b := &s.block
	var bits [maxBlockQubits]int
	ones, zeros, before := 0, 0, len(b.qubits)
	for i, o := range operands {
		place := slices.Index(b.qubits, int(o.qubit))
		if place < 0 {
			place, b.qubits = len(b.qubits), append(b.qubits, int(o.qubit))
			b.product.widen(s.qubits[o.qubit].pending)
		}
		switch {
		case i < targets:
			bits[i] = 1 << place
		case o.value:
			ones |= 1 << place
		default:
			zeros |= 1 << place
		}
	}
	b.product.multiply(m, bits[:targets], ones, zeros)
	if !s.spend(blockWork) || len(b.qubits) > before && !s.classify(b.qubits) {
		return
	}
	pending := [...]local{identity, identity, identity}
	s.consider(&b.product, pending)
	// In the basis of the commonest column, most entries may stay single.
	commonest, rotates := slices.Index(s.counts, slices.Max(s.counts)), false
	b.rotated.set(&b.product)
	for i := range b.qubits {
		basis, ok := ownBasis(b.product.column(commonest), 1<<i)
		if ok {
			pending[i], rotates = basis, true
			b.rotated.turn(basis.adjoint(), 1<<i, 0, 0)
		}
	}
	if rotates {
		s.consider(&b.rotated, pending)
	}
}

// consider keeps a candidate unless the best is better, or as good with as many gates.
func (s *state) consider(m *matrix, pending [maxBlockQubits]local) {
	b, entries := &s.block, 0
	for col, count := range s.counts {
		if count > 0 {
			entries += count * m.spread(col)
		}
	}
	if b.best.entries < 0 || entries < b.best.entries || entries == b.best.entries && b.best.taken < len(b.taken) {
		b.best.matrix.set(m)
		b.best.pending, b.best.entries, b.best.qubits, b.best.taken = pending, entries, len(b.qubits), len(b.taken)
	}
}

// ownBasis reports whether the qubit with this bit is in a superposition of its own, not
// entangled with the vector's others. If so it returns a unitary that makes that from |0⟩.
func ownBasis(vector []complex128, bit int) (basis local, ok bool) {
	largest := 0
	for i, v := range vector {
		if weight(v) > weight(vector[largest]) {
			largest = i
		}
	}
	if negligible(vector[largest^bit]) {
		return basis, false
	}
	basis = towards(vector[largest&^bit], vector[largest|bit])
	for i, v := range vector {
		if i&bit == 0 && !negligible(cmplx.Conj(basis[1])*v+cmplx.Conj(basis[3])*vector[i|bit]) {
			return basis, false
		}
	}
	return basis, true
}
