package tutor

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// answerTo grades some lines, put in an exercise's starter.
func answerTo(t *testing.T, id, lines string) *Verdict {
	t.Helper()
	e := builtin(t).Exercise(id)
	return grade(t, e, e.program(answer{source: lines}))
}

func TestUnusualRightAnswersPass(t *testing.T) {
	for _, test := range []struct{ name, id, lines string }{
		{"final measurement", "1-1-a", `OPENQASM 3.0; include "stdgates.inc"; qubit[1] q; bit[1] c; x q[0]; c = measure q;`},
		{"a single qubit", "1-1-a", `OPENQASM 3; qubit a; U(pi, 0.3, 0) a; gphase(1);`},
		{"a physical qubit", "1-1-a", `OPENQASM 3; include "stdgates.inc"; x $0;`},
		{"by chance, then fixed", "1-1-a", `h q; bit m = measure q[0]; if (!m) x q;`},
		{"repeat until success", "1-1-a", `bit m; while (!m) { h q; m = measure q[0]; }`},
		{"a loop under a rule", "3-2-a", `bit m = measure q[0]; while (m) { h q; m = measure q[0]; }`},
		{"a reset at the start", "2-3-a", `reset q; h q[1]; barrier q; cx q[1], q[0]; bit[2] c = measure q;`},
		{"measured twice at the end", "2-3-a", `h q[1]; cx q[1], q[0]; bit[2] c = measure q; c = measure q;`},
		{"arithmetic on the result", "2-3-a", `h q[1]; cx q[1], q[0]; bit[2] c = measure q; bit same = c[0] ^ c[1];`},
		{"a gate under another name", "2-5-c", `CX q[1], q[0]; ctrl @ x q[0], q[1]; inv @ cx q[1], q[0];`},
		{"a subroutine", "2-2-a", `def flip(qubit a, qubit b) { cx a, b; } flip(q[1], q[0]);`},
		{"a fixed gate for a rotation", "4-3-a", `x q[1]; ctrl @ s q[0], q[1]; x q[1];`},
		{"fixed gates for rotations", "1-4-e", `sdg q[0]; rx(pi/3) q[0]; s q[0];`},
		{"classical work on the outcome", "1-1-d", `c[0] = measure q[0]; c[0] = ~c[0];`},
		{"a scratch bit beside the outcome", "3-1-a", `bit a = measure q[0]; bit b = measure q[1]; c[0] = a ^ b;`},
		{"a scratch bit for feed-forward", "4-6-b", `h q[1]; bit low = measure q[1]; if (low) sdg q[0]; h q[0]; c[0] = measure q[1]; c[1] = measure q[0];`},
		{"the oracle inside a gate", "4-4-a", `gate ask a, b { oracle a, b; } x q[1]; h q; ask q[0], q[1]; h q[0]; c[0] = measure q[0];`},
		{"the oracle under an if", "4-4-a", `x q[1]; bit m = measure q[1]; h q; if (m) oracle q[0], q[1]; h q[0]; c[0] = measure q[0];`},
		{"the oracle on a register", "4-4-a", `x q[1]; h q; oracle q[0:0], q[1:1]; h q[0]; c[0] = measure q[0];`},
		{"a negative power of the oracle", "4-7-a", `x q[1]; h q[0]; ctrl @ pow(-1) @ oracle q[0], q[1]; s q[0]; h q[0]; c[0] = measure q[0];`},
	} {
		if v := answerTo(t, test.id, test.lines); !v.Passed {
			t.Errorf("%s: %s", test.name, v.Feedback)
		}
	}
}

