package web

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// A team is a server on a lab with a token for each role.
type team struct {
	*lab.Lab
	routes *echo.Echo
	tokens map[lab.Role]string
}

func newTeam(t *testing.T) team {
	t.Helper()
	l, err := lab.Open(t.Context(), lab.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	tm := team{Lab: l, tokens: map[lab.Role]string{}}
	for role, name := range map[lab.Role]string{lab.Viewer: "vera", lab.Member: "mei", lab.Operator: "otto"} {
		if tm.tokens[role], err = l.CreateToken(t.Context(), name, role); err != nil {
			t.Fatal(err)
		}
	}
	tm.routes = tm.serve(t, "")
	return tm
}

func (tm team) serve(t *testing.T, shared string) *echo.Echo {
	s := &server{
		caller: tm.Lab, lab: tm.Lab, mcp: http.NotFoundHandler(), stopping: t.Context(), token: token{shared, "qlab_8000"},
		hosts: knownHosts(Config{Hosts: []string{"lab.example"}}, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 8000}, nil),
	}
	return s.routes()
}

func (tm team) as(role lab.Role, method, path, body string) *httptest.ResponseRecorder {
	return answer(tm.routes, method, path, body, "Authorization", "Bearer "+tm.tokens[role])
}

// memberTools change the lab. Every other tool must be read-only.
var memberTools = []string{
	"qca_validate_params", "qca_run_dry_run", "validate_circuit", "run_circuit", "quantum_simulate", "quantum_measure", "check_exercise",
	"history_annotate", "history_replay", "set_calibration", "tune_up", "fit_data", "run_sweep", "cancel_run", "run_experiment",
	"optimize_circuit", "check_equivalence", "finish_challenge",
}

func TestEveryRouteAndToolUnderEveryRole(t *testing.T) {
	tm := newTeam(t)
	needs := map[string]lab.Role{
		"POST /api/v1/approvals/approve": lab.Operator, "POST /api/v1/approvals/reject": lab.Operator,
		"POST /device/reset": lab.Operator, "POST /device/drift": lab.Operator,
	}
	for _, route := range tm.routes.Routes() {
		request := route.Method + " " + regexp.MustCompile(`:\w+|\*`).ReplaceAllString(route.Path, "x")
		if needs[request] == "" && route.Path != healthPath && request != "POST "+signInPath {
			needs[request] = lab.Viewer
		}
	}
	for _, tool := range lab.Tools() {
		needs["POST "+apiPath+tool.Name] = lab.Viewer
		if slices.Contains(memberTools, tool.Name) {
			needs["POST "+apiPath+tool.Name] = lab.Member
		}
	}
	ranks := []lab.Role{"", lab.Viewer, lab.Member, lab.Operator}
	for request, needed := range needs {
		method, path, _ := strings.Cut(request, " ")
		for rank, role := range ranks {
			// The argument is refused, but only after the role has been checked.
			got := tm.as(role, method, path, `{"no_such_argument": 1}`).Code
			switch allowed := rank >= slices.Index(ranks, needed); {
			case role == "" && got != http.StatusUnauthorized,
				role != "" && !allowed && got != http.StatusForbidden,
				allowed && (got == http.StatusUnauthorized || got == http.StatusForbidden || got >= 500):
				t.Errorf("%s as %q: status %d, and it needs %s", request, role, got, needed)
			}
		}
	}
}

func TestRecordsVersionsAndProgressAreTheCallers(t *testing.T) {
	tm := newTeam(t)
	const attempt = `{"exercise_id": "1-1-a", "circuit": "x q;"`
	var reply lab.ExerciseReply
	if err := json.Unmarshal(tm.as(lab.Member, "POST", apiPath+"check_exercise", attempt+"}").Body.Bytes(), &reply); err != nil || reply.Learner != "mei" {
		t.Fatalf("a member answered as %q: %v", reply.Learner, err)
	}
	if r, err := tm.Record(t.Context(), reply.ExperimentID, 0); err != nil || r.Author != "mei" {
		t.Errorf("the record is %+v: %v", r, err)
	}
	for role, want := range map[lab.Role]int{lab.Member: http.StatusForbidden, lab.Operator: http.StatusOK} {
		if got := tm.as(role, "POST", apiPath+"check_exercise", attempt+`, "learner": "vera"}`); got.Code != want {
			t.Errorf("%s answering as another: %d %s", role, got.Code, got.Body)
		}
	}
	for _, change := range []struct {
		role               lab.Role
		path, body, author string
	}{
		{lab.Member, apiPath + "set_calibration", `{"values": {"Q0.t1_time": 50}}`, "mei"},
		{lab.Operator, "/device/reset", `{"qubits": "1"}`, "otto"},
		{lab.Member, apiPath + "tune_up", `{"seed": 1}`, "mei"},
	} {
		tm.as(change.role, "POST", change.path, change.body)
		report, err := tm.Calibration(t.Context(), lab.CalibrationQuery{})
		entries, _ := tm.Audit(t.Context(), 0, 1)
		if err != nil || report.Author != change.author || entries[0].Actor != change.author || entries[0].Action != "calibration_changed" {
			t.Errorf("%s made the version %+v and the entry %+v: %v", change.path, report.CalibrationVersion, entries, err)
		}
	}
}

