package sparsewide

import "math/cmplx"

// openGates is the number of gates for which a qubit counts as open after it was mixed.
const openGates = 12

// review follows a gate. It frees the qubits that have become certain, tries to close the
// superpositions of those that are open, and has the queue attend to those that stay so.
func (s *state) review(operands []operand, mixed bool) {
	if s.err != nil {
		return
	}
	open := int32(0)
	for _, o := range operands {
		open = max(open, s.qubits[o.qubit].open-1)
		s.releaseQubit(int(o.qubit))
	}
	if mixed {
		open = openGates
	}
	for i := len(operands) - 1; i >= 0; i-- { // targets come first, and so end on top of the stack
		q := int(operands[i].qubit)
		s.qubits[q].open = 0
		if open > 0 && s.qubits[q].slot != noSlot && !s.close(q) {
			s.qubits[q].open, s.focus = open, append(s.focus, q)
		}
	}
}

// close looks for a basis of one qubit in which the list is shorter, and reports whether it
// changed to one. Two entries that differ only in that qubit become one in their own basis,
// and an entry without such a partner becomes two.
func (s *state) close(q int) bool {
	basis, found := s.commonBasis(s.qubits[q].slot)
	if !found || !s.spend(s.len()*(mixWork+len(s.words)*passWork)) || !s.classify([]int{q}) {
		return false
	}
	var m matrix
	m.reset()
	m.widen(basis.adjoint())
	s.groups.all(&s.list)
	s.groups.sort(&s.list)
	entries := 0
	var sums [2]complex128
	for _, first := range s.groups.firsts {
		floor := s.sum(sums[:], &m, first)
		for _, amplitude := range sums {
			if weight(amplitude) > floor {
				entries++
			}
		}
	}
	if entries >= s.len() {
		return false
	}
	s.qubits[q].pending = s.qubits[q].pending.times(basis)
	s.transform(&m, []int{q})
	if s.err == nil {
		s.releaseQubit(q)
	}
	return true
}

// commonBasis returns a basis that two of three sampled entries share with their partners. It
// leaves s.groups ignoring the slot.
func (s *state) commonBasis(slot int) (basis local, found bool) {
	const samples = 3
	n := s.len()
	if !s.spend(n * passWork) {
		return basis, false
	}
	words, shift := s.column(slot)
	ones := 0
	for _, word := range words {
		ones += int(word >> (shift % 64) & 1)
	}
	if 3*min(ones, n-ones) <= n || !s.spend(n*samples*passWork) { // too few pairs to make up for the rest
		return basis, false
	}
	s.groups.ignore(&s.list, []int{slot})
	var bases []local
	for i := 0; i < samples && len(bases)+samples-i >= 2; i++ {
		e := int(int64(n) * int64(2*i+1) / (2 * samples))
		partner := s.partner(e, slot)
		if partner == none {
			continue
		}
		if words[e]>>shift&1 == 1 {
			e, partner = partner, e
		}
		basis = towards(s.amplitudes[e], s.amplitudes[partner])
		for _, other := range bases {
			if negligible(other[0]*basis[2]-other[2]*basis[0]) || negligible(cmplx.Conj(other[0])*basis[0]+cmplx.Conj(other[2])*basis[2]) {
				return basis, true
			}
		}
		bases = append(bases, basis)
	}
	return basis, false
}

// partner returns the entry that differs from e only in a slot, or none.
func (s *state) partner(e, slot int) int {
	words, shift := s.column(slot)
	want := words[e] ^ 1<<shift
	for other, word := range words {
		if word == want && s.same(e, other, s.groups.ignored) {
			return other
		}
	}
	return none
}
