package circuit

import (
	"cmp"
	"math/cmplx"
	"slices"
)

// A Result is what one of Amazon Braket's result pragmas asks for.
type Result struct {
	// Type is state_vector, amplitude, probability, density_matrix, expectation,
	// variance, sample or adjoint_gradient.
	Type string
	// Text is the pragma from its type on, and Line where the source has it.
	Text string
	Line int
	// Qubits are those of a state, probability or density matrix. As in Braket,
	// the first is the highest bit of an index, and the leftmost of States.
	Qubits []int
	// States are the basis states whose amplitudes are wanted.
	States []string
	// Terms add up to the observable of the last four types.
	Terms []Term
	// Inputs are those of a gradient; none stands for all.
	Inputs []string
}

// A Term is a multiple of a tensor product.
type Term struct {
	Coefficient float64
	Factors     []Factor
}

// A Factor is a Hermitian matrix on some qubits.
type Factor struct {
	// Name is x, y, z, h, i or hermitian.
	Name   string
	Matrix Matrix
	Qubits []int
	// KeyBits, for a sample, has each qubit's place in a counts key, from the right.
	KeyBits []int
}

// Eigenvalues returns the value that each result of measuring the factor's qubits
// stands for, once they are rotated.
func (f *Factor) Eigenvalues() []float64 {
	switch f.Name {
	case "i":
		return []float64{1, 1}
	case "hermitian":
		values, _ := f.Matrix.Eigen()
		return values
	}
	return []float64{1, -1}
}

// Eigen returns a Hermitian matrix's eigenvalues in rising order, and the unitary
// that takes eigenvector i to basis state i.
func (m Matrix) Eigen() (values []float64, rotation Matrix) {
	n, scale := m.order(), 0.0
	for _, entry := range m {
		scale = max(scale, cmplx.Abs(entry))
	}
	scale = cmp.Or(scale, 1)
	scaled := m.adjoint()
	for i := range scaled {
		scaled[i] = (scaled[i] + m[i]) / complex(2*scale, 0)
	}
	diagonal, basis := scaled.diagonalize()
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(real(diagonal[i*n+i]), real(diagonal[j*n+j])) })
	for _, i := range order {
		values, rotation = append(values, scale*real(diagonal[i*n+i])), append(rotation, basis[i*n:][:n]...)
	}
	return values, rotation
}
