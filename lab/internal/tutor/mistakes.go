package tutor

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/sim/circuit"
)

// A mistake is a mistake that has a name.
type mistake struct{ name, text string }

// maxFixedOperations is the size of the largest answer in which a mistake is looked for.
const maxFixedOperations = 80

// fixable reports whether an answer is small enough to be run again for each
// fix. Every measurement or reset may double the cost of a run.
func (k *check) fixable(a attempt) bool {
	const maxForks = 8
	c, operations, forks := a.unmeasured, 0, 0
	if k.outcomeWidth() > 0 {
		c = a.whole
	}
	c.Walk(func(op *circuit.Op) {
		operations++
		if op.Kind == circuit.Measure || op.Kind == circuit.Reset {
			forks++
		}
	})
	return operations <= maxFixedOperations && forks <= maxForks && len(a.whole.Ops) <= 2*maxFixedOperations && !has(c, circuit.While)
}

// diagnose names what is behind a failure.
func (k *check) diagnose(ctx context.Context, a attempt, f *failure) []mistake {
	s, ok := k.omission(a, f)
	if ok {
		return []mistake{s}
	}
	mistakes := k.symptoms(a, f)
	if !k.fixable(a) {
		return mistakes
	}
	for _, repair := range repairs {
		for s, c := range repair(ctx, k, a) {
			if ctx.Err() != nil {
				return mistakes
			}
			if c != nil && k.passes(ctx, c, f.trial) {
				return append(slices.DeleteFunc(mistakes, func(seen mistake) bool { return seen.name == s.name }), s)
			}
		}
	}
	return mistakes
}

var notMeasured = mistake{"not_measured",
	"Not yet. Your program measures nothing into `c`, so there is no outcome to read. Measure, as in `c[0] = measure q[0];`."}

// lacksMeasurement reports whether outcomes are asked for and the answer has none of
// its own. A run would measure every qubit for it, and ignore what it wrote to its bits.
func (k *check) lacksMeasurement(a attempt) bool {
	return k.outcomeWidth() > 0 && a.whole.MeasuresAll()
}

// omission finds a part that the answer leaves out altogether.
func (k *check) omission(a attempt, f *failure) (mistake, bool) {
	calls := false
	a.unmeasured.Walk(func(op *circuit.Op) { calls = calls || isQuery(op) })
	switch {
	case len(a.whole.Ops) == 0 || len(a.unmeasured.Ops) == 0 && f.got == nil:
		return mistake{"no_gates", "Your program applies no gates yet."}, true
	case k.hidden != nil && !calls:
		return mistake{"oracle_not_called", "Your program never calls `oracle`, so it cannot depend on what is hidden there."}, true
	case f.got != nil && f.got.width() != f.outcomes.width:
		return mistake{"wrong_bit_count", fmt.Sprintf("An outcome of your program has %s, and this exercise asks for %d. "+
			"Declare `bit[%[2]d] c;` and measure into it, as in `c[0] = measure q[0];`.",
			wording.Count(f.got.width(), "bit"), f.outcomes.width)}, true
	}
	return mistake{}, false
}

// symptoms are the mistakes that show in the wrong result itself.
func (k *check) symptoms(a attempt, f *failure) []mistake {
	reset, measure := first(a.unmeasured, circuit.Reset), first(a.unmeasured, circuit.Measure)
	switch {
	case f.score > 1-1e-4:
		return []mistake{{"rounded_angle",
			"That is very close. The check is exact, so write angles with `pi`, `arccos` and `sqrt`, or give at least five decimals."}}
	case f.got != nil:
		return nil
	case reset != nil && f.input != nil:
		return []mistake{{"input_discarded", fmt.Sprintf("The `reset` on line %d throws a state away. "+
			"The checker chooses the input, so your circuit must transform whatever it is given.", reset.Line)}}
	case measure != nil && len(f.branches) > 1 && (k.kind() == "unitary" || k.kind() == "oracle"):
		return []mistake{{"measured_too_early", fmt.Sprintf("The measurement on line %d collapses the input. "+
			"Your circuit must work on superpositions too, so use a controlled gate where you would test a bit.", measure.Line)}}
	case k.unrestoredAncilla(f) >= 0:
		name := qubitNames(a.unmeasured, []int{k.unrestoredAncilla(f)})[0]
		return []mistake{{"ancilla_not_restored", fmt.Sprintf("The ancilla %s is not back in |0⟩. "+
			"Undo the gates that wrote to it, in reverse order.", name)}}
	case k.changedInput(f) >= 0:
		name := qubitNames(a.unmeasured, []int{k.changedInput(f)})[0]
		return []mistake{{"input_changed", fmt.Sprintf("The input %s does not end as it began. "+
			"An oracle may borrow its inputs, but must then undo what it did to them.", name)}}
	case f.actual() != nil && f.actual().sameSizes(f.state):
		return []mistake{{"relative_phase",
			"The probabilities are right, but a relative phase is wrong. Counts would not show it; interference would."}}
	}
	return nil
}

// unrestoredAncilla returns a spare qubit that should have come back to |0⟩, or -1.
func (k *check) unrestoredAncilla(f *failure) int {
	if k.rows != nil || k.hidden != nil || len(f.outputs) < k.qubits {
		return -1
	}
	for q := range k.qubits {
		used := func(t trial) bool { return slices.Contains(t.inputs, q) || t.state.bloch(q)[2] < 1-tolerance }
		if vector(f.branches[0].State).bloch(q)[2] < 1-tolerance && !slices.ContainsFunc(k.trials, used) {
			return q
		}
	}
	return -1
}

// changedInput returns an oracle's input qubit whose digit has changed, or -1.
func (k *check) changedInput(f *failure) int {
	if k.kind() != "oracle" {
		return -1
	}
	return slices.IndexFunc(k.inputs, func(q int) bool {
		return math.Abs(vector(f.branches[0].State).bloch(q)[2]-f.state.bloch(q)[2]) > 1e-6
	})
}
