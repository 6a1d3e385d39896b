package frames

import (
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
)

// maxTabulatedBits limits the conditions and steps that are run on every value of their bits, so
// that they can then be done for 64 shots at once.
const maxTabulatedBits = 10

// A polynomial is a function of the shots' bits: the exclusive or of its terms, each of which is
// the and of some bits. The term of no bits is 1.
type polynomial [][]int

// termsOf returns the polynomial whose coefficients are bit i of a table, which has a word for each subset of the bits.
func termsOf(table []uint64, i int, bits []int) (p polynomial) {
	for value, coefficients := range table {
		if coefficients>>i&1 == 0 {
			continue
		}
		term := []int{}
		for place := range mask.Members(uint64(value)) {
			term = append(term, bits[place])
		}
		p = append(p, term)
	}
	return p
}

// tabulate returns the polynomials of the first so many bits of what a function gives, or nil if
// the function has too many bits, or fails for some values: no shot may have those.
func (c *compiler) tabulate(bits []int, outputs int, f func(circuit.Bits) (result uint64, ok bool)) []polynomial {
	if len(bits) > maxTabulatedBits {
		return nil
	}
	results := make([]uint64, 1<<len(bits))
	for value := range results {
		for place, bit := range bits {
			c.storage.Set(bit, value>>place&1 == 1)
		}
		result, ok := f(c.storage)
		if !ok {
			return nil
		}
		results[value] = result
	}
	for step := 1; step < len(results); step *= 2 { // the Möbius transform, from values to coefficients
		for value := step; value < len(results); value = (value + 1) | step {
			results[value] ^= results[value^step]
		}
	}
	all := make([]polynomial, outputs)
	for i := range all {
		all[i] = termsOf(results, i, bits)
	}
	return all
}

// evaluate returns the active shots for which a polynomial is 1.
func (b *block) evaluate(p polynomial, active *plane) (sum plane) {
	for _, term := range p {
		product := *active
		for _, bit := range term {
			for w, word := range &b.record[bit] {
				product[w] &= word
			}
		}
		sum.xor(&product)
	}
	return sum
}
