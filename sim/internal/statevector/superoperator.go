package statevector

import (
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// superoperators keeps each channel's superoperator for reuse.
type superoperators map[method.ChannelKey]circuit.Matrix

func (s superoperators) of(op *circuit.Op) circuit.Matrix {
	return method.CacheByChannel(s, op, func() circuit.Matrix { return superoperator(op.Block.Kraus, 1<<len(op.Qubits)) })
}

// superoperator returns the sum of conj(K) ⊗ K, which acts on a density matrix
// whose row is the low half of the index.
func superoperator(channel []circuit.Matrix, dim int) circuit.Matrix {
	m := make(circuit.Matrix, dim*dim*dim*dim)
	for _, kraus := range channel {
		for i, left := range kraus {
			if left == 0 {
				continue
			}
			for j, right := range kraus {
				row, col := i/dim+j/dim*dim, i%dim+j%dim*dim
				m[row*dim*dim+col] += left * cmplx.Conj(right)
			}
		}
	}
	return m
}
