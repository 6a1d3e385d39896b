package circuit

import (
	"math"
	"math/cmplx"
	"slices"
)

// A Matrix is a square matrix in row-major order. The first qubit that it acts
// on is the lowest bit of a row's or a column's index.
type Matrix []complex128

// A Gate is a named unitary.
type Gate struct {
	Name string
	// Qubits counts the operands. The first Controls of them are controls.
	Qubits, Controls int
	// Params names the angles.
	Params []string
	Help   string
	matrix func(p []float64) Matrix
}

// Matrix returns what the gate does to its operands after the controls, when
// those are all 1. The caller must not change it.
func (g *Gate) Matrix(params []float64) Matrix { return g.matrix(params) }

// Unitary returns a gate of the caller's own.
func Unitary(name string, m Matrix) *Gate {
	qubits := 0
	for 1<<(2*qubits) < len(m) {
		qubits++
	}
	return &Gate{Name: name, Qubits: qubits, matrix: fixed(m...)}
}

// Action splits an Apply into a matrix, the qubits that it acts on, and masks
// of the qubits that must be 1 and 0 for it to act. A global phase has no
// targets and a matrix of one entry.
func (op *Op) Action() (m Matrix, targets []int, ones, zeros uint64) {
	ones = op.Controls
	for _, q := range op.Qubits[:op.Gate.Controls] {
		ones |= 1 << q
	}
	return op.Gate.Matrix(op.Params), op.Qubits[op.Gate.Controls:], ones, op.NegControls
}

// Lookup returns the built-in gate of that name, or nil.
func Lookup(name string) *Gate {
	if i := slices.IndexFunc(gates, func(g *Gate) bool { return g.Name == name }); i >= 0 {
		return gates[i]
	}
	return nil
}

// Gates lists the built-in gates.
func Gates() []*Gate { return slices.Clone(gates) }

func fixed(m ...complex128) func([]float64) Matrix { return func([]float64) Matrix { return m } }

func phase(angle float64) complex128 { return cmplx.Rect(1, angle) }

func half(angle float64) (cos, sin complex128) {
	s, c := math.Sincos(angle / 2)
	return complex(c, 0), complex(s, 0)
}

func euler(theta, phi, lambda float64) Matrix {
	c, s := half(theta)
	return Matrix{c, -phase(lambda) * s, phase(phi) * s, phase(phi+lambda) * c}
}
