package compute

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// EquivalenceParams are the settings of a check of equivalence. The task's source
// is the first circuit.
type EquivalenceParams struct {
	Other  string         `json:"other"`
	Inputs map[string]any `json:"inputs,omitempty"`
	Choice
}

// EquivalenceResults is the Results of a check of equivalence.
type EquivalenceResults struct {
	// Equivalent is null if that could not be decided. Reason then says why.
	Equivalent *bool  `json:"equivalent" null:"true"`
	Method     string `json:"method"`
	Reason     string `json:"reason"`
	// GlobalPhase is φ in radians, where circuit is e^(iφ) times other.
	GlobalPhase    *float64        `json:"global_phase" null:"true"`
	Counterexample *Counterexample `json:"counterexample" null:"true"`
	// SameOutcomes marks circuits that differ only in what their final measurements cannot show.
	SameOutcomes bool     `json:"same_outcomes,omitempty"`
	NumQubits    int      `json:"num_qubits"`
	Warnings     []string `json:"warnings"`
}

// A Counterexample is an input on which two circuits differ.
type Counterexample struct {
	// Input is a ket with qubit 0 rightmost, unless only Preparation can describe it.
	Input string `json:"input,omitempty"`
	// Preparation is a program that makes the input.
	Preparation string `json:"preparation"`
	// Distance is the trace distance between the two circuits' states, and Fidelity is 1 − Distance².
	Distance *float64 `json:"distance,omitempty"`
	Fidelity *float64 `json:"fidelity,omitempty"`
}

// PrepareEquivalence checks a task whose Params are EquivalenceParams.
func PrepareEquivalence(ctx context.Context, task Task) (*Job, error) {
	var params EquivalenceParams
	if err := Decode(task.Params, &params); err != nil {
		return nil, err
	}
	circuits, warnings, err := params.compile(ctx, task)
	if err != nil {
		return nil, err
	}
	options := params.simOptions(task)
	options.Seed = task.Seed
	comparison, err := sim.PrepareComparison(ctx, circuits[0], circuits[1], options)
	if err != nil {
		return nil, planRefusal(ctx, err)
	}
	return &Job{Memory: comparison.Memory(), Run: func(ctx context.Context, _ func(float64)) (*Result, error) {
		found, err := comparison.Run(ctx)
		if err != nil {
			return nil, simulationError(ctx, err)
		}
		results := equivalenceResults(found)
		results.NumQubits, results.Warnings = circuits[0].NumQubits, warnings
		text, err := json.Marshal(results)
		return &Result{Summary: results.Verdict() + ": " + results.Reason, Results: text}, err
	}}, nil
}

// compile gives each circuit the inputs that it declares. One that neither does
// goes to both, so that it is refused.
func (p EquivalenceParams) compile(ctx context.Context, task Task) (circuits [2]*circuit.Circuit, warnings []string, err error) {
	sources, options := [2]string{task.Source, p.Other}, p.CompileOptions(task, nil)
	options.RenumberFrom, options.MaxMemory = 0, options.MaxMemory/2 // physical qubits must mean the same in both
	var declared [2][]string
	for i := 0; i < len(sources) && len(p.Inputs) > 0; i++ {
		declared[i] = inputNames(qasm.NewTemplate(sources[i], options).Inputs(ctx, p.Inputs))
	}
	warnings = []string{}
	for i, name := range [2]string{"circuit", "other"} {
		options.Inputs = maps.Clone(p.Inputs)
		maps.DeleteFunc(options.Inputs, func(name string, _ any) bool {
			return !slices.Contains(declared[i], name) && slices.Contains(declared[1-i], name)
		})
		var diagnostics []qasm.Diagnostic
		circuits[i], diagnostics, err = Compile(ctx, sources[i], options)
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			refusal.Message = "in " + name + ", " + refusal.Message
			for j := 0; j < len(refusal.Diagnostics) && i > 0; j++ { // or they would be shown in the first circuit's text
				if d := &refusal.Diagnostics[j]; d.File == "" {
					d.File = name
				}
			}
		}
		if err != nil {
			return circuits, nil, err
		}
		for _, warning := range relevant(locateAll(diagnostics)) {
			warnings = append(warnings, "in "+name+", "+warning)
		}
		if len(circuits[i].Results) > 0 {
			warnings = append(warnings, "in "+name+", result pragmas count only for the bases that they measure in")
		}
	}
	return circuits, warnings, nil
}

func equivalenceResults(found *sim.Equivalence) EquivalenceResults {
	const maxInput = 4096
	results := EquivalenceResults{Equivalent: found.Equivalent, Method: cmp.Or(found.Method, "none"), Reason: found.Reason, GlobalPhase: found.GlobalPhase}
	results.SameOutcomes = found.SameOutcomes
	if example := found.Counterexample; example != nil {
		results.Counterexample = &Counterexample{Input: wording.Clip(example.State, maxInput), Preparation: qasm.Print(example.Preparation), Distance: example.Distance}
		if d := example.Distance; d != nil {
			results.Counterexample.Fidelity = new(1 - *d**d)
		}
	}
	return results
}

// Verdict is Equivalent in words.
func (r EquivalenceResults) Verdict() string {
	switch {
	case r.Equivalent == nil:
		return "undecided"
	case *r.Equivalent:
		return "equivalent"
	}
	return "not equivalent"
}
