package compute

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// The ways to find a gradient, the best first.
const (
	byAdjoint     = "adjoint"
	byShifts      = "parameter_shift"
	byDifferences = "finite_differences"
)

// An objective is some observables as a function of a program's inputs.
type objective struct {
	*program
	// options has the observables, and no shots until they turn out to be estimates.
	options sim.Options
	// free lists the inputs to differentiate by.
	free []qasm.Input
	// runs counts the simulations, each of which has a seed of its own.
	runs    int
	seed    uint64
	sampled bool
}

// An evaluation is an objective at one point.
type evaluation struct {
	values, errors []float64
	// slopes has, for each observable, a derivative by each element of the free inputs.
	// slopeErrors is nil unless they are estimates.
	slopes, slopeErrors [][]float64
	// method found the slopes, and fallback says why no better one did.
	method, fallback string
	backend          string
}

func (p *program) objective(c *circuit.Circuit, observables Observables, free []qasm.Input) (*objective, error) {
	if BackendOf(p.params.Backend).OnDevice {
		return nil, badArgument("the device backend gives counts only, as hardware does: use the backend auto for observables and their gradients")
	}
	o := &objective{program: p, options: p.params.simOptions(p.task), free: free, seed: p.task.Seed}
	o.options.Precision, o.options.MaxBond, o.options.Packed = sim.Precision(p.params.Precision), p.params.MaxBond, true
	var err error
	o.options.Observables, err = observables.Parse(c)
	return o, err
}

// memory bounds the bytes of an evaluation near a point.
func (o *objective) memory(ctx context.Context, b *boundProgram, withSlopes bool) (int64, error) {
	options := o.options
	options.Shots = o.params.Shots
	plan, err := planValues(ctx, b.Circuit, b.rules, options)
	if err != nil {
		return 0, err
	}
	if adjoint, _ := o.adjoint(ctx, b); withSlopes && adjoint != nil {
		return max(plan.Memory(), adjoint.Memory()), nil
	}
	return plan.Memory(), nil
}

func (o *objective) nextSeed() uint64 {
	o.runs++
	return pointSeed(o.seed, o.runs)
}

// evaluate finds the values alone.
func (o *objective) evaluate(ctx context.Context, b *boundProgram, seed uint64) (*evaluation, error) {
	options := o.options
	options.Seed = seed
	if o.sampled {
		options.Shots = o.params.Shots
	}
	plan, err := planValues(ctx, b.Circuit, b.rules, options)
	if err != nil {
		return nil, err
	}
	ran, err := runPlan(ctx, plan, nil)
	if err != nil {
		return nil, err
	}
	if ran.ExpectationsSampled && !o.sampled {
		o.sampled = true
		return o.evaluate(ctx, b, seed)
	}
	return &evaluation{values: ran.Expectations, errors: ran.ExpectationErrors, backend: ran.Parts[0].Backend}, nil
}

// adjoint plans the adjoint method, or says why it does not apply.
func (o *objective) adjoint(ctx context.Context, b *boundProgram) (*sim.Gradient, string) {
	switch {
	case !b.Differentiable:
		return nil, "it uses an input other than in a gate's angle, as in a power or with a measured value"
	case len(b.rules) > 0:
		return nil, "it has noise"
	}
	adjoint, err := sim.PrepareGradient(ctx, unrotated(b.Circuit), b.Angles, o.options)
	if err != nil {
		return nil, err.Error()
	}
	return adjoint, ""
}

// differentiate finds the values and their slopes. b is bound to inputs, in which
// the free ones have the elements x.
func (o *objective) differentiate(ctx context.Context, b *boundProgram, inputs map[string]any, x []float64, progress func(float64)) (*evaluation, error) {
	adjoint, fallback := o.adjoint(ctx, b)
	if adjoint != nil {
		values, byAngle, err := adjoint.Run(ctx)
		e := &evaluation{values: values, errors: make([]float64, len(values)), method: byAdjoint, backend: Simulator}
		for _, derivatives := range byAngle {
			e.slopes = append(e.slopes, o.chain(b, derivatives))
		}
		return e, simulationError(ctx, err)
	}
	e, err := o.evaluate(ctx, b, o.nextSeed())
	if err != nil {
		return nil, err
	}
	e.method, e.fallback = byDifferences, fallback
	switch {
	case !b.Differentiable:
	case slices.ContainsFunc(o.free, func(input qasm.Input) bool { return slices.Contains(b.noisy, input.Name) }):
		e.fallback = "an input sets its noise"
	case repeatsAngle(b):
		e.fallback = "a loop that depends on a measurement repeats a gate with an input"
	default:
		e.method = byShifts
		return e, o.shift(ctx, b, e, progress)
	}
	return e, o.difference(ctx, inputs, x, e, progress)
}

// chain turns derivatives by the angles into those by the free inputs' elements.
func (o *objective) chain(b *boundProgram, byAngle []float64) (slopes []float64) {
	byInput := b.Chain(byAngle)
	for _, input := range o.free {
		slopes = append(slopes, byInput[input.Name]...)
	}
	return slopes
}

// repeatsAngle reports whether a shot may come to an angle more than once, so that
// shifting it would shift several gates.
func repeatsAngle(b *boundProgram) bool {
	repeated := map[*circuit.Op]bool{}
	unrotated(b.Circuit).Walk(func(op *circuit.Op) {
		if op.Kind == circuit.While {
			(&circuit.Circuit{Ops: op.Block.Body}).Walk(func(inner *circuit.Op) { repeated[inner] = true })
		}
	})
	return slices.ContainsFunc(b.Angles, func(angle circuit.Angle) bool { return repeated[angle.Op] })
}

// checkFinite refuses a derivative that does not exist, as that of sqrt at 0.
func (o *objective) checkFinite(e *evaluation) error {
	for _, slopes := range e.slopes {
		for _, input := range o.free {
			if slices.ContainsFunc(slopes[:input.Size], func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
				return badArgument("the derivative by input '%.60s' is not finite at its value", input.Name)
			}
			slopes = slopes[input.Size:]
		}
	}
	return nil
}

// caveats name a fall-back from the adjoint method.
func (e *evaluation) caveats() (warnings []string) {
	how := map[string]string{byShifts: "parameter shifts", byDifferences: "finite differences, which are approximate"}[e.method]
	if how != "" {
		warnings = append(warnings, fmt.Sprintf("the gradient is by %s: the adjoint method does not apply to this circuit, since %s", how, e.fallback))
	}
	return warnings
}

// byName gives a list of the free inputs' elements their names and shapes.
func byName(inputs []qasm.Input, elements []float64) map[string]any {
	named := make(map[string]any, len(inputs))
	for _, input := range inputs {
		named[input.Name], elements = shaped(elements[:input.Size], input.Shape), elements[input.Size:]
	}
	return named
}

func shaped(elements []float64, shape []int) any {
	if len(shape) == 0 {
		return elements[0] + 0
	}
	var rows []any
	for row := range slices.Chunk(elements, len(elements)/shape[0]) {
		rows = append(rows, shaped(row, shape[1:]))
	}
	return rows
}

func elementsOf(inputs []qasm.Input) (elements []float64) {
	for _, input := range inputs {
		elements = append(elements, input.Values...)
	}
	return elements
}
