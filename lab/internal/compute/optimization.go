package compute

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/minimize"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
)

const (
	// maxHistory bounds evaluations times parameters, which the record keeps.
	maxHistory = 1 << 23
	// maxDenseParameters bounds the methods that keep a matrix of the parameters.
	maxDenseParameters = 1000
)

var defaultEvaluations = map[string]int{minimize.LBFGS: 2000, minimize.NelderMead: 5000, minimize.CMAES: 1000, minimize.SPSA: 1000}

// An Observable is the argument observable, as text.
type Observable string

// Normalise takes the forms that one of [Observables] may have.
func (Observable) Normalise(value any) any {
	if list, ok := (Observables{}).Normalise(value).([]any); ok && len(list) == 1 {
		return list[0]
	}
	return value
}

// OptimizationParams are the settings of an optimization.
type OptimizationParams struct {
	Observable string         `json:"observable"`
	Initial    map[string]any `json:"initial,omitempty"`
	// Inputs are held fixed.
	Inputs         map[string]any `json:"inputs,omitempty"`
	Method         string         `json:"method,omitempty"`
	Maximize       bool           `json:"maximize,omitempty"`
	MaxEvaluations int            `json:"max_evaluations,omitempty"`
	Shots          int            `json:"shots"`
	Choice
	Noise NoiseRules `json:"noise,omitempty"`
}

// An Optimization is a search over a program's free inputs that has been checked.
type Optimization struct {
	// Memory is the most that Run will need, in bytes.
	Memory int64

	params    OptimizationParams
	objective *objective
	start     []float64
	History   History
}

// PrepareOptimization checks a task whose Params are OptimizationParams.
func PrepareOptimization(ctx context.Context, task Task) (*Optimization, error) {
	o := &Optimization{}
	if err := Decode(task.Params, &o.params); err != nil {
		return nil, err
	}
	params := o.params
	p := newProgram(task, CircuitParams{Shots: params.Shots, Choice: params.Choice, Noise: params.Noise})
	free, err := o.freeInputs(ctx, p)
	if err != nil {
		return nil, err
	}
	o.start = elementsOf(free)
	at, err := p.bind(ctx, o.inputsAt(free, o.start))
	if err != nil {
		return nil, err
	}
	o.objective, err = p.objective(at.Circuit, Observables{params.Observable}, free)
	if err != nil {
		return nil, err
	}
	_, noiseWarnings, err := withNoise(unrotated(at.Circuit), at.rules, task.MaxMemory)
	if err != nil {
		return nil, err
	}
	o.History.Header = HistoryHeader{Free: free, NumQubits: at.Circuit.NumQubits, Warnings: slices.Concat(noiseWarnings, relevant(at.warnings))}
	if err := o.checkSize(); err != nil {
		return nil, err
	}
	o.Memory, err = o.objective.memory(ctx, at, params.Method == "" || params.Method == minimize.LBFGS)
	o.Memory += 4 * 8 * int64(min(cmp.Or(params.MaxEvaluations, defaultEvaluations[minimize.NelderMead])*len(o.start), maxHistory))
	return o, err
}

// relevant leaves out the warning that an ansatz does not measure.
func relevant(warnings []string) []string {
	return slices.DeleteFunc(slices.Clone(warnings), func(text string) bool { return strings.Contains(text, "the program never measures") })
}

// freeInputs returns the real inputs that are not held fixed, at their first values.
func (o *Optimization) freeInputs(ctx context.Context, p *program) (free []qasm.Input, err error) {
	// Small angles keep a deep ansatz away from where all its slopes vanish.
	const spread = 0.1
	fixed, initial := o.params.Inputs, o.params.Initial
	random := rand.New(rand.NewPCG(p.task.Seed, 1))
	for _, input := range p.template.Inputs(ctx, overlay(fixed, initial)) {
		_, isFixed := fixed[input.Name]
		_, isGiven := initial[input.Name]
		switch {
		case isFixed && isGiven:
			return nil, badArgument("input '%s' is in both inputs, which holds it fixed, and initial: remove it from one", input.Name)
		case isFixed:
			continue
		case !input.Real:
			return nil, badArgument("input '%s' is not a float or an angle, so it cannot be optimized: give its value in inputs", input.Name)
		}
		for !isGiven && len(input.Values) < input.Size {
			input.Values = append(input.Values, spread*(1+random.Float64()))
		}
		free = append(free, input)
	}
	// Compiling with the values as they were given reports any that is invalid or unknown.
	given := overlay(fixed, initial)
	for _, input := range free {
		if _, ok := given[input.Name]; !ok {
			given[input.Name] = shaped(input.Values, input.Shape)
		}
	}
	if _, err := p.bind(ctx, given); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(initial)) {
		if !slices.Contains(inputNames(free), name) {
			return nil, badArgument("initial has '%.60s', which only the noise uses: give it in inputs", name)
		}
	}
	if len(free) == 0 {
		return nil, badArgument("the program has no free input to optimize: declare one, as in input float theta; " +
			"and give its start in initial, since a value in inputs is held fixed")
	}
	return free, nil
}

