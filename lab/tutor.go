package lab

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/tutor"
)

func tutorTools() []Tool {
	return []Tool{{
		Name: "get_lesson", Title: "Get a lesson", ReadOnly: true, Idempotent: true,
		Description: "Get a lesson of the quantum computing course, in Markdown, with its exercises and their starter programs. " +
			"Without lesson_id it is the learner's next. It never holds a solution: let the learner write the answers.",
		method: typed((*Lab).getLesson),
	}, {
		Name: "check_exercise", Title: "Check an answer", kind: kindExercise,
		Description: "Grade a learner's OpenQASM answer exactly, and keep their progress. Global phase and register names do not matter. " +
			"A failure shows the input that went wrong, the expected and actual state, and a hint that says more each time.",
		method: typed((*Lab).checkExercise), prepare: (*Lab).prepareAttempt,
	}, {
		Name: "get_progress", Title: "Get a learner's progress", ReadOnly: true, Idempotent: true,
		Description: "List the course's lessons, with how many exercises a learner has solved in each, and what to do next.",
		method:      typed((*Lab).getProgress),
	}, {
		Name: "explain_circuit", Title: "Explain a circuit", ReadOnly: true, Idempotent: true,
		Description: "Draw a circuit and step through it: " +
			"after each gate, the state, each qubit's Bloch vector and which qubits are entangled. " +
			"Qubit 0 is rightmost in a ket. Given a failed exercise's experiment_id, it follows the input on which the answer failed.",
		method: typed((*Lab).Explain),
	}}
}

// loadCourse checks a teacher's lessons at once, so that a mistake stops the
// start. The built-in course alone waits until it is wanted.
func loadCourse(ctx context.Context, dir string) (func() (*tutor.Course, error), error) {
	if dir == "" {
		return tutor.Builtin, nil
	}
	course, err := tutor.Load(ctx, dir)
	return func() (*tutor.Course, error) { return course, nil }, err
}

const (
	defaultLearner   = "default"
	maxLearnerLength = 128
)

type learnerArg struct {
	Learner string `json:"learner" default:"default" help:"Any name, spelt the same each time."`
}

func learnerName(given string) (string, error) {
	name := cmp.Or(strings.TrimSpace(given), defaultLearner)
	if utf8.RuneCountInString(name) > maxLearnerLength {
		return "", refuse(codeInvalidArgument, "the learner's name exceeds the limit of %d characters", maxLearnerLength)
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		return "", refuse(codeInvalidArgument, "the learner's name %q has a control character: use one line of plain text", name)
	}
	return name, nil
}

// A Lesson is the reply of get_lesson. Its texts are Markdown.
type Lesson struct {
	LessonID         string     `json:"lesson_id"`
	Title            string     `json:"title"`
	Unit             string     `json:"unit"`
	Text             string     `json:"text"`
	Exercises        []Exercise `json:"exercises"`
	Learner          string     `json:"learner"`
	PreviousLessonID string     `json:"previous_lesson_id,omitempty"`
	NextLessonID     string     `json:"next_lesson_id,omitempty"`
}

// An Exercise is a problem, and how one learner stands with it.
type Exercise struct {
	ExerciseID string `json:"exercise_id"`
	Title      string `json:"title"`
	Prompt     string `json:"prompt"`
	Starter    string `json:"starter"`
	Kind       string `json:"kind"`
	Solved     bool   `json:"solved"`
	Attempts   int    `json:"attempts"`
	// LastAttempt names a record, which may since have been pruned.
	LastAttempt string `json:"last_attempt,omitempty"`
}

type lessonArgs struct {
	LessonID string `json:"lesson_id" help:"A lesson such as 1-1; get_progress lists them. Omit it for the learner's next."`
	learnerArg
}

func (l *Lab) getLesson(ctx context.Context, args lessonArgs) (*Lesson, error) {
	return l.Lesson(ctx, args.LessonID, args.Learner)
}

// Lesson returns the lesson with that id, or the one that has an exercise with
// it. An empty id means the learner's next, and an empty learner the default one.
func (l *Lab) Lesson(ctx context.Context, id, learner string) (*Lesson, error) {
	s, err := l.learnerState(ctx, learner)
	if err != nil {
		return nil, err
	}
	lesson, err := s.findLesson(strings.TrimSpace(id))
	if err != nil {
		return nil, err
	}
	reply := &Lesson{LessonID: lesson.ID, Title: lesson.Title, Unit: lesson.Unit, Text: lesson.Text, Learner: s.name}
	for _, e := range lesson.Exercises {
		reply.Exercises = append(reply.Exercises, Exercise{
			ExerciseID: e.ID, Title: e.Title, Prompt: e.Prompt, Starter: e.Starter, Kind: e.Kind(),
			Solved: s.solved(e), Attempts: s.standings[e.ID].Attempts, LastAttempt: s.standings[e.ID].LastAttempt,
		})
	}
	lessons := s.course.Lessons
	at := slices.Index(lessons, lesson)
	if at > 0 {
		reply.PreviousLessonID = lessons[at-1].ID
	}
	if at+1 < len(lessons) {
		reply.NextLessonID = lessons[at+1].ID
	}
	return reply, nil
}

func (s *learnerState) findLesson(id string) (*tutor.Lesson, error) {
	if id == "" {
		next := s.next()
		if next != nil {
			return next.Lesson, nil
		}
		return s.course.Lessons[len(s.course.Lessons)-1], nil
	}
	lesson := s.course.Lesson(id)
	if lesson != nil {
		return lesson, nil
	}
	e := s.course.Exercise(id)
	if e != nil {
		return e.Lesson, nil
	}
	var known []string
	for _, lesson := range s.course.Lessons {
		known = append(known, lesson.ID)
	}
	return nil, refuse(codeUnknownLesson, "unknown lesson '%.60s'%s", id, schema.Suggest(id, known))
}
