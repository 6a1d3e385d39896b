package sim

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
)

func checkChannel(op *circuit.Op) error {
	if op.Block == nil || len(op.Block.Kraus) == 0 {
		return fmt.Errorf("noise on qubits %v has no Kraus operators", op.Qubits)
	}
	for _, kraus := range op.Block.Kraus {
		if want := 1 << (2 * len(op.Qubits)); len(kraus) != want {
			return fmt.Errorf("noise on qubits %v has a Kraus operator of %d entries, not %d", op.Qubits, len(kraus), want)
		}
	}
	return nil
}

// effect returns an entry of K†K.
func effect(kraus circuit.Matrix, dim, row, col int) (sum complex128) {
	for i := range dim {
		sum += cmplx.Conj(kraus[i*dim+row]) * kraus[i*dim+col]
	}
	return sum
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

// odds is what a channel's chances are known to be without a look at the state.
type odds struct {
	// floors holds, for each operator, a chance that it has in every state.
	floors []float64
	// fixed says that the floors add up to 1, as for a mixture of unitaries.
	fixed bool
}

// oddsOf bounds the least eigenvalue of each K†K by Gershgorin's circles.
func oddsOf(op *circuit.Op) odds {
	dim := 1 << len(op.Qubits)
	floors := make([]float64, len(op.Block.Kraus))
	total := 0.0
	for k, kraus := range op.Block.Kraus {
		floor := math.Inf(1)
		for row := range dim {
			bound := real(effect(kraus, dim, row, row))
			for col := range dim {
				if col != row {
					bound -= cmplx.Abs(effect(kraus, dim, row, col))
				}
			}
			floor = min(floor, bound)
		}
		floors[k] = max(floor, 0)
		total += floors[k]
	}
	return odds{floors: floors, fixed: math.Abs(total-1) < 1e-12}
}
