package tutor

import (
	"context"
	"encoding/json"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	// widestExplained is the most qubits whose steps are worked out.
	widestExplained = 20
	// explainWork bounds the amplitudes touched, summed over the steps.
	explainWork = 1 << 32

	diagramBytes, diagramWidth = 5000, 100
	defaultStepBytes           = 11_000
	stepTerms                  = 16
)

// ExplainOptions choose the steps to show.
type ExplainOptions struct {
	Start int    // the first step shown; step 0 is the state before any gate
	Steps int    // how many; 0 is as many as keep a reply small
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
	Step      int    `json:"step"`
	Line      int    `json:"line,omitempty"`
	Operation string `json:"operation"`
	State     *State `json:"state"`
	// Entangled lists the groups of qubits that have a state only together.
	Entangled [][]int `json:"entangled"`
}

// Explain runs c one operation at a time. Its final measurements are left out,
// so the last state shows their probabilities.
func Explain(ctx context.Context, c *circuit.Circuit, opts ExplainOptions) (*Explanation, error) {
	e := &Explanation{Qubits: qubitNames(c, firstQubits(c.NumQubits)), Steps: []Step{}}
	e.draw(c)
	if c.NumQubits == 0 || c.NumQubits > widestExplained {
		e.note("States are shown for circuits of 1 to %d qubits, and this has %d. run_circuit can return its statevector.", widestExplained, c.NumQubits)
		return e, nil
	}
	quiet := withoutFinalMeasurements(c)
	w := &walker{circuit: quiet, shot: quiet.Start(), state: basis(c.NumQubits, 0), dice: rand.New(rand.NewPCG(opts.Seed, 0)), last: Step{Operation: "start"}}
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
		if e.Diagram = qasm.Diagram(withOps(c, c.Ops[:shown]), diagramWidth); len(e.Diagram) <= diagramBytes || shown == 0 {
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
		full := opts.Steps == 0 && size > defaultStepBytes || opts.Steps > 0 && len(e.Steps) == opts.Steps
		if full && e.NextStart == 0 {
			e.Truncated, e.NextStart = true, w.last.Step
		}
		if !full && w.last.Step >= opts.Start {
			step, err := w.look(ctx)
			if err != nil {
				return err
			}
			text, _ := json.Marshal(step) // finite numbers and strings
			e.Steps, size = append(e.Steps, step), size+len(text)
		}
		if e.TotalSteps = w.last.Step + 1; w.last.Step >= explainWork>>max(w.circuit.NumQubits, 12) {
			e.Truncated = true
			e.note("The circuit is too long to follow beyond step %d.", w.last.Step)
			return nil
		}
		var err error
		if more, err = w.advance(ctx); err != nil {
			return err
		}
	}
	if !e.Truncated && len(e.Steps) > 0 {
		return nil
	}
	final, err := w.look(ctx)
	e.Final = &final
	return err
}

// A walker steps through one run. It puts gates off until their result is
// looked at, so that the engine gets many at once.
type walker struct {
	circuit *circuit.Circuit
	shot    *circuit.Shot
	dice    *rand.Rand
	state   vector
	pending []circuit.Op
	last    Step
	lastOp  *circuit.Op
	chance  bool
}

// advance takes the next operation, if there is one.
func (w *walker) advance(ctx context.Context) (bool, error) {
	op, err := w.shot.Next()
	for op != nil && op.Kind == circuit.Barrier {
		op, err = w.shot.Next()
	}
	if op == nil {
		return false, err
	}
	w.last, w.lastOp = Step{Step: w.last.Step + 1, Line: int(op.Line)}, op
	if w.pending = append(w.pending, *op); op.Kind == circuit.Apply && len(w.pending) < 4096 {
		return true, nil
	}
	b, err := w.flush(ctx)
	names := strings.Join(qubitNames(w.circuit, op.Qubits), ", ")
	switch {
	case err != nil:
		return false, err
	case op.Kind == circuit.Measure:
		bit, value := b.Bits.Get(op.Bit), 0
		if w.shot.Bits.Set(op.Bit, bit); bit {
			value = 1
		}
		w.last.Operation = fmt.Sprintf("measure %s gives %d (a %s chance)", names, value, percent(b.Probability))
	case op.Kind == circuit.Reset:
		w.last.Operation = "reset " + names
	}
	return true, nil
}

// flush applies the pending operations, and draws one of their branches.
func (w *walker) flush(ctx context.Context) (sim.Branch, error) {
	branches, err := sim.Branches(ctx, withOps(w.circuit, w.pending), w.state)
	if err != nil {
		return sim.Branch{}, err
	}
	chosen := branches[0]
	if len(branches) > 1 {
		if w.chance = true; w.dice.Float64() >= chosen.Probability {
			chosen = branches[1]
		}
	}
	w.state, w.pending = chosen.State, nil
	return chosen, nil
}

// look describes the last step taken.
func (w *walker) look(ctx context.Context) (Step, error) {
	if len(w.pending) > 0 {
		if _, err := w.flush(ctx); err != nil {
			return Step{}, err
		}
	}
	step := w.last
	if step.Operation == "" {
		step.Operation = strings.TrimSpace(gateName(w.lastOp) + " " + strings.Join(qubitNames(w.circuit, operands(w.lastOp)), ", "))
	}
	step.State, step.Entangled = w.state.describe(stepTerms), [][]int{}
	for _, group := range w.state.factors() {
		if bits.OnesCount(uint(group)) > 1 {
			step.Entangled = append(step.Entangled, qubitsOf(uint64(group)))
		}
	}
	slices.SortFunc(step.Entangled, slices.Compare)
	return step, ctx.Err()
}
