package lab

import (
	"encoding/json"
	"strings"
	"testing"
)

const (
	unflipped = `OPENQASM 3.0; include "stdgates.inc"; qubit[1] q; bit[1] c; c = measure q;`
	flipped   = `OPENQASM 3.0; include "stdgates.inc"; qubit[1] q; bit[1] c; x q[0]; c = measure q;`
)

func submit(t testing.TB, l *Lab, learner, exercise, source string) ExerciseReply {
	t.Helper()
	return ask[ExerciseReply](t, l, "check_exercise", object{"learner": learner, "exercise_id": exercise, "circuit": source})
}

func progressOf(t testing.TB, l *Lab, learner string) Progress {
	t.Helper()
	return ask[Progress](t, l, "get_progress", object{"learner": learner})
}

func TestHintsSayMoreUntilTheExerciseIsSolvedOnce(t *testing.T) {
	l := openLab(t, Config{})
	hints := map[string]bool{}
	for range 3 {
		reply := submit(t, l, "", "1-1-a", unflipped)
		hints[reply.Hint] = true
		if reply.Passed || reply.Hint == "" || reply.NewlySolved != nil || reply.Counts["0"] != 1024 {
			t.Fatalf("a failure: %+v", reply)
		}
	}
	if len(hints) != 3 {
		t.Errorf("three failures gave the hints %v", hints)
	}
	for _, first := range []bool{true, false} {
		reply := submit(t, l, "default", "1-1-a", flipped)
		if !reply.Passed || *reply.NewlySolved != first || reply.Hint != "" || reply.NextExerciseID != "1-1-b" {
			t.Errorf("a pass, with newly_solved wanted %v: %+v", first, reply)
		}
	}
	submit(t, l, "", "1-1-a", unflipped)
	if progressOf(t, l, "").Solved != 1 {
		t.Error("a later failure took the pass away")
	}
}

func TestAnInvalidAnswerIsAnOrdinaryReply(t *testing.T) {
	l := openLab(t, Config{})
	for _, source := range []string{"x q[0]", "not a program", strings.Replace(flipped, "x q", "flip q", 1)} {
		reply := submit(t, l, "", "1-1-a", source)
		if reply.Passed || reply.Hint == "" || reply.ValidationError == "" || len(reply.Diagnostics) == 0 || reply.Status != "failed" {
			t.Errorf("%q: %+v", source, reply)
		}
	}
}

func TestAnAnswerMayBeOnlyTheLinesForTheStarter(t *testing.T) {
	l := openLab(t, Config{})
	if reply := submit(t, l, "", "1-1-a", "x q[0];"); !reply.Passed {
		t.Errorf("the right line: %s", reply.Feedback)
	}
	reply := submit(t, l, "", "2-3-a", "h q[0];\ncx q[1], q[0];")
	if !strings.Contains(reply.Feedback, "swapped on line 2") {
		t.Errorf("a mistake on the second line: %s", reply.Feedback)
	}
	if steps := ask[Explanation](t, l, "explain_circuit", object{"experiment_id": reply.ExperimentID}).TotalSteps; steps != 3 {
		t.Errorf("its record is explained in %d steps", steps)
	}
	if reply := submit(t, l, "", "1-1-a", "OPENQASM 3.0; x q[0];"); reply.ValidationError == "" {
		t.Errorf("a program that lacks its declaration: %s", reply.Feedback)
	}
}

func TestACheckTakesALimitAndRunsInTheBackground(t *testing.T) {
	l := openLab(t, Config{RunsQueue: true})
	reply := ask[ExerciseReply](t, l, "check_exercise", object{"exercise_id": "2-3-a", "circuit": "h q;", "limit": 3})
	if len(reply.Counts) != 3 || !reply.Truncated {
		t.Errorf("limited to 3 outcomes: %v, truncated %v", reply.Counts, reply.Truncated)
	}
	reply = ask[ExerciseReply](t, l, "check_exercise", object{"exercise_id": "1-1-a", "circuit": flipped, "background": true})
	if reply.Status != "queued" || reply.ExerciseResult != nil {
		t.Fatalf("a queued check: %+v", reply)
	}
	awaitRecord(t, l, reply.ExperimentID, "success", "")
	if progressOf(t, l, "").Solved != 1 {
		t.Error("the pass was not counted")
	}
}

