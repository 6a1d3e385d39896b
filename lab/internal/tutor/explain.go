package tutor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	// maxExplainedQubits is the most qubits whose steps are worked out.
	maxExplainedQubits = 20

	diagramBytes, diagramWidth = 5000, 100
	defaultStepBytes           = 11_000
	maxStepBytes               = 4 << 20
	defaultTerms               = 16
)

// ExplainOptions choose the steps to show.
type ExplainOptions struct {
	Start int    // the first step shown; step 0 is the state before any gate
	Steps int    // how many; 0 is as many as keep a reply small
	Terms int    // the most amplitudes in a step; 0 is 16
	Seed  uint64 // decides the measurements made midway
}

// An Explanation follows one run of a circuit.
type Explanation struct {
	Diagram string   `json:"diagram"`
	Qubits  []string `json:"qubits"` // the rightmost in a ket first
	Steps   []Step   `json:"steps"`
	// Final is the last step, when Steps stops short of it.
	Final      *Step    `json:"final,omitempty"`
	TotalSteps int      `json:"total_steps"`
	Truncated  bool     `json:"truncated"`
	NextStart  int      `json:"next_start,omitempty"`
	Notes      []string `json:"notes,omitempty"`
}

// A Step is one operation and the state after it.
type Step struct {
	Step int `json:"step"`
	Line int `json:"line,omitempty"`
	// Position counts the circuit's top-level operations from 1, to find the
	// step in a drawing. It is 0 where that is not known.
	Position  int    `json:"position,omitempty"`
	Operation string `json:"operation"`
	State     *State `json:"state"`
	// Entangled lists the groups of qubits that have a state only together.
	Entangled [][]int `json:"entangled"`
}

// Explain runs c one operation at a time. Its final measurements are left out,
// so the last state shows their probabilities.
func Explain(ctx context.Context, c *circuit.Circuit, opts ExplainOptions) (*Explanation, error) {
	return explainFrom(ctx, c, nil, opts)
}

// Explain follows an answer that compiled to c as the checker ran it: on the
// first case that it gets wrong, or else on the first case of all.
func (e *Exercise) Explain(ctx context.Context, c *circuit.Circuit, source string, opts ExplainOptions) (*Explanation, error) {
	k, err := e.check()
	if err != nil {
		return nil, err
	}
	checked, _ := k.prepare(ctx, c, source)
	if checked == nil {
		return Explain(ctx, c, opts)
	}
	timed, cancel := context.WithTimeout(ctx, maxCheckTime)
	defer cancel()
	t := &k.trials[0]
	f, err := k.firstFailure(timed, k.newAttempt(checked))
	if f != nil && err == nil {
		t = f.trial
	}
	explanation, err := explainFrom(ctx, withOracle(checked, t.oracle), t.start, opts)
	given := t.describe(c)
	if err == nil && given != "" {
		explanation.note("This is your answer to %s as the checker runs it, %s.", e.ID, given)
	}
	return explanation, err
}

// Preview returns the state that an answer leaves in the first case of the check,
// before its final measurements, and says in words what that case gives it. The
// state is nil if the answer cannot be run so, or if it depends on chance.
func (e *Exercise) Preview(ctx context.Context, c *circuit.Circuit, source string) (state *State, given string) {
	k, err := e.check()
	if err != nil {
		return nil, ""
	}
	checked, _ := k.prepare(ctx, c, source)
	if checked == nil {
		return nil, ""
	}
	t := &k.trials[0]
	branches, err := sim.Branches(ctx, withOracle(withoutFinalMeasurements(checked), t.oracle), t.start)
	if err != nil || len(branches) != 1 {
		return nil, ""
	}
	return vector(branches[0].State).describe(defaultTerms), t.describe(c)
}

func explainFrom(ctx context.Context, c *circuit.Circuit, start vector, opts ExplainOptions) (*Explanation, error) {
	e := &Explanation{Qubits: qubitNames(c, firstQubits(c.NumQubits)), Steps: []Step{}}
	e.draw(c)
	if c.NumQubits == 0 || c.NumQubits > maxExplainedQubits {
		e.note("States are shown for circuits of 1 to %d qubits, and this has %d. run_circuit can return its statevector.",
			maxExplainedQubits, c.NumQubits)
		return e, nil
	}
	if start == nil {
		start = basis(c.NumQubits, 0)
	}
	w := newWalker(c, start, opts.Seed)
	if err := e.follow(ctx, w, opts); err != nil {
		return nil, err
	}
	if w.chance {
		e.note("The circuit measures or resets midway, so this is one of its possible runs. Another seed may show another.")
	}
	if has(c, circuit.Measure) {
		e.note("Final measurements are not applied: each outcome's chance is its probability in the last state.")
	}
	return e, nil
}

func (e *Explanation) note(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

// draw keeps the diagram small by leaving out the end of a long circuit.
func (e *Explanation) draw(c *circuit.Circuit) {
	shown := min(len(c.Ops), 256)
	for ; ; shown = shown * 2 / 3 {
		e.Diagram = qasm.Diagram(withOps(c, c.Ops[:shown]), diagramWidth)
		if len(e.Diagram) <= diagramBytes || shown == 0 {
			break
		}
	}
	e.Diagram = strings.ToValidUTF8(e.Diagram[:min(len(e.Diagram), diagramBytes)], "")
	if shown < len(c.Ops) {
		e.note("The diagram shows the first %d of %d operations.", shown, len(c.Ops))
	}
}

func (e *Explanation) follow(ctx context.Context, w *walker, opts ExplainOptions) error {
	size := 0
	for more := true; more; {
		full := size > defaultStepBytes
		if opts.Steps > 0 {
			full = len(e.Steps) == opts.Steps || size > maxStepBytes
		}
		if full && e.NextStart == 0 {
			e.Truncated, e.NextStart = true, w.last.Step
		}
		if !full && w.last.Step >= opts.Start {
			step, err := w.describe(ctx, cmp.Or(opts.Terms, defaultTerms))
			if err != nil {
				return err
			}
			text, _ := json.Marshal(step) // finite numbers and strings
			e.Steps, size = append(e.Steps, step), size+len(text)
		}
		e.TotalSteps = w.last.Step + 1
		if w.exhausted() {
			e.Truncated = true
			e.note("The circuit is too long to follow beyond step %d.", w.last.Step)
			return nil
		}
		var err error
		more, err = w.advance(ctx)
		if err != nil {
			return err
		}
	}
	if !e.Truncated && len(e.Steps) > 0 {
		return nil
	}
	final, err := w.describe(ctx, cmp.Or(opts.Terms, defaultTerms))
	e.Final = &final
	return err
}
