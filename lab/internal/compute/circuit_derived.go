package compute

import (
	"context"
	"slices"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/noise"
)

// Derived is what a run finds by further simulations of its circuit.
type Derived struct {
	// Gradients has, by each observable's key, a number or a list for each input.
	// GradientErrors has their standard errors, if they are estimates.
	Gradients      map[string]map[string]any `json:"gradients,omitempty"`
	GradientErrors map[string]map[string]any `json:"gradient_errors,omitempty"`
	// GradientMethod is adjoint, parameter_shift or finite_differences.
	GradientMethod string `json:"gradient_method,omitempty"`
	// ResultTypes has the values of the program's result pragmas.
	ResultTypes []ResultType `json:"result_types,omitempty"`
}

// derivedJobs are those simulations. Each may be nil.
type derivedJobs struct {
	gradient *gradientJob
	results  *resultJob
	// unrotated gives the observables and the state, where the run itself rotates
	// qubits into the bases of result pragmas.
	unrotated *sim.Plan
}

func (j *circuitJob) prepareDerived(task Task, rules []noise.Rule) (err error) {
	if j.params.Gradient {
		j.derived.gradient, err = j.prepareGradient(task, j.params.Observables, nil)
	}
	if err == nil && len(j.written.Results) > 0 {
		j.derived.results, err = j.prepareResults(task, rules)
	}
	if err == nil && j.written.Unrotated != nil && (j.options.KeepState || len(j.options.Observables) > 0) {
		options := j.options
		options.KeepShots, j.options.KeepState, j.options.Observables = false, false, nil
		j.derived.unrotated, err = planValues(task.ctx, j.written, rules, options)
	}
	return err
}

// memory is needed besides the run's own, which may still hold its state.
func (d derivedJobs) memory() (bytes int64) {
	if d.gradient != nil {
		bytes = d.gradient.bytes
	}
	if d.results != nil {
		bytes = max(bytes, d.results.bytes) + d.results.valueBytes
	}
	if d.unrotated != nil {
		bytes += d.unrotated.Memory()
	}
	return bytes
}

// A findings is a run with what is derived from it.
type findings struct {
	*sim.Result
	Derived
	arrays   []array.Array
	warnings []string
}

// find does all the job's simulations. The caller releases the state.
func (j *circuitJob) find(ctx context.Context, progress func(float64)) (*findings, error) {
	// A gradient takes most of the time.
	share, gradient := 1.0, j.derived.gradient
	if gradient != nil {
		share = 0.1
	}
	ran, err := j.simulate(ctx, func(done float64) { progress(share * done) })
	if err != nil {
		return nil, err
	}
	found := &findings{Result: ran}
	if j.derived.results != nil {
		found.ResultTypes, found.arrays, found.warnings, err = j.derived.results.run(ctx, ran)
	}
	if err == nil && gradient != nil {
		err = gradient.addTo(ctx, found, j.params.Observables.Keys(), func(done float64) { progress(share + (1-share)*done) })
	}
	if err != nil {
		ran.State.Release()
		return nil, err
	}
	found.warnings = slices.Concat(j.caveats(ran), found.warnings, j.warnings)
	return found, nil
}
