package compute

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/qasm"
)

// A gradientJob is the gradient of one run.
type gradientJob struct {
	*objective
	at     *boundProgram
	inputs map[string]any
	bytes  int64
}

// prepareGradient plans to differentiate by the named inputs, or else by all real
// ones, those that only noise rules use included.
func (j *circuitJob) prepareGradient(task Task, observables Observables, names []string) (*gradientJob, error) {
	ctx, p := task.ctx, j.program
	if p == nil {
		p = newProgram(task, j.params)
	}
	at, err := p.bind(ctx, j.params.Inputs)
	if err != nil {
		return nil, err
	}
	free := p.template.Inputs(ctx, at.own)
	for _, name := range at.noisy {
		var value float64
		if json.Unmarshal([]byte(valueText(j.params.Inputs[name])), &value) == nil && !slices.Contains(inputNames(free), name) {
			free = append(free, qasm.Input{Name: name, Real: true, Size: 1, Values: []float64{value}})
		}
	}
	free = slices.DeleteFunc(free, func(input qasm.Input) bool { return !input.Real || names != nil && !slices.Contains(names, input.Name) })
	switch {
	case len(observables) == 0:
		return nil, badArgument(`a gradient is that of an observable: give one in observables, such as "Z0 Z1"`)
	case len(free) == 0:
		return nil, badArgument("a gradient needs an input of type float or angle: declare one, as in input float theta;")
	}
	g := &gradientJob{at: at, inputs: j.params.Inputs}
	g.objective, err = p.objective(at.Circuit, observables, free)
	if err == nil {
		g.seed = task.Seed
		g.bytes, err = g.memory(ctx, at, true)
	}
	return g, err
}

func (g *gradientJob) run(ctx context.Context, progress func(float64)) (*evaluation, error) {
	e, err := g.differentiate(ctx, g.at, g.inputs, elementsOf(g.free), progress)
	if err != nil {
		return nil, err
	}
	return e, g.checkFinite(e)
}

func (g *gradientJob) addTo(ctx context.Context, found *findings, keys []string, progress func(float64)) error {
	e, err := g.run(ctx, progress)
	if err != nil {
		return err
	}
	byKey := func(rows [][]float64) map[string]map[string]any {
		named := map[string]map[string]any{}
		for i, row := range rows {
			named[keys[i]] = byName(g.free, row)
		}
		return named
	}
	found.Gradients, found.GradientErrors, found.GradientMethod = byKey(e.slopes), byKey(e.slopeErrors), e.method
	found.arrays, found.warnings = append(found.arrays, g.arrays(e)...), append(found.warnings, e.caveats()...)
	return nil
}

// arrays has, for each input, an array with a row for each observable.
func (g *gradientJob) arrays(e *evaluation) (arrays []array.Array) {
	for i, rows := range [][][]float64{e.slopes, e.slopeErrors} {
		prefix, from := [2]string{"gradient_", "gradient_error_"}[i], 0
		for _, input := range g.free {
			var values []float64
			for _, row := range rows {
				values = append(values, row[from:][:input.Size]...)
			}
			from += input.Size
			if values != nil {
				arrays = append(arrays, array.Floats(prefix+input.Name, "", values, slices.Concat([]int{len(rows)}, input.Shape)...))
			}
		}
	}
	return arrays
}
