package tutor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// sampleLesson is the lesson that docs/tutor.md gives teachers to start from.
func sampleLesson(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/tutor.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), "````markdown\n")
	lesson, _, _ := strings.Cut(rest, "````")
	return lesson
}

func loadText(t *testing.T, text string) (*Course, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mine.md"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), dir)
}

func TestATeachersLessonJoinsTheCourse(t *testing.T) {
	lesson := sampleLesson(t)
	for name, text := range map[string]string{
		"as written":       lesson,
		"saved on Windows": "\ufeff" + strings.ReplaceAll(lesson, "\n", "\r\n"),
		"typed in ASCII":   strings.NewReplacer("⟩", ">", "√", "sqrt", "−", "-").Replace(lesson),
	} {
		course, err := loadText(t, text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		e := course.Exercise("9-1-a")
		if e == nil || len(course.Lessons) != len(builtin(t).Lessons)+1 || builtin(t).Lesson("9-1") != nil {
			t.Fatalf("%s: the lesson is not added to a copy of the course", name)
		}
		if v := grade(t, e, e.program(answer{source: "sx q; sx q; sx q;"})); !v.Passed {
			t.Errorf("%s: %s", name, v.Feedback)
		}
	}
}

func TestLessonsComeInTheOrderOfTheirFiles(t *testing.T) {
	var course Course
	err := course.read(fstest.MapFS{
		"week-10.md": {Data: []byte("# b: Later")}, "week-2.md": {Data: []byte("# a: Sooner")}, "README.md": {Data: []byte("For teachers")},
	}, "mine")
	if err != nil || len(course.Lessons) != 2 || course.Lessons[0].Title != "Sooner" {
		t.Errorf("%+v, %v", course.Lessons, err)
	}
}

func TestAQubitThatIsOutOfReachMayNotBeRead(t *testing.T) {
	course, err := loadText(t, "# 9-1: Twins\n## Exercise 9-1-a: Read one\nReport the far qubit.\n"+
		"```check\nqubits: 2\nmap: |00> -> 0\nmap: |11> -> 1\nhands off: q[1]\n```\nHint: They agree.\n"+
		"```solution\nc[0] = measure q[0];\n```\n```wrong rule_broken\nc[0] = measure q[1];\n```\n")
	if err != nil || !strings.HasSuffix(course.Exercise("9-1-a").Prompt, "Do not touch `q[1]`.") {
		t.Error(err)
	}
}

func TestATeachersMistakeHasItsFileAndLine(t *testing.T) {
	lesson := sampleLesson(t)
	for _, test := range []struct{ old, changed, want string }{
		{"# 9-1: ", "# ", "mine.md:1: a lesson starts with its id"},
		{"9-1", "1-1", "mine.md:1: the id 1-1 is taken"},
		{"sx q[0];\n```\n\nFinal", "sxx q[0];\n```\n\nFinal", "mine.md:10: gate 'sxx' is not supported"},
		{"Final state: |1⟩", "Final state: |0⟩", "mine.md:13: the example above ends in |1⟩"},
		{"Exercise 9-1-a", "Exercise 8-1-a", "mine.md:15: an exercise's id starts with its lesson's"},
		{"qubits: 1", "qubits: many", `mine.md:20: qubits: "many" is not a number`},
		{"state: (", "stat: (", `mine.md:21: "stat" is not a setting`},
		{"i|1⟩)", "i|11⟩)", "mine.md:21: state: cannot read"},
		{"gates: sx", "gates: xs", `mine.md:22: gates: there is no gate "xs"`},
		{"Hint:", "Tip:", `mine.md:25: only "Hint:" lines`},
		{"```solution", "```soluton", `mine.md:28: only "Hint:" lines`},
		{"sx q[0]; sx q[0]; sx q[0];", "sx q[0];", "mine.md:28: this solution does not pass"},
		{"wrong relative_phase", "wrong half_angle", "mine.md:32: this wrong answer is not found to be half_angle"},
		{"relative_phase\nsx q[0];\n```", "relative_phase\nsx q[0];", "mine.md:32: this block is never closed"},
	} {
		_, err := loadText(t, strings.ReplaceAll(lesson, test.old, test.changed))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q for %q: got %v, want %q", test.changed, test.old, err, test.want)
		}
	}
}

// Whatever line of a lesson is lost, reading it gives a lesson or an error.
func TestADamagedLessonIsReportedWithAPlace(t *testing.T) {
	for _, name := range []string{"3-2-teleportation.md", "4-4-deutsch-jozsa.md", "5-1-bit-flip-code.md"} {
		text, err := builtinFiles.ReadFile("lessons/" + name)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.SplitAfter(string(text), "\n")
		for i := range lines {
			_, err := parseLesson(name, strings.Join(lines[:i], "")+strings.Join(lines[i+1:], ""))
			if err != nil && !strings.HasPrefix(err.Error(), name+":") {
				t.Errorf("without line %d: %v", i+1, err)
			}
		}
	}
}
