package statevector

import (
	"math"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/shots"
	"github.com/qlab/qlab/sim/internal/vector"
)

// Pure is a statevector.
type Pure struct{ *vector.Vector }

func (s *Pure) Apply(op *circuit.Op) bool {
	if op.Kind == circuit.Apply {
		s.Vector.Apply(op.Action())
	}
	return op.Kind == circuit.Apply
}

func (s *Pure) Weights(op *circuit.Op) []float64 {
	if op.Kind == circuit.Noise {
		return s.krausWeights(op)
	}
	qubit := mask.Of(op.Qubits...)
	sums := s.Brackets(vector.Term{Mask: qubit}, vector.Term{Mask: qubit, Value: qubit})
	return []float64{real(sums[0]), real(sums[1])}
}

// krausWeights returns ⟨K†K⟩ for each operator, from just those entries of the
// qubits' reduced density matrix that matter.
func (s *Pure) krausWeights(op *circuit.Op) []float64 {
	dim, qubits := 1<<len(op.Qubits), mask.Of(op.Qubits...)
	var terms []vector.Term
	var places [][2]int
	for row := range dim {
		for col := row; col < dim; col++ {
			if slices.ContainsFunc(op.Block.Kraus, func(k circuit.Matrix) bool { return method.Effect(k, dim, row, col) != 0 }) {
				value, flip := mask.Spread(uint64(col), op.Qubits), mask.Spread(uint64(row^col), op.Qubits)
				terms, places = append(terms, vector.Term{Mask: qubits, Value: value, Flip: flip}), append(places, [2]int{row, col})
			}
		}
	}
	weights := make([]float64, len(op.Block.Kraus))
	for i, entry := range s.Brackets(terms...) {
		row, col := places[i][0], places[i][1]
		if row != col {
			entry *= 2 // for the entry across the diagonal
		}
		for k, kraus := range op.Block.Kraus {
			weights[k] += real(method.Effect(kraus, dim, row, col) * entry)
		}
	}
	return weights
}

func (s *Pure) Choose(op *circuit.Op, result int, weight float64) {
	if op.Kind == circuit.Noise {
		// Scaled first, since a product of unlikely operators would round to nothing.
		kraus := slices.Clone(op.Block.Kraus[result])
		for i := range kraus {
			kraus[i] *= complex(1/math.Sqrt(weight), 0)
		}
		s.Vector.Apply(kraus, op.Qubits, 0, 0)
		return
	}
	s.Project(op.Qubits[0], result)
	if op.Kind == circuit.Reset && result == 1 {
		s.Vector.Apply(bitFlip, op.Qubits, 0, 0)
	}
	s.Scale(1 / math.Sqrt(weight))
}

var bitFlip = circuit.Matrix{0, 1, 1, 0}

func (s *Pure) Expect(paulis []pauli.String) []float64 {
	terms, means := make([]vector.Term, len(paulis)), make([]float64, len(paulis))
	for i, p := range paulis {
		terms[i].Flip, terms[i].Sign = p.Masks()
	}
	for i, sum := range s.Brackets(terms...) {
		means[i] = real(paulis[i].Phase() * sum)
	}
	return means
}

func (s *Pure) Sample(qubits []int, keys []uint64) *shots.Table {
	return sampleTable(qubits, keys, s.Vector.Sample)
}

func (s *Pure) Distribution(visit func(uint64, float64)) {
	s.Flush()
	size := uint64(1) << s.Qubits()
	chunk := make([]complex128, min(size, 1<<12))
	for start := uint64(0); start < size && s.Err() == nil; start += uint64(len(chunk)) {
		s.Read(chunk, start)
		for i, a := range chunk {
			visit(start+uint64(i), real(a)*real(a)+imag(a)*imag(a))
		}
	}
}

func (s *Pure) Clone() (method.State, error) {
	v, err := s.Vector.Clone()
	return &Pure{v}, err
}

// Normalise undoes the loss of weight to noise whose chance was only estimated.
func (s *Pure) Normalise() {
	s.Scale(1 / math.Sqrt(real(s.Brackets(vector.Term{})[0])))
	s.Flush()
}