func TestShortcutsFail(t *testing.T) {
	for _, test := range []struct{ name, id, lines, mistake string }{
		{"preparing a unitary's output", "2-2-e", `reset q; x q[0];`, "input_discarded"},
		{"an oracle that measures", "4-2-a", `bit[3] m = measure q[0:2]; if (m == 6) x q[3];`, ""},
		{"an oracle right only from a clear target", "4-2-a", `reset q[3]; negctrl @ ctrl(2) @ x q[0], q[1], q[2], q[3];`, "input_discarded"},
		{"an oracle with a stray phase", "4-2-a", `negctrl @ ctrl(2) @ rx(pi) q[0], q[1], q[2], q[3];`, "relative_phase"},
		{"preparing the teleported state", "3-2-c", `reset q[2]; h q[2];`, ""},
		{"a forbidden gate under an if", "3-2-c", `bit m = measure q[1]; if (m) swap q[0], q[2]; else swap q[2], q[0];`, "rule_broken"},
		{"a forbidden gate on a measured index", "3-2-c", `reset q[1]; x q[1]; bit m = measure q[1]; swap q[0], q[1 + int(m)];`, "rule_broken"},
		{"a forbidden gate after a loop", "3-2-c", `bit m; while (!m) { h q[1]; m = measure q[1]; } swap q[0], q[2];`, "rule_broken"},
		{"an allowed name on another gate", "2-5-c", "OPENQASM 3; gate cx a, b { ctrl @ U(pi, 0, pi) a, b; ctrl @ U(pi, 1, pi) b, a; } qubit[2] q; cx q[0], q[1];", "rule_broken"},
		{"a root of an allowed gate", "1-3-c", `pow(7) @ t q[0]; t q[0]; pow(-1) @ t q[0];`, "rule_broken"},
		{"a state that is right half the time", "1-1-a", `h q; bit m = measure q[0]; id q;`, ""},
		{"a mixture for a superposition", "1-2-a", `h q; bit m = measure q[0]; if (m) id q;`, ""},
		{"a syndrome from measuring the data", "5-1-b", `bit[3] m = measure q[0:2]; c[0] = m[0] ^ m[1]; c[1] = m[1] ^ m[2];`, ""},
		{"writing the answer into the bits", "1-5-a", `c[0] = measure q[0]; c[0] = 0;`, ""},
		{"guessing at the sample oracle", "4-4-c", `x q[0]; x q[1]; x q[3]; c = measure q;`, "oracle_not_called"},
		{"rewriting the oracle", "4-4-a", "OPENQASM 3; include \"stdgates.inc\"; gate oracle a, b { x a; } qubit[2] q; bit[1] c; oracle q[0], q[1]; c[0] = measure q[0];", ""},
		{"a commented definition", "4-4-a", "OPENQASM 3; /* gate oracle a, b { } */ qubit[2] q; bit[1] c; c[0] = measure q[0];", "oracle_missing"},
		{"calls in a loop", "4-4-a", `bit m; while (!m) { reset q; h q[0]; oracle q[0], q[1]; m = measure q[0]; }`, "rule_broken"},
		{"a power of the oracle as one call", "4-7-a", `x q[1]; h q[0]; ctrl @ pow(5) @ oracle q[0], q[1]; sdg q[0]; h q[0]; c[0] = measure q[0];`, "rule_broken"},
		{"a fixed gate about another axis", "1-4-e", `h q[0];`, "rule_broken"},
		{"a phase without its control", "4-3-a", `s q[0];`, "rule_broken"},
		{"no measurement", "1-2-d", `h q[0]; x q[1];`, "not_measured"},
		{"bits that are only assigned", "4-4-c", `h q; oracle q[0], q[1], q[2], q[3]; h q; c = "0000";`, "not_measured"},
		{"bits that are overwritten", "4-4-c", `h q; oracle q[0], q[1], q[2], q[3]; h q; c = measure q; c = "0000";`, ""},
		{"two dials with no control", "4-7-b", `for int k in [0:1] { pow(2**k) @ oracle q[k]; } h q[0:1];
			swap q[0], q[1]; h q[0]; cp(-pi/2) q[0], q[1]; h q[1]; c = measure q[0:1];`, ""},
		{"three dials with no control", "4-7-c", `gate qft a, b, d { h d; cp(pi/2) b, d; cp(pi/4) a, d; h b; cp(pi/2) a, b; h a; swap a, d; }
			h q[0:2]; for int k in [0:2] { pow(2**k) @ oracle q[k]; } inv @ qft q[0], q[1], q[2]; c = measure q[0:2];`, ""},
		{"one dial with no control", "4-7-d", `h q[0]; pow(2) @ oracle q[0]; h q[0]; c[0] = measure q[0];
			reset q[0]; h q[0]; oracle q[0]; if (c[0]) sdg q[0]; h q[0]; c[1] = measure q[0];`, ""},
		{"too wide to simulate", "1-1-a", `OPENQASM 3; include "stdgates.inc"; qubit[28] q; x q;`, "wrong_width"},
		{"wider than the lab allows", "1-1-a", `OPENQASM 3; include "stdgates.inc"; qubit[40] q; x q;`, "wrong_width"},
		{"too long", "1-1-a", `for int i in [0:6000] { x q; }`, "too_large"},
		{"endless", "1-1-a", `x q; bit m = measure q[0]; while (m) { m = m; }`, "run_failed"},
	} {
		v := answerTo(t, test.id, test.lines)
		if v.Passed || test.mistake != "" && !slices.Contains(v.Slips, test.mistake) || slices.Contains(v.Slips, "invalid_circuit") && test.mistake == "" {
			t.Errorf("%s: passed %v with mistakes %v, want a failure with %q: %s", test.name, v.Passed, v.Slips, test.mistake, v.Feedback)
		}
	}
}

