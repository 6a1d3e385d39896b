package tutor

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	header = "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n"
	// gap is the line of a starter that a solution's lines replace.
	gap = "// Your code here"
)

var (
	lessonHeading   = regexp.MustCompile(`^#\s+(\w+(?:-\w+)*)\s*:\s*(\S.*)$`)
	exerciseHeading = regexp.MustCompile(`(?i)^##\s+Exercise\s+(\w+(?:-\w+)*)\s*:\s*(\S.*)$`)
	exerciseStart   = regexp.MustCompile(`(?i)^#+\s*Exercise\b`)
)

// An example is a program in a lesson's text, with the results stated for it.
type example struct {
	place  place
	source string
	added  int // lines of header put before what the file has
	claims []block
}

func parseLesson(file, text string) (*Lesson, error) {
	blocks, err := splitBlocks(file, text)
	if err != nil {
		return nil, err
	}
	for len(blocks) > 1 && blocks[0].blank() {
		blocks = blocks[1:]
	}
	title := lessonHeading.FindStringSubmatch(strings.TrimSpace(blocks[0].text))
	if title == nil {
		return nil, blocks[0].place.errorf(`a lesson starts with its id and title, as in "# 9-1: Quantum walks"`)
	}
	lesson := &Lesson{ID: title[1], Title: title[2], Unit: "More lessons", place: blocks[0].place}
	sections := splitSections(blocks)
	errs := []error{lesson.readText(sections[0][1:])}
	for _, section := range sections[1:] {
		errs = append(errs, lesson.readExercise(section))
	}
	return lesson, errors.Join(errs...)
}

// splitSections cuts a file before each exercise.
func splitSections(blocks []block) [][]block {
	sections := [][]block{{blocks[0]}}
	for _, b := range blocks[1:] {
		if !b.fenced && exerciseStart.MatchString(b.text) {
			sections = append(sections, nil)
		}
		sections[len(sections)-1] = append(sections[len(sections)-1], b)
	}
	return sections
}

func (l *Lesson) readText(blocks []block) error {
	var text strings.Builder
	for _, b := range blocks {
		unit, ok := b.field("Unit")
		if ok && strings.TrimSpace(text.String()) == "" {
			l.Unit = unit
			continue
		}
		_, state := b.field("Final state")
		_, outcomes := b.field("Outcomes")
		switch {
		case slices.Contains([]string{"check", "starter", "solution", "wrong"}, b.label):
			return b.place.errorf(`a %s block belongs to an exercise; start one above it with "## Exercise %s-a: Title"`, b.label, l.ID)
		case b.label == "qasm":
			e := example{place: b.place}
			if !isProgram(b.text) {
				b.text, e.added = header+b.text, strings.Count(header, "\n")
			}
			e.source = b.text
			l.examples = append(l.examples, e)
		case b.label == "bloch":
			l.spheres = append(l.spheres, b)
		case (state || outcomes) && len(l.examples) == 0:
			return b.place.errorf("this result has no qasm block above it")
		case state || outcomes:
			last := &l.examples[len(l.examples)-1]
			last.claims = append(last.claims, b)
		}
		text.WriteString(b.markdown())
	}
	l.Text = strings.TrimSpace(text.String())
	return nil
}

func isProgram(source string) bool { return strings.Contains(source, "OPENQASM") }

func (l *Lesson) readExercise(blocks []block) error {
	at := blocks[0].place
	title := exerciseHeading.FindStringSubmatch(blocks[0].text)
	if title == nil {
		return at.errorf(`an exercise starts with its id and title, as in "## Exercise %s-a: Title"`, l.ID)
	}
	e := &Exercise{ID: title[1], Title: title[2], Lesson: l, place: at}
	if !strings.HasPrefix(e.ID, l.ID+"-") {
		return at.errorf("an exercise's id starts with its lesson's, as in %s-a", l.ID)
	}
	if slices.ContainsFunc(l.Exercises, func(other *Exercise) bool { return strings.EqualFold(other.ID, e.ID) }) {
		return at.errorf("the id %s is used twice; choose another", e.ID)
	}
	if err := e.readParts(blocks[1:]); err != nil {
		return err
	}
	if err := e.complete(); err != nil {
		return err
	}
	l.Exercises = append(l.Exercises, e)
	return nil
}

func (e *Exercise) readParts(blocks []block) (err error) {
	inHint := false
	for _, b := range blocks {
		hint, startsHint := b.field("Hint")
		inHint = startsHint || inHint && !b.fenced && !b.blank()
		switch {
		case startsHint:
			e.hints = append(e.hints, hint)
		case inHint:
			e.hints[len(e.hints)-1] += " " + strings.TrimSpace(b.text)
		case b.label == "check" && e.spec != nil, b.label == "starter" && e.Starter != "":
			return b.place.errorf("exercise %s already has a %s block", e.ID, b.label)
		case b.label == "check":
			e.spec, err = parseSpec(b)
			if err != nil {
				return err
			}
		case b.label == "starter":
			e.Starter = b.text + "\n"
		case b.label == "solution":
			e.solutions = append(e.solutions, answer{place: b.place, source: b.text})
		case b.label == "wrong":
			e.wrongAnswers = append(e.wrongAnswers, answer{place: b.place, source: b.text, mistake: b.note})
		case e.spec != nil && !b.blank():
			// Otherwise a misspelt label would show a solution to learners.
			return b.place.errorf(`only "Hint:" lines and starter, solution and wrong blocks may follow the check block`)
		default:
			e.Prompt += b.markdown()
		}
	}
	return nil
}

// complete fills in what a file may leave out, and names what it may not.
func (e *Exercise) complete() error {
	e.Prompt = strings.TrimSpace(e.Prompt)
	switch {
	case e.spec == nil:
		return e.place.errorf("exercise %s needs a check block", e.ID)
	case e.Prompt == "":
		return e.place.errorf("exercise %s needs text that says what to do, above its check block", e.ID)
	case len(e.solutions) == 0:
		return e.place.errorf("exercise %s needs a solution block", e.ID)
	case len(e.hints) == 0:
		return e.place.errorf(`exercise %s needs at least one line that starts with "Hint:"`, e.ID)
	}
	rules := e.spec.rules.describe()
	if rules != "" {
		e.Prompt += "\n\nRules: " + rules
	}
	if e.Starter == "" {
		e.Starter = e.spec.declarations() + "\n" + gap + "\n"
	}
	if !isProgram(e.Starter) {
		e.Starter = header + e.Starter
	}
	e.check = sync.OnceValues(func() (*check, error) { return e.spec.build(e.program(e.solutions[0])) })
	return nil
}

// program returns an answer whole: as it is, or put in the starter's gap.
func (e *Exercise) program(a answer) string {
	before, after, hasGap := strings.Cut(e.Starter, gap)
	switch {
	case isProgram(a.source):
		return a.source
	case hasGap:
		return before + a.source + after
	}
	return header + e.spec.declarations() + a.source
}

// declarations are the start of a starter that the file does not spell out.
func (s *spec) declarations() string {
	var text strings.Builder
	if s.operands != nil {
		fmt.Fprintf(&text, "\n// One possible oracle. The checker puts others in its place.\ngate oracle %s { %s }\n\n",
			strings.Join(s.operands, ", "), s.hidden[0].text)
	}
	fmt.Fprintf(&text, "qubit[%d] q;\n", s.qubits)
	bits := s.outcomeWidth()
	if bits > 0 {
		fmt.Fprintf(&text, "bit[%d] c;\n", bits)
	}
	return text.String()
}
