// Package clifford recognises Clifford gates by their matrices, however they are
// spelt, and rewrites them as a few elementary gates. Global phases are dropped.
package clifford

import "github.com/qlab/qlab/sim/circuit"

// A Kind is an elementary gate.
type Kind uint8

// The kinds from CX on take two qubits.
const (
	X Kind = iota
	Y
	Z
	H
	S
	Sdg
	SX
	SXdg
	CX
	CZ
	Swap
)

var names = [...]string{"x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cz", "swap"}

// A Gate is an elementary gate on qubit A, or on A and B. The control of CX is A.
// In a gate on one qubit, B equals A.
type Gate struct {
	Kind Kind
	A, B int32
}

// IsPauli reports whether g is X, Y or Z.
func (g Gate) IsPauli() bool { return g.Kind <= Z }

// Inverse returns the gate that undoes g.
func (g Gate) Inverse() Gate {
	switch g.Kind {
	case S, SX:
		g.Kind++
	case Sdg, SXdg:
		g.Kind--
	default:
	}
	return g
}

// Op returns g as a built-in gate.
func (g Gate) Op() circuit.Op {
	gate := circuit.Lookup(names[g.Kind])
	return circuit.Op{Gate: gate, Qubits: []int{int(g.A), int(g.B)}[:gate.Qubits]}
}

// Conjugate turns each of 64 Pauli strings P into g·P·g†, and returns the mask of those
// whose sign changes. Bit i of x[q] and z[q] is the letter of string i on qubit q, and
// Y has both.
func (g Gate) Conjugate(x, z []uint64) (negated uint64) {
	a, b := g.A, g.B
	switch g.Kind {
	case X:
		negated = z[a]
	case Y:
		negated = x[a] ^ z[a]
	case Z:
		negated = x[a]
	case H:
		negated, x[a], z[a] = x[a]&z[a], z[a], x[a]
	case S:
		negated, z[a] = x[a]&z[a], z[a]^x[a]
	case Sdg:
		negated, z[a] = x[a]&^z[a], z[a]^x[a]
	case SX:
		negated, x[a] = z[a]&^x[a], x[a]^z[a]
	case SXdg:
		negated, x[a] = z[a]&x[a], x[a]^z[a]
	case CX:
		negated, x[b], z[a] = x[a]&z[b]&^(x[b]^z[a]), x[b]^x[a], z[a]^z[b]
	case CZ:
		negated, z[a], z[b] = x[a]&x[b]&(z[a]^z[b]), z[a]^x[b], z[b]^x[a]
	case Swap:
		x[a], x[b], z[a], z[b] = x[b], x[a], z[b], z[a]
	}
	return negated
}
