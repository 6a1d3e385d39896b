package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/tutor"
)

// Progress is the reply of get_progress.
type Progress struct {
	Learner string           `json:"learner"`
	Solved  int              `json:"solved"`
	Total   int              `json:"total"`
	Lessons []LessonProgress `json:"lessons"`
	// Next says what to do. The two ids are empty once all is solved.
	Next           string `json:"next"`
	NextLessonID   string `json:"next_lesson_id,omitempty"`
	NextExerciseID string `json:"next_exercise_id,omitempty"`
}

// LessonProgress counts a learner's solved exercises in one lesson.
type LessonProgress struct {
	LessonID string `json:"lesson_id"`
	Title    string `json:"title"`
	Unit     string `json:"unit"`
	Solved   int    `json:"solved"`
	Total    int    `json:"total"`
	Attempts int    `json:"attempts"`
}

// A Learner is someone who has tried an exercise.
type Learner struct {
	Progress
	Attempts   int
	LastActive time.Time
}

// A learnerState is the course as one learner stands in it.
type learnerState struct {
	name      string
	course    *tutor.Course
	standings map[string]store.Standing // by exercise
}

func newLearnerState(name string, course *tutor.Course, standings []store.Standing) *learnerState {
	s := &learnerState{name, course, map[string]store.Standing{}}
	for _, standing := range standings {
		s.standings[standing.Exercise] = standing
	}
	return s
}

func (l *Lab) learnerState(ctx context.Context, learner string) (*learnerState, error) {
	learner, err := learnerFor(ctx, learner, false)
	if err != nil {
		return nil, err
	}
	name, err := learnerName(learner)
	if err != nil {
		return nil, err
	}
	course, err := l.course()
	if err != nil {
		return nil, err
	}
	standings, err := l.store.Standings(ctx, name)
	return newLearnerState(name, course, standings), err
}

func (s *learnerState) solved(e *tutor.Exercise) bool { return s.standings[e.ID].SolvedBy != "" }

// next returns the exercise to go on with, or nil: the one last tried or, if that is
// solved, the next that is not.
func (s *learnerState) next() *tutor.Exercise {
	var last *tutor.Exercise
	for _, e := range s.course.Exercises() {
		standing, tried := s.standings[e.ID]
		if tried && (last == nil || standing.LastActive >= s.standings[last.ID].LastActive) {
			last = e
		}
	}
	if last != nil && !s.solved(last) {
		return last
	}
	return s.unsolvedAfter(last)
}

// unsolvedAfter returns the first unsolved exercise after one, or nil. From the end
// of the course it goes back to the start, where it also begins if after is nil.
func (s *learnerState) unsolvedAfter(after *tutor.Exercise) *tutor.Exercise {
	all := s.course.Exercises()
	at := slices.Index(all, after)
	for _, e := range slices.Concat(all[at+1:], all[:max(at, 0)]) {
		if !s.solved(e) {
			return e
		}
	}
	return nil
}

func (s *learnerState) progress() *Progress {
	p := &Progress{Learner: s.name, Next: "Every exercise is solved. Try a circuit of your own."}
	for _, lesson := range s.course.Lessons {
		row := LessonProgress{LessonID: lesson.ID, Title: lesson.Title, Unit: lesson.Unit, Total: len(lesson.Exercises)}
		for _, e := range lesson.Exercises {
			row.Attempts += s.standings[e.ID].Attempts
			if s.solved(e) {
				row.Solved++
			}
		}
		p.Lessons, p.Solved, p.Total = append(p.Lessons, row), p.Solved+row.Solved, p.Total+row.Total
	}
	e := s.next()
	if e != nil {
		p.NextLessonID, p.NextExerciseID = e.Lesson.ID, e.ID
		p.Next = fmt.Sprintf("Next is exercise %s, “%s”, in lesson %s, “%s”.", e.ID, e.Title, e.Lesson.ID, e.Lesson.Title)
	}
	return p
}

func (l *Lab) getProgress(ctx context.Context, args learnerArg) (*Progress, error) {
	return l.Progress(ctx, args.Learner)
}

// Progress says how far a learner has come. An empty name is the default learner.
func (l *Lab) Progress(ctx context.Context, learner string) (*Progress, error) {
	s, err := l.learnerState(ctx, learner)
	if err != nil {
		return nil, err
	}
	return s.progress(), nil
}

// Learners lists everyone who has tried an exercise, the most recent first.
func (l *Lab) Learners(ctx context.Context) ([]Learner, error) {
	course, err := l.course()
	if err != nil {
		return nil, err
	}
	all, err := l.store.AllStandings(ctx)
	byName := map[string][]store.Standing{}
	for _, standing := range all {
		byName[standing.Learner] = append(byName[standing.Learner], standing)
	}
	var learners []Learner
	for name, standings := range byName {
		attempts, latest := 0, int64(0)
		for _, standing := range standings {
			attempts, latest = attempts+standing.Attempts, max(latest, standing.LastActive)
		}
		learners = append(learners, Learner{*newLearnerState(name, course, standings).progress(), attempts, time.UnixMicro(latest).UTC()})
	}
	slices.SortFunc(learners, func(a, b Learner) int {
		return cmp.Or(b.LastActive.Compare(a.LastActive), cmp.Compare(a.Learner, b.Learner))
	})
	return learners, err
}
