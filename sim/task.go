package sim

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/statevector"
)

// An input is a circuit, or a part of one, with what is wanted of it.
type input struct {
	program     *branch.Program
	opts        Options
	observables []pauli.Sum
}

// A task runs an input on one backend.
type task struct {
	input
	backend *Backend
	// rewritten is the program in the form that the backend prefers.
	rewritten *branch.Program
	maxWork   int64
	// cone is set if the observables need a run of their own.
	cone *cone
}

func newTask(ctx context.Context, in input, name string, maxWork int64) (*task, error) {
	backend, err := lookupBackend(name)
	switch {
	case err != nil:
		return nil, err
	case in.program.NumQubits > backend.MaxQubits:
		return nil, tooLarge(fmt.Sprintf("a circuit of %d qubits exceeds the limit of %d on %s", in.program.NumQubits, backend.MaxQubits, backend.Name))
	case in.opts.KeepState && backend.method != nil:
		return nil, fmt.Errorf("the backend %s holds no statevector: use %s, or ask for observables", backend.Name, Statevector)
	}
	t := &task{input: in, backend: backend, rewritten: in.program, maxWork: maxWork}
	if rewriter, ok := backend.method.(method.Rewriter); ok {
		c, err := rewriter.Rewrite(ctx, in.program.Circuit)
		if err != nil {
			return nil, err
		}
		if t.rewritten, err = branch.Analyse(ctx, c); err != nil {
			return nil, err
		}
	}
	if len(in.observables) > 0 && in.program.Branches() {
		if backend.Name == stabilizerName {
			in.program = t.rewritten // the cone could cut a run of gates that is Clifford only as a whole
		}
		t.cone, err = newCone(ctx, in)
	}
	return t, err
}

// tooLarge is method.ErrTooLarge in other words.
type tooLarge string

func (e tooLarge) Error() string { return string(e) }
func (tooLarge) Unwrap() error   { return method.ErrTooLarge }

func (t *task) memory() int64 {
	bytes := planBytes(t.shotPlan())
	if t.opts.KeepState && t.program.Branches() {
		bytes += t.statevector(false).StateBytes()
	}
	if t.cone != nil && !t.sharesExactly() {
		bytes = max(bytes, t.exactBytes())
	}
	return bytes
}

// sharesExactly reports whether the shots' one state gives the exact expectations.
func (t *task) sharesExactly() bool {
	return t.cone == nil || t.usesDensity() && t.program.Measures == 0 && !t.program.Loops && !t.cone.noisyFinals
}

func (t *task) run(ctx context.Context, progress func(float64)) (*output, error) {
	var known *expectations
	if !t.sharesExactly() {
		var err error
		if known, err = t.expectApart(ctx); err != nil {
			return nil, err
		}
	}
	if known != nil && t.opts.Shots == 0 && !t.opts.KeepState {
		return &output{expectations: *known, parts: t.parts(known.method)}, nil
	}
	out, err := t.sample(ctx, known == nil && len(t.observables) > 0, progress)
	switch {
	case err != nil:
		return nil, err
	case known != nil:
		out.values, out.errors, out.sampled = known.values, known.errors, known.sampled
	case t.sharesExactly():
		out.errors, out.sampled = nil, false
		fallthrough
	default:
		out.allowForTruncation(t)
	}
	return out, nil
}

// sample runs the shots, and with means averages the observables over them.
func (t *task) sample(ctx context.Context, means bool, progress func(float64)) (*output, error) {
	if out, err := t.sampleWhole(ctx, means, progress); out != nil || err != nil {
		return out, err
	}
	plan, out := t.shotPlan(), &output{parts: t.parts("trajectories")}
	request := branch.Request{InOrder: t.opts.KeepShots, Means: means, Progress: progress}
	if t.usesDensity() {
		out.parts = t.parts("density_matrix")
	} else if t.opts.KeepState {
		request.KeepFirst = func(state method.State) { out.state = t.keep(state) }
	}
	samples, err := branch.Sample(ctx, plan, request)
	if err == nil && t.opts.KeepState && out.state == nil {
		// A density matrix has no statevector, so follow one shot by itself.
		plan = t.statevectorPlan(false, 0)
		plan.Job.Shots = 0
		_, err = branch.Sample(ctx, plan, branch.Request{KeepFirst: func(state method.State) { out.state = t.keep(state) }})
	}
	if err != nil {
		out.state.Release()
		return nil, err
	}
	out.table, out.counts, out.firstShot = samples.Table, samples.Counts, samples.Collapsed || t.program.Channels > 0
	out.expectations = expectations{values: samples.Means, errors: samples.Errors, sampled: means, chain: samples.Chain}
	return out, nil
}

// sampleWhole returns nil if the backend leaves the circuit to the branching walk.
func (t *task) sampleWhole(ctx context.Context, means bool, progress func(float64)) (*output, error) {
	sampler, ok := t.backend.method.(method.Sampler)
	if !ok {
		return nil, nil
	}
	job := t.job(t.stateBudget())
	if t.rewritten.Implicit {
		job.Circuit = job.Circuit.WithMeasurements()
		job.Finals = job.Circuit.FinalMeasurements()
	}
	if progress != nil {
		job.Progress = progress
	}
	if !means {
		job.Observables = nil
	}
	samples, err := sampler.Sample(ctx, job)
	if err != nil || samples == nil || means && samples.Expectations == nil {
		return nil, err
	}
	found := expectations{values: samples.Expectations, errors: samples.Errors, sampled: samples.Errors != nil}
	return &output{table: samples.Table, expectations: found, parts: t.parts("frames")}, nil
}

func (t *task) keep(first method.State) *State {
	state := first.(*statevector.Pure)
	if t.program.Channels > 0 {
		state.Normalise()
	}
	state.Settle()
	return &State{qubits: t.program.NumQubits, vector: state.Vector}
}

// parts names the backend, and for a circuit with noise channels how it ran those.
func (t *task) parts(noisyMethod string) []Part {
	part := Part{Backend: t.backend.Name, Version: t.backend.Version, Method: t.backend.SimulationType, Qubits: t.program.NumQubits}
	if t.opts.FirstVersion {
		part.Version = 1
	}
	if t.program.Channels > 0 {
		part.Method = noisyMethod
	}
	return []Part{part}
}