func TestASessionEndsOnTheServer(t *testing.T) {
	tm := newTeam(t)
	e := tm.serve(t, secret)
	signIn := func(token string) string {
		got := answer(e, "POST", signInPath, url.Values{"token": {token}}.Encode(), "Content-Type", echo.MIMEApplicationForm)
		cookie, _, _ := strings.Cut(got.Header().Get("Set-Cookie"), ";")
		return cookie
	}
	want := func(why string, server *echo.Echo, cookie string, status int) {
		t.Helper()
		if got := answer(server, "GET", "/pulse", "", "Cookie", cookie); got.Code != status {
			t.Errorf("%s: status %d, want %d", why, got.Code, status)
		}
	}
	for _, token := range []string{secret, tm.tokens[lab.Viewer]} {
		copied, other := signIn(token), signIn(token)
		want("after a restart", tm.serve(t, secret), copied, http.StatusOK)
		answer(e, "POST", signOutPath, "", "Cookie", copied)
		want("after signing out", e, copied, http.StatusUnauthorized)
		want("in another browser", e, other, http.StatusOK)
	}
	want("under a new shared token", tm.serve(t, "another"), signIn(secret), http.StatusUnauthorized)
	want("with no shared token", tm.routes, signIn(secret), http.StatusUnauthorized)

	member := signIn(tm.tokens[lab.Member])
	for _, name := range []string{"mei", "vera", "otto"} {
		if err := tm.RevokeToken(t.Context(), name); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := tm.CreateToken(t.Context(), "mei", lab.Operator); err != nil || tm.RevokeToken(t.Context(), "nobody") == nil {
		t.Fatal(err)
	}
	want("after its token was revoked", e, member, http.StatusUnauthorized)
	if got := tm.as(lab.Member, "GET", "/pulse", ""); got.Code != http.StatusUnauthorized || signIn(tm.tokens[lab.Member]) != "" {
		t.Errorf("a revoked token still works: status %d", got.Code)
	}
}

func TestSigningInOverTLSAndBehindAProxy(t *testing.T) {
	tm := newTeam(t)
	backend := httptest.NewServer(tm.routes)
	defer backend.Close()
	target, _ := url.Parse(backend.URL)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.SetXForwarded()
		if r.In.Header.Get("Origin") != "" { // as a browser at the proxy's public name sends it
			r.Out.Header.Set("Origin", "https://lab.example")
		}
	}}
	for name, handler := range map[string]http.Handler{"TLS": tm.routes, "proxy": proxy} {
		front := httptest.NewTLSServer(handler)
		defer front.Close()
		browser := front.Client()
		browser.Jar, _ = cookiejar.New(nil)
		submit := func(path string, form url.Values) (last *http.Request, status int, text string) {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, front.URL+path, strings.NewReader(form.Encode()))
			request.Header = http.Header{"Content-Type": {echo.MIMEApplicationForm}, "Origin": {front.URL}, "Accept": {"text/html"}}
			response, err := browser.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			return response.Request, response.StatusCode, string(body)
		}
		page, status, body := submit(signInPath, url.Values{"token": {tm.tokens[lab.Member]}, "next": {"/audit"}})
		if page.URL.String() != front.URL+"/audit" || !strings.Contains(body, "mei") || !page.Response.Cookies()[0].Secure {
			t.Errorf("%s: signing in led to %s, status %d", name, page.URL, status)
		}
		if _, status, _ := submit(signOutPath, nil); status != http.StatusUnauthorized {
			t.Errorf("%s: after signing out the status is %d", name, status)
		}
	}
}
