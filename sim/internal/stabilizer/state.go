package stabilizer

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/shots"
	"github.com/qlab/qlab/sim/internal/tableau"
)

type workspace struct {
	ctx     context.Context
	numbers tableau.Numbering
	// translator has met the circuit's gates and channels.
	translator clifford.Translator
	// spare is a released tableau, which a clone may fill faster than new memory.
	spare *tableau.Tableau
}

func (w *workspace) New() (method.State, error) {
	return &state{workspace: w, tableau: tableau.New(w.numbers.Count), translator: w.translator.Restart(), norm: 1}, nil
}

func (w *workspace) Sibling(moved method.State) method.Workspace {
	s := moved.(*state)
	s.translator.Unshare()
	s.workspace = &workspace{ctx: w.ctx, numbers: w.numbers, translator: s.translator.Restart()}
	return s.workspace
}

func (w *workspace) Close() { w.spare = nil }

// A state is a [method.State] on a tableau.
type state struct {
	*workspace
	tableau    *tableau.Tableau
	translator clifford.Translator
	// norm is the squared norm, which Choose sets.
	norm float64
	err  error
}

// do applies what the translator returned, and reports whether the state is still good.
func (s *state) do(gates []clifford.Gate, err error) bool {
	if s.err == nil {
		s.err = err
	}
	if s.err != nil {
		return false
	}
	for _, g := range gates {
		s.tableau.Apply(s.numbers.Gate(g))
	}
	return true
}

func (s *state) Apply(op *circuit.Op) bool {
	switch op.Kind {
	case circuit.Apply:
		s.do(s.translator.Gate(op))
		return true
	case circuit.Noise:
		gates, channel, err := s.translator.Noise(op)
		if err == nil && channel.Strings == nil {
			err = fmt.Errorf("%w: the noise on qubits %v has Kraus operators that are not Pauli strings", method.ErrUnsupported, op.Qubits)
		}
		return !s.do(gates, err)
	default:
		if !s.do(s.translator.Finish(op.Qubits)) {
			return true
		}
		one, certain := s.tableau.Peek(s.numbers.Of(op.Qubits[0]))
		if op.Kind != circuit.Reset || !certain {
			return false
		}
		if one {
			s.flip(op.Qubits[0], pauli.X)
		}
		return true
	}
}

func (s *state) flip(qubit int, letter pauli.Letter) {
	q := int32(s.numbers.Of(qubit))
	if letter&pauli.X != 0 {
		s.tableau.Apply(clifford.Gate{Kind: clifford.X, A: q, B: q})
	}
	if letter&pauli.Z != 0 {
		s.tableau.Apply(clifford.Gate{Kind: clifford.Z, A: q, B: q})
	}
}

func (s *state) Weights(op *circuit.Op) []float64 {
	if op.Kind == circuit.Noise {
		weights := make([]float64, len(op.Block.Kraus))
		channel, err := s.translator.Channel(op)
		if s.do(nil, err) {
			for i, weight := range channel.Weights {
				weights[i] = weight * s.norm
			}
		}
		return weights
	}
	one, certain := s.tableau.Peek(s.numbers.Of(op.Qubits[0]))
	switch {
	case !certain:
		return []float64{s.norm / 2, s.norm / 2}
	case one:
		return []float64{0, s.norm}
	}
	return []float64{s.norm, 0}
}

func (s *state) Choose(op *circuit.Op, result int, weight float64) {
	if op.Kind == circuit.Noise {
		channel, err := s.translator.Channel(op)
		if s.do(nil, err) {
			s.norm *= channel.Weights[result] / weight
			for i, q := range op.Qubits {
				s.flip(q, clifford.Letter(channel.Strings[result], i))
			}
		}
		return
	}
	s.norm = s.Weights(op)[result] / weight
	s.tableau.Collapse(s.numbers.Of(op.Qubits[0]), result == 1)
	if op.Kind == circuit.Reset && result == 1 {
		s.flip(op.Qubits[0], pauli.X)
	}
}

func (s *state) Expect(strings []pauli.String) []float64 {
	values := make([]float64, len(strings))
	s.do(nil, s.translator.FinishAll())
	for i := 0; i < len(strings) && s.Err() == nil; i++ {
		values[i] = s.norm * s.tableau.Expect(s.numbers.String(strings[i]))
	}
	return values
}

func (s *state) Sample(qubits []int, keys []uint64) *shots.Table {
	numbered := make([]int, len(qubits))
	for i, q := range qubits {
		numbered[i] = s.numbers.Of(q)
	}
	if s.do(nil, s.translator.FinishAll()) {
		table, err := s.tableau.Sample(s.ctx, numbered, keys)
		if s.do(nil, err) {
			return table
		}
	}
	return shots.NewTable(len(keys), len(qubits))
}

func (s *state) Clone() (method.State, error) {
	clone := *s
	clone.tableau, clone.translator, s.spare = s.tableau.CopyTo(s.spare), s.translator.Clone(), nil
	return &clone, s.Err()
}

func (s *state) Flush() {}

func (s *state) Err() error {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	return s.err
}

func (s *state) Release() { s.spare, s.tableau = s.tableau, nil }
