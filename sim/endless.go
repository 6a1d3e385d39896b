package sim

import (
	"context"
	"errors"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/reduce"
)

// refuseEndlessLoop runs a few shots of just the operations that decide when the
// loops end, where those have far fewer qubits than the circuit. A loop that never
// ends then reaches its limit in seconds, however wide the rest is.
func refuseEndlessLoop(ctx context.Context, p *branch.Program, opts Options) error {
	const minQubits, maxQubits, saving, shots = 8, 16, 4, 8
	if !p.Loops || len(p.Used) < minQubits || !reduce.Has(p.Circuit, circuit.While) {
		return nil
	}
	control, _, err := compactCone(ctx, p.Circuit, nil)
	if err != nil || control.NumQubits > min(len(p.Used)-saving, maxQubits) {
		return err
	}
	t, err := newTask(ctx, input{program: control, opts: Options{Shots: min(opts.Shots, shots), Seed: opts.Seed, Threads: 1}}, Statevector, 0)
	if err == nil {
		_, err = branch.Sample(ctx, t.statevectorPlan(false, shots), branch.Request{})
	}
	// The run itself reports any other error, if one of its own shots meets it.
	if errors.Is(err, circuit.ErrEndless) {
		return err
	}
	return ctx.Err()
}
