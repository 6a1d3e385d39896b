package web

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

func (s *server) addLearnPages(e *echo.Echo) {
	e.GET("/learn", withoutOwnName(s.page("learn", s.coursePage)))
	e.POST("/learn", s.setLearner)
	e.GET("/learn/:lesson", withoutOwnName(s.page("learn", s.lessonPage)))
	e.POST(answerPreviewPath, fragment("answer-preview", s.previewAnswer))
	e.GET("/learners", s.page("learn", s.learnersPage))
}

// A course is the lessons as one learner stands in them.
type course struct {
	*lab.Progress
	Units []unit
	// Visiting is set if the link names a learner other than this browser's own.
	Visiting bool
	// Named is set if the reader's name comes from a token, and cannot be changed.
	Named bool
	// MayAnswer is unset for a viewer, and for a member who is visiting.
	MayAnswer bool
	// TypedName is a name that was refused, and NameProblem says why.
	TypedName, NameProblem string
}

type unit struct {
	Title   string
	Lessons []lab.LessonProgress
}

// course is the reader's own if no learner is named.
func (s *server) course(c echo.Context, learner string) (course, error) {
	ctx, person := c.Request().Context(), personIn(c)
	progress, err := s.lab.Progress(ctx, ownLearner(c))
	if isBadRequest(err) { // a cookie with a name that is not allowed
		progress, err = s.lab.Progress(ctx, "")
	}
	if err != nil {
		return course{}, err
	}
	own := progress.Learner
	if learner != "" {
		progress, err = s.lab.Progress(ctx, learner)
		if err != nil {
			return course{}, err
		}
	}
	visiting := progress.Learner != own
	return course{
		Progress: progress, Units: unitsOf(progress), Visiting: visiting, Named: person.Named(),
		MayAnswer: person.May(lab.Operator) || person.May(lab.Member) && !visiting,
	}, nil
}

func unitsOf(progress *lab.Progress) []unit {
	var units []unit
	for _, lesson := range progress.Lessons {
		if len(units) == 0 || units[len(units)-1].Title != lesson.Unit {
			units = append(units, unit{Title: lesson.Unit})
		}
		last := &units[len(units)-1]
		last.Lessons = append(last.Lessons, lesson)
	}
	return units
}

// Unnamed is set for the progress that everyone without a name shares.
func (c course) Unnamed() bool { return c.Learner == unnamed }

// Begun is set once the learner has tried an exercise.
func (c course) Begun() bool {
	return slices.ContainsFunc(c.Lessons, func(l lab.LessonProgress) bool { return l.Attempts > 0 })
}

// URL leads to a page of the course, and names the learner only to a visitor.
func (c course) URL(path string) string {
	if c.Visiting {
		return path + "?learner=" + url.QueryEscape(c.Learner)
	}
	return path
}

func (c course) LessonURL(id string) string { return c.URL("/learn/" + url.PathEscape(id)) }

// ContinueURL leads to the learner's next exercise or, if they have tried none in
// its lesson, to the text above it.
func (c course) ContinueURL() string {
	i := slices.IndexFunc(c.Lessons, func(l lab.LessonProgress) bool { return l.LessonID == c.NextLessonID })
	switch {
	case i < 0:
		return c.URL("/learn")
	case c.Lessons[i].Attempts == 0:
		return c.LessonURL(c.NextLessonID)
	}
	return c.LessonURL(c.NextLessonID) + "#exercise-" + c.NextExerciseID
}

func (s *server) coursePage(c echo.Context) (page, error) {
	course, err := s.course(c, c.QueryParam("learner"))
	return page{"Learn", "course", course}, err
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
