package expand

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/sim/circuit"
)

// A Step is the [circuit.Step] of a call whose angles or powers depend on a
// measurement.
type Step struct {
	Call
	Line int32
	// Circuit names the qubits.
	Circuit *circuit.Circuit
}

// Run expands the call.
func (s *Step) Run(bits circuit.Bits) ([]circuit.Op, error) {
	e := Expander{Budget: Budget{Keep: MaxOps}, Line: s.Line}
	err := e.Apply(&s.Call, bits)
	return e.Out, err
}

// Uses reports whether an angle or a power reads the bit.
func (s *Step) Uses(bit int) bool {
	uses := func(v classical.Value) bool { return v.Uses(bit) }
	return slices.ContainsFunc(s.Params, uses) || slices.ContainsFunc(s.Powers, uses)
}

// Touches returns the mask of the call's qubits.
func (s *Step) Touches() (mask uint64) {
	for _, q := range s.Qubits {
		mask |= 1 << q
	}
	return mask
}

// Measures returns false.
func (s *Step) Measures() bool { return false }

func (s *Step) String() string {
	return s.Format(func(g *Gate) string { return g.Name }, s.Circuit.QubitName)
}
