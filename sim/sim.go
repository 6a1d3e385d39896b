// Package sim runs circuits on a statevector.
//
// A run simulates once and samples many times. Where a circuit measures midway
// or is noisy, its shots travel together and part only where their results
// differ. Every random draw is a function of the seed, the shot and the event,
// so counts depend on neither the thread count nor the memory at hand.
package sim

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/vector"
)

// Precision is the width of an amplitude's real and imaginary parts.
type Precision string

// The empty Precision means F64.
const (
	F64 Precision = "f64"
	F32 Precision = "f32"
)

// Options says how to run a circuit.
type Options struct {
	// Shots may be 0 when only the state or expectations are wanted.
	Shots     int
	Seed      uint64
	Precision Precision
	// Threads limits the threads in use; 0 means GOMAXPROCS.
	Threads     int
	Observables []Observable
	// KeepState asks for Result.State.
	KeepState bool
	// Progress, if set, is told the share of the work that is done, at most
	// about 20 times a second and never from two goroutines at once.
	Progress func(done float64)
}

// A Result is what a run measured.
type Result struct {
	// Outcomes are sorted, with the first declared bit rightmost in each.
	Outcomes []string
	Counts   []int
	// Outputs counts the shots by value for each of the circuit's outputs.
	Outputs map[string]map[string]int
	// Expectations are those of Options.Observables before the final
	// measurements, weighted over every branch of the circuit.
	Expectations []float64
	// ExpectationsSampled says that the circuit has too many branches to follow
	// them all, so that Expectations are means over the shots and not exact.
	ExpectationsSampled bool
	// State is the state before the final measurements, if Options.KeepState
	// asked for it. The caller releases it.
	State *State
	// FirstShot says that the circuit measures midway or is noisy, so that
	// State is that of its first shot.
	FirstShot bool
}

// Run simulates a circuit. It returns the context's error soon after that is
// cancelled.
func Run(ctx context.Context, c *circuit.Circuit, opts Options) (*Result, error) {
	if err := opts.check(c); err != nil {
		return nil, err
	}
	p, err := analyse(ctx, c)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	if len(opts.Observables) > 0 && p.branches {
		result.Expectations, err = exactExpectations(ctx, p, opts)
		result.ExpectationsSampled = errors.Is(err, errTooManyBranches)
		if err != nil && !result.ExpectationsSampled {
			return nil, err
		}
	}
	if err := runShots(ctx, p, opts, result); err != nil {
		result.State.Release()
		return nil, err
	}
	return result, nil
}

func (o Options) check(c *circuit.Circuit) error {
	switch {
	case o.Shots < 0 || o.Shots > math.MaxInt32:
		return fmt.Errorf("%d shots is out of range", o.Shots)
	case o.Precision != "" && o.Precision != F64 && o.Precision != F32:
		return fmt.Errorf("unknown precision %q: use f64 or f32", o.Precision)
	}
	for _, observable := range o.Observables {
		if observable.qubits() > c.NumQubits {
			return fmt.Errorf("observable %q acts on qubit %d, which is out of range for %d qubits",
				observable, observable.qubits()-1, c.NumQubits)
		}
	}
	return nil
}

// Memory returns an upper bound on the bytes that Run needs at its peak, the
// result included.
func Memory(c *circuit.Circuit, opts Options) int64 {
	p, err := analyse(context.Background(), c)
	if err != nil {
		return math.MaxInt64
	}
	states := p.shotLayout(opts).bytes()
	if opts.KeepState && p.branches {
		states += vector.Bytes(p.active(), opts.Precision == F32)
	}
	if len(opts.Observables) > 0 && p.branches {
		states = max(states, p.exactLayout(opts).bytes())
	}
	return states + tallyBytes(p, opts.Shots)
}

// Kernel names the arithmetic in use: "avx512", "avx2" or "portable". It is the
// best that the processor has, unless the variable QLAB_KERNEL names another;
// it is an error to name one that the processor lacks.
func Kernel() (string, error) {
	path, err := kernel.Choose()
	if err != nil {
		return "", err
	}
	return path.Name(), nil
}
