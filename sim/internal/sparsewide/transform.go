package sparsewide

// A move is what a matrix does to the entries of one column.
type move struct {
	// flips has the bits that change, unless the column mixes with others.
	flips  int
	factor complex128
	mixes  bool
}

// classify finds each entry's column in a matrix on the qubits, and reports whether the state is still good.
func (s *state) classify(qubits []int) bool {
	if !s.spend(s.len() * (len(qubits) + 1) * passWork) {
		return false
	}
	s.columns, s.counts = resize(s.columns, s.len()), resize(s.counts, 1<<len(qubits))
	columns, counts := s.columns, s.counts
	clear(columns)
	clear(counts)
	for i, q := range qubits {
		if s.qubits[q].slot == noSlot {
			continue
		}
		words, shift := s.column(s.qubits[q].slot)
		for e, word := range words[:len(columns)] {
			columns[e] |= uint16(word>>(shift%64)&1) << (uint(i) % 16)
		}
	}
	for _, col := range columns {
		counts[col]++
	}
	return true
}

// transform applies any matrix to the classified entries, and reports whether it mixed some. It
// leaves alone those whose column is past the last.
func (s *state) transform(m *matrix, qubits []int) (mixed bool) {
	reached := s.planMoves(m)
	for i, q := range qubits {
		if reached>>i&1 == 1 && !s.allocate(q) {
			return false
		}
	}
	if !s.spend(s.len() * (len(qubits) + 2) * passWork) {
		return false
	}
	flips, scales, drops := 0, false, false
	for _, mv := range s.moves {
		flips, scales, drops, mixed = flips|mv.flips, scales || mv.factor != 1, drops || mv.factor == 0, mixed || mv.mixes
	}
	moves, columns := s.moves, s.columns
	for i, q := range qubits {
		if flips>>i&1 == 1 {
			words, shift := s.column(s.qubits[q].slot)
			for e, col := range columns {
				words[e] ^= uint64(moves[col].flips>>(uint(i)%16)&1) << (shift % 64)
			}
		}
	}
	if scales {
		for e, col := range columns {
			s.amplitudes[e] *= moves[col].factor
		}
	}
	if mixed {
		drops = s.mix(m, s.slots(qubits)) || drops
	}
	if drops && s.err == nil {
		s.compact()
	}
	return mixed
}

// planMoves sets s.moves, and returns the bits that are 1 in some row that the entries reach.
// A column moves as a whole if it reaches one row, which no other reaches.
func (s *state) planMoves(m *matrix) (reached int) {
	s.moves = resize(s.moves, m.order+1)
	sources := append(make([]int, 0, 1<<maxBlockQubits), make([]int, m.order)...)
	for col := range s.moves {
		mv := &s.moves[col]
		*mv = move{factor: 1}
		if col == m.order || s.counts[col] == 0 {
			continue
		}
		mv.factor = 0
		for row, v := range m.column(col) {
			if !negligible(v) {
				sources[row]++
				reached |= row
				*mv = move{flips: row ^ col, factor: v, mixes: mv.factor != 0}
			}
		}
	}
	for col, count := range s.counts {
		mv := &s.moves[col]
		if count > 0 && mv.factor != 0 && (mv.mixes || sources[col^mv.flips] > 1) {
			*mv = move{factor: 1, mixes: true}
		}
	}
	return reached
}

// mix applies a matrix to the entries whose columns mix, and reports whether it left some at 0.
func (s *state) mix(m *matrix, slots []int) (drops bool) {
	g := &s.groups
	g.members = g.members[:0]
	for e, col := range s.columns {
		if s.moves[col].mixes {
			g.members = append(g.members, int32(e))
		}
	}
	if !s.spend(len(g.members) * (mixWork + 2*len(s.words)*passWork)) {
		return false
	}
	g.ignore(&s.list, slots)
	g.sort(&s.list)
	sums, capacity := make([]complex128, m.order), s.capacity(len(s.words))
	for number, first := range g.firsts {
		if number%(1<<16) == 0 && s.Err() != nil {
			return false
		}
		floor := s.sum(sums, m, first)
		spare := first // the members' entries are used again before any is added
		for row, amplitude := range sums {
			if weight(amplitude) <= floor {
				continue
			}
			var e int
			switch {
			case spare != none:
				e, spare = int(g.members[spare]), g.next[spare]
			case s.len() < capacity:
				e = s.duplicate(int(g.members[first]))
			default:
				s.failOnMemory()
				return false
			}
			s.put(e, slots, row, amplitude)
		}
		for ; spare != none; spare = g.next[spare] {
			s.amplitudes[g.members[spare]], drops = 0, true
		}
	}
	s.spend((s.len() - len(s.columns)) * (mixWork/2 + 4*len(s.words)*passWork))
	return drops
}

// sum multiplies a group by a matrix, and returns the weight up to which a result is only rounding.
func (s *state) sum(sums []complex128, m *matrix, first int32) (floor float64) {
	// An entry that is itself a residue must be dropped too.
	floor = residue * 1e-6
	clear(sums)
	for i := first; i != none; i = s.groups.next[i] {
		e := s.groups.members[i]
		amplitude := s.amplitudes[e]
		floor += residue * weight(amplitude)
		for row, v := range m.column(int(s.columns[e])) {
			if !negligible(v) {
				sums[row] += v * amplitude
			}
		}
	}
	return floor
}

// put gives an entry an amplitude, and a row's bits in the slots.
func (l *list) put(e int, slots []int, row int, amplitude complex128) {
	l.amplitudes[e] = amplitude
	for i, slot := range slots {
		if slot != noSlot {
			words, shift := l.column(slot)
			words[e] = words[e]&^(1<<shift) | uint64(row>>i&1)<<shift
		}
	}
}
