package tableau

import "math/bits"

// A word holds a Pauli string's letters on 64 qubits.
type word struct{ x, z uint64 }

// A row is the Pauli string i^phase·X^x·Z^z. With every X written before the Zs, the sign
// of a product takes one parity.
type row struct {
	// words is zero outside words[lo:hi], so local circuits cost little at any width.
	words  []word
	lo, hi int32
	// phase counts modulo 4.
	phase uint8
}

// multiply sets r to r·s.
func (r *row) multiply(s *row) {
	from := s.words[s.lo:s.hi]
	to := r.words[s.lo:][:len(from)]
	var swaps uint64
	for i, w := range from {
		v := &to[i]
		swaps ^= v.z & w.x
		v.x ^= w.x
		v.z ^= w.z
	}
	r.phase += s.phase + 2*parity(swaps)
	r.widen(s.lo, s.hi)
	for r.lo < r.hi && r.words[r.lo] == (word{}) {
		r.lo++
	}
	for r.lo < r.hi && r.words[r.hi-1] == (word{}) {
		r.hi--
	}
}

func (r *row) widen(lo, hi int32) {
	if r.lo == r.hi {
		r.lo, r.hi = lo, hi
	} else {
		r.lo, r.hi = min(r.lo, lo), max(r.hi, hi)
	}
}

// firstX returns the first qubit with an X or a Y, looking from a word on, or -1.
func (r *row) firstX(from int32) int {
	for i := max(from, r.lo); i < r.hi; i++ {
		if r.words[i].x != 0 {
			return 64*int(i) + bits.TrailingZeros64(r.words[i].x)
		}
	}
	return -1
}

// negative gives the sign of a Hermitian row that has only Zs.
func (r *row) negative() bool { return r.phase&2 != 0 }

// A part is a nonzero word of a long bit mask.
type part struct {
	index int32
	bits  uint64
}

// appendXs appends the mask of the qubits with an X or a Y.
func (r *row) appendXs(parts []part) []part {
	for i := r.lo; i < r.hi; i++ {
		if r.words[i].x != 0 {
			parts = append(parts, part{i, r.words[i].x})
		}
	}
	return parts
}

// set makes r a copy of s.
func (r *row) set(s *row) {
	clear(r.words[r.lo:r.hi])
	copy(r.words[s.lo:], s.words[s.lo:s.hi])
	r.lo, r.hi, r.phase = s.lo, s.hi, s.phase
}

func parity(x uint64) uint8 { return uint8(bits.OnesCount64(x) & 1) }
