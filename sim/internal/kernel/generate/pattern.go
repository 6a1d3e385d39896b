package main

import "math/bits"

// A pattern is a kind of matrix, as the parts that its entries have where the row
// and the column differ in an even number of bits, and in an odd number.
type pattern struct {
	kind      string
	order     int
	even, odd int
}

const (
	realPart = 1 << iota
	imagPart
	bothParts = realPart | imagPart
)

var patterns = []pattern{
	{"Scale", 1, bothParts, 0},
	{"Flip", 2, 0, bothParts},
	{"RealPair", 2, realPart, realPart},
	{"CrossPair", 2, realPart, imagPart},
	{"Pair", 2, bothParts, bothParts},
	{"RealQuad", 4, realPart, realPart},
	{"CrossQuad", 4, realPart, imagPart},
	{"Quad", 4, bothParts, bothParts},
}

// A term is one real coefficient of a matrix.
type term struct {
	row, col, index int
	imaginary       bool
}

// terms lists a pattern's coefficients by row, with the real ones first.
func (p pattern) terms() (terms []term) {
	for r := range p.order {
		for plane, part := range []int{realPart, imagPart} {
			for c := range p.order {
				if []int{p.even, p.odd}[bits.OnesCount(uint(r^c))%2]&part != 0 {
					terms = append(terms, term{r, c, (plane*p.order+r)*p.order + c, part == imagPart})
				}
			}
		}
	}
	return terms
}
