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
	// expect returns each Pauli string's expectation, times the state's weight.
	expect(paulis []pauli) []float64
	// Sample replaces draws of random bits with measurements of all qubits, in any order.
	Sample(draws []uint64)
	// distribution visits each basis state with its weight.
	distribution(visit func(index uint64, weight float64))
	clone() (register, error)
	MoveTo(*vector.Space)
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
	sums := r.Brackets(vector.Term{Mask: qubit}, vector.Term{Mask: qubit, Value: qubit})
	return []float64{real(sums[0]), real(sums[1])}
}

// krausWeights returns ⟨K†K⟩ for each operator, from just those entries of the
// qubits' reduced density matrix that matter.
func (r *pure) krausWeights(op *circuit.Op) []float64 {
	dim, qubits := 1<<len(op.Qubits), mask.Of(op.Qubits...)
	var terms []vector.Term
	var places [][2]int
	for row := range dim {
		for col := row; col < dim; col++ {
			if slices.ContainsFunc(op.Block.Kraus, func(k circuit.Matrix) bool { return effect(k, dim, row, col) != 0 }) {
				value, flip := mask.Spread(uint64(col), op.Qubits), mask.Spread(uint64(row^col), op.Qubits)
				terms, places = append(terms, vector.Term{Mask: qubits, Value: value, Flip: flip}), append(places, [2]int{row, col})
			}
		}
	}
	weights := make([]float64, len(op.Block.Kraus))
	for i, entry := range r.Brackets(terms...) {
		row, col := places[i][0], places[i][1]
		if row != col {
			entry *= 2 // for the entry across the diagonal
		}
		for k, kraus := range op.Block.Kraus {
			weights[k] += real(effect(kraus, dim, row, col) * entry)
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

func (r *pure) expect(paulis []pauli) []float64 {
	terms, means := make([]vector.Term, len(paulis)), make([]float64, len(paulis))
	for i, p := range paulis {
		terms[i] = vector.Term{Flip: p.x, Sign: p.z}
	}
	for i, sum := range r.Brackets(terms...) {
		means[i] = real(paulis[i].phase() * sum)
	}
	return means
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
	r.Scale(1 / math.Sqrt(real(r.Brackets(vector.Term{})[0])))
	r.Flush()
}
