package compute

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/noise"
)

// maxInlineNumbers is the longest value that results hold. A longer one is an array.
const maxInlineNumbers = 64

// A ResultType is the value of one of Amazon Braket's result pragmas.
type ResultType struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Value any    `json:"value,omitempty"`
	// StandardError is set for an estimate. For a list it bounds that of each entry.
	StandardError float64 `json:"standard_error,omitempty"`
	// Array names the record's array of the value.
	Array string `json:"array,omitempty"`
}

// A resultJob finds the values of a circuit's result pragmas.
type resultJob struct {
	circuit *circuit.Circuit
	rules   []noise.Rule
	options sim.Options
	// observables has, for each result, those that its value follows from, and
	// gradients the job of an adjoint_gradient.
	observables []Observables
	gradients   []*gradientJob
	// statePlan is nil unless some result can be read from a pure state.
	statePlan *sim.Plan
	// bytes is the memory of the largest run, and valueBytes that of the long values.
	bytes, valueBytes int64
}

func resultRefusal(r circuit.Result, format string, args ...any) error {
	return &Refusal{Code: "INVALID_CIRCUIT", Message: fmt.Sprintf("line %d: the result %s ", r.Line, wording.Clip(r.Text, 60)) + fmt.Sprintf(format, args...)}
}

func (j *circuitJob) prepareResults(task Task, rules []noise.Rule) (*resultJob, error) {
	c := j.written
	job := &resultJob{circuit: c, rules: rules, options: j.options}
	job.options.KeepShots, job.options.KeepState, job.options.Observables = false, false, nil
	job.observables, job.gradients = make([]Observables, len(c.Results)), make([]*gradientJob, len(c.Results))
	pure := !j.runs.Noisy() && slices.Contains([]string{"", Auto, Simulator}, j.params.Backend) && c.NumQubits <= j.options.MaxQubits
	for i, r := range c.Results {
		var err error
		switch {
		case r.Type == "sample" || BackendOf(j.params.Backend).OnDevice:
		case r.Terms == nil:
			err = job.planState(task.ctx, r, pure)
		default:
			job.observables[i], err = job.observablesOf(r)
		}
		if err == nil && r.Type == "adjoint_gradient" && job.observables[i] != nil {
			job.gradients[i], err = j.prepareGradient(task, job.observables[i], r.Inputs)
		}
		if err != nil {
			return nil, err
		}
		if g := job.gradients[i]; g != nil {
			job.bytes = max(job.bytes, g.bytes)
		}
	}
	if BackendOf(j.params.Backend).OnDevice {
		job.circuit = &circuit.Circuit{Results: slices.DeleteFunc(slices.Clone(c.Results), func(r circuit.Result) bool { return r.Type != "sample" })}
		if len(job.circuit.Results) < len(c.Results) {
			j.warnings = append(j.warnings, "the device backend gives counts only, so result_types has only the results of type sample")
		}
		return job, nil
	}
	// Observables on every qubit take the most memory that any result can.
	plan, err := job.plan(task.ctx, Observables{job.everyQubit()})
	if err == nil {
		job.bytes = max(job.bytes, plan.Memory())
	}
	return job, err
}

func (job *resultJob) everyQubit() string {
	var qubits []int
	for _, r := range job.circuit.Results {
		_, observed := sumOf(r.Terms)
		qubits = slices.Concat(qubits, r.Qubits, observed)
	}
	slices.Sort(qubits)
	qubits = slices.Compact(qubits)
	return pauliSum{string(slices.Repeat([]byte{2}, len(qubits))): 1}.text(job.numbers(qubits))
}

// numbers returns the program's own numbers of some qubits.
func (job *resultJob) numbers(qubits []int) []int {
	own, numbers := job.circuit.QubitNumbers(), slices.Clone(qubits)
	for i := 0; i < len(qubits) && own != nil; i++ {
		numbers[i] = own[qubits[i]]
	}
	return numbers
}

// observablesOf returns a result's observable, and for a variance its square too.
func (job *resultJob) observablesOf(r circuit.Result) (Observables, error) {
	sum, qubits := sumOf(r.Terms)
	sums := []pauliSum{sum}
	if r.Type == "variance" {
		sums = append(sums, sum.times(sum))
	}
	var texts Observables
	for _, each := range sums {
		if each == nil {
			return nil, resultRefusal(r, "exceeds the limit of %d Pauli strings", maxPauliTerms)
		}
		texts = append(texts, each.text(job.numbers(qubits)))
	}
	return texts, nil
}

func (job *resultJob) plan(ctx context.Context, observables Observables) (*sim.Plan, error) {
	options := job.options
	for _, text := range observables {
		observable, err := sim.ParseObservableFor(text, job.circuit)
		if err != nil {
			return nil, badArgument("a result pragma: %v", err)
		}
		options.Observables = append(options.Observables, observable)
	}
	return planValues(ctx, job.circuit, job.rules, options)
}

