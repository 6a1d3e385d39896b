// Package shape splits a matrix into the parts that act on separate amplitudes,
// and names the cheapest arithmetic for each. The planner prices gates by their
// parts, and the kernels have a routine for each kind.
package shape

import "slices"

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
	s.parts = s.parts[:0]
	if order <= len(firstRows) && s.firstRowIsFull() {
		return s.add(firstRows[:order])
	}
	s.placed, s.rows = append(s.placed[:0], make([]bool, order)...), slices.Grow(s.rows[:0], order)
	for row := range order {
		if s.placed[row] {
			continue
		}
		rows := s.connected(row)
		if order == 4 && len(rows) == 3 { // a quad's routine beats the general one
			s.parts = s.parts[:0]
			return s.add(firstRows)
		}
		s.add(rows)
	}
	return s.parts
}

var firstRows = []int{0, 1, 2, 3}

// firstRowIsFull is a quick sign that a matrix is all one part.
func (s *Splitter) firstRowIsFull() bool {
	for _, seen := range s.seen[1:s.order] {
		if seen&nonzero == 0 {
			return false
		}
	}
	return true
}

func (s *Splitter) add(rows []int) []Part {
	if len(rows) > 1 || s.at(rows[0], rows[0])&notOne != 0 {
		s.parts = append(s.parts, Part{s.kind(rows), rows})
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
	n := len(rows)
	switch {
	case n == 1:
		return Scale
	case n != 2 && n != 4:
		return Wide
	}
	// off is the entries whose row and column differ in one bit, and on the others.
	var on, off uint8
	for i, row := range rows {
		seen := s.seen[row*s.order:]
		on, off = on|seen[row], off|seen[rows[i^1]]
		if n == 4 {
			on, off = on|seen[rows[i^3]], off|seen[rows[i^2]]
		}
	}
	isReal, isCross := (on|off)&hasImag == 0, on&hasImag == 0 && off&hasReal == 0
	switch {
	case n == 4 && isReal:
		return RealQuad
	case n == 4 && isCross:
		return CrossQuad
	case n == 4:
		return Quad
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
