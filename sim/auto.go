package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/statevector"
)

// The limits of work are in method.Job's unit, about a nanosecond. Together they
// keep the refusal of a hopeless circuit to a few seconds.
const (
	maxMPSWork, maxSparseWork = 3e9, 1.5e9
	// The first try on the sparse backend may take quickWork, and quickOpWork more for
	// each operation: enough for a state of a few hundred amplitudes.
	quickWork, quickOpWork = 1e6, 4000

	defaultMaxQubits = 28
	// Up to smallQubits a statevector is so quick that nothing else is tried.
	smallQubits = 16
)

func (o Options) maxStatevector() int {
	return min(cmp.Or(o.MaxQubits, defaultMaxQubits), statevector.MaxQubits)
}

// chooseRunner is the backend Auto.
func chooseRunner(ctx context.Context, in input) (runner, error) {
	p := in.program
	switch fits := p.NumQubits <= in.opts.maxStatevector(); {
	case fits && (!p.Noisy() || in.opts.KeepState):
		return newTask(ctx, in, Statevector, 0)
	case in.opts.KeepState:
		return nil, fmt.Errorf("the statevector of %d qubits cannot be had, since that exceeds the limit of %d: ask for counts or observables",
			p.NumQubits, in.opts.maxStatevector())
	}
	if t, err := newTask(ctx, in, stabilizerName, 0); err == nil && in.opts.allowed(t.memory()) == t.memory() {
		return t, nil
	}
	if p.NumQubits <= min(smallQubits, in.opts.maxStatevector()) && len(p.Used) <= alwaysDensityQubits {
		return newTask(ctx, in, Statevector, 0)
	}
	return newProduct(ctx, in)
}

// A candidate is a backend to try, within a limit of work.
type candidate struct {
	backend string
	maxWork float64
}

// A trial runs a connected circuit on the first backend that can do it exactly.
type trial struct {
	input
	candidates []candidate
	// last is a statevector that is sure to succeed, or nil.
	last *task
}

func newTrial(ctx context.Context, in input) (runner, error) {
	t, qubits := &trial{input: in}, in.program.NumQubits
	mps, quick := float64(maxMPSWork), quickWork+quickOpWork*float64(len(in.program.Ops))
	if qubits <= in.opts.maxStatevector() {
		last, err := newTask(ctx, in, Statevector, 0)
		if err != nil || qubits <= smallQubits {
			return last, err
		}
		if in.opts.MaxMemory == 0 || last.memory() <= in.opts.MaxMemory {
			// The tries may cost a fraction of what the statevector would.
			t.last, mps = last, min(mps, statevectorOpWork(qubits)*float64(len(in.program.Ops))/8)
			quick = min(quick, mps)
		}
	}
	t.candidates = []candidate{{stabilizerName, 0}, {sparseName, quick}, {mpsName, mps}}
	if t.last == nil {
		t.candidates = append(t.candidates, candidate{sparseName, maxSparseWork})
	}
	return t, nil
}

func (t *trial) memory() int64 {
	if t.last != nil {
		return max(t.stateBudget(), t.last.memory())
	}
	return t.stateBudget()
}

func (t *trial) run(ctx context.Context, progress func(float64)) (*output, error) {
	reasons := map[string]error{}
	for _, c := range t.candidates {
		attempt, err := newTask(ctx, t.input, c.backend, int64(c.maxWork))
		var out *output
		if err == nil {
			out, err = attempt.run(ctx, progress)
		}
		if !errors.Is(err, method.ErrUnsupported) && !errors.Is(err, method.ErrTooLarge) {
			return out, err
		}
		reasons[c.backend] = err
	}
	if t.last != nil {
		return t.last.run(ctx, progress)
	}
	return nil, t.refusal(reasons)
}

func (t *trial) refusal(reasons map[string]error) error {
	why := []string{fmt.Sprintf("%s: that exceeds its limit of %d qubits", Statevector, t.opts.maxStatevector())}
	if t.program.NumQubits <= t.opts.maxStatevector() {
		why[0] = Statevector + ": its state exceeds the memory limit"
	}
	for _, b := range backends {
		if err := reasons[b.Name]; err != nil {
			why = append(why, b.Name+": "+err.Error())
		}
	}
	return fmt.Errorf("no backend can run these %d connected qubits exactly within the limits of auto. %s. "+
		"Try the backend mps with max_bond, which approximates and says how much fidelity it lost; "+
		"or name mps or sparse, which then run without a limit of work", t.program.NumQubits, strings.Join(why, "; "))
}
