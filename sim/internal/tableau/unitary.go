package tableau

import (
	"context"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/pauli"
)

// Of returns the unitary of a list of gates and barriers. If that is not Clifford, the error wraps
// method.ErrUnsupported.
func Of(ctx context.Context, qubits int, ops []circuit.Op) (*Tableau, error) {
	t := New(qubits)
	var translator clifford.Translator
	for i := range ops {
		if i%256 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if ops[i].Kind == circuit.Barrier {
			continue
		}
		gates, err := translator.Gate(&ops[i])
		if err != nil {
			return nil, err
		}
		for _, g := range gates {
			t.Apply(g)
		}
	}
	return t, translator.FinishAll()
}

// Preimage returns U†·P·U, where P is X or Z on a qubit: the string before the circuit that
// becomes P after it.
func (t *Tableau) Preimage(qubit int, letter pauli.Letter) (s pauli.String, negative bool) {
	r := &t.rows[2*qubit+int(letter/pauli.Z)]
	phase := r.phase
	for i := int(r.lo); i < int(r.hi); i++ {
		w := r.words[i]
		for shift := range mask.Members(w.x | w.z) {
			s = append(s, pauli.Factor{Qubit: 64*i + shift, Letter: pauli.Letter(w.x>>shift&1 | w.z>>shift&1<<1)})
		}
		phase -= uint8(mask.Count(w.x & w.z)) // Y is iXZ
	}
	return s, phase&2 != 0
}

// Difference compares the unitaries of two tableaus of one width, neither of which has been
// collapsed. If they differ by more than a phase, it returns an X or a Z whose preimages differ.
func (t *Tableau) Difference(other *Tableau) (f pauli.Factor, differ bool) {
	for i := range t.rows {
		r, s := &t.rows[i], &other.rows[i]
		lo, hi := min(r.lo, s.lo), max(r.hi, s.hi)
		if (r.phase-s.phase)%4 != 0 || !slices.Equal(r.words[lo:hi], s.words[lo:hi]) {
			return pauli.Factor{Qubit: i / 2, Letter: pauli.X << (i % 2)}, true
		}
	}
	return f, false
}
