package web

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const (
	healthPath  = "/health"
	signInPath  = "/sign-in"
	signOutPath = "/sign-out"
)

// A token is the one that the server was started with, which is an operator's.
type token struct {
	secret string
	// cookie is named for the port, since browsers share cookies among ports.
	cookie string
}

// matches compares digests, so that its time tells not even the token's length.
func (t token) matches(given string) bool {
	want, got := sha256.Sum256([]byte(strings.TrimSpace(t.secret))), sha256.Sum256([]byte(strings.TrimSpace(given)))
	return strings.TrimSpace(t.secret) != "" && hmac.Equal(want[:], got[:])
}

var (
	sharedOperator = lab.Person{Name: lab.SharedToken, Role: lab.Operator}

	errUnauthorized = &lab.Error{Code: "UNAUTHORIZED", Message: "this server needs a token that is in use: " +
		"send the header 'Authorization: Bearer TOKEN', set QLAB_TOKEN for the qlab command, or sign in at " + signInPath}
)

func isUnauthorized(err error) bool {
	return err != nil && lab.AsError(err).Code == errUnauthorized.Code
}

// needsToken is asked at each request, since another process may make the first named token.
func (s *server) needsToken(ctx context.Context) (bool, error) {
	if s.token.secret != "" || s.lab == nil {
		return s.token.secret != "", nil
	}
	return s.lab.HasTokens(ctx)
}

// bearerOf returns the person whose token that is.
func (s *server) bearerOf(ctx context.Context, secret string) (lab.Person, error) {
	switch {
	case s.token.matches(secret):
		return sharedOperator, nil
	case s.lab == nil:
		return lab.Person{}, errUnauthorized
	}
	return s.lab.Authenticate(ctx, secret)
}

func (s *server) identify(r *http.Request) (lab.Person, error) {
	if needed, err := s.needsToken(r.Context()); err != nil || !needed {
		return lab.Person{Name: lab.Anonymous, Role: lab.Operator}, err
	}
	if scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.bearerOf(r.Context(), given)
	}
	return s.signedIn(r)
}

// roleFor is the least role that may make a request. A route that may change
// something is an operator's unless it is listed here, so a new one is never left open.
func roleFor(method, path string) lab.Role {
	tool, inAPI := strings.CutPrefix(path, apiPath)
	switch {
	case method == http.MethodGet, method == http.MethodHead:
	case path == "/mcp", inAPI && !strings.Contains(tool, "/"): // the lab checks each tool's role
	case path == signOutPath, path == "/learn", path == answerPreviewPath, path == "/workbench/preview":
	default:
		return lab.Operator
	}
	return lab.Viewer
}

// checkToken finds out who is calling, and puts that in the request's context.
func (s *server) checkToken(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		path := echo.GetPath(r) // as the router will see it
		if path == healthPath || path == signInPath && r.Method == http.MethodPost {
			c.SetRequest(r.WithContext(lab.WithPerson(r.Context(), lab.Person{Name: lab.Anonymous})))
			return next(c)
		}
		person, err := s.identify(r)
		if isUnauthorized(err) {
			c.Response().Header().Set("WWW-Authenticate", `Bearer realm="qlab"`)
			if wantsPage(c) || path == signInPath {
				return s.renderSignIn(c, http.StatusUnauthorized, "")
			}
			return errUnauthorized
		} else if err != nil {
			return sendRefusal(c, lab.AsError(err))
		}
		c.SetRequest(r.WithContext(lab.WithPerson(r.Context(), person)))
		if err := person.Require(roleFor(r.Method, path), fmt.Sprintf("%.20s %.100s", r.Method, path)); err != nil {
			return err
		}
		return next(c)
	}
}

func personIn(c echo.Context) lab.Person { return lab.PersonOf(c.Request().Context()) }
