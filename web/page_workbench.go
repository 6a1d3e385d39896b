package web

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/qasm"
)

// Each file is named for its place in the list, and begins with the comment
// "Title: what it shows".
//
//go:embed examples
var exampleFiles embed.FS

type example struct{ Name, Title, About, Source string }

var examples = sync.OnceValue(func() (all []example) {
	files, _ := exampleFiles.ReadDir("examples") // it is embedded
	for _, file := range files {
		source, _ := exampleFiles.ReadFile("examples/" + file.Name())
		e := example{Source: string(source)}
		_, e.Name, _ = strings.Cut(strings.TrimSuffix(file.Name(), ".qasm"), "-")
		heading, _, _ := strings.Cut(strings.TrimPrefix(e.Source, "// "), "\n")
		e.Title, e.About, _ = strings.Cut(heading, ": ")
		all = append(all, e)
	}
	return all
})

type workbench struct {
	programForm
	Examples []example
}

func (s *server) workbenchPage(c echo.Context) (page, error) {
	name := cmp.Or(c.QueryParam("example"), examples()[0].Name)
	i := slices.IndexFunc(examples(), func(e example) bool { return e.Name == name })
	if i < 0 {
		return page{}, &lab.Error{Code: "NOT_FOUND", Message: fmt.Sprintf("there is no example named '%.60s'", name)}
	}
	w := &workbench{newProgramForm(c, cmp.Or(c.QueryParam("source"), examples()[i].Source)), examples()}
	r, err := s.recordToEdit(c)
	if r != nil {
		var report lab.Report
		report, err = r.Report()
		w.fill(r, report.Form.Params)
		w.set("sweep", report.Form.Sweep)
	}
	return page{"Workbench", "workbench", w}, err
}

// A preview is what an editor shows of the text being typed.
type preview struct {
	*lab.Draft
	Diagram *diagram
	Picture *statePicture
}

func (s *server) preview(c echo.Context) (*preview, error) {
	body, err := readBody(c, lab.MaxRequestSize)
	if err != nil {
		return nil, err
	}
	typed := struct {
		lab.DraftQuery
		Seed any // text, as it is being typed
	}{DraftQuery: lab.DraftQuery{Step: -1}}
	decoder := json.NewDecoder(strings.NewReader(string(body)))
	decoder.UseNumber()
	if err := decoder.Decode(&typed); err != nil {
		return nil, &lab.Error{Code: "INVALID_ARGUMENT", Message: "a preview takes a JSON object with circuit, inputs and step: " + err.Error()}
	}
	typed.DraftQuery.Seed, _ = strconv.ParseUint(strings.TrimSpace(fmt.Sprint(typed.Seed)), 10, 64) // the run refuses a bad one
	view := s.lab.ViewDraftAt
	if c.QueryParam("only") == "diagram" {
		view = checkDraft
	}
	draft, err := view(c.Request().Context(), typed.DraftQuery)
	if err != nil {
		return nil, err
	}
	p := &preview{Draft: draft}
	p.Diagnostics = firstOf(p.Diagnostics, maxListed)
	if draft.Circuit != nil {
		p.Diagram = diagramOf(draft.Circuit, true)
	}
	if draft.State != nil {
		p.Picture = pictureOf(draft.State, qubitNames(draft.Circuit))
	}
	return p, nil
}

// checkDraft is for a program that is not simply run, and so needs neither values
// for its inputs nor measurements.
func checkDraft(ctx context.Context, query lab.DraftQuery) (*lab.Draft, error) {
	var d lab.Draft
	d.Circuit, d.Diagnostics = qasm.CheckContext(ctx, query.Circuit, drawingOptions(query.Inputs))
	d.Diagnostics = slices.DeleteFunc(d.Diagnostics, func(d qasm.Diagnostic) bool { return d.Code == "NO_MEASUREMENT" })
	return &d, ctx.Err()
}

// Facts are what the editor's script needs, besides the pictures.
func (p *preview) Facts() map[string]any {
	facts := map[string]any{"diagnostics": p.Diagnostics, "steps": p.LastStep, "step": 0}
	if p.At != nil {
		facts["step"], facts["position"], facts["line"] = p.At.Step, p.At.Position, p.At.Line
	}
	return facts
}
