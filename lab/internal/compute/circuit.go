package compute

import (
	"context"
	"maps"
	"slices"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/noise"
)

// Up to this width a run keeps its statevector without being asked.
const keptQubits = 20

// CircuitParams are the settings of a circuit's run.
type CircuitParams struct {
	Shots int `json:"shots"`
	Choice
	Precision   string         `json:"precision"`
	Inputs      map[string]any `json:"inputs,omitempty"`
	Observables Observables    `json:"observables,omitempty"`
	Noise       NoiseRules     `json:"noise,omitempty"`
	MaxBond     int            `json:"max_bond,omitempty"`
	Gradient    bool           `json:"gradient,omitempty"`
	// StoreStatevector is nil to let the circuit decide.
	StoreStatevector *bool `json:"store_statevector,omitempty"`
	StoreShots       bool  `json:"store_shots,omitempty"`
	// MeasuredQubits only notes what the source was written to measure.
	MeasuredQubits []int `json:"measured_qubits,omitempty"`
}

func (p CircuitParams) wantsState() bool { return p.StoreStatevector != nil && *p.StoreStatevector }

type circuitJob struct {
	params CircuitParams
	// written is the circuit as its author wrote it, and runs as the backend runs it.
	written, runs *circuit.Circuit
	options       sim.Options
	plan          *sim.Plan
	// program is set for a point of a sweep, which shares it with the others.
	program       *program
	derived       derivedJobs
	warnings      []string
	deviceSeconds float64
}

func prepareCircuit(task Task) (*Job, error) {
	var j circuitJob
	if err := Decode(task.Params, &j.params); err != nil {
		return nil, err
	}
	if err := j.compile(task); err != nil {
		return nil, err
	}
	return &Job{Memory: j.memory() + circuitMemory(&j, task), DeviceSeconds: j.deviceSeconds, Target: j.target(j.plan.Backend()), Run: j.run}, nil
}

// target names the backend as users know it, given the engine's.
func (j *circuitJob) target(engine string) string {
	if BackendOf(j.params.Backend).OnDevice {
		return j.params.Backend
	}
	return engine
}

func (j *circuitJob) memory() int64 {
	const countsBytes = 4 * maxCountsBytes // as text, in the results and in the reply
	return j.plan.Memory() + j.derived.memory() + min(countsBytes, 4*int64(j.params.Shots)*int64(max(j.written.NumBits, j.written.NumQubits)))
}

// compile fills in all of the job but its params.
func (j *circuitJob) compile(task Task) error {
	if j.program != nil {
		bound, err := j.program.bind(task.ctx, j.params.Inputs)
		if err != nil {
			return err
		}
		j.warnings = bound.warnings
		return j.prepare(task, bound.Circuit, bound.rules)
	}
	rules, options, err := j.params.readNoise(task)
	if err != nil {
		return err
	}
	if j.params.Gradient {
		options.MaxMemory /= gradientCopies
	}
	written, diagnostics, err := Compile(task.ctx, task.Source, options)
	if err != nil {
		return err
	}
	j.warnings = locateAll(diagnostics)
	return j.prepare(task, written, rules)
}

// readNoise returns the rules with their inputs' values, and the options to compile
// with, which leave out the inputs that only the rules have.
func (p CircuitParams) readNoise(task Task) ([]noise.Rule, qasm.Options, error) {
	reader, options := noiseReader{inputs: p.Inputs}, p.CompileOptions(task, p.Inputs)
	rules, err := reader.read(p.Noise)
	if err != nil || reader.named == nil {
		return rules, options, err
	}
	options.Inputs = maps.Clone(p.Inputs)
	maps.DeleteFunc(options.Inputs, func(name string, _ any) bool { return slices.Contains(reader.named, name) })
	for _, input := range qasm.NewTemplate(task.Source, options).Inputs(task.ctx, options.Inputs) {
		if value, ok := p.Inputs[input.Name]; ok {
			options.Inputs[input.Name] = value
		}
	}
	return rules, options, nil
}

// prepare plans the run of a compiled circuit.
func (j *circuitJob) prepare(task Task, written *circuit.Circuit, rules []noise.Rule) (err error) {
	p := j.params
	if p.Shots == 0 && len(p.Observables) == 0 && len(written.Results) == 0 {
		return badArgument("shots must be from 1 to 100000, not 0, unless there are observables")
	}
	j.written, j.runs, j.options = written, written, p.simOptions(task)
	j.options.Shots, j.options.Seed, j.options.Precision = p.Shots, task.Seed, sim.Precision(p.Precision)
	j.options.MaxBond, j.options.KeepShots, j.options.Packed = p.MaxBond, p.StoreShots, true
	if BackendOf(p.Backend).OnDevice {
		err = j.putOnDevice(task)
	} else {
		err = j.addNoise(rules)
		j.options.KeepState = p.wantsState() || err == nil && p.StoreStatevector == nil && j.keepsStateUnasked()
	}
	if err != nil {
		return err
	}
	if j.options.Observables, err = p.Observables.Parse(written); err != nil {
		return err
	}
	if err := j.prepareDerived(task, rules); err != nil {
		return err
	}
	j.plan, err = sim.Prepare(task.ctx, j.runs, j.options)
	return planRefusal(task.ctx, err)
}

func planRefusal(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return badArgument("%v", err)
}

func (j *circuitJob) addNoise(rules []noise.Rule) error {
	noisy, warnings, err := withNoise(j.written, rules, j.options.MaxMemory)
	j.runs, j.warnings = noisy, append(j.warnings, warnings...)
	return err
}

// keepsStateUnasked is false under noise, where one shot's state says little.
func (j *circuitJob) keepsStateUnasked() bool {
	return slices.Contains([]string{"", Auto, Simulator}, j.params.Backend) &&
		j.written.NumQubits <= min(keptQubits, j.options.MaxQubits) && !j.runs.Noisy()
}

func (j *circuitJob) simulate(ctx context.Context, progress func(float64)) (*sim.Result, error) {
	ran, err := runPlan(ctx, j.plan, progress)
	if err != nil || j.derived.unrotated == nil {
		return ran, err
	}
	before, err := runPlan(ctx, j.derived.unrotated, nil)
	if err != nil {
		return nil, err
	}
	ran.Expectations, ran.ExpectationErrors, ran.ExpectationsSampled = before.Expectations, before.ExpectationErrors, before.ExpectationsSampled
	ran.State, ran.FirstShot = before.State, before.FirstShot
	return ran, nil
}

// Ideal returns the exact distribution that a noisy run would have without its noise.
func Ideal(ctx context.Context, source string, params CircuitParams, maxOperations int) (map[string]float64, error) {
	_, options, err := params.readNoise(Task{ctx: ctx, Source: source})
	if err != nil {
		return nil, err
	}
	options.MaxOperations = maxOperations
	c, _, err := Compile(ctx, source, options)
	if err != nil {
		return nil, err
	}
	c.Walk(func(op *circuit.Op) { // the circuit is this call's own
		if op.Kind == circuit.Noise {
			op.Kind = circuit.Barrier
		}
	})
	return sim.Probabilities(ctx, c)
}
