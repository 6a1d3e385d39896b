package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const (
	learnerCookie = "qlab_learner"
	// unnamed is the learner who has given no name.
	unnamed = "default"
)

// ownLearner is the name of the reader's token, or else the one that this browser
// has given. It is not part of links, so that they lead to the reader's own progress.
func ownLearner(c echo.Context) string {
	person := personIn(c)
	if person.Named() {
		return person.Name
	}
	cookie, err := c.Cookie(learnerCookie)
	if err != nil {
		return unnamed
	}
	name, _ := url.QueryUnescape(cookie.Value) // a damaged one gives ""
	return cmp.Or(name, unnamed)
}

// withoutOwnName redirects a link that names the reader, so that it is not copied with the name.
func withoutOwnName(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		query := c.Request().URL.Query()
		if query.Get("learner") != ownLearner(c) {
			return next(c)
		}
		query.Del("learner")
		return c.Redirect(http.StatusSeeOther, strings.TrimSuffix(localPath(c.Request().URL.EscapedPath())+"?"+query.Encode(), "?"))
	}
}

// setLearner takes the form that gives a name. It goes on to the page in
// "next" or, for "start", to that learner's next exercise.
func (s *server) setLearner(c echo.Context) error {
	if personIn(c).Named() { // the form comes from a tab that was opened before signing in
		return c.Redirect(http.StatusSeeOther, "/learn")
	}
	r := c.Request()
	r.Body = http.MaxBytesReader(c.Response(), r.Body, 64<<10)
	progress, err := s.lab.Progress(r.Context(), r.PostFormValue("learner"))
	if isBadRequest(err) {
		return s.refuseName(c, err)
	} else if err != nil {
		return err
	}
	c.SetCookie(&http.Cookie{
		Name: learnerCookie, Value: url.QueryEscape(progress.Learner), Path: "/", MaxAge: int((365 * 24 * time.Hour).Seconds()),
		HttpOnly: true, Secure: c.Scheme() == "https", SameSite: http.SameSiteLaxMode,
	})
	next := cmp.Or(r.PostFormValue("next"), "/learn")
	if r.PostForm.Has("start") {
		next = course{Progress: progress}.ContinueURL()
	}
	return c.Redirect(http.StatusSeeOther, localPath(next))
}

func isBadRequest(err error) bool {
	return err != nil && lab.AsError(err).HTTPStatus() == http.StatusBadRequest
}

func (s *server) refuseName(c echo.Context, refusal error) error {
	current, err := s.course(c, "")
	if err != nil {
		return err
	}
	current.TypedName = c.Request().PostFormValue("learner")
	current.NameProblem = sentence(refusal.Error()) + ". The name was not changed."
	f := frame{Section: "learn", Pulse: s.pulse.String()}
	return s.renderPage(c, http.StatusBadRequest, f, page{"Learn", "course", current})
}
