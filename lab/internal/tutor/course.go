// Package tutor holds the course and grades answers to its exercises.
//
// A lesson is one Markdown file, in the format that docs/tutor.md describes.
// Every kind of check comes down to a list of trials: a state to start from,
// and the state or the outcomes that must follow. Trials are computed exactly,
// so an answer always gets the same verdict.
package tutor

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qlab/qlab/qasm"
)

//go:embed lessons/*.md
var builtinFiles embed.FS

// A Course is lessons in the order to take them. It is read-only once loaded.
type Course struct {
	Lessons []*Lesson
}

// A Lesson teaches in Text, which is Markdown, and then asks.
type Lesson struct {
	ID, Title, Unit, Text string
	Exercises             []*Exercise

	place    place
	examples []example
	spheres  []block // states with their Bloch vectors, which a page draws
}

// An Exercise is one problem. Its solutions stay private, so no reply can
// give them away.
type Exercise struct {
	ID, Title string
	// Prompt is Markdown, and ends with the rules that the check enforces.
	Prompt  string
	Starter string
	Lesson  *Lesson

	place                   place
	hints                   []string
	solutions, wrongAnswers []answer
	spec                    *spec
	// check is built on first use, since that takes simulations.
	check func() (*check, error)
}

// An answer is a program that a lesson file offers as right or as wrong.
type answer struct {
	place   place
	source  string
	mistake string // what a wrong answer must be diagnosed as, if anything
}

// A place is a line of a lesson file.
type place struct {
	file string
	line int
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", p.file, p.line, fmt.Errorf(format, args...))
}

// Builtin returns qlab's own course, which is read on first use.
var Builtin = sync.OnceValues(func() (*Course, error) {
	files, err := fs.Sub(builtinFiles, "lessons")
	if err != nil {
		return nil, err
	}
	course := &Course{}
	return course, course.read(files, "lessons")
})

// Load returns the built-in course followed by the lessons in a teacher's
// folder. It runs their examples and answers, and reports every mistake with
// its file and line.
func Load(ctx context.Context, dir string) (*Course, error) {
	builtin, err := Builtin()
	if err != nil {
		return nil, err
	}
	course := &Course{Lessons: slices.Clone(builtin.Lessons)}
	errs := []error{course.read(os.DirFS(dir), dir)}
	for _, lesson := range course.Lessons[len(builtin.Lessons):] {
		errs = append(errs, lesson.verify(ctx))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return course, nil
}

// read adds the sound lessons of a folder, in the order of their file names.
func (c *Course) read(files fs.FS, dir string) error {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return fmt.Errorf("cannot read the folder of lessons %s: %w", dir, errors.Unwrap(err))
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !isLessonFile(e) })
	if len(entries) == 0 {
		return fmt.Errorf("%s holds no lessons: each lesson is a file whose name ends in .md", dir)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(sortKey(a.Name()), sortKey(b.Name())) })
	var errs []error
	for _, entry := range entries {
		errs = append(errs, c.readFile(files, entry.Name(), filepath.Join(dir, entry.Name())))
	}
	return errors.Join(errs...)
}

var digitRun = regexp.MustCompile(`\d+`)

// sortKey puts week-2.md before week-10.md.
func sortKey(name string) string {
	return digitRun.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%20s", digits) })
}

func isLessonFile(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return !entry.IsDir() && path.Ext(name) == ".md" && name != "readme.md" && name[0] != '.'
}

func (c *Course) readFile(files fs.FS, name, shownAs string) error {
	raw, err := fs.ReadFile(files, name)
	if err != nil {
		return fmt.Errorf("%s: %w", shownAs, err)
	}
	text, err := qasm.Decode(raw)
	if err != nil {
		return fmt.Errorf("%s: %w", shownAs, err)
	}
	lesson, err := parseLesson(shownAs, text)
	if err != nil {
		return err
	}
	first := c.Lesson(lesson.ID)
	if first != nil {
		return lesson.place.errorf("the id %s is taken by the lesson %q; choose another", lesson.ID, first.Title)
	}
	for _, e := range lesson.Exercises {
		first := c.Exercise(e.ID)
		if first != nil {
			return e.place.errorf("the id %s is taken by the exercise %q; choose another", e.ID, first.Title)
		}
	}
	c.Lessons = append(c.Lessons, lesson)
	return nil
}

// Lesson finds a lesson by its id in any letter case, or returns nil.
func (c *Course) Lesson(id string) *Lesson {
	for _, lesson := range c.Lessons {
		if strings.EqualFold(lesson.ID, id) {
			return lesson
		}
	}
	return nil
}

// Exercise finds an exercise by its id in any letter case, or returns nil.
func (c *Course) Exercise(id string) *Exercise {
	for _, e := range c.Exercises() {
		if strings.EqualFold(e.ID, id) {
			return e
		}
	}
	return nil
}

// Exercises lists every exercise, in the order to take them.
func (c *Course) Exercises() []*Exercise {
	var all []*Exercise
	for _, lesson := range c.Lessons {
		all = append(all, lesson.Exercises...)
	}
	return all
}

// Hint returns the hint for a failed answer, after that many earlier hints. The last
// one repeats. An answer that does not compile is told about the language instead.
func (e *Exercise) Hint(v *Verdict, earlier int) string {
	if v.ValidationError != "" {
		return "Fix the first error and check again: that uses up no hint. " +
			"A statement is a gate's name, its qubits with commas between them, and a semicolon, as in `cx q[0], q[1];`."
	}
	return e.hints[min(max(earlier, 0), len(e.hints)-1)]
}

// Kind names the check: state, unitary, oracle, distribution, protocol or
// algorithm.
func (e *Exercise) Kind() string { return e.spec.kind() }
