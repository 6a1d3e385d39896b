package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const signedInFor = 30 * 24 * time.Hour

// sessions keeps the browsers that have signed in: a [*lab.Lab], or memorySessions.
type sessions interface {
	StartSession(ctx context.Context, key, secret string, expires time.Time) error
	Session(ctx context.Context, key string) (lab.Person, error)
	EndSession(key string) error
}

// memorySessions serves a server that forwards to another, and so has no database.
type memorySessions struct{ expiries sync.Map }

func (m *memorySessions) StartSession(_ context.Context, key, _ string, expires time.Time) error {
	m.expiries.Store(key, expires)
	return nil
}

func (m *memorySessions) Session(_ context.Context, key string) (lab.Person, error) {
	if expires, ok := m.expiries.Load(key); !ok || time.Now().After(expires.(time.Time)) {
		return lab.Person{}, errUnauthorized
	}
	return sharedOperator, nil
}

func (m *memorySessions) EndSession(key string) error {
	m.expiries.Delete(key)
	return nil
}

func (s *server) sessions() sessions {
	if s.lab == nil {
		return &s.forwardedSessions
	}
	return s.lab
}

// sharedMark begins the cookie of a session of the shared token.
const sharedMark = "shared."

// sessionKey includes the shared token in the key of its sessions, so that
// starting the server with another signs them out.
func (s *server) sessionKey(cookie string) string {
	if strings.HasPrefix(cookie, sharedMark) {
		return cookie + " " + strings.TrimSpace(s.token.secret) + "."
	}
	return "named " + cookie
}

func (s *server) signedIn(r *http.Request) (lab.Person, error) {
	cookie, err := r.Cookie(s.token.cookie)
	if err != nil || strings.Contains(cookie.Value, " ") {
		return lab.Person{}, errUnauthorized
	}
	return s.sessions().Session(r.Context(), s.sessionKey(cookie.Value))
}

func (s *server) addSignIn(e *echo.Echo) {
	e.GET(signInPath, func(c echo.Context) error { return c.Redirect(http.StatusSeeOther, "/") })
	e.POST(signInPath, s.signIn)
	e.POST(signOutPath, s.signOut)
}

func (s *server) signIn(c echo.Context) error {
	r := c.Request()
	r.Body = http.MaxBytesReader(c.Response(), r.Body, 64<<10)
	needed, err := s.needsToken(r.Context())
	if err == nil && needed {
		err = s.startSession(c, r.PostFormValue("token"))
	}
	if isUnauthorized(err) {
		return s.renderSignIn(c, http.StatusUnauthorized, "That is not a token of this lab, or it has been revoked.")
	} else if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, localPath(r.PostFormValue("next")))
}

// startSession gives the browser a random cookie. The token itself never goes to it.
func (s *server) startSession(c echo.Context, secret string) error {
	ctx, cookie := c.Request().Context(), rand.Text()
	person, err := s.bearerOf(ctx, secret)
	if err != nil {
		return err
	}
	if !person.Named() {
		cookie, secret = sharedMark+cookie, ""
	}
	if err := s.sessions().StartSession(ctx, s.sessionKey(cookie), secret, time.Now().Add(signedInFor)); err != nil {
		return err
	}
	s.setCookie(c, cookie, int(signedInFor.Seconds()))
	return nil
}

func (s *server) signOut(c echo.Context) error {
	if cookie, err := c.Cookie(s.token.cookie); err == nil {
		if err := s.sessions().EndSession(s.sessionKey(cookie.Value)); err != nil {
			return err
		}
	}
	s.setCookie(c, "", -1)
	return c.Redirect(http.StatusSeeOther, "/")
}

func (s *server) setCookie(c echo.Context, value string, seconds int) {
	c.SetCookie(&http.Cookie{
		Name: s.token.cookie, Value: value, Path: "/", MaxAge: seconds,
		HttpOnly: true, Secure: c.Scheme() == "https", SameSite: http.SameSiteLaxMode,
	})
}

// localPath returns path if a browser would take it for one on this server,
// and otherwise the home page.
func localPath(path string) string {
	odd := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, odd) {
		return "/"
	}
	return path
}
