package tutor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
)

func builtin(t testing.TB) *Course {
	t.Helper()
	course, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return course
}

// Each exercise's solutions pass, and its starter and its wrong answers fail,
// with the mistake that the file names.
func TestEveryExercise(t *testing.T) {
	for _, e := range builtin(t).Exercises() {
		t.Run(e.ID, func(t *testing.T) {
			if err := e.verify(t.Context()); err != nil {
				t.Error(err)
			}
			if len(e.wrongAnswers) < 2 || len(e.hints) < 2 {
				t.Errorf("%d wrong answers and %d hints, want at least two of each", len(e.wrongAnswers), len(e.hints))
			}
			for _, source := range []string{e.Starter, e.program(e.solutions[0])} {
				if v := grade(t, e, source); len(v.Diagnostics) > 0 {
					t.Errorf("a learner would be warned: %v", v.Diagnostics)
				}
			}
		})
	}
}

// Another name for the register changes nothing, and nor does a final
// measurement where a state is asked for.
func TestEverySolutionPassesWhenRewritten(t *testing.T) {
	register := regexp.MustCompile(`\bq\b`)
	for _, e := range builtin(t).Exercises() {
		source := register.ReplaceAllString(e.program(e.solutions[0]), "wires")
		if e.spec.outcomeWidth() == 0 {
			source += fmt.Sprintf("barrier wires; bit[%d] last = measure wires;", e.spec.qubits)
		}
		if v := grade(t, e, source); !v.Passed {
			t.Errorf("%s: %s", e.ID, v.Feedback)
		}
	}
}

func TestEveryExampleGivesWhatItsLessonStates(t *testing.T) {
	for _, lesson := range builtin(t).Lessons {
		if !strings.Contains(lesson.Text, "Worked example") || len(lesson.examples) == 0 {
			t.Errorf("lesson %s has no worked example", lesson.ID)
		}
		for _, b := range lesson.spheres {
			if err := verifySpheres(b); err != nil {
				t.Error(err)
			}
		}
		for _, e := range lesson.examples {
			if _, diagnostics := qasm.Compile(e.source, qasm.Options{}); len(relevant(diagnostics)) > 0 {
				t.Error(e.place.errorf("a learner would be warned: %v", diagnostics))
			}
			if len(e.claims) == 0 {
				t.Error(e.place.errorf("the example states no result"))
			}
			if err := e.verify(t.Context()); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestEveryKindHasASecondSolution(t *testing.T) {
	for _, kind := range []string{"state", "unitary", "oracle", "distribution", "protocol", "algorithm"} {
		other := func(e *Exercise) bool {
			return e.Kind() == kind && len(e.solutions) > 1 && isProgram(e.solutions[1].source)
		}
		if !slices.ContainsFunc(builtin(t).Exercises(), other) {
			t.Errorf("no %s exercise has a second solution with registers of its own", kind)
		}
	}
}

func grade(t testing.TB, e *Exercise, source string) *Verdict {
	t.Helper()
	v, err := e.Check(t.Context(), source, 0)
	if err != nil {
		t.Fatal(err)
	}
	return v
}
