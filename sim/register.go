package sim

import (
	"math"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/vector"
)

// A register is the quantum state of a group of shots: pure or mixed. Work is
// queued, and a failure is kept for Err.
type register interface {
	// apply does an operation if it has only one result, and reports whether so.
	apply(op *circuit.Op) bool
	// weights returns numbers in proportion to the chances of op's results.
	weights(op *circuit.Op) []float64
	// choose makes one of op's results happen, and divides the state by its
	// weight.
	choose(op *circuit.Op, result int, weight float64)
	// expect returns a Pauli string's expectation, times the state's weight.
	expect(p pauli) float64
	// Sample replaces draws of random bits with measurements of all qubits, in any order.
	Sample(draws []uint64)
	// distribution visits each basis state with its weight.
	distribution(visit func(index uint64, weight float64))
	clone() (register, error)
	Flush()
	Err() error
	Release()
}

// pure is a statevector.
type pure struct{ *vector.Vector }

func (r *pure) apply(op *circuit.Op) bool {
	if op.Kind == circuit.Apply {
		r.Apply(op.Action())
	}
	return op.Kind == circuit.Apply
}

func (r *pure) weights(op *circuit.Op) []float64 {
	if op.Kind == circuit.Noise {
		return r.krausWeights(op)
	}
	qubit := mask.Of(op.Qubits...)
	return []float64{
		real(r.Bracket(vector.Term{Mask: qubit})),
		real(r.Bracket(vector.Term{Mask: qubit, Value: qubit})),
	}
}

// krausWeights returns ⟨K†K⟩ for each operator, from just those entries of the
// qubits' reduced density matrix that matter.
func (r *pure) krausWeights(op *circuit.Op) []float64 {
	dim, qubits := 1<<len(op.Qubits), mask.Of(op.Qubits...)
	weights := make([]float64, len(op.Block.Kraus))
	for row := range dim {
		for col := row; col < dim; col++ {
			var entry complex128
			known := false
			for k, kraus := range op.Block.Kraus {
				factor := effect(kraus, dim, row, col)
				if factor == 0 {
					continue
				}
				if !known {
					value, flip := mask.Spread(uint64(col), op.Qubits), mask.Spread(uint64(row^col), op.Qubits)
					entry, known = r.Bracket(vector.Term{Mask: qubits, Value: value, Flip: flip}), true
				}
				if row != col {
					factor *= 2 // for the entry across the diagonal
				}
				weights[k] += real(factor * entry)
			}
		}
	}
	return weights
}

func (r *pure) choose(op *circuit.Op, result int, weight float64) {
	if op.Kind == circuit.Noise {
		// Scaled first, since a product of unlikely operators would round to nothing.
		kraus := slices.Clone(op.Block.Kraus[result])
		for i := range kraus {
			kraus[i] *= complex(1/math.Sqrt(weight), 0)
		}
		r.Apply(kraus, op.Qubits, 0, 0)
		return
	}
	r.Project(op.Qubits[0], result)
	if op.Kind == circuit.Reset && result == 1 {
		r.Apply(bitFlip, op.Qubits, 0, 0)
	}
	r.Scale(1 / math.Sqrt(weight))
}

var bitFlip = circuit.Matrix{0, 1, 1, 0}

func (r *pure) expect(p pauli) float64 {
	return real(p.phase() * r.Bracket(vector.Term{Flip: p.x, Sign: p.z}))
}

func (r *pure) distribution(visit func(uint64, float64)) {
	r.Flush()
	size := uint64(1) << r.Qubits()
	chunk := make([]complex128, min(size, 1<<12))
	for start := uint64(0); start < size && r.Err() == nil; start += uint64(len(chunk)) {
		r.Read(chunk, start)
		for i, a := range chunk {
			visit(start+uint64(i), real(a)*real(a)+imag(a)*imag(a))
		}
	}
}

func (r *pure) clone() (register, error) {
	v, err := r.Clone()
	return &pure{v}, err
}

// normalise undoes the loss of weight to noise that was applied unseen.
func (r *pure) normalise() {
	r.Scale(1 / math.Sqrt(r.expect(pauli{})))
	r.Flush()
}
