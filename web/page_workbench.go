package web

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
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

// An editor is a program to edit.
type editor struct{ Source string }

type workbench struct {
	Editor   editor
	Examples []example
	// Resume is set if the link asks for nothing, so that the last draft may be shown.
	Resume bool
	// From is the record that the form is filled in from, if any.
	From                               string
	Shots                              int
	Backend, Precision                 string
	Inputs, Sweep, Observables, Labels string
	Backends                           []string
	Noise                              string
	MaxBond                            int
	StoreShots                         bool
}

func (s *server) workbenchPage(c echo.Context) (page, error) {
	w := workbench{Examples: examples(), From: c.QueryParam("from"), Shots: 1024, Backends: lab.Backends(), Resume: len(c.QueryParams()) == 0}
	source, err := w.chooseSource(c, s.lab)
	w.Editor = editor{source}
	return page{"Workbench", "workbench", w}, err
}

func (w *workbench) chooseSource(c echo.Context, l *lab.Lab) (string, error) {
	if w.From == "" {
		name := cmp.Or(c.QueryParam("example"), w.Examples[0].Name)
		i := slices.IndexFunc(w.Examples, func(e example) bool { return e.Name == name })
		if i < 0 {
			return "", &lab.Error{Code: "NOT_FOUND", Message: fmt.Sprintf("there is no example named '%.60s'", name)}
		}
		return cmp.Or(c.QueryParam("source"), w.Examples[i].Source), nil
	}
	r, err := l.View(c.Request().Context(), w.From)
	if err != nil {
		return "", err
	}
	if !editable(&r.Record) {
		return "", &lab.Error{Code: "REQUEST_TOO_LARGE", Message: "this program is too long to edit in a page: download its source, and run that with qlab run"}
	}
	params := struct {
		Shots              *int
		Backend, Precision *string
		Inputs, Noise      json.RawMessage
		MaxBond            *int  `json:"max_bond"`
		StoreShots         *bool `json:"store_shots"`
		Observables        []string
	}{Shots: &w.Shots, Backend: &w.Backend, Precision: &w.Precision, MaxBond: &w.MaxBond, StoreShots: &w.StoreShots}
	report, err := r.Report()
	if err != nil {
		return "", err
	}
	w.Sweep = assignments(report.Form.Sweep)
	_ = json.Unmarshal(report.Form.Params, &params) // a refused call's params can be anything
	w.Noise = string(params.Noise)
	w.Inputs, w.Observables, w.Labels = assignments(params.Inputs), listText(params.Observables), listText(r.Tags)
	if strings.Contains(r.Source, "input bit") && looksLikeBits.MatchString(w.Inputs+" "+w.Sweep) {
		w.Inputs, w.Sweep = string(params.Inputs), string(report.Form.Sweep) // JSON tells the number 101 from the bits
	}
	return r.Source, nil
}

var looksLikeBits = regexp.MustCompile(`[=,\[]1[01]+\b`)

// assignments writes an object as the form's field takes it: "a=1, b=[2,3]".
func assignments(object json.RawMessage) string {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(object, &values) // anything else leaves the field empty
	var parts []string
	for name, value := range values {
		text, _ := rangeText(value)
		parts = append(parts, name+"="+cmp.Or(text, string(value)))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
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
	draft, err := s.lab.ViewDraftAt(c.Request().Context(), typed.DraftQuery)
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

// Facts are what the editor's script needs, besides the pictures.
func (p *preview) Facts() map[string]any {
	facts := map[string]any{"diagnostics": p.Diagnostics, "steps": p.LastStep, "step": 0}
	if p.At != nil {
		facts["step"], facts["position"], facts["line"] = p.At.Step, p.At.Position, p.At.Line
	}
	return facts
}
