package sparsewide

import "slices"

// run applies a gate that has left the queue, in the cheapest way that its qubits allow.
func (s *state) run(g int32) {
	m, count := s.gates[g].matrix, int(s.gates[g].targets)
	var memory [8]operand
	operands, acts := s.resolve(append(memory[:0], s.operandsOf(g)...), count)
	switch {
	case !acts:
	case len(operands) == 1:
		q := &s.qubits[operands[0].qubit]
		q.pending = local(m).times(q.pending)
	case count == 1 && s.permute(local(m), operands):
	case len(operands) <= maxBlockQubits:
		s.runBlock(m, operands, count)
	default:
		s.runLarge(m, operands, count)
	}
}

// resolve drops the controls whose values are certain, and reports whether those let the gate act.
func (s *state) resolve(operands []operand, targets int) (_ []operand, acts bool) {
	kept := operands[:targets]
	for _, o := range operands[targets:] {
		q := &s.qubits[o.qubit]
		one, certain := q.pending.permutes()
		if !certain || q.slot != noSlot {
			kept = append(kept, o)
		} else if one != o.value {
			return nil, false
		}
	}
	return kept, true
}

// A filter finds the entries in which a gate's controls are all satisfied.
type filter struct {
	// tests has two, of which the second stands for all but the first.
	tests  []test
	misses []uint64
}

// A test passes for the entries whose word has the value under the mask.
type test struct {
	words       []uint64
	word        int
	mask, value uint64
}

// tests returns two tests that pass together where the controls hold. There is at least one
// control, and each has a slot and a pending gate that permutes.
func (s *state) tests(controls []operand) (a, b test) {
	f := &s.filter
	f.tests = f.tests[:0]
	for _, o := range controls {
		q := &s.qubits[o.qubit]
		i := slices.IndexFunc(f.tests, func(t test) bool { return t.word == q.slot/64 })
		if i < 0 {
			i, f.tests = len(f.tests), append(f.tests, test{words: s.words[q.slot/64], word: q.slot / 64})
		}
		f.tests[i].mask |= 1 << (q.slot % 64)
		flips, _ := q.pending.permutes()
		if o.value != flips {
			f.tests[i].value |= 1 << (q.slot % 64)
		}
	}
	defer clear(f.tests) // so that a list's memory is not kept
	if len(f.tests) <= 2 {
		return f.tests[0], f.tests[len(f.tests)-1]
	}
	f.misses = resize(f.misses, s.len())
	clear(f.misses)
	for _, t := range f.tests[1:] {
		for e, word := range t.words {
			f.misses[e] |= (word ^ t.value) & t.mask
		}
	}
	return f.tests[0], test{words: f.misses, mask: ^uint64(0)}
}

// permute applies a controlled gate on one target if it only moves entries and changes their
// phases, and reports whether it did. The pending gates stay as they are.
func (s *state) permute(m local, operands []operand) bool {
	for _, o := range operands[1:] {
		_, ok := s.qubits[o.qubit].pending.permutes()
		if !ok {
			return false
		}
	}
	target := int(operands[0].qubit)
	q := &s.qubits[target]
	if q.pending != identity {
		m = q.pending.adjoint().times(m).times(q.pending)
	}
	flips, ok := m.permutes()
	if !ok {
		return false
	}
	if !s.spend(s.len()*len(operands)*passWork) || flips && !s.allocate(target) {
		return true
	}
	a, b := s.tests(operands[1:])
	factors, targets, shift := [2]complex128{m[0], m[3]}, a.words, uint(64) // a shift by 64 leaves 0
	if flips {
		factors = [2]complex128{m[2], m[1]}
	}
	if q.slot != noSlot {
		targets, shift = s.column(q.slot)
	}
	if factors != [2]complex128{1, 1} {
		for e, word := range a.words {
			if (word^a.value)&a.mask|(b.words[e]^b.value)&b.mask == 0 {
				s.amplitudes[e] *= factors[targets[e]>>shift&1]
			}
		}
	}
	if flips {
		flipWhere(targets, 1<<shift, a, b)
	}
	s.review(operands, false)
	return true
}

func flipWhere(targets []uint64, bit uint64, a, b test) {
	first, second := a.words[:len(targets)], b.words[:len(targets)]
	for e := range targets {
		var change uint64 // so that there is no branch on a random value
		if (first[e]^a.value)&a.mask|(second[e]^b.value)&b.mask == 0 {
			change = bit
		}
		targets[e] ^= change
	}
}

// runLarge applies a gate with too many qubits to multiply their pending gates into its matrix.
func (s *state) runLarge(m []complex128, operands []operand, count int) {
	for _, o := range operands[count:] {
		_, ok := s.qubits[o.qubit].pending.permutes()
		if !ok {
			s.settle(int(o.qubit))
		}
	}
	operands, acts := s.resolve(operands, count)
	if !acts || s.err != nil || count == 1 && len(operands) > 1 && s.permute(local(m), operands) {
		return
	}
	// The targets' pending gates are applied everywhere, and the gate only where it acts.
	var product matrix
	product.reset()
	targets, bits := make([]int, count), make([]int, count)
	for i, o := range operands[:count] {
		targets[i], bits[i] = int(o.qubit), 1<<i
		s.settle(targets[i])
		product.widen(identity)
	}
	product.multiply(m, bits, 0, 0)
	for _, q := range targets {
		if s.qubits[q].pending != identity && s.allocate(q) { // a pending X
			words, shift := s.column(s.qubits[q].slot)
			flipWhere(words, 1<<shift, test{words: words}, test{words: words})
			s.qubits[q].pending = identity
		}
	}
	if !s.classify(targets) {
		return
	}
	if len(operands) > count {
		a, b := s.tests(operands[count:])
		for e, col := range s.columns {
			if (a.words[e]^a.value)&a.mask|(b.words[e]^b.value)&b.mask != 0 {
				s.counts[col]--
				s.columns[e] = uint16(product.order)
			}
		}
	}
	s.review(operands, s.transform(&product, targets))
}
