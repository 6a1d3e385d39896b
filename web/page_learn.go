package web

import (
	"context"
	"html/template"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/qlab/qlab/lab"
)

// A course is the lessons as one learner stands in them.
type course struct {
	*lab.Progress
	Units []unit
}

type unit struct {
	Title   string
	Lessons []lab.LessonProgress
}

func (s *server) course(c echo.Context) (course, error) {
	progress, err := s.lab.Progress(c.Request().Context(), c.QueryParam("learner"))
	if err != nil {
		return course{}, err
	}
	var units []unit
	for _, lesson := range progress.Lessons {
		if len(units) == 0 || units[len(units)-1].Title != lesson.Unit {
			units = append(units, unit{Title: lesson.Unit})
		}
		last := &units[len(units)-1]
		last.Lessons = append(last.Lessons, lesson)
	}
	return course{progress, units}, nil
}

// LessonURL keeps the learner in the link.
func (c course) LessonURL(id string) string {
	return "/learn/" + url.PathEscape(id) + "?learner=" + url.QueryEscape(c.Learner)
}

func (s *server) coursePage(c echo.Context) (page, error) {
	course, err := s.course(c)
	return page{"Learn", "course", course}, err
}

type lesson struct {
	*lab.Lesson
	Course course
	Tasks  []task
}

// A task is an exercise with its editor, which holds the learner's last answer.
type task struct {
	lab.Exercise
	Learner string
	Editor  editor
}

func (s *server) lessonPage(c echo.Context) (page, error) {
	ctx := c.Request().Context()
	course, err := s.course(c)
	if err != nil {
		return page{}, err
	}
	l := lesson{Course: course}
	if l.Lesson, err = s.lab.Lesson(ctx, c.Param("lesson"), course.Learner); err != nil {
		return page{}, err
	}
	for _, e := range l.Exercises {
		t := task{e, l.Learner, editorOf(l.Learner+" "+e.ExerciseID, e.Starter)}
		if t.Editor.Source, err = s.lastAnswer(ctx, e); err != nil {
			return page{}, err
		}
		l.Tasks = append(l.Tasks, t)
	}
	return page{l.Title, "lesson", l}, nil
}

// lastAnswer is the starter if there is no answer, or it has been pruned, or it is very long.
func (s *server) lastAnswer(ctx context.Context, e lab.Exercise) (string, error) {
	if e.LastAttempt == "" {
		return e.Starter, nil
	}
	r, err := s.lab.Record(ctx, e.LastAttempt, 0)
	switch {
	case err == nil && len(r.Source) <= excerptBytes:
		return r.Source, nil
	case err == nil || lab.AsError(err).HTTPStatus() == http.StatusNotFound:
		return e.Starter, nil
	}
	return "", err
}

type class struct {
	Learners []lab.Learner
	Total    int
}

func (s *server) learnersPage(c echo.Context) (page, error) {
	const maxShown = 150
	learners, err := s.lab.Learners(c.Request().Context())
	return page{"Learners", "learners", class{firstOf(learners, maxShown), len(learners)}}, err
}

// Goldmark leaves out raw HTML and dangerous links, so a teacher's lessons are as safe as ours.
var lessonMarkdown = goldmark.New(goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))))

func markdown(text string) (template.HTML, error) {
	var html strings.Builder
	err := lessonMarkdown.Convert([]byte(text), &html)
	return template.HTML(html.String()), err
}

var exponent = regexp.MustCompile(`\^\(([^()]*)\)`)

// ket raises the exponents in a state that is written as plain text.
func ket(text string) template.HTML {
	return template.HTML(exponent.ReplaceAllString(template.HTMLEscapeString(clip(400, text)), "<sup>$1</sup>"))
}

// withCode marks up the `code` in a text that is otherwise plain, and may quote a learner.
func withCode(text string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(text), "`")
	for i := 1; i+1 < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}
