package sim

import (
	"context"
	"errors"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/reduce"
)

// refuseEndlessLoop runs a few shots of just the operations that decide when the
// loops end, where those have few qubits. A loop that never ends then reaches its
// limit in seconds, however wide the rest is.
func refuseEndlessLoop(ctx context.Context, p *branch.Program, opts Options) error {
	// A cone is worth a run if it has at most tinyQubits, which the sparse backend does
	// fastest, or saves some qubits and has at most maxQubits.
	const tinyQubits, maxQubits, saving, maxShots = 3, 16, 4, 4
	if !p.Loops || !reduce.Has(p.Circuit, circuit.While) {
		return nil
	}
	control, _, err := compactCone(ctx, p.Circuit, nil)
	if err != nil || control.NumQubits > max(min(len(p.Used)-saving, maxQubits), tinyQubits) {
		return err
	}
	backend := Statevector
	if control.NumQubits <= tinyQubits {
		backend = sparseName
	}
	t, err := newTask(ctx, input{program: control, opts: Options{Shots: min(opts.Shots, maxShots), Seed: opts.Seed, Threads: 1}}, backend, 0)
	if err == nil {
		_, err = t.sample(ctx, false, nil)
	}
	// The run itself reports any other error, if one of its own shots meets it.
	if errors.Is(err, circuit.ErrEndless) {
		return err
	}
	return ctx.Err()
}
