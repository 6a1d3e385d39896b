package branch

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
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

// bounds is what a channel's chances are known to be without computing the state.
type bounds struct {
	// least holds, for each operator, a chance that it has in every state.
	least []float64
	// fixed says that those add up to 1, as for a mixture of unitaries.
	fixed bool
	// identity says that the first operator is a positive multiple of the identity.
	identity bool
}

// boundsOf bounds the least eigenvalue of each K†K by Gershgorin's circles.
func boundsOf(op *circuit.Op) bounds {
	dim := 1 << len(op.Qubits)
	least := make([]float64, len(op.Block.Kraus))
	for k, kraus := range op.Block.Kraus {
		lowest := math.Inf(1)
		for row := range dim {
			bound := real(method.Effect(kraus, dim, row, row))
			for col := range dim {
				if col != row {
					bound -= cmplx.Abs(method.Effect(kraus, dim, row, col))
				}
			}
			lowest = min(lowest, bound)
		}
		least[k] = max(lowest, 0)
	}
	return bounds{least: least, fixed: math.Abs(sum(least)-1) < 1e-12, identity: scalesIdentity(op.Block.Kraus[0], dim)}
}

func scalesIdentity(m circuit.Matrix, dim int) bool {
	for i, entry := range m {
		if diagonal := i%(dim+1) == 0; diagonal && entry != m[0] || !diagonal && entry != 0 {
			return false
		}
	}
	return real(m[0]) > 0 && imag(m[0]) == 0
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
