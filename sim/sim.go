// Package sim runs circuits: on a statevector or a density matrix, a stabilizer
// tableau, a list of amplitudes, or a matrix product state.
//
// A run simulates once and samples many times. Where a circuit measures midway
// or is noisy, its shots share a state until their results differ. Every random
// draw is a function of the seed, the shot and the event, so counts depend on
// neither the thread count nor the free memory.
package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/pauli"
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
	Shots int
	Seed  uint64
	// Precision applies to statevectors and density matrices. The rest use F64.
	Precision Precision
	// Threads limits the threads in use; 0 means GOMAXPROCS.
	Threads     int
	Observables []Observable
	// KeepState asks for Result.State.
	KeepState bool
	// Progress, if set, is told the share of the work that is done, at most
	// about 20 times a second and never from two goroutines at once.
	Progress func(done float64)

	// Backend is Auto or one of [Backends]. The empty name means Statevector.
	Backend string
	// FirstVersion asks for version 1 of the statevector, whose last bits differ from 12 qubits on.
	FirstVersion bool
	// MaxBond lets the backend mps truncate its bonds to that dimension.
	MaxBond int
	// MaxQubits is the widest statevector that Auto may choose; 0 means 28.
	MaxQubits int
	// MaxMemory, unless 0, is the most bytes that the caller can give. It bounds the
	// states whose size is not known before the run.
	MaxMemory int64
	// KeepShots asks for Result.Shots, and Packed for Result.Packed in place of
	// Result.Outcomes.
	KeepShots, Packed bool
}

// Run simulates a circuit. It returns the context's error soon after that is
// cancelled.
func Run(ctx context.Context, c *circuit.Circuit, opts Options) (*Result, error) {
	plan, err := Prepare(ctx, c, opts)
	if err != nil {
		return nil, err
	}
	return plan.Run(ctx, opts.Progress)
}

// Memory returns an upper bound on the bytes that Run needs at its peak, the
// result included.
func Memory(c *circuit.Circuit, opts Options) int64 {
	plan, err := Prepare(context.Background(), c, opts)
	if err != nil {
		return math.MaxInt64
	}
	return plan.Memory()
}

// A Plan is a run that has been checked and has not begun.
type Plan struct {
	program *branch.Program
	opts    Options
	runner  runner
}

// A runner simulates a circuit, or a part of one.
type runner interface {
	// memory bounds the bytes of the states. The shots' bits come on top.
	memory() int64
	run(ctx context.Context, progress func(float64)) (*output, error)
}

// Prepare does the part of [Run] that needs no state, so that a caller can wait
// for the memory in between.
func Prepare(ctx context.Context, c *circuit.Circuit, opts Options) (*Plan, error) {
	if err := opts.check(c); err != nil {
		return nil, err
	}
	if opts.Threads <= 0 {
		opts.Threads = runtime.GOMAXPROCS(0)
	}
	program, err := branch.Analyse(ctx, c)
	if err != nil {
		return nil, err
	}
	in := input{program: program, opts: opts, observables: make([]pauli.Sum, len(opts.Observables))}
	for i, observable := range opts.Observables {
		in.observables[i] = observable.terms
	}
	plan := &Plan{program: program, opts: opts}
	if opts.Backend == Auto {
		plan.runner, err = chooseRunner(ctx, in)
	} else {
		plan.runner, err = newTask(ctx, in, opts.Backend, 0)
	}
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// Backend names the backend that will run, or is Auto if only the run can tell.
func (p *Plan) Backend() string {
	if t, ok := p.runner.(*task); ok {
		return t.backend.Name
	}
	return Auto
}

// Memory is [Memory] for the plan's circuit and options.
func (p *Plan) Memory() int64 { return p.runner.memory() + resultBytes(p.program, p.opts) }

// Run is [Run] for the plan's circuit and options, with its own progress function.
func (p *Plan) Run(ctx context.Context, progress func(done float64)) (*Result, error) {
	if err := refuseEndlessLoop(ctx, p.program, p.opts); err != nil {
		return nil, err
	}
	out, err := p.runner.run(ctx, throttle(progress))
	if err != nil {
		return nil, err
	}
	return out.result(p.program, p.opts), nil
}

func (o Options) check(c *circuit.Circuit) error {
	switch {
	case c.NumQubits < 0:
		return fmt.Errorf("%d qubits is out of range", c.NumQubits)
	case o.Shots < 0 || o.Shots > math.MaxInt32:
		return fmt.Errorf("%d shots is out of range", o.Shots)
	case o.Precision != "" && o.Precision != F64 && o.Precision != F32:
		return fmt.Errorf("unknown precision %q: use f64 or f32", o.Precision)
	case o.MaxBond < 0:
		return fmt.Errorf("max_bond %d is out of range", o.MaxBond)
	case o.MaxBond > 0 && o.Backend != mpsName:
		return errors.New("max_bond allows an approximate result, which only the backend mps gives: name that backend, or leave max_bond out")
	}
	if widest := widestBackend(); c.NumQubits > widest {
		return fmt.Errorf("a circuit of %d qubits exceeds the limit of %d, which is the most that any backend takes", c.NumQubits, widest)
	}
	for _, observable := range o.Observables {
		if observable.qubits() > c.NumQubits {
			return fmt.Errorf("observable %.60q acts on qubit %d, which is out of range for %d qubits",
				observable, observable.qubits()-1, c.NumQubits)
		}
	}
	return nil
}

// Kernel names the arithmetic in use, such as "avx512", "avx2" or "portable". It is
// the best that the processor has, unless the variable QLAB_KERNEL names another;
// it is an error to name one that the processor lacks.
func Kernel() (string, error) {
	path, err := kernel.Choose()
	if err != nil {
		return "", err
	}
	return path.Name(), nil
}
