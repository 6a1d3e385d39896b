// Package shape splits a matrix into the parts that act on separate amplitudes,
// and names the cheapest arithmetic for each. The planner prices gates by their
// parts, and the kernels have a routine for each kind.
package shape

import (
	"math/bits"
	"slices"
)

// A Kind is a pattern of zeros in a part.
type Kind uint8

// The kinds, by the number of amplitudes that they mix.
const (
	Scale     Kind = iota // one amplitude times a factor
	Exchange              // two change places
	Flip                  // two change places, each with a factor
	RealPair              // 2×2, real
	CrossPair             // 2×2, real on the diagonal and imaginary off it
	Pair                  // 2×2
	RealQuad              // 4×4, real
	CrossQuad             // 4×4, real and imaginary as in the tensor product of two CrossPairs
	Quad                  // 4×4
	Wide                  // any other size
	Kinds                 // the number of kinds
)

// A Part is the rows of a matrix, and the same columns, that mix only with each
// other.
type Part struct {
	Kind Kind
	Rows []int
}

// What has been seen of an entry.
const (
	hasReal = 1 << iota
	hasImag
	notOne
	nonzero = hasReal | hasImag
)

// A Splitter keeps its memory from one matrix to the next.
type Splitter struct {
	order  int
	seen   []uint8
	placed []bool
	rows   []int
	parts  []Part
}

// Split returns the parts that all the matrices have in common, without those
// that change nothing. They are good until the next call.
func (s *Splitter) Split(order int, matrices ...[]complex128) []Part {
	s.survey(order, matrices)
	s.placed = append(s.placed[:0], make([]bool, order)...)
	s.rows, s.parts = slices.Grow(s.rows[:0], order), s.parts[:0]
	for row := range order {
		if s.placed[row] {
			continue
		}
		rows := s.connected(row)
		if order == 4 && len(rows) == 3 { // a quad's routine beats the general one
			s.rows = append(s.rows[:0], 0, 1, 2, 3)
			return append(s.parts[:0], Part{s.kind(s.rows), s.rows})
		}
		if len(rows) > 1 || s.at(row, row)&notOne != 0 {
			s.parts = append(s.parts, Part{s.kind(rows), rows})
		}
	}
	return s.parts
}

func (s *Splitter) survey(order int, matrices [][]complex128) {
	s.order, s.seen = order, append(s.seen[:0], make([]uint8, order*order)...)
	for _, m := range matrices {
		for i, entry := range m[:len(s.seen)] {
			var seen uint8
			if real(entry) != 0 {
				seen = hasReal
			}
			if imag(entry) != 0 {
				seen |= hasImag
			}
			if entry != 1 {
				seen |= notOne
			}
			s.seen[i] |= seen
		}
	}
}

func (s *Splitter) at(row, col int) uint8 { return s.seen[row*s.order+col] }

// connected returns the rows that mix with this one, directly or not.
func (s *Splitter) connected(first int) []int {
	start := len(s.rows)
	s.rows, s.placed[first] = append(s.rows, first), true
	for i := start; i < len(s.rows); i++ {
		for row, other := s.rows[i], first+1; other < s.order; other++ {
			if !s.placed[other] && (s.at(row, other)|s.at(other, row))&nonzero != 0 {
				s.rows, s.placed[other] = append(s.rows, other), true
			}
		}
	}
	return s.rows[start:]
}

func (s *Splitter) kind(rows []int) Kind {
	var byParity [2]uint8
	for i, row := range rows {
		for j, col := range rows {
			byParity[bits.OnesCount(uint(i^j))%2] |= s.at(row, col)
		}
	}
	on, off := byParity[0], byParity[1] // for a pair, the diagonal and the rest
	isReal, isCross := (on|off)&hasImag == 0, on&hasImag == 0 && off&hasReal == 0
	switch n := len(rows); {
	case n == 1:
		return Scale
	case n == 4 && isReal:
		return RealQuad
	case n == 4 && isCross:
		return CrossQuad
	case n == 4:
		return Quad
	case n != 2:
		return Wide
	case on&nonzero == 0 && off&notOne == 0:
		return Exchange
	case isReal:
		return RealPair
	case isCross:
		return CrossPair
	case on&nonzero == 0:
		return Flip
	}
	return Pair
}
