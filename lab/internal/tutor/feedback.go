package tutor

import (
	"context"
	"fmt"
	"math/cmplx"
	"strings"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// shownTerms is the most amplitudes or outcomes on each side of a Mismatch.
const shownTerms = 32

// A Mismatch is the first case that an answer gets wrong, as data to draw. It
// holds either the two states or the two sets of outcomes.
type Mismatch struct {
	// Case says in words what the answer was given; it is empty for |0…0⟩.
	Case  string `json:"case,omitempty"`
	Input *State `json:"input,omitempty"`
	// Qubits names the qubits of Expected, the rightmost in its kets first.
	Qubits   []string `json:"qubits,omitempty"`
	Expected *State   `json:"expected,omitempty"`
	// Actual is of the same qubits, under the global phase nearest Expected's.
	// When Entangled, those have no state of their own and it is of all qubits.
	Actual    *State `json:"actual,omitempty"`
	Entangled bool   `json:"entangled,omitempty"`
	// ExpectedOutcomes is absent when only a bound on one outcome is asked for.
	ExpectedOutcomes map[string]float64 `json:"expected_outcomes,omitempty"`
	ActualOutcomes   map[string]float64 `json:"actual_outcomes,omitempty"`
	// Fidelity is 1 for a right answer and 0 for one with nothing in common.
	Fidelity float64 `json:"fidelity"`
}

// report shows a failure as data and in words.
func (f *failure) report(c *circuit.Circuit) (*Mismatch, string) {
	m := &Mismatch{Case: f.describe(c), Fidelity: rounded(f.score)}
	if f.input != nil {
		m.Input = f.input.describe(shownTerms)
	}
	opening := "Not yet."
	if m.Case != "" {
		opening = "Not yet: it fails " + m.Case + "."
	}
	if f.got != nil {
		if f.got.width() != f.outcomes.width {
			return nil, "Not yet."
		}
		m.ExpectedOutcomes, m.ActualOutcomes = f.outcomes.exact.likeliest(shownTerms), f.got.likeliest(shownTerms)
		return m, fmt.Sprintf("%s\nExpected outcomes: %v\nYour outcomes:     %v", opening, f.outcomes, f.got)
	}
	actual := f.actual()
	m.Qubits, m.Expected = qubitNames(c, f.outputs), f.state.describe(shownTerms)
	if len(f.outputs) < c.NumQubits {
		opening += " What counts is the state of " + listed(m.Qubits) + "."
	}
	if len(f.branches) > 1 {
		opening += " " + branchText(c, f.branches[0])
	}
	remark := ""
	m.Entangled = actual == nil
	if m.Entangled {
		actual = f.branches[0].State
		remark = fmt.Sprintf(" on all %d qubits, with %s still entangled with the rest", c.NumQubits, listed(m.Qubits))
	} else if aligned := actual.alignedTo(f.state); !cmplxs.EqualApprox(aligned, actual, 1e-9) {
		actual, remark = aligned, " (global phase aside)"
	}
	m.Actual = actual.describe(shownTerms)
	return m, fmt.Sprintf("%s\nExpected: %v\nYours:    %v%s", opening, f.state, actual, remark)
}

// actual is the state of the outputs in the worst branch, if they have one.
func (f *failure) actual() vector { return vector(f.branches[0].State).part(f.outputs) }

// describe says what a trial gives the answer, to follow "it fails".
func (t *trial) describe(c *circuit.Circuit) string {
	var parts []string
	if t.input != nil {
		parts = append(parts, fmt.Sprintf("on the input %v", t.input))
		if len(t.inputs) < c.NumQubits {
			parts[0] += " in " + listed(qubitNames(c, t.inputs))
		}
	}
	if t.oracle != nil {
		parts = append(parts, "with the oracle for "+t.name)
	}
	if t.scenario != "" {
		parts = append(parts, "after "+t.scenario)
	}
	return strings.Join(parts, ", ")
}

func branchText(c *circuit.Circuit, b sim.Branch) string {
	outcome := c.Outcome(b.Bits)
	if has(c, circuit.Measure) && outcome != "" && len(outcome) <= maxOutcomeBits {
		return fmt.Sprintf("Your result depends on chance; in %s of runs the measured bits are %s, and then:", percent(b.Probability), outcome)
	}
	return fmt.Sprintf("Your result depends on chance; in %s of runs:", percent(b.Probability))
}

// passText says what a right answer was found to do.
func (k *check) passText(ctx context.Context, a attempt) string {
	t := &k.trials[0]
	switch {
	case k.hidden != nil:
		return fmt.Sprintf("Correct, with each of the %d hidden oracles.", len(k.hidden))
	case k.scenarios != nil:
		return fmt.Sprintf("Correct, on every input and in each of the %d scenarios.", len(k.scenarios))
	case k.goal == "protocol":
		return "Correct. Every state arrives intact, whatever any measurement gives."
	case k.rows == nil:
		return "Correct, on every input, superpositions included."
	case len(k.trials) > 1:
		return fmt.Sprintf("Correct, on each of the %d inputs.", len(k.trials))
	case t.state == nil:
		return fmt.Sprintf("Correct. The outcomes are: %v.", t.outcomes)
	}
	text := fmt.Sprintf("Correct. The state is %v.", t.state)
	branches, err := sim.Branches(ctx, a.unmeasured, t.start)
	if err == nil && len(branches) == 1 && len(t.state) == len(t.start) {
		theta := cmplx.Phase(cmplxs.Dot(t.state.placed(t.outputs, k.qubits), branches[0].State))
		if theta*theta > 1e-6 {
			text += fmt.Sprintf(" Yours is %v, which differs only by a global phase: no measurement can tell the two apart.",
				vector(branches[0].State))
		}
	}
	return text
}
