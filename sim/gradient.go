package sim

import (
	"cmp"
	"context"
	"fmt"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/unitary"
	"github.com/qlab/qlab/sim/internal/vector"
)

// A Gradient is a run of the adjoint method that has been checked and has not
// begun. For each observable it takes a few runs' time and two states' memory,
// however many angles there are.
type Gradient struct {
	adjoint *unitary.Adjoint
	config  vector.Config
}

// PrepareGradient prepares to differentiate opts.Observables by angles of a
// circuit's built-in gates. Its error says why the adjoint method does not apply:
// it needs a statevector, and a circuit that is unitary up to its final measurements.
func PrepareGradient(ctx context.Context, c *circuit.Circuit, angles []circuit.Angle, opts Options) (*Gradient, error) {
	if err := opts.check(c); err != nil {
		return nil, err
	}
	if opts.Backend != "" && opts.Backend != Auto && opts.Backend != Statevector {
		return nil, fmt.Errorf("it runs on the backend %s", opts.Backend)
	}
	program, err := unitary.Follow(ctx, c)
	if err != nil {
		return nil, err
	}
	observables := make([]pauli.Sum, len(opts.Observables))
	for i, observable := range opts.Observables {
		observables[i] = observable.terms
	}
	g := &Gradient{adjoint: unitary.NewAdjoint(program, angles, observables)}
	if limit := opts.statevectorQubits(); g.adjoint.Qubits() > limit {
		return nil, fmt.Errorf("its %d qubits exceed the statevector's limit of %d", g.adjoint.Qubits(), limit)
	}
	g.config = g.adjoint.Config(vector.Config{Single: opts.Precision == F32, Threads: opts.Threads})
	if opts.MaxMemory > 0 && g.Memory() > opts.MaxMemory {
		return nil, fmt.Errorf("two of its states exceed the memory limit of %d MiB", opts.MaxMemory>>20)
	}
	return g, nil
}

// statevectorQubits is the widest statevector, with one qubit to spare.
func (o Options) statevectorQubits() int { return min(cmp.Or(o.MaxQubits, 28), vector.MaxQubits-1) }

// Memory returns an upper bound on the bytes that Run needs.
func (g *Gradient) Memory() int64 {
	return vector.Bytes(g.config.Capacity, g.config.Single) + vector.Overhead(g.config)
}

// Run returns each observable's expectation, and its derivative by each angle.
func (g *Gradient) Run(ctx context.Context) (values []float64, derivatives [][]float64, err error) {
	return g.adjoint.Run(ctx, g.config)
}