func TestProgressLastsAndIsEachLearnersOwn(t *testing.T) {
	dir := t.TempDir()
	l := openLab(t, Config{DataDir: dir})
	submit(t, l, "ada", "1-1-a", flipped)
	last := submit(t, l, "bo", "1-1-a", unflipped)
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	l = openLab(t, Config{DataDir: dir})
	if ada, bo := progressOf(t, l, " ada "), progressOf(t, l, "bo"); ada.Solved != 1 || ada.NextExerciseID != "1-1-b" || bo.Solved != 0 || bo.NextExerciseID != "1-1-a" {
		t.Errorf("ada: %+v\nbo: %+v", ada, bo)
	}
	lesson := ask[Lesson](t, l, "get_lesson", object{"learner": "bo"})
	if e := lesson.Exercises[0]; lesson.LessonID != "1-1" || e.Solved || e.Attempts != 1 || e.LastAttempt != last.ExperimentID {
		t.Errorf("bo's first exercise: %+v", e)
	}
	if all, err := l.Learners(t.Context()); err != nil || len(all) != 2 || all[0].Attempts != 1 || all[0].Solved+all[1].Solved != 1 {
		t.Errorf("learners: %+v, %v", all, err)
	}
}

func TestAnAttemptReplaysAsIdenticalAndChangesNoProgress(t *testing.T) {
	l := openLab(t, Config{})
	var ids []string
	for _, source := range []string{unflipped, "?", flipped} {
		ids = append(ids, submit(t, l, "ada", "1-1-a", source).ExperimentID)
	}
	for _, id := range ids {
		if replay := ask[struct{ Identical bool }](t, l, "history_replay", object{"experiment_id": id}); !replay.Identical {
			t.Errorf("the replay of %s differs", id)
		}
	}
	if all, err := l.Learners(t.Context()); err != nil || len(all) != 1 || all[0].Attempts != 3 {
		t.Errorf("learners: %+v, %v", all, err)
	}
}

func TestTheTutorsRefusalsSayHowToFixTheCall(t *testing.T) {
	l := openLab(t, Config{})
	for _, test := range []struct{ tool, arguments, code, message string }{
		{"check_exercise", `{"exercise_id": "1-1-z", "circuit": ""}`, "UNKNOWN_EXERCISE", "1-1-a to 1-1-e"},
		{"check_exercise", `{"exercise_id": "flip", "circuit": ""}`, "UNKNOWN_EXERCISE", "get_lesson"},
		{"get_lesson", `{"lesson_id": "1_2"}`, "UNKNOWN_LESSON", "1-2"},
		{"get_progress", `{"learner": "a\nb"}`, "INVALID_ARGUMENT", "control character"},
		{"explain_circuit", `{}`, "INVALID_ARGUMENT", "one of circuit and experiment_id"},
		{"explain_circuit", `{"circuit": "qubit q; flip q;"}`, "INVALID_GATE", "flip"},
		{"explain_circuit", `{"experiment_id": "none"}`, "NOT_FOUND", "none"},
	} {
		err := refusalOf(t, l, test.tool, json.RawMessage(test.arguments))
		if err.Code != test.code || !strings.Contains(err.Message, test.message) {
			t.Errorf("%s %s: got %v, want %s with %q", test.tool, test.arguments, err, test.code, test.message)
		}
	}
}

func TestEveryLessonFitsAReply(t *testing.T) {
	l := openLab(t, Config{})
	for _, lesson := range progressOf(t, l, "").Lessons {
		reply := ask[json.RawMessage](t, l, "get_lesson", object{"lesson_id": lesson.LessonID})
		if text := string(reply); len(text) > replyBudget || strings.Contains(text, "```solution") || strings.Contains(text, "Hint:") {
			t.Errorf("lesson %s has %d bytes, or gives an answer away", lesson.LessonID, len(text))
		}
	}
}

func TestARunIsExplainedWithItsInputs(t *testing.T) {
	l := openLab(t, Config{})
	run := ask[Receipt](t, l, "run_circuit", object{
		"circuit": `OPENQASM 3; include "stdgates.inc"; input float turns; qubit q; ry(2 * pi * turns) q;`, "inputs": object{"turns": 0.5},
	})
	if e := ask[Explanation](t, l, "explain_circuit", object{"experiment_id": run.ExperimentID}); e.Steps[1].State.Ket != "|1⟩" {
		t.Errorf("the state is %s", e.Steps[1].State.Ket)
	}
}

// BenchmarkCheckExercise is a whole call for a failed teleportation, with the
// search for mistakes and the commit.
func BenchmarkCheckExercise(b *testing.B) {
	const forgetsTheSign = `OPENQASM 3; include "stdgates.inc"; qubit[3] q; cx q[0], q[1]; h q[0];
		bit[2] m = measure q[0:1]; if (m[1]) x q[2];`
	l := openLab(b, Config{})
	for b.Loop() {
		if reply := submit(b, l, "", "3-2-c", forgetsTheSign); reply.Mismatch == nil {
			b.Fatal(reply.Feedback)
		}
	}
}
