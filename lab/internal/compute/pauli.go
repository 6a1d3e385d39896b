package compute

import (
	"fmt"
	"maps"
	"math/bits"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
)

// maxPauliTerms bounds an observable of a result pragma, once it is multiplied out.
const maxPauliTerms = 1 << 16

// A pauliSum maps strings to their weights. A string has a byte for each of some
// qubits, in which bit 0 stands for X and bit 1 for Z. Where both are set it is XZ.
type pauliSum map[string]complex128

// pauliEntry returns the one entry that a column of X^x·Z^z has, in the row col^x.
func pauliEntry(z, col int) complex128 { return complex(float64(1-bits.OnesCount(uint(z&col))%2*2), 0) }

// pauliString writes X^x·Z^z, where bit i of each mask is for the byte at places[i].
func pauliString(length int, places []int, x, z int) string {
	letters := make([]byte, length)
	for i, place := range places {
		letters[place] = byte(x>>i&1 | z>>i&1<<1)
	}
	return string(letters)
}

// decompose returns a factor as a sum on some qubits, which are sorted.
func decompose(f circuit.Factor, qubits []int) pauliSum {
	const negligible = 1e-15
	places := make([]int, len(f.Qubits))
	for i, q := range f.Qubits {
		places[i], _ = slices.BinarySearch(qubits, q)
	}
	sum, order, largest := pauliSum{}, 1<<len(places), 0.0
	for _, entry := range f.Matrix {
		largest = max(largest, cmplx.Abs(entry))
	}
	for x := range order {
		for z := range order {
			var weight complex128
			for col := range order {
				weight += f.Matrix[(col^x)*order+col] * pauliEntry(z, col) / complex(float64(order), 0)
			}
			if cmplx.Abs(weight) > negligible*largest {
				sum[pauliString(len(qubits), places, x, z)] = weight
			}
		}
	}
	return sum
}

func (a pauliSum) strings() []string { return slices.Sorted(maps.Keys(a)) }

// times returns a·b, or nil if that is too long.
func (a pauliSum) times(b pauliSum) pauliSum {
	if a == nil || len(a)*len(b) > maxPauliTerms {
		return nil
	}
	product, rights := pauliSum{}, b.strings()
	for _, left := range a.strings() {
		for _, right := range rights {
			letters, swaps := []byte(left), byte(0)
			for i := range letters {
				swaps ^= letters[i] >> 1 & right[i]
				letters[i] ^= right[i]
			}
			product[string(letters)] += a[left] * b[right] * complex(float64(1-2*int(swaps&1)), 0)
		}
	}
	return product
}

// text writes a Hermitian sum as an observable, given the number of each qubit.
func (a pauliSum) text(numbers []int) string {
	text := strings.Builder{}
	text.WriteString("0")
	for _, letters := range a.strings() {
		var factors strings.Builder
		weight := a[letters]
		for i, letter := range []byte(letters) {
			if letter == 3 {
				weight *= -1i // XZ is −iY
			}
			if letter != 0 {
				fmt.Fprintf(&factors, " %c%d", " XZY"[letter], numbers[i])
			}
		}
		fmt.Fprintf(&text, " %+g%s", real(weight), factors.String())
	}
	return text.String()
}

// sumOf multiplies out an observable. The sum is nil if it is too long.
func sumOf(terms []circuit.Term) (sum pauliSum, qubits []int) {
	for _, term := range terms {
		for _, f := range term.Factors {
			qubits = append(qubits, f.Qubits...)
		}
	}
	slices.Sort(qubits)
	sum, qubits = pauliSum{}, slices.Compact(qubits)
	for _, term := range terms {
		product := pauliSum{string(make([]byte, len(qubits))): complex(term.Coefficient, 0)}
		for _, f := range term.Factors {
			product = product.times(decompose(f, qubits))
		}
		if product == nil || len(sum) > maxPauliTerms {
			return nil, nil
		}
		for letters, weight := range product {
			sum[letters] += weight
		}
	}
	return sum, qubits
}
