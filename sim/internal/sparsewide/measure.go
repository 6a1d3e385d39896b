package sparsewide

import (
	"errors"
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
)

// The operators of the two results of a measurement and of a reset.
var (
	projectors = []circuit.Matrix{{1, 0, 0, 0}, {0, 0, 0, 1}}
	resets     = []circuit.Matrix{{1, 0, 0, 0}, {0, 1, 0, 0}}
)

func operators(op *circuit.Op) []circuit.Matrix {
	switch op.Kind {
	case circuit.Measure:
		return projectors
	case circuit.Reset:
		return resets
	default:
		return op.Block.Kraus
	}
}

func (s *state) Weights(op *circuit.Op) []float64 {
	s.Flush()
	weights := s.chances(operators(op), op.Qubits)
	for i := range weights {
		weights[i] *= s.norm
	}
	return weights
}

// afterPending returns an operator times the pending gates of its qubits.
func (s *state) afterPending(operator circuit.Matrix, qubits []int) *matrix {
	m, bits := &matrix{}, make([]int, len(qubits))
	m.reset()
	for i, q := range qubits {
		m.widen(s.qubits[q].pending)
		bits[i] = 1 << i
	}
	m.multiply(operator, bits, 0, 0)
	return m
}

// chances returns the squared norm that each operator would leave.
func (s *state) chances(operators []circuit.Matrix, qubits []int) []float64 {
	chances, matrices, interferes := make([]float64, len(operators)), make([]*matrix, len(operators)), false
	if !s.spend(blockWork) {
		return chances
	}
	for i, operator := range operators {
		matrices[i] = s.afterPending(operator, qubits)
		interferes = interferes || !orthogonal(matrices[i])
	}
	order := 1 << len(qubits)
	density := s.density(qubits, interferes)
	for i, m := range matrices {
		for at, entry := range density {
			if entry != 0 {
				chances[i] += real(entry * overlap(m.column(at%order), m.column(at/order)))
			}
		}
		if chances[i] <= residue || interferes && s.len() > 1 && chances[i] < 1e-15 { // the sum has cancelled
			chances[i] = 0
		}
	}
	return chances
}

// overlap returns ⟨a|b⟩.
func overlap(a, b []complex128) (sum complex128) {
	for i, v := range a {
		sum += cmplx.Conj(v) * b[i]
	}
	return sum
}

// orthogonal reports whether a matrix's columns are.
func orthogonal(m *matrix) bool {
	for i := range m.order {
		for j := range i {
			if !negligible(overlap(m.column(i), m.column(j))) {
				return false
			}
		}
	}
	return true
}

// density returns the list's density matrix on some qubits, by rows, or only its diagonal.
func (s *state) density(qubits []int, whole bool) []complex128 {
	order, slots := 1<<len(qubits), s.slots(qubits)
	density, listed := make([]complex128, order*order), false
	for _, slot := range slots {
		listed = listed || slot != noSlot
	}
	switch {
	case !listed:
		density[0] = 1
	case !s.classify(qubits):
	case !whole:
		for e, col := range s.columns {
			density[int(col)*(order+1)] += complex(weight(s.amplitudes[e]), 0)
		}
	case s.spend(s.len() * (mixWork + len(s.words)*passWork)):
		g := &s.groups
		g.all(&s.list)
		g.ignore(&s.list, slots)
		g.sort(&s.list)
		for _, first := range g.firsts {
			for i := first; i != none; i = g.next[i] {
				for j := first; j != none; j = g.next[j] {
					density[int(s.columns[i])*order+int(s.columns[j])] += s.amplitudes[i] * cmplx.Conj(s.amplitudes[j])
				}
			}
		}
	}
	return density
}

func (s *state) Choose(op *circuit.Op, result int, weight float64) {
	operator := operators(op)[result]
	unitary, chance := asUnitary(operator)
	if unitary != nil {
		s.enqueue(unitary, op.Qubits, nil, nil)
	} else {
		s.Flush()
		chance = s.collapse(operator, op.Qubits)
	}
	s.norm *= chance / weight
}

// asUnitary returns the unitary that an operator is a multiple of, or nil, and the squared factor.
func asUnitary(operator circuit.Matrix) (unitary circuit.Matrix, chance float64) {
	rows := matrix{order: int(math.Sqrt(float64(len(operator))))}
	chance = real(overlap(operator, operator)) / float64(rows.order)
	for _, v := range operator {
		rows.entries = append(rows.entries, v*complex(1/math.Sqrt(chance), 0))
	}
	for i := range rows.order {
		if !negligible(overlap(rows.column(i), rows.column(i)) - 1) {
			return nil, 0
		}
	}
	if !orthogonal(&rows) {
		return nil, 0
	}
	return rows.entries, chance
}

// collapse applies an operator that is not unitary, restores the norm, and returns its chance.
func (s *state) collapse(operator circuit.Matrix, qubits []int) (chance float64) {
	if !s.spend(blockWork) {
		return 1
	}
	m := s.afterPending(operator, qubits)
	if len(qubits) == 1 && s.qubits[qubits[0]].slot == noSlot {
		after := m.column(0)
		s.qubits[qubits[0]].pending = towards(after[0], after[1])
		return weight(after[0]) + weight(after[1])
	}
	if !s.classify(qubits) {
		return 1
	}
	for _, q := range qubits {
		s.qubits[q].pending = identity
	}
	mixed := s.transform(m, qubits)
	chance = real(overlap(s.amplitudes, s.amplitudes))
	if chance == 0 {
		s.fail(errors.New("a result with no chance was chosen"))
	}
	if !s.spend(s.len() * (2 + len(s.words)) * passWork) {
		return 1
	}
	for e := range s.amplitudes {
		s.amplitudes[e] *= complex(1/math.Sqrt(chance), 0)
	}
	for w := len(s.words) - 1; w >= 0; w = min(w, len(s.words)) - 1 {
		s.releaseSlots(w, s.used[w])
	}
	for _, q := range qubits {
		if mixed && s.qubits[q].slot != noSlot {
			s.close(q)
		}
	}
	return chance
}
