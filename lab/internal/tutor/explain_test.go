package tutor

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

func compiled(t *testing.T, source string) *circuit.Circuit {
	t.Helper()
	c, diagnostics := qasm.Compile(source, qasm.Options{})
	if c == nil {
		t.Fatal(diagnostics)
	}
	return c
}

func explained(t *testing.T, lines string, opts ExplainOptions) *Explanation {
	t.Helper()
	e, err := Explain(t.Context(), compiled(t, header+lines), opts)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestExplainFollowsABellPair(t *testing.T) {
	e := explained(t, "qubit[3] q; bit[3] c;\nh q[0];\nbarrier q;\ncx q[0], q[2];\nc = measure q;", ExplainOptions{})
	if len(e.Steps) != 3 || e.Truncated || !strings.Contains(e.Diagram, "q[2]") {
		t.Fatalf("%+v", e)
	}
	first, last := e.Steps[1], e.Steps[2]
	if first.State.Bloch[0] != [3]float64{1, 0, 0} || len(first.Entangled) != 0 {
		t.Errorf("after h: %+v, %+v", first, first.State)
	}
	want := Step{Step: 2, Line: 6, Position: 3, Operation: "cx q[0], q[2]", Entangled: [][]int{{0, 2}}, State: &State{
		Ket:        "(|000⟩ + |101⟩)/√2",
		Amplitudes: []Amplitude{{"000", [2]float64{0.707107, 0}, 0.5}, {"101", [2]float64{0.707107, 0}, 0.5}},
		Bloch:      [][3]float64{{0, 0, 0}, {0, 0, 1}, {0, 0, 0}},
	}}
	if !reflect.DeepEqual(last, want) {
		t.Errorf("after cx: %+v, %+v", last, last.State)
	}
}

func TestExplainGroupsEntangledQubits(t *testing.T) {
	for lines, want := range map[string][][]int{
		"h q; t q;": {},
		"h q[0:1]; cx q[0], q[2]; cx q[1], q[3];":                {{0, 2}, {1, 3}},
		"h q; cz q[0], q[1]; cz q[1], q[2]; cz q[2], q[3];":      {{0, 1, 2, 3}},
		"h q[1]; cx q[1], q[2]; cx q[1], q[3]; cx q[2], q[3];":   {{1, 2}},
		"h q[0]; cx q[0], q[1]; bit m = measure q[0]; h q[0:1];": {},
	} {
		e := explained(t, "qubit[4] q; "+lines, ExplainOptions{})
		if got := e.Steps[len(e.Steps)-1].Entangled; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", lines, got, want)
		}
	}
}

func TestALongExplanationComesInSmallPages(t *testing.T) {
	const lines = "qubit[10] q; for int i in [1:6] { ry(0.3 * i) q; for int k in [0:8] { cx q[k], q[k + 1]; } }"
	seen := 0
	for more := true; more; {
		e := explained(t, lines, ExplainOptions{Start: seen})
		text, _ := json.Marshal(e)
		if len(text) > 19_000 || e.Steps[0].Step != seen || e.TotalSteps != 115 || e.Truncated && e.Final.Step != 114 {
			t.Fatalf("from %d: %d bytes, first step %d of %d", seen, len(text), e.Steps[0].Step, e.TotalSteps)
		}
		seen, more = seen+len(e.Steps), e.Truncated
	}
	if seen != 115 {
		t.Errorf("the pages held %d steps, want 115", seen)
	}
}

func TestAnEndlessOrWideCircuitIsExplainedInPart(t *testing.T) {
	for lines, want := range map[string]string{
		"qubit q; x q; bit m = measure q; while (m) { m = measure q; }": "too long to follow",
		"qubit[21] q; h q;": "1 to 20 qubits",
	} {
		if e := explained(t, lines, ExplainOptions{}); e.Diagram == "" || !strings.Contains(strings.Join(e.Notes, " "), want) {
			t.Errorf("%s: notes %q", lines, e.Notes)
		}
	}
}

func TestAFailedAnswerIsExplainedOnTheInputThatFailed(t *testing.T) {
	exercise := builtin(t).Exercise("2-2-a")
	source := exercise.program(answer{source: "cx q[0], q[1];"})
	e, err := exercise.Explain(t.Context(), compiled(t, source), source, ExplainOptions{})
	if err != nil || e.Steps[0].State.Ket != "|01⟩" || e.Steps[1].State.Ket != "|11⟩" {
		t.Errorf("%+v, %v", e, err)
	}
}
