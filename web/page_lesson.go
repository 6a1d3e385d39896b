package web

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

type lesson struct {
	*lab.Lesson
	Course course
	Tasks  []task
}

// A task is an exercise with its editor.
type task struct {
	lab.Exercise
	Course course
	Editor editor
	// Resume is unset if the link asks for one attempt, which a draft must not replace.
	Resume bool
	// Spheres is set in a lesson that draws Bloch spheres, where answers are drawn so too.
	Spheres bool
}

func (s *server) lessonPage(c echo.Context) (page, error) {
	ctx := c.Request().Context()
	from, err := s.linkedAttempt(c)
	if err != nil {
		return page{}, err
	}
	course, err := s.course(c, cmp.Or(c.QueryParam("learner"), from.Target))
	if err != nil {
		return page{}, err
	}
	l := lesson{Course: course}
	l.Lesson, err = s.lab.Lesson(ctx, c.Param("lesson"), course.Learner)
	if err != nil {
		return page{}, err
	}
	for _, e := range l.Exercises {
		t := task{Exercise: e, Course: course, Resume: from.Type != e.ExerciseID, Spheres: strings.Contains(l.Text, "```"+blochLabel)}
		shown := e.LastAttempt
		if !t.Resume {
			shown = from.ExperimentID
		} else if course.Unnamed() {
			shown = "" // it may be someone else's
		}
		source, err := s.answerIn(ctx, shown)
		if err != nil {
			return page{}, err
		}
		t.Editor.Source = cmp.Or(source, e.Starter)
		l.Tasks = append(l.Tasks, t)
	}
	return page{l.Title, "lesson", l}, nil
}

// linkedAttempt returns the attempt that the link asks for, or an empty record.
func (s *server) linkedAttempt(c echo.Context) (*lab.Record, error) {
	if c.QueryParam("from") == "" {
		return &lab.Record{}, nil
	}
	r, err := s.lab.Record(c.Request().Context(), c.QueryParam("from"), 0)
	if err == nil && r.Kind != "exercise" {
		return nil, &lab.Error{Code: "INVALID_ARGUMENT", Message: "the record that this link names is not an answer to an exercise"}
	}
	return r, err
}

// answerIn is empty if there is no such attempt, as after pruning, or if it is very long.
func (s *server) answerIn(ctx context.Context, attempt string) (string, error) {
	if attempt == "" {
		return "", nil
	}
	r, err := s.lab.Record(ctx, attempt, 0)
	switch {
	case err == nil && len(r.Source) <= excerptBytes:
		return r.Source, nil
	case err == nil || lab.AsError(err).HTTPStatus() == http.StatusNotFound:
		return "", nil
	}
	return "", err
}
