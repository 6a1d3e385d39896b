package lab

import (
	"context"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/tutor"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// An Explanation is the reply of explain_circuit.
type Explanation = tutor.Explanation

// ExplainArgs are the arguments of explain_circuit.
type ExplainArgs struct {
	Circuit      string         `json:"circuit" help:"The OpenQASM 2 or 3 source text. Give this or experiment_id."`
	ExperimentID string         `json:"experiment_id" help:"A record whose circuit to explain."`
	Inputs       map[string]any `json:"inputs" help:"Values of the program's input declarations, by name."`
	Start        int            `json:"start" min:"0" help:"The first step to show. Step 0 is the state before any gate."`
	Steps        int            `json:"steps" min:"0" max:"1000" help:"How many steps to show; by default, as many as keep the reply small."`
	Limit        int            `json:"limit" min:"0" max:"1024" help:"Most amplitudes in each step, the largest ones (default 16)."`
	Seed         int64          `json:"seed" min:"0" max:"9007199254740991" help:"Decides the results of measurements made midway."`
}

// Explain steps through a circuit. It leaves no record.
func (l *Lab) Explain(ctx context.Context, args ExplainArgs) (*Explanation, error) {
	r, err := l.toExplain(ctx, &args)
	if err != nil {
		return nil, err
	}
	c, _, err := compute.Compile(ctx, r.Source, l.compileOptions(args.Inputs))
	if err != nil {
		return nil, AsError(err)
	}
	options := tutor.ExplainOptions{Start: args.Start, Steps: args.Steps, Terms: args.Limit, Seed: uint64(args.Seed)}
	var explanation *Explanation
	e, unknown := l.exercise(r.Type)
	if r.Kind == kindExercise && unknown == nil {
		explanation, err = e.Explain(ctx, c, r.Source, options)
	} else {
		explanation, err = tutor.Explain(ctx, c, options)
	}
	if err != nil && ctx.Err() == nil {
		return nil, refuse("SIMULATION_ERROR", "%v", err)
	}
	return explanation, err
}

// toExplain returns the record that is named, whose inputs then stand in for
// any not given, or else one that holds only the circuit.
func (l *Lab) toExplain(ctx context.Context, args *ExplainArgs) (*store.Record, error) {
	if (args.Circuit == "") == (args.ExperimentID == "") {
		return nil, refuse(codeInvalidArgument, "give one of circuit and experiment_id")
	}
	if args.Circuit != "" {
		return &store.Record{Source: args.Circuit}, nil
	}
	r, err := l.record(ctx, args.ExperimentID)
	if err != nil {
		return nil, err
	}
	if r.Source == "" {
		return nil, refuse(codeInvalidArgument, "record %s (%s) has no circuit to explain", r.ID, r.Type)
	}
	var frozen inputValues
	if args.Inputs == nil && decode(r.Params, &frozen) == nil {
		args.Inputs = frozen.Inputs
	}
	return r, nil
}

// An AnswerDraft is an answer as its editor shows it while it is being written.
type AnswerDraft struct {
	// Circuit is nil while the answer is invalid.
	Circuit     *circuit.Circuit
	Diagnostics []qasm.Diagnostic
	// State is what the answer leaves in the first case of its check, which Case puts
	// in words. It is nil if the answer cannot be run so, or leaves no one state.
	State *State
	Case  string
}

// ViewAnswer compiles an answer as check_exercise would. It grades nothing, and leaves no record.
func (l *Lab) ViewAnswer(ctx context.Context, exerciseID, source string) (*AnswerDraft, error) {
	e, err := l.exercise(exerciseID)
	if err != nil {
		return nil, err
	}
	var d AnswerDraft
	d.Circuit, source, d.Diagnostics = e.Compile(ctx, source)
	if d.Circuit != nil {
		limited, cancel := context.WithTimeout(ctx, maxDraftTime)
		defer cancel()
		d.State, d.Case = e.Preview(limited, d.Circuit, source)
	}
	return &d, ctx.Err()
}
