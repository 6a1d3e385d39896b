package sim

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/unitary"
)

// An Equivalence says whether two circuits have the same unitary, up to a global
// phase, and the same final measurements.
type Equivalence struct {
	// Equivalent is nil if that could not be decided.
	Equivalent *bool
	// Method is "tableau", "matrix", "random_states" or "measurements", or "" if none applies.
	Method string
	// Reason says what was shown, with its bound, or why nothing was.
	Reason string
	// GlobalPhase, if known, is φ where the first circuit is e^(iφ) times the other.
	GlobalPhase    *float64
	Counterexample *Counterexample
	// SameOutcomes says that circuits which are not equivalent still have the same
	// distribution of outcomes for every input: they differ only in phases and swaps
	// before the final measurements, which transpilers remove.
	SameOutcomes bool
}

// A Counterexample is an input on which two circuits differ.
type Counterexample struct {
	// State is the input as a ket, with qubit 0 rightmost. It is empty for an input
	// that only Preparation describes.
	State string
	// Preparation makes the input from |0…0⟩.
	Preparation *circuit.Circuit
	// Distance, if known, is the trace distance between the circuits' states for it.
	Distance *float64
}

// A Comparison is a check of equivalence that has not begun.
type Comparison struct {
	qubits, maxQubits int
	seed              uint64
	gates             [2][]*circuit.Op
	// shared has the leading gates of both, if the quotient leaves them out.
	shared   []*circuit.Op
	quotient *unitary.Quotient
	// undecided says why there is no quotient.
	undecided string
	keys      [2][]keyBit
	mismatch  *keyMismatch
}

// PrepareComparison prepares to compare two circuits of one width. Of the options
// it uses Seed, MaxQubits and MaxMemory.
func PrepareComparison(ctx context.Context, c, other *circuit.Circuit, opts Options) (*Comparison, error) {
	if c.NumQubits != other.NumQubits {
		return nil, fmt.Errorf("the circuits have different widths, %d and %d qubits: declare the same qubits in both", c.NumQubits, other.NumQubits)
	}
	m := &Comparison{qubits: c.NumQubits, maxQubits: opts.statevectorQubits(), seed: opts.Seed}
	for opts.MaxMemory > 0 && m.maxQubits > 0 && 16<<m.maxQubits > opts.MaxMemory/2 {
		m.maxQubits--
	}
	for i, each := range []*circuit.Circuit{c, other} {
		each = each.WithMeasurements()
		program, err := unitary.Follow(ctx, each)
		if err == nil && len(program.Resets) > 0 {
			err = unitary.NotUnitary(program.Resets[0])
		}
		if err != nil {
			m.undecided = fmt.Sprintf("the %s circuit is not a unitary followed by measurements: %v", [2]string{"first", "other"}[i], err)
			return m, ctx.Err()
		}
		m.gates[i], m.keys[i] = program.Gates, keyBits(each, program)
	}
	m.mismatch = findMismatch(m.keys)
	m.chooseQuotient(ctx)
	return m, ctx.Err()
}

