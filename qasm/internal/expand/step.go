package expand

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/sim/circuit"
)

// A Step is the [circuit.WideStep] of a call whose angles or powers depend on a
// measurement.
type Step struct {
	Call Call
	Line int32
	// Circuit names the qubits.
	Circuit *circuit.Circuit
}

// Run expands the call.
func (s *Step) Run(bits circuit.Bits) ([]circuit.Op, error) {
	e := Expander{Budget: &budget.Budget{Keep: budget.MaxOps}, Line: s.Line}
	err := e.Apply(&s.Call, bits)
	return e.Out, err
}

// Uses reports whether an angle or a power reads the bit.
func (s *Step) Uses(bit int) bool {
	uses := func(v classical.Value) bool { return v.Uses(bit) }
	return slices.ContainsFunc(s.Call.Params, uses) || slices.ContainsFunc(s.Call.Powers, uses)
}

// Qubits returns the call's qubits.
func (s *Step) Qubits() []int { return s.Call.Qubits }

// Touches returns the mask of the call's qubits below 64.
func (s *Step) Touches() (mask uint64) {
	for _, q := range s.Call.Qubits {
		mask |= 1 << q
	}
	return mask
}

// Measures returns false.
func (s *Step) Measures() bool { return false }

func (s *Step) String() string {
	return s.Call.Format(func(g *Gate) string { return g.Name }, s.Circuit.QubitName)
}
