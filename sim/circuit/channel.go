package circuit

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
)

// A Readout gives the chances that a measurement records the other value. The
// qubit keeps the true one.
type Readout struct{ OneGivenZero, ZeroGivenOne float64 }

// Flip returns the chance that a true value is recorded as the other.
func (r *Readout) Flip(value bool) float64 {
	if value {
		return r.ZeroGivenOne
	}
	return r.OneGivenZero
}

// Readout returns a measurement's readout error, or nil if it has none.
func (op *Op) Readout() *Readout {
	if op.Block == nil {
		return nil
	}
	return op.Block.Readout
}

// Channel returns the operation that applies Kraus operators to qubits.
func Channel(kraus []Matrix, qubits ...int) Op {
	return Op{Kind: Noise, Qubits: qubits, Block: &Block{Kraus: kraus}}
}

func sqrt(x float64) complex128 { return complex(math.Sqrt(max(x, 0)), 0) }

// Relaxation returns the Kraus operators that leave these shares of a qubit's
// excited population and of its coherence. Amplitude damping by p is (1−p, √(1−p)).
func Relaxation(population, coherence float64) []Matrix {
	return []Matrix{
		{1, 0, 0, complex(coherence, 0)},
		{0, sqrt(1 - population), 0, 0},
		{0, 0, 0, sqrt(population - coherence*coherence)},
	}
}

// PauliChannel returns the Kraus operators that apply each Pauli string with its
// chance. For n qubits there are 4^n chances, and digit i of an index in base 4 is
// qubit i's letter: 0 for I, 1 for X, 2 for Y and 3 for Z.
func PauliChannel(chances []float64) (kraus []Matrix) {
	dim := int(math.Sqrt(float64(len(chances))))
	for index, chance := range chances {
		if chance <= 0 {
			continue
		}
		m := make(Matrix, dim*dim)
		for col := range dim {
			row, entry := pauliEntry(index, col)
			m[row*dim+col] = entry * sqrt(chance)
		}
		kraus = append(kraus, m)
	}
	return kraus
}

// pauliEntry returns the one entry that a Pauli string has in a column.
func pauliEntry(index, col int) (row int, entry complex128) {
	x, z := 0, 0
	for q := 0; index > 0; q, index = q+1, index/4 {
		x |= (index ^ index>>1) & 1 << q
		z |= index >> 1 & 1 << q
	}
	turns := bits.OnesCount(uint(x&z)) + 2*bits.OnesCount(uint(col&z))
	return col ^ x, [4]complex128{1, 1i, -1, -1i}[turns%4]
}

// PauliChances is the inverse of [PauliChannel]. It recognises a Pauli channel in
// any choice of Kraus operators, and returns nil for another channel.
func PauliChances(kraus []Matrix) []float64 {
	// Rounding leaves about 1e-16 in each term, and a true term is rarely so small.
	const tolerance = 1e-14
	type term struct {
		index  int
		weight complex128
	}
	dim := kraus[0].order()
	chances, cross := make([]float64, dim*dim), map[[2]int]complex128{}
	for _, k := range kraus {
		var terms []term
		for index := range chances {
			var sum complex128
			for col := range dim {
				row, entry := pauliEntry(index, col)
				sum += cmplx.Conj(entry) * k[row*dim+col]
			}
			if sum != 0 {
				terms = append(terms, term{index, sum / complex(float64(dim), 0)})
			}
		}
		for i, a := range terms {
			chances[a.index] += real(a.weight * cmplx.Conj(a.weight))
			for _, b := range terms[:i] {
				cross[[2]int{a.index, b.index}] += a.weight * cmplx.Conj(b.weight)
			}
		}
	}
	for _, sum := range cross {
		if cmplx.Abs(sum) > tolerance {
			return nil
		}
	}
	return chances
}

// CheckKraus returns an error unless the matrices act on so many qubits and
// preserve the trace, to the digits that people type.
func CheckKraus(kraus []Matrix, qubits int) error {
	const tolerance = 1e-6
	if len(kraus) == 0 {
		return errors.New("there are no Kraus operators")
	}
	dim := 1 << qubits
	for i, k := range kraus {
		if len(k) != dim*dim {
			return fmt.Errorf("Kraus operator %d has %d entries, not %d × %d", i, len(k), dim, dim) //nolint:staticcheck // a name
		}
	}
	for row := range dim {
		for col := range dim {
			var sum, want complex128
			for _, k := range kraus {
				for i := range dim {
					sum += cmplx.Conj(k[i*dim+row]) * k[i*dim+col]
				}
			}
			if row == col {
				want = 1
			}
			if off := cmplx.Abs(sum - want); !(off <= tolerance) {
				return fmt.Errorf("the Kraus operators do not preserve the trace: the sum of K†K differs from the identity by %.3g at [%d][%d]",
					off, row, col)
			}
		}
	}
	return nil
}