// chooseQuotient leaves out the gates that both circuits start and end with, if
// the whole is too wide.
func (m *Comparison) chooseQuotient(ctx context.Context) {
	a, b := m.gates[0], m.gates[1]
	testable := func() bool {
		m.quotient = unitary.NewQuotient(a, b)
		return m.quotient.Qubits() <= m.maxQubits || m.quotient.IsClifford(ctx)
	}
	if testable() {
		return
	}
	for len(a) > 0 && len(b) > 0 && sameGate(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	for len(a) > 0 && len(b) > 0 && sameGate(a[0], b[0]) {
		m.shared, a, b = append(m.shared, a[0]), a[1:], b[1:]
	}
	if !testable() {
		m.undecided = fmt.Sprintf("the circuits are not Clifford, and the parts in which they differ act on %d qubits, which exceeds the statevector's limit of %d",
			m.quotient.Qubits(), m.maxQubits)
		m.quotient = nil
	}
}

func sameGate(a, b *circuit.Op) bool {
	matrixA, targetsA, onesA, zerosA := a.Split()
	matrixB, targetsB, onesB, zerosB := b.Split()
	return slices.Equal(targetsA, targetsB) && slices.Equal(onesA, onesB) && slices.Equal(zerosA, zerosB) && slices.Equal(matrixA, matrixB)
}

// Memory returns an upper bound on the bytes that Run needs.
func (m *Comparison) Memory() int64 {
	if m.quotient == nil {
		return 0
	}
	return m.quotient.Memory(m.maxQubits)
}

// Run compares the circuits.
func (m *Comparison) Run(ctx context.Context) (*Equivalence, error) {
	if m.quotient == nil && m.mismatch != nil {
		return &Equivalence{Equivalent: new(false), Method: "measurements", Reason: m.mismatch.reason}, nil
	}
	if m.quotient == nil {
		return &Equivalence{Reason: m.undecided}, nil
	}
	found, err := m.quotient.Test(ctx, m.maxQubits, m.seed)
	if err != nil {
		return nil, err
	}
	e := &Equivalence{Equivalent: new(false), Method: found.Method}
	switch witness := found.Witness; {
	case witness != nil && witness.Distance < unitary.Tolerance/8:
		e.Equivalent, e.Reason = nil, fmt.Sprintf("the circuits differ by about %g, which cannot be told from rounding", unitary.Tolerance)
	case witness != nil:
		e.Reason, e.Counterexample = "the gates differ by more than a global phase", m.counterexample(witness, m.shared)
	case m.mismatch != nil:
		e.Method, e.Reason = "measurements", "the gates are equivalent, but "+m.mismatch.reason
		e.Counterexample = m.counterexample(&unitary.Witness{Ones: m.mismatch.ones, Distance: math.NaN()}, m.gates[0])
	default:
		e.Equivalent, e.Reason, e.GlobalPhase = new(true), proofs[found.Method], known(found.Phase)
	}
	if e.Counterexample != nil {
		e.SameOutcomes, err = m.sameOutcomes(ctx)
	}
	if e.SameOutcomes {
		e.Reason += "; they differ only in phases or swaps before the final measurements, so their counts agree for every input"
	}
	return e, err
}

var proofs = map[string]string{
	unitary.ByTableau: "the circuits act alike on every Pauli operator",
	unitary.ByMatrix:  fmt.Sprintf("the whole matrices agree to %g", unitary.Tolerance),
	unitary.ByRandomStates: fmt.Sprintf("every amplitude agrees to %g on %d random states; the chance of missing a difference of 1e-06 or more, in even one column, is at most %.0e",
		unitary.Tolerance, unitary.RandomStates, math.Pow(unitary.Tolerance/1e-6, 2*unitary.RandomStates)),
}

func known(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
}

// counterexample returns the input that some gates take to a witness.
func (m *Comparison) counterexample(w *unitary.Witness, gates []*circuit.Op) *Counterexample {
	c, key := circuit.New(m.qubits, 0), []byte(strings.Repeat("0", m.qubits))
	for _, q := range w.Ones {
		c.Add("x", nil, q)
		key[m.qubits-1-q] = '1'
	}
	first := string(key)
	for i, q := range w.Together {
		key[m.qubits-1-q] = '1'
		if i == 0 {
			c.Add("h", nil, q)
		} else {
			c.Add("cx", nil, w.Together[0], q)
		}
	}
	c.Ops = append(c.Ops, unitary.Inverse(gates)...)
	example := &Counterexample{Preparation: c, Distance: known(w.Distance)}
	switch {
	case len(gates) > 0:
	case len(w.Together) == 0:
		example.State = "|" + first + "⟩"
	default:
		example.State = "(|" + first + "⟩ + |" + string(key) + "⟩)/√2"
	}
	return example
}
