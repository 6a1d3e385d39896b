package unitary

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/tableau"
	"github.com/qlab/qlab/sim/internal/vector"
)

const (
	// Tolerance is the difference in an amplitude that is put down to rounding.
	Tolerance = 1e-9
	// RandomStates is how many are tried. Each misses a row of W − e^(iφ) that has
	// the norm d with a chance of at most (Tolerance/d)², at any width.
	RandomStates = 2

	// maxMatrixQubits keeps a whole matrix within 16 MiB.
	maxMatrixQubits = 10
	// maxPhaseQubits is the widest Clifford circuit whose global phase is simulated.
	maxPhaseQubits = 20
)

// The ways of testing.
const (
	ByTableau      = "tableau"
	ByMatrix       = "matrix"
	ByRandomStates = "random_states"
)

// A Quotient is W = B†A for two lists of gates, on the qubits that those act on. A
// and B are the same up to a phase exactly if W is a multiple of the identity.
type Quotient struct {
	ops    []circuit.Op
	qubits numbering
}

// NewQuotient returns the gates of a, and then those that undo b.
func NewQuotient(a, b []*circuit.Op) *Quotient {
	w := &Quotient{qubits: numberQubits(nil, a, b), ops: make([]circuit.Op, 0, len(a)+len(b))}
	for _, op := range a {
		w.ops = append(w.ops, op.Renumber(w.qubits.of))
	}
	for _, op := range Inverse(b) {
		w.ops = append(w.ops, op.Renumber(w.qubits.of))
	}
	return w
}

// Inverse returns the gates that undo a list.
func Inverse(gates []*circuit.Op) []circuit.Op {
	ops := make([]circuit.Op, 0, len(gates))
	for _, op := range slices.Backward(gates) {
		inverse := *op
		inverse.Gate, inverse.Params = op.Gate.Inverse(op.Params)
		ops = append(ops, inverse)
	}
	return ops
}

// Qubits counts the qubits that W acts on.
func (w *Quotient) Qubits() int { return len(w.qubits) }

// A Finding is the result of testing a quotient.
type Finding struct {
	Method string
	// Phase is φ where W is e^(iφ), or NaN if it is not known.
	Phase float64
	// Witness is nil if W is a multiple of the identity.
	Witness *Witness
}

// A Witness is a state that W changes by more than a phase. The qubits in Ones are 1.
// Those in Together are in (|0…0⟩ + |1…1⟩)/√2, and the rest are 0.
type Witness struct {
	Ones, Together []int
	// Distance is the trace distance between the state and its image, or NaN if not known.
	Distance float64
}

// Memory bounds the bytes of Test.
func (w *Quotient) Memory(maxQubits int) int64 {
	bits := w.Qubits()
	switch {
	case bits > maxQubits:
		return tableau.Bytes(bits)
	case bits <= maxMatrixQubits:
		bits *= 2
	}
	return tableau.Bytes(bits) + vector.Bytes(bits, false) + vector.Overhead(vector.Config{Capacity: bits})
}

// IsClifford reports whether Test needs no statevector.
func (w *Quotient) IsClifford(ctx context.Context) bool {
	var translator clifford.Translator
	for i := range w.ops {
		if _, err := translator.Gate(&w.ops[i]); err != nil || i%256 == 0 && ctx.Err() != nil {
			return false
		}
	}
	return translator.FinishAll() == nil
}

// Test finds whether W is a multiple of the identity. Unless it is Clifford, W must
// have at most maxQubits, the widest statevector that Test uses.
func (w *Quotient) Test(ctx context.Context, maxQubits int, seed uint64) (Finding, error) {
	t, err := tableau.Of(ctx, w.Qubits(), w.ops)
	switch {
	case err == nil:
		found := Finding{Method: ByTableau, Phase: math.NaN(), Witness: w.cliffordWitness(t)}
		if found.Witness == nil && w.Qubits() <= min(maxQubits, maxPhaseQubits) {
			var phase complex128
			phase, _, err = w.probe(ctx, 0)
			found.Phase = cmplx.Phase(phase)
		}
		return found, err
	case !errors.Is(err, method.ErrUnsupported) || w.Qubits() > maxQubits:
		return Finding{}, err
	}
	return w.testAmplitudes(ctx, seed)
}

// NewOutputQuotient returns W = A·B†, which takes the final state of b to that of a.
func NewOutputQuotient(a, b []*circuit.Op) *Quotient {
	w := &Quotient{qubits: numberQubits(nil, a, b), ops: Inverse(b)}
	for _, op := range a {
		w.ops = append(w.ops, *op)
	}
	for i := range w.ops {
		w.ops[i] = w.ops[i].Renumber(w.qubits.of)
	}
	return w
}

// IsDiagonal reports whether W changes only phases. It is false for a W that is not
// Clifford and has more than maxQubits.
func (w *Quotient) IsDiagonal(ctx context.Context, maxQubits int, seed uint64) (bool, error) {
	t, err := tableau.Of(ctx, w.Qubits(), w.ops)
	if err != nil && w.Qubits() <= maxQubits {
		return w.keepsMagnitudes(ctx, seed)
	}
	for q := 0; err == nil && q < w.Qubits(); q++ {
		if changed, negative := t.Preimage(q, pauli.Z); negative || !slices.Equal(changed, pauli.String{{Qubit: q, Letter: pauli.Z}}) {
			return false, nil
		}
	}
	return err == nil, ctx.Err()
}

// cliffordWitness finds a Z or an X that W changes, and a product state with a
// value of it that the changed string does not have.
func (w *Quotient) cliffordWitness(t *tableau.Tableau) *Witness {
	for _, letter := range []pauli.Letter{pauli.Z, pauli.X} {
		for q := range w.qubits {
			changed, negative := t.Preimage(q, letter)
			own := pauli.Factor{Qubit: q, Letter: letter}
			if !negative && slices.Equal(changed, pauli.String{own}) {
				continue
			}
			witness := &Witness{Distance: math.NaN()}
			if letter == pauli.X {
				witness.Together = []int{w.qubits[q]}
			}
			others := slices.DeleteFunc(changed, func(f pauli.Factor) bool { return f == own })
			if !negative && !slices.ContainsFunc(others, func(f pauli.Factor) bool { return f.Letter != pauli.Z }) {
				witness.Ones = []int{w.qubits[others[0].Qubit]} // it has the same value where all these are 0
			}
			return witness
		}
	}
	return nil
}
