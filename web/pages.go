package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

//go:embed templates
var templateFiles embed.FS

// templates are parsed on first use, so that commands which serve no page start sooner.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs).ParseFS(templateFiles, "templates/*.html"))
})

// addPages adds the dashboard. Its scripts change the lab by calling tools through
// the API. Only resetting and ageing the device, which no tool does, have routes here.
func (s *server) addPages(e *echo.Echo) {
	s.startPulse()
	e.GET("/", s.page("overview", s.overviewPage))
	e.GET("/history", s.page("history", s.historyPage))
	e.GET("/records/:id", s.page("history", s.recordPage))
	e.GET("/records/:id/results", fragment("run-results", s.runResults))
	e.GET("/records/:id/diagram", fragment("diagram", s.wholeDiagram))
	e.GET("/records/:id/state", fragment("state", s.storedState))
	e.GET("/records/:id/replay", fragment("replay-verdict", s.replayVerdict))
	e.GET("/compare", s.page("history", s.comparePage))
	e.GET("/compare/measures", fragment("measures", s.measures))
	e.GET("/workbench", s.page("workbench", s.workbenchPage))
	e.GET("/workbench/:experiment", s.page("workbench", s.experimentPage))
	e.POST("/workbench/preview", fragment("preview", s.preview))
	e.GET("/optimize", s.page("workbench", s.optimizePage))
	e.GET("/equivalence", s.page("workbench", s.equivalencePage))
	e.GET("/fit", s.page("workbench", fitPage))
	e.GET("/device", s.page("device", s.devicePage))
	e.GET("/device/changes", fragment("changes", s.calibrationChanges))
	e.POST("/device/reset", s.resetDevice)
	e.POST("/device/drift", s.driftDevice)
	e.GET("/challenges", s.page("challenges", s.challengesPage))
	e.GET("/challenges/:id", s.page("challenges", s.attemptPage))
	s.addLearnPages(e)
	s.addInstrumentPages(e)
	e.GET("/pulse", func(c echo.Context) error { return c.String(http.StatusOK, s.pulse.String()) })
	e.GET("/assets/:version/*", serveAsset)
}

// A page is a template's name and what fills it.
type page struct {
	title, template string
	data            any
}

// A frame is what surrounds every page.
type frame struct {
	Title, Section, Pulse string
	// Person has signed in, unless the server asks for no token.
	Person   lab.Person
	SignedIn bool
	Content  template.HTML
}

func (s *server) page(section string, build func(echo.Context) (page, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		// Taken first, so that a change made while the page is built is not missed.
		f := frame{Section: section, Pulse: s.pulse.String()}
		p, err := build(c)
		if err != nil {
			return err
		}
		return s.renderPage(c, http.StatusOK, f, p)
	}
}

// A fragment is a part of a page that a script asks for.
func fragment[T any](name string, build func(echo.Context) (T, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		data, err := build(c)
		if err != nil {
			return err
		}
		return render(c, http.StatusOK, name, data)
	}
}

func (s *server) renderPage(c echo.Context, status int, f frame, p page) error {
	var content strings.Builder
	if err := templates().ExecuteTemplate(&content, p.template, p.data); err != nil {
		return err
	}
	f.Person = personIn(c)
	f.Title, f.SignedIn, f.Content = p.title, f.Person.Name != lab.Anonymous, template.HTML(content.String())
	return render(c, status, "frame", f)
}

func render(c echo.Context, status int, name string, data any) error {
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, name, data); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

func (s *server) renderError(c echo.Context, refusal *lab.Error) error {
	title := http.StatusText(refusal.HTTPStatus())
	data := struct{ Title, Message string }{title, refusal.Message}
	return s.renderPage(c, refusal.HTTPStatus(), frame{Pulse: s.pulse.String()}, page{title, "error", data})
}

// renderSignIn is for those not signed in, who may load no asset. Its one style block is
// inline, and the policy allows that by its hash.
func (s *server) renderSignIn(c echo.Context, status int, message string) error {
	style := assets().files["css/base.css"] + assets().files["css/sign-in.css"]
	style = strings.ReplaceAll(style, "\r", "") // as a browser reads it, whatever the checkout's line endings
	sum := sha256.Sum256([]byte(style))
	c.Response().Header().Set("Content-Security-Policy",
		strings.Replace(contentPolicy, "style-src 'self'", "style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'", 1))
	next := c.Request().URL.RequestURI()
	if c.Request().Method == http.MethodPost {
		next = c.Request().PostForm.Get("next")
	}
	return render(c, status, "sign-in", struct {
		Style         template.HTML
		Message, Next string
	}{template.HTML("<style>" + style + "</style>"), message, localPath(next)})
}