func TestFeedbackShowsTheLearnersOwnResult(t *testing.T) {
	for _, test := range []struct {
		id, lines string
		want      []string
	}{
		{"1-1-a", ``, []string{"Expected: |1⟩", "Yours:    |0⟩", "no gates"}},
		{"1-1-a", `y q;`, []string{"Correct", "i|1⟩", "global phase"}},
		{"1-2-b", `h q;`, []string{"Expected: (|0⟩ − |1⟩)/√2", "Yours:    (|0⟩ + |1⟩)/√2", "relative phase"}},
		{"2-2-a", `cx q[0], q[1];`, []string{"on the input |01⟩", "Expected: |01⟩", "Yours:    |11⟩", "swapped on line 5"}},
		{"1-4-b", `h q; c = measure q;`, []string{"Expected outcomes: 0 (90%), 1 (10%)", "Your outcomes:     0 (50%), 1 (50%)"}},
		{"4-4-a", `oracle q[0], q[1]; c[0] = measure q[1];`, []string{"with the oracle for f(x) = x"}},
		{"5-1-d", `cx q[0], q[1]; cx q[0], q[2];`, []string{"after a flip of q[0]"}},
		{"1-5-b", "h q[0];\nc[0] = measure q[0];", []string{"A phase gate is missing on q[0], before line 6."}},
		{"4-2-b", "for int k in [0:3] {\ncx q[4], q[k];\n}\nx q[4];", []string{"swapped on line 6"}},
		{"5-2-e", "gate decode a, b, d {\ncx a, b;\ncx d, a;\nccx b, d, a; }\n" +
			"for int k in {0, 3, 6} { decode q[k], q[k + 1], q[k + 2]; h q[k]; } decode q[0], q[3], q[6];", []string{"swapped on line 7"}},
		{"3-2-b", "bit a = measure q[0]; bit b = measure q[1]; if (b) x q[2];", []string{"A correction that depends on a measured bit is missing on q[2]"}},
		{"1-1-a", `x q[1];`, []string{"line 5", "out of range"}},
	} {
		v := answerTo(t, test.id, test.lines)
		for _, want := range test.want {
			if !strings.Contains(v.Feedback, want) {
				t.Errorf("%s, %q: no %q in:\n%s", test.id, test.lines, want, v.Feedback)
			}
		}
	}
}

func TestOnlyCountsDependOnTheSeed(t *testing.T) {
	e := builtin(t).Exercise("2-3-a")
	source := e.program(answer{source: "h q;"})
	first := grade(t, e, source)
	second, err := e.Check(t.Context(), source, 99)
	if err != nil || reflect.DeepEqual(first.Counts, second.Counts) {
		t.Fatalf("counts %v and %v, error %v", first.Counts, second.Counts, err)
	}
	second.Counts = first.Counts
	if !reflect.DeepEqual(first, second) {
		t.Errorf("verdicts differ:\n%+v\n%+v", first, second)
	}
}

func TestAHugeAnswerIsRefusedWithoutBeingBuilt(t *testing.T) {
	for lines, want := range map[string]string{
		"for int i in [1:6000] { x q; }":   "comes to 6000 operations",
		"for int i in [1:600000] { x q; }": "comes to over 500000 operations",
	} {
		if v := answerTo(t, "1-1-a", lines); v.Passed || !strings.Contains(v.Feedback, want) {
			t.Errorf("%s: %s", lines, v.Feedback)
		}
	}
}

func TestEverySolutionPassesWithoutItsStarter(t *testing.T) {
	for _, lesson := range builtin(t).Lessons {
		for _, e := range lesson.Exercises {
			if v := grade(t, e, e.solutions[0].source); !v.Passed {
				t.Errorf("%s: %s", e.ID, v.Feedback)
			}
		}
	}
}
