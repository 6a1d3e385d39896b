package web

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const secret = "open sesame"

// guarded returns the routes of a server on a new lab, as if it listened on ip.
func guarded(t *testing.T, ip string, config Config) *echo.Echo {
	t.Helper()
	l, err := lab.Open(t.Context(), lab.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	s := &server{
		caller: l, lab: l, mcp: http.NotFoundHandler(), stopping: t.Context(),
		hosts: knownHosts(config, &net.TCPAddr{IP: net.ParseIP(ip), Port: 8000}, nil), token: token{config.Token, "qlab_8000"},
	}
	return s.routes()
}

// answer takes headers as names and values in turn.
func answer(e *echo.Echo, method, path, body string, headers ...string) *httptest.ResponseRecorder {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	request := httptest.NewRequestWithContext(ctx, method, "http://127.0.0.1:8000"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	recorder := httptest.NewRecorder()
	e.ServeHTTP(recorder, request)
	return recorder
}

func TestEveryRouteIsGuarded(t *testing.T) {
	e := guarded(t, "127.0.0.1", Config{Token: secret})
	const bearer = "Bearer " + secret
	for _, route := range append(e.Routes(), &echo.Route{Method: http.MethodGet, Path: "/no/such/route"}) {
		path := regexp.MustCompile(`:\w+|\*`).ReplaceAllString(route.Path, "x")
		unsigned := http.StatusUnauthorized
		if path == healthPath {
			unsigned = http.StatusOK
		}
		for _, test := range []struct {
			want    int
			headers []string
		}{
			{http.StatusForbidden, []string{"Authorization", bearer, "Host", "evil.example:8000"}},
			{http.StatusForbidden, []string{"Authorization", bearer, "Origin", "http://evil.example"}},
			{http.StatusForbidden, []string{"Authorization", bearer, "Origin", "null"}},
			{http.StatusForbidden, []string{"Authorization", bearer, "Sec-Fetch-Site", "cross-site"}},
			{unsigned, nil},
			{unsigned, []string{"Accept", "text/html"}},
			{unsigned, []string{"Authorization", "Bearer open"}},
			{unsigned, []string{"Cookie", "qlab_8000=guessed"}},
			{unsigned, []string{"Cookie", "qlab_8000=" + sharedMark}},
		} {
			got := answer(e, route.Method, path, "", test.headers...)
			if got.Code != test.want || strings.Contains(got.Body.String(), secret) {
				t.Errorf("%s %s with %q: status %d, want %d", route.Method, path, test.headers, got.Code, test.want)
			}
			if !strings.Contains(got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
				t.Errorf("%s %s has no content security policy", route.Method, path)
			}
		}
	}
	if got := answer(e, http.MethodPost, "/api/v1/qca_backend_status", "", "Authorization", bearer); got.Code != http.StatusOK {
		t.Errorf("with the token: %d %s", got.Code, got.Body)
	}
	if got := answer(e, http.MethodGet, healthPath, "").Body.String(); got != `{"service":"qlab","status":"ok"}`+"\n" {
		t.Errorf("/health says %s", got)
	}
}

func TestHostsAndOrigins(t *testing.T) {
	local, public := guarded(t, "127.0.0.1", Config{}), guarded(t, "0.0.0.0", Config{Hosts: []string{"Lab.example"}})
	for _, test := range []struct {
		server       *echo.Echo
		host, origin string
		allowed      bool
	}{
		{local, "localhost:8000", "http://localhost:8000", true},
		{local, "[::1]:8000", "", true},
		{local, "localhost:9000", "http://localhost:9000", true}, // through a tunnel
		{local, "127.0.0.1:8000", "http://localhost:8000", true},
		{local, "127.0.0.1:8000", "http://127.0.0.1:3000", false},
		{local, "localhost.evil.example:8000", "", false},
		{local, "127.0.0.1.evil.example", "", false},
		{local, "192.0.2.7:8000", "", false},
		{local, "", "", false},
		{public, "192.0.2.7:8000", "http://192.0.2.7:8000", true},
		{public, "192.0.2.7:8000", "http://192.0.2.8:8000", false},
		{public, "lab.example", "https://lab.example", true},
		{public, "127.0.0.1:8000", "https://lab.example", true}, // through a proxy
		{public, "lab.example", "https://lab.example:444", false},
		{public, "evil.example:8000", "http://evil.example:8000", false},
	} {
		got := answer(test.server, http.MethodGet, healthPath, "", "Host", test.host, "Origin", test.origin)
		if (got.Code == http.StatusOK) != test.allowed {
			t.Errorf("Host %q, Origin %q: status %d", test.host, test.origin, got.Code)
		}
	}
	link := answer(local, http.MethodGet, healthPath, "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate")
	if link.Code != http.StatusOK {
		t.Errorf("a link from another site: status %d", link.Code)
	}
}

func TestSigningInGivesACookieAndStaysOnThisServer(t *testing.T) {
	e := guarded(t, "127.0.0.1", Config{Token: secret})
	for next, want := range map[string]string{
		"/records/7?x=1": "/records/7?x=1", "": "/", "//evil.example": "/", "/\\evil.example": "/", "/\t/evil.example": "/", "https://evil.example": "/",
	} {
		form := url.Values{"token": {secret}, "next": {next}}.Encode()
		got := answer(e, http.MethodPost, signInPath, form, "Content-Type", echo.MIMEApplicationForm)
		if to := got.Header().Get("Location"); got.Code != http.StatusSeeOther || to != want {
			t.Fatalf("next %q: status %d, to %q", next, got.Code, to)
		}
		cookie, err := http.ParseSetCookie(got.Header().Get("Set-Cookie"))
		if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, secret) {
			t.Fatalf("cookie %v, %v", cookie, err)
		}
		if got := answer(e, http.MethodGet, "/history/list", "", "Cookie", cookie.Name+"="+cookie.Value); got.Code != http.StatusOK {
			t.Errorf("with the cookie: status %d", got.Code)
		}
	}
}
