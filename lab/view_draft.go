package lab

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/tutor"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// A draft is simulated at every keystroke, so only while that is quick.
const (
	maxDraftQubits = 16
	maxDraftTime   = time.Second
)

// A Draft is a program as an editor shows it while it is being written.
type Draft struct {
	// Circuit is nil while the program is invalid.
	Circuit     *circuit.Circuit
	Diagnostics []qasm.Diagnostic
	// At is the step shown, of those from 0 to LastStep, and State is its state
	// drawn. Both are nil if the circuit cannot be followed.
	At       *tutor.Step
	LastStep int
	State    *StateView
	// Notes say how to read the state, or why there is none.
	Notes []string
}

// ViewDraft checks a program and draws its state after a step, or after the
// last if step is negative. It leaves no record.
func (l *Lab) ViewDraft(ctx context.Context, source string, inputs map[string]any, step int) (*Draft, error) {
	return l.ViewDraftAt(ctx, DraftQuery{Circuit: source, Inputs: inputs, Step: step})
}

// A DraftQuery is a program, and the place in one run of it to show.
type DraftQuery struct {
	Circuit string
	Inputs  map[string]any
	// Seed decides the measurements made midway.
	Seed uint64
	// Step is the last one if it is negative.
	Step int
	// Position, unless it is 0, chooses the step by its operation instead. It counts
	// top-level operations from 1, and Part counts from 0 those that one holds.
	Position, Part int
}

// ViewDraftAt is [Lab.ViewDraft] with more ways to choose the state.
func (l *Lab) ViewDraftAt(ctx context.Context, query DraftQuery) (*Draft, error) {
	var d Draft
	options := l.choose(compute.Auto).CompileOptions(compute.Task{MaxQubits: l.config.MaxQubits, MaxMemory: l.memory.Capacity()}, query.Inputs)
	d.Circuit, d.Diagnostics, _ = compute.Compile(ctx, query.Circuit, options) // the diagnostics say the same
	if d.Circuit == nil {
		return &d, ctx.Err()
	}
	if d.Circuit.NumQubits == 0 || d.Circuit.NumQubits > maxDraftQubits {
		d.Notes = []string{fmt.Sprintf("The state is shown as you type for 1 to %d qubits.", maxDraftQubits)}
		return &d, nil
	}
	limited, cancel := context.WithTimeout(ctx, maxDraftTime)
	defer cancel()
	explained, err := explainStep(limited, d.Circuit, query)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		d.Notes = []string{"The circuit takes too long to follow as you type: run it."}
	case err != nil:
		d.Notes = []string{"The circuit cannot run: " + err.Error()}
	default:
		d.show(explained)
	}
	return &d, ctx.Err()
}

func explainStep(ctx context.Context, c *circuit.Circuit, query DraftQuery) (_ *Explanation, err error) {
	options, done := tutor.ExplainOptions{Start: query.Step, Steps: 1, Terms: figure.MaxBars, Seed: query.Seed}, true
	if query.Position > 0 {
		if options.Start, done, err = tutor.Locate(ctx, c, query.Seed, query.Position, query.Part); err != nil {
			return nil, err
		}
	} else if query.Step < 0 {
		options.Start = math.MaxInt
	}
	explained, err := tutor.Explain(ctx, c, options)
	if err == nil && !done {
		explained.Notes = slices.Insert(explained.Notes, 0, "That operation is not a step of this run, so this is the state just before it.")
	}
	return explained, err
}

func (d *Draft) show(e *Explanation) {
	d.At, d.LastStep, d.Notes = e.Final, e.TotalSteps-1, e.Notes
	if len(e.Steps) > 0 {
		d.At = &e.Steps[0]
	}
	if d.At != nil {
		d.State = &StateView{chart(figure.Terms("Amplitudes", d.At.State)), d.At.State.Bloch}
	}
}
