package native

import (
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
)

// tiny is the size below which an entry or an angle is rounding error.
const tiny = 1e-9

var (
	identity = circuit.Matrix{1, 0, 0, 1}
	hadamard = circuit.Lookup("h").Matrix(nil)
)

func side(m circuit.Matrix) int { return int(math.Sqrt(float64(len(m)))) }

// Product is the matrix of b followed by a.
func Product(a, b circuit.Matrix) circuit.Matrix {
	n := side(a)
	m := make(circuit.Matrix, n*n)
	for i := range m {
		for k := range n {
			m[i] += a[i/n*n+k] * b[k*n+i%n]
		}
	}
	return m
}

// Inverse undoes a unitary.
func Inverse(u circuit.Matrix) circuit.Matrix {
	n := side(u)
	m := make(circuit.Matrix, n*n)
	for i := range m {
		m[i] = cmplx.Conj(u[i%n*n+i/n])
	}
	return m
}

// tensor joins one-qubit matrices, the first as the lowest bit.
func tensor(factors []circuit.Matrix) circuit.Matrix {
	n := 1 << len(factors)
	m := make(circuit.Matrix, n*n)
	for i := range m {
		m[i] = 1
		for bit, f := range factors {
			m[i] *= f[2*(i/n>>bit&1)+i%n>>bit&1]
		}
	}
	return m
}

// diagonalOf returns the phases on m's diagonal, and whether that is all of m.
func diagonalOf(m circuit.Matrix) ([]float64, bool) {
	n := side(m)
	phases := make([]float64, n)
	for i, entry := range m {
		if i/n == i%n {
			phases[i/n] = cmplx.Phase(entry)
		} else if cmplx.Abs(entry) > tiny {
			return nil, false
		}
	}
	return phases, true
}

// Phase is the gate that advances |1⟩ by an angle.
func Phase(angle float64) circuit.Matrix { return circuit.Matrix{1, 0, 0, cmplx.Rect(1, angle)} }

// firstColumn is that of a one-qubit gate scaled to have determinant 1, which
// fixes the rest of it.
func firstColumn(m circuit.Matrix) (top, bottom complex128) {
	root := cmplx.Sqrt(m[0]*m[3] - m[1]*m[2])
	return m[0] / root, m[2] / root
}

// Euler splits a one-qubit gate into a phase before, a turn of 0 to π about y,
// and a phase after. Only the turn needs a pulse.
func Euler(m circuit.Matrix) (before, turn, after float64) {
	top, bottom := firstColumn(m)
	if cmplx.Abs(bottom) < tiny {
		return -2 * cmplx.Phase(top), 0, 0
	}
	if cmplx.Abs(top) < tiny {
		top = 0 // so that every π pulse of one kind has the same axis
	}
	a, b := cmplx.Phase(top), cmplx.Phase(bottom)
	return -a - b, 2 * math.Atan2(cmplx.Abs(bottom), cmplx.Abs(top)), b - a
}

// eigenbasis returns the gate that turns z onto the axis of m's rotation.
func eigenbasis(m circuit.Matrix) circuit.Matrix {
	top, bottom := firstColumn(m)
	if cmplx.Abs(bottom) < tiny {
		return identity
	}
	polar, azimuth := math.Atan2(cmplx.Abs(bottom), -imag(top)), math.Atan2(real(bottom), -imag(bottom))
	return circuit.Lookup("u").Matrix([]float64{polar, azimuth, 0})
}
