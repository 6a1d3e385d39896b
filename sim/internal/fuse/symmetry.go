package fuse

import (
	"math"

	"github.com/qlab/qlab/sim/internal/mask"
)

// A symmetry is X⊗X or Y⊗Y. A two-qubit gate that commutes with it is two 2×2 blocks in
// the basis of that Pauli matrix, and so takes half the arithmetic there.
type symmetry struct {
	// signs is the product's antidiagonal.
	signs [4]complex128
	// enter takes a qubit into the basis, and leave brings it back.
	enter, leave [4]complex128
}

const invRoot2 = 1 / math.Sqrt2

var symmetries = [...]symmetry{{
	signs: [4]complex128{1, 1, 1, 1},
	enter: [4]complex128{invRoot2, invRoot2, invRoot2, -invRoot2}, leave: [4]complex128{invRoot2, invRoot2, invRoot2, -invRoot2},
}, {
	signs: [4]complex128{-1, 1, 1, -1},
	enter: [4]complex128{invRoot2, -1i * invRoot2, invRoot2, 1i * invRoot2}, leave: [4]complex128{invRoot2, invRoot2, 1i * invRoot2, -1i * invRoot2},
}}

// useSymmetries changes a qubit's basis between two dense gates that have the same
// symmetry. They take the change into their matrices, so it costs nothing.
func (q *Queue) useSymmetries() {
	var latest [64]struct {
		gate *Gate
		*symmetry
	}
	for i := range q.gates {
		g := &q.gates[i]
		s := symmetryOf(g)
		for qubit := range mask.Members(g.qubits()) {
			before := &latest[qubit]
			if s != nil && before.symmetry == s {
				before.gate.mix(qubit, &s.enter, 4, 1)
				g.mix(qubit, &[4]complex128{s.leave[0], s.leave[2], s.leave[1], s.leave[3]}, 1, 4)
			}
			before.gate, before.symmetry = g, s
		}
	}
}

// symmetryOf is nil unless g is a dense complex gate on two qubits that has one.
func symmetryOf(g *Gate) *symmetry {
	if len(g.Matrices) != 16 || g.reads() != 0 || g.Rotates {
		return nil
	}
	complexEntries := 0
	for _, entry := range g.Matrices {
		if real(entry) != 0 && imag(entry) != 0 {
			complexEntries++
		}
	}
	for i := range symmetries {
		if s := &symmetries[i]; complexEntries > 8 && s.commutesWith(g.Matrices) {
			return s
		}
	}
	return nil
}

func (s *symmetry) commutesWith(m []complex128) bool {
	for i, entry := range m[:8] {
		if size(entry-s.signs[i/4]*s.signs[i%4]*m[15-i]) > noise {
			return false
		}
	}
	return true
}

// mix multiplies a 4×4 matrix by one on a qubit. With the strides 4 and 1 it mixes
// rows, and with 1 and 4 columns.
func (g *Gate) mix(qubit int, m *[4]complex128, stride, across int) {
	step := stride * int(mask.Extract(1<<qubit, g.Targets))
	for _, start := range [...]int{0, 3*stride - step} {
		for i := start; i < start+4*across; i += across {
			x, y := g.Matrices[i], g.Matrices[i+step]
			g.Matrices[i], g.Matrices[i+step] = snap(m[0]*x+m[1]*y), snap(m[2]*x+m[3]*y)
		}
	}
	g.price = 0
}