func (o *Optimization) checkSize() error {
	n := len(o.start)
	if method := o.params.Method; n > maxDenseParameters && (method == minimize.NelderMead || method == minimize.CMAES) {
		return badArgument("%d parameters exceed the limit of %d for %s: use lbfgs or spsa", n, maxDenseParameters, method)
	}
	if evaluations := max(o.params.MaxEvaluations, 100); evaluations*n > maxHistory {
		return badArgument("%s of %d parameters exceed the limit of %d numbers in a record: lower max_evaluations, or hold some inputs fixed",
			wording.Count(evaluations, "evaluation"), n, maxHistory)
	}
	return nil
}

func (o *Optimization) inputsAt(free []qasm.Input, x []float64) map[string]any {
	return overlay(o.params.Inputs, byName(free, x))
}

// Run searches. It calls saved after each evaluation, which History then has.
func (o *Optimization) Run(ctx context.Context, progress func(float64), saved func() error) (*Result, error) {
	h := &o.History
	if err := o.chooseMethod(ctx); err != nil {
		return nil, err
	}
	budget := cmp.Or(o.params.MaxEvaluations, min(defaultEvaluations[h.Header.Method], maxHistory/len(o.start)))
	// The search sees values from −1 to 1, so that its tolerances suit any units.
	centre, radius := o.objective.options.Observables[0].Range()
	scale := cmp.Or(radius, 1)
	if o.params.Maximize {
		scale = -scale
	}
	problem := minimize.Problem{Method: h.Header.Method, Start: o.start, MaxEvaluations: budget - 1, Seed: o.objective.task.Seed}
	problem.Evaluate = func(x, gradient []float64) (_ float64, err error) {
		defer contain(&err) // the search calls this on a goroutine of its own
		e, err := o.evaluate(ctx, x, gradient != nil, func(done float64) { progress((float64(h.Len()) + done) / float64(budget)) })
		if _, refused := errors.AsType[*Refusal](err); refused {
			h.add(x, math.NaN(), math.NaN())
			return 0, minimize.ErrUndefined
		}
		if err != nil {
			return 0, err
		}
		for i := range gradient {
			gradient[i] = e.slopes[0][i] / scale
		}
		progress(float64(h.Len()) / float64(budget))
		return (e.values[0] - centre) / scale, saved()
	}
	solution, err := minimize.Run(problem)
	if err != nil {
		return nil, err
	}
	// A fresh value is free of the luck that made an estimate the lowest.
	if _, err := o.evaluate(ctx, solution.X, false, nil); err != nil {
		return nil, err
	}
	return h.result(o.params, h.Len()-1, solution.Converged || radius == 0)
}

// chooseMethod tries the start, to learn whether values are exact.
func (o *Optimization) chooseMethod(ctx context.Context) error {
	header := &o.History.Header
	at, err := o.objective.bind(ctx, o.inputsAt(header.Free, o.start))
	if err == nil {
		_, err = o.objective.evaluate(ctx, at, o.objective.nextSeed())
	}
	header.Method = cmp.Or(o.params.Method, minimize.LBFGS)
	if !o.objective.sampled {
		return err
	}
	header.Method = cmp.Or(o.params.Method, minimize.SPSA)
	header.warn("the circuit has too many branches for exact values, so each is an estimate from " + wording.Count(o.params.Shots, "shot"))
	if header.Method == minimize.LBFGS || header.Method == minimize.NelderMead {
		header.warn(header.Method + " needs exact values, and may stop early on estimates: spsa and cma_es suit those")
	}
	return err
}

// evaluate adds a point to the history, unless the error is not nil.
func (o *Optimization) evaluate(ctx context.Context, x []float64, withSlopes bool, progress func(float64)) (e *evaluation, err error) {
	header := &o.History.Header
	inputs := o.inputsAt(header.Free, x)
	at, err := o.objective.bind(ctx, inputs)
	switch {
	case err != nil:
	case withSlopes:
		e, err = o.objective.differentiate(ctx, at, inputs, x, progress)
		if err == nil {
			err = o.objective.checkFinite(e)
		}
	default:
		e, err = o.objective.evaluate(ctx, at, o.objective.nextSeed())
	}
	if err != nil {
		return nil, err
	}
	header.Backend, header.GradientMethod = e.backend, cmp.Or(e.method, header.GradientMethod)
	header.warn(e.caveats()...)
	o.History.add(x, e.values[0], e.errors[0])
	return e, nil
}
