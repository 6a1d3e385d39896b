package tutor

import (
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
)

// A mutant is a model answer with one line changed.
type mutant struct {
	// name is the exercise, which of its solutions, the change and the line, as in "2-3-a.1 drop 2".
	name, change, line, source string
}

var (
	lastOperands = regexp.MustCompile(`(\w+(?:\[[^\]]*\])?(?:, \w+(?:\[[^\]]*\])?)+);[ }]*$`)
	oneGate      = regexp.MustCompile(`^\s*[a-z]+[ (][^=;{]*;$`)
	phaseGate    = regexp.MustCompile(`^\s*(if \(.*\) )?(z|s|sdg|t|tdg|p|rz|cz|cp|ctrl\(2\) @ z)[ (][^;]*;$`)
)

// mutants drops each line, swaps it with the next, reverses its operands and inverts its gate.
func mutants(id, source string) (all []mutant) {
	lines := strings.Split(strings.TrimSpace(source), "\n")
	for i, line := range lines {
		add := func(change string, replaced int, with ...string) {
			text := strings.Join(slices.Concat(lines[:i], with, lines[i+replaced:]), "\n")
			all = append(all, mutant{fmt.Sprint(id, " ", change, " ", i+1), change, line, text + "\n"})
		}
		add("drop", 1)
		if i+1 < len(lines) {
			add("swap", 2, lines[i+1], line)
		}
		at := lastOperands.FindStringSubmatchIndex(line)
		if at != nil {
			operands := strings.Split(line[at[2]:at[3]], ", ")
			slices.Reverse(operands)
			add("reverse", 1, line[:at[2]]+strings.Join(operands, ", ")+line[at[3]:])
		}
		if oneGate.MatchString(line) {
			add("invert", 1, "inv @ "+line)
		}
	}
	return all
}

// otherRightAnswers are the mutants that act unlike their model and still do the task.
var otherRightAnswers = map[string][]string{
	"the task does not depend on the order of these declarations": {"1-2-d.2 swap 3", "1-2-d.2 swap 5", "3-1-a.2 swap 3", "4-3-d.2 swap 4"},
	"the register is never used":                                  {"1-2-d.2 drop 5"},
	"either direction gives the chances that are asked for":       {"2-3-e.1 invert 1", "4-8-e.1 invert 4", "4-8-e.1 invert 5", "4-8-e.1 invert 6"},
	"only the phase of a whole state changes":                     {"3-1-c.1 swap 1"},
	"every oracle of the task is its own inverse": {
		"4-3-c.1 invert 3", "4-3-d.1 invert 2", "4-3-d.2 invert 7", "4-4-a.1 invert 3", "4-4-a.2 invert 8", "4-4-b.1 invert 3",
		"4-4-c.1 invert 2", "4-4-d.1 invert 1", "4-4-d.1 invert 4", "4-4-e.1 invert 2", "4-5-b.1 invert 4", "4-5-c.1 invert 2",
		"4-5-d.1 invert 3", "4-7-e.1 invert 2",
	},
	"the square of the oracle has the eigenvalue 1 or -1": {"4-7-b.1 invert 5", "4-7-d.1 invert 3"},
}

func TestMutatedSolutionsAreRefusedAndTheirMistakesNamed(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	t.Parallel()
	var total, invalid, same, other, refused, named int
	for _, e := range builtin(t).Exercises() {
		for n, solution := range e.solutions {
			for _, m := range mutants(fmt.Sprint(e.ID, ".", n+1), solution.source) {
				source := e.program(answer{source: m.source})
				v := grade(t, e, source)
				total++
				switch {
				case v.ValidationError != "":
					invalid++
				case !v.Passed:
					refused++
					if len(v.Slips) > 0 {
						named++
					} else if m.change == "reverse" || m.change == "drop" && phaseGate.MatchString(m.line) {
						t.Errorf("%s, of %q: no mistake is named", m.name, m.line)
					} else {
						t.Logf("%s, of %q: no mistake is named", m.name, m.line)
					}
				case actAlike(t, e, e.program(solution), source):
					same++
				case isOtherRightAnswer(m.name):
					other++
				default:
					t.Errorf("%s, of %q, passes", m.name, m.line)
				}
			}
		}
	}
	t.Logf("%d mutants: %d do not compile, %d act like their model, %d are other right answers, and %d are refused, %d with a named mistake",
		total, invalid, same, other, refused, named)
	if refused < total/3 || named < refused*9/10 {
		t.Errorf("%d of %d refused mutants have a named mistake, want 90%%", named, refused)
	}
}

func isOtherRightAnswer(name string) bool {
	for _, names := range otherRightAnswers {
		if slices.Contains(names, name) {
			return true
		}
	}
	return false
}

// actAlike compares two programs without the grader. It runs them with an arbitrary
// oracle, on an arbitrary state of the qubits that the exercise gives an input on.
func actAlike(t *testing.T, e *Exercise, a, b string) bool {
	t.Helper()
	k, err := e.check()
	if err != nil {
		t.Fatal(err)
	}
	given := k.trials[0].inputs
	if k.setup.text != "" || k.scenarios != nil {
		given = firstQubits(k.qubits)
	}
	random, input := rand.New(rand.NewPCG(1, 2)), make(vector, 1<<len(given))
	for i := range input {
		input[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	run := func(source string) []sim.Branch {
		source = comment.ReplaceAllString(source, "")
		at := oracleDefinition.FindStringSubmatchIndex(source)
		if at != nil {
			names, body := words(source[at[2]:at[3]]), ""
			for i, name := range names {
				body += fmt.Sprintf("U(%d, 0.4, 0.9) %s; ", i+1, name)
				if i > 0 {
					body += fmt.Sprintf("ctrl @ U(0.7, %d, 0.2) %s, %s; ", i, names[i-1], name)
				}
			}
			source = source[:at[1]] + body + source[at[1]+closingBrace(source[at[1]:]):]
		}
		c, diagnostics := qasm.Compile(source, qasm.Options{})
		if c == nil {
			t.Fatalf("%s: %v\n%s", e.ID, diagnostics, source)
		}
		if k.outcomeWidth() == 0 {
			c = withoutFinalMeasurements(c)
		}
		branches, err := sim.Branches(t.Context(), c, input.normalised().placed(given, k.qubits))
		if err != nil {
			t.Fatal(err)
		}
		for i := range branches {
			if k.outcomeWidth() == 0 {
				branches[i].Bits = nil
			}
		}
		return branches
	}
	// Each state, with its bits, must be as likely in one program as in the other.
	chance := func(all []sim.Branch, of sim.Branch) (p float64) {
		for _, b := range all {
			if slices.Equal(b.Bits, of.Bits) && cmplx.Abs(cmplxs.Dot(b.State, of.State)) > 1-1e-9 {
				p += b.Probability
			}
		}
		return p
	}
	first, second := run(a), run(b)
	return !slices.ContainsFunc(first, func(of sim.Branch) bool { return chance(first, of) > chance(second, of)+1e-9 })
}

func TestNoSolutionPassesWithoutItsMeasurements(t *testing.T) {
	measurement := regexp.MustCompile(`(?m)^c(\[\d\])? = measure .*$`)
	for _, e := range builtin(t).Exercises() {
		if e.spec.outcomeWidth() == 0 {
			continue
		}
		v := grade(t, e, measurement.ReplaceAllString(e.solutions[0].source, ""))
		if !slices.Contains(v.Slips, "not_measured") {
			t.Errorf("%s: %s", e.ID, v.Feedback)
		}
	}
}
