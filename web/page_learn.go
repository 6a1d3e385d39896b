package web

import (
	"cmp"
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
	// Visiting is set if the link names a learner other than this browser's own.
	Visiting bool
	// Named is set if the reader's name comes from a token, and cannot be changed.
	Named bool
	// TypedName is a name that was refused, and NameProblem says why.
	TypedName, NameProblem string
}

type unit struct {
	Title   string
	Lessons []lab.LessonProgress
}

// course is the reader's own if no learner is named.
func (s *server) course(c echo.Context, learner string) (course, error) {
	progress, err := s.lab.Progress(c.Request().Context(), cmp.Or(learner, ownLearner(c)))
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
	return course{Progress: progress, Units: units, Visiting: progress.Learner != ownLearner(c), Named: personIn(c).Named()}, nil
}

// URL leads to a page of the course, and names the learner only to a visitor.
func (c course) URL(path string) string {
	if c.Visiting {
		return path + "?learner=" + url.QueryEscape(c.Learner)
	}
	return path
}

func (c course) LessonURL(id string) string { return c.URL("/learn/" + url.PathEscape(id)) }

// ContinueURL leads to the learner's next exercise, or to the top of the first lesson.
func (c course) ContinueURL() string {
	switch {
	case c.NextLessonID == "":
		return c.URL("/learn")
	case c.Solved == 0:
		return c.LessonURL(c.NextLessonID)
	}
	return c.LessonURL(c.NextLessonID) + "#exercise-" + c.NextExerciseID
}

func (s *server) coursePage(c echo.Context) (page, error) {
	course, err := s.course(c, c.QueryParam("learner"))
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
	// Resume is unset if the link asks for one attempt, which a draft must not replace.
	Resume bool
}

func (s *server) lessonPage(c echo.Context) (page, error) {
	ctx := c.Request().Context()
	// A link may ask for one attempt, which is then shown as its learner's.
	from, err := &lab.Record{}, error(nil)
	if c.QueryParam("from") != "" {
		if from, err = s.lab.Record(ctx, c.QueryParam("from"), 0); err != nil {
			return page{}, err
		}
	}
	course, err := s.course(c, cmp.Or(c.QueryParam("learner"), from.Target))
	if err != nil {
		return page{}, err
	}
	l := lesson{Course: course}
	if l.Lesson, err = s.lab.Lesson(ctx, c.Param("lesson"), course.Learner); err != nil {
		return page{}, err
	}
	for _, e := range l.Exercises {
		t := task{Exercise: e, Learner: l.Learner, Resume: from.Type != e.ExerciseID}
		if !t.Resume {
			e.LastAttempt = from.ExperimentID
		}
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
