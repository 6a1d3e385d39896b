package compute

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/noise"
)

// A program is a task's source, compiled once for many values of its inputs.
type program struct {
	task     Task
	params   CircuitParams
	template *qasm.Template
	// declared has the names of its inputs, once noise rules have made them matter.
	declared     []string
	findDeclared sync.Once
}

func newProgram(task Task, params CircuitParams) *program {
	options := params.CompileOptions(task, nil)
	options.MaxMemory /= concurrentShare
	return &program{task: task, params: params, template: qasm.NewTemplate(task.Source, options)}
}

// A boundProgram is a program and its noise, with values for their inputs.
type boundProgram struct {
	*qasm.Binding
	rules []noise.Rule
	// own has the inputs that the source declares, and noisy names those that the rules use.
	own      map[string]any
	noisy    []string
	warnings []string
}

func (p *program) bind(ctx context.Context, inputs map[string]any) (*boundProgram, error) {
	reader := noiseReader{inputs: inputs}
	rules, err := reader.read(p.params.Noise)
	if err != nil {
		return nil, err
	}
	b := &boundProgram{rules: rules, own: inputs, noisy: reader.named}
	if b.noisy != nil {
		p.findDeclared.Do(func() { p.declared = inputNames(p.template.Inputs(ctx, inputs)) })
		b.own = maps.Clone(inputs)
		maps.DeleteFunc(b.own, func(name string, _ any) bool {
			return slices.Contains(b.noisy, name) && !slices.Contains(p.declared, name)
		})
	}
	var diagnostics []qasm.Diagnostic
	b.Binding, diagnostics = p.template.Bind(ctx, b.own)
	if b.Binding == nil { // it is invalid, or needs more than its share of the memory
		b.Binding = &qasm.Binding{}
		b.Circuit, diagnostics, err = Compile(ctx, p.task.Source, p.params.CompileOptions(p.task, b.own))
	}
	b.warnings = locateAll(diagnostics)
	return b, err
}

func inputNames(inputs []qasm.Input) (names []string) {
	for _, input := range inputs {
		names = append(names, input.Name)
	}
	return names
}

func locateAll(diagnostics []qasm.Diagnostic) (texts []string) {
	for _, d := range diagnostics {
		texts = append(texts, locate(d))
	}
	return texts
}

// unrotated returns the circuit whose state observables and results describe.
func unrotated(c *circuit.Circuit) *circuit.Circuit {
	if c.Unrotated != nil {
		return c.Unrotated
	}
	return c
}

// withNoise returns the circuit under noise rules. A maxMemory of 0 means no limit.
func withNoise(c *circuit.Circuit, rules []noise.Rule, maxMemory int64) (*circuit.Circuit, []string, error) {
	if len(rules) == 0 {
		return c, nil, nil
	}
	maxChannels := math.MaxInt
	if maxMemory > 0 {
		// The list is copied as it grows, and so holds each operation about three times.
		maxChannels = max(int(maxMemory/3/bytesPerOp)-len(c.Ops), 0)
	}
	noisy, warnings, err := noise.ApplyWithin(c, rules, maxChannels)
	if errors.Is(err, noise.ErrTooLong) {
		return nil, nil, &Refusal{Code: memory.Code, Message: fmt.Sprintf(
			"with its noise the circuit has more than %d operations, which exceeds the limit of %d MiB of memory: shorten it, or use fewer rules",
			len(c.Ops)+maxChannels, maxMemory>>20)}
	}
	if err != nil {
		return nil, nil, badArgument("%v", err)
	}
	return noisy, warnings, nil
}

// planValues plans a run for observables or the state.
func planValues(ctx context.Context, c *circuit.Circuit, rules []noise.Rule, options sim.Options) (*sim.Plan, error) {
	noisy, _, err := withNoise(unrotated(c), rules, options.MaxMemory)
	if err != nil {
		return nil, err
	}
	plan, err := sim.Prepare(ctx, noisy, options)
	return plan, planRefusal(ctx, err)
}

func runPlan(ctx context.Context, plan *sim.Plan, progress func(float64)) (*sim.Result, error) {
	ran, err := plan.Run(ctx, progress)
	return ran, simulationError(ctx, err)
}

func simulationError(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return &Refusal{Code: "SIMULATION_ERROR", Message: err.Error()}
}