func (job *resultJob) expect(ctx context.Context, observables Observables) (*sim.Result, error) {
	plan, err := job.plan(ctx, observables)
	if err != nil {
		return nil, err
	}
	return runPlan(ctx, plan, nil)
}

// run returns the values, and the arrays of those that are numbers. counted is
// the run whose counts the reply has.
func (job *resultJob) run(ctx context.Context, counted *sim.Result) (types []ResultType, arrays []array.Array, warnings []string, err error) {
	state, err := job.pureState(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	defer state.Release()
	observed, err := job.expectAll(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	for i, r := range job.circuit.Results {
		found := ResultType{Type: r.Type, Text: wording.Clip(r.Text, 200)}
		var value tensor
		switch r.Type {
		case "sample":
			found.Value = sampleOf(r.Terms[0], counted)
		case "adjoint_gradient":
			var e *evaluation
			e, err = job.gradients[i].run(ctx, func(float64) {})
			if err == nil {
				found.Value = map[string]any{"expectation": e.values[0], "gradient": byName(job.gradients[i].free, e.slopes[0])}
				value, warnings = tensor{numbers: e.slopes[0], shape: []int{len(e.slopes[0])}}, append(warnings, e.caveats()...)
				value.stderr = slices.Max(slices.Concat(append(e.slopeErrors, e.errors)...))
			}
		case "expectation", "variance":
			value = observed[i]
		default:
			value, err = job.ofState(ctx, r, state)
		}
		if err != nil {
			return nil, nil, nil, err
		}
		if value.numbers != nil {
			found.Array, found.StandardError = "result_"+strconv.Itoa(i), value.stderr
			arrays = append(arrays, value.array(found.Array))
		}
		found.finish(r, value)
		types = append(types, found)
	}
	if slices.ContainsFunc(types, func(t ResultType) bool { return t.StandardError > 0 }) {
		warnings = append(warnings, "some of result_types are estimates: each of those has a standard_error")
	}
	return types, arrays, warnings, nil
}

// finish gives a result its value, if that is short.
func (t *ResultType) finish(r circuit.Result, value tensor) {
	switch {
	case t.Value != nil:
	case r.Type == "amplitude":
		amplitudes := map[string][]float64{}
		for i, state := range r.States {
			amplitudes[state] = value.numbers[2*i:][:2]
		}
		t.Value = amplitudes
	case len(value.numbers) <= maxInlineNumbers:
		t.Value = shaped(value.numbers, value.shape)
	}
}

// expectAll finds every expectation and variance in one run.
func (job *resultJob) expectAll(ctx context.Context) ([]tensor, error) {
	var all Observables
	for i, observables := range job.observables {
		if job.gradients[i] == nil {
			all = append(all, observables...)
		}
	}
	if all == nil {
		return nil, nil
	}
	ran, err := job.expect(ctx, all)
	if err != nil {
		return nil, err
	}
	found, next := make([]tensor, len(job.observables)), 0
	for i, observables := range job.observables {
		if observables == nil || job.gradients[i] != nil {
			continue
		}
		value, stderr := ran.Expectations[next], ran.ExpectationErrors[next]
		if len(observables) == 2 {
			value, stderr = max(ran.Expectations[next+1]-value*value, 0), ran.ExpectationErrors[next+1]+2*math.Abs(value)*stderr
		}
		found[i], next = tensor{numbers: []float64{value}, stderr: stderr}, next+len(observables)
	}
	return found, nil
}

// sampleOf counts the shots by the eigenvalue that their outcome stands for.
func sampleOf(term circuit.Term, ran *sim.Result) map[string]int {
	products := slices.Repeat([]float64{term.Coefficient}, len(ran.Counts))
	for _, f := range term.Factors {
		eigenvalues := f.Eigenvalues()
		for row := 0; row < len(products) && f.Name != "i"; row++ {
			index := 0
			for i, bit := range f.KeyBits {
				if ran.Packed.Row(row).Get(bit) {
					index |= 1 << i
				}
			}
			products[row] *= eigenvalues[index]
		}
	}
	shots := map[string]int{}
	for row, product := range products {
		shots[ExpectationText(product, 0, 12)] += ran.Counts[row]
	}
	return shots
}

// A tensor is numbers in row-major order. A complex one has a last axis of two.
type tensor struct {
	numbers []float64
	shape   []int
	stderr  float64
}

func (t tensor) array(name string) array.Array {
	if t.shape == nil {
		return scalar(name, "", t.numbers[0])
	}
	return array.Floats(name, "", t.numbers, t.shape...)
}
