package figure

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// The widths are of one block, of one pass over several, and of two passes.
func TestBlochVectorsOfAStreamedProductState(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, qubits := range []int{1, 3, blockQubits + 2, blockQubits + passQubits + 1} {
		state, want := []complex128{1}, [][]float64{}
		for range qubits {
			theta, phi := math.Pi*random.Float64(), 2*math.Pi*random.Float64()
			want = append(want, []float64{math.Sin(theta) * math.Cos(phi), math.Sin(theta) * math.Sin(phi), math.Cos(theta)})
			zero, one := complex(math.Cos(theta/2), 0), cmplx.Rect(math.Sin(theta/2), phi)
			for i, z := range state {
				state = append(state, z*one)
				state[i] = z * zero
			}
		}
		got, err := State{qubits, func(start, end int) ([]complex128, error) { return state[start:end], nil }}.Bloch()
		for q := range qubits {
			if err != nil || !floats.EqualApprox(got[q][:], want[q], 1e-9) {
				t.Fatalf("qubit %d of %d is at %v, want %v: %v", q, qubits, got[q], want[q], err)
			}
		}
	}
}
