package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const (
	healthPath  = "/health"
	signInPath  = "/sign-in"
	signOutPath = "/sign-out"
	signedInFor = 30 * 24 * time.Hour
)

// A token lets in programs that bear it, and browsers that have signed in with it.
type token struct {
	secret string
	// cookie is named for the port, since browsers share cookies among ports.
	cookie string
}

// matches compares digests, so that its time tells not even the token's length.
func (t token) matches(given string) bool {
	want, got := sha256.Sum256([]byte(strings.TrimSpace(t.secret))), sha256.Sum256([]byte(strings.TrimSpace(given)))
	return hmac.Equal(want[:], got[:])
}

// pass is a cookie's value: its expiry, signed. The token itself never goes to
// a browser, and a new token signs everyone out.
func (t token) pass(expiry int64) string {
	signed := strconv.FormatInt(expiry, 10)
	mac := hmac.New(sha256.New, []byte(t.secret))
	mac.Write([]byte("qlab sign-in " + signed))
	return signed + "." + hex.EncodeToString(mac.Sum(nil))
}

func (t token) admits(r *http.Request) bool {
	if scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return t.matches(given)
	}
	cookie, err := r.Cookie(t.cookie)
	if err != nil {
		return false
	}
	signed, _, _ := strings.Cut(cookie.Value, ".")
	expiry, err := strconv.ParseInt(signed, 10, 64)
	return err == nil && time.Now().Unix() < expiry && hmac.Equal([]byte(cookie.Value), []byte(t.pass(expiry)))
}

func (s *server) checkToken(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		path := echo.GetPath(r) // as the router will see it
		signingIn := path == signInPath && r.Method == http.MethodPost
		if s.token.secret == "" || path == healthPath || signingIn || s.token.admits(r) {
			return next(c)
		}
		c.Response().Header().Set("WWW-Authenticate", `Bearer realm="qlab"`)
		if wantsPage(c) || path == signInPath {
			return s.renderSignIn(c, http.StatusUnauthorized, "")
		}
		return &lab.Error{Code: "UNAUTHORIZED", Message: "this server needs its token: send the header 'Authorization: Bearer TOKEN', " +
			"set QLAB_TOKEN for the qlab command, or sign in at " + signInPath}
	}
}

func (s *server) addSignIn(e *echo.Echo) {
	e.GET(signInPath, func(c echo.Context) error { return c.Redirect(http.StatusSeeOther, "/") })
	e.POST(signInPath, s.signIn)
	e.POST(signOutPath, func(c echo.Context) error {
		s.setCookie(c, "", -1)
		return c.Redirect(http.StatusSeeOther, "/")
	})
}

func (s *server) signIn(c echo.Context) error {
	r := c.Request()
	r.Body = http.MaxBytesReader(c.Response(), r.Body, 64<<10)
	if s.token.secret != "" {
		if !s.token.matches(r.PostFormValue("token")) {
			return s.renderSignIn(c, http.StatusUnauthorized, "That is not this lab's token.")
		}
		s.setCookie(c, s.token.pass(time.Now().Add(signedInFor).Unix()), int(signedInFor.Seconds()))
	}
	return c.Redirect(http.StatusSeeOther, localPath(r.PostFormValue("next")))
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
