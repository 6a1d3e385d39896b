package web

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// An editor is a program to edit. Name is its argument's, if that is not "circuit".
type editor struct{ Name, Source string }

// A programForm is what the forms that take a program have in common.
type programForm struct {
	Editor editor
	// Fields has the text of each argument's field.
	Fields   map[string]string
	Backends []string
	// Resume is set if the link asks for nothing, so that the last draft may be shown.
	Resume bool
}

func newProgramForm(c echo.Context, source string) programForm {
	return programForm{editor{Source: source}, map[string]string{"shots": "1024"}, lab.Backends(), len(c.QueryParams()) == 0}
}

// recordToEdit is the record that the link names, or nil.
func (s *server) recordToEdit(c echo.Context) (*lab.Record, error) {
	if c.QueryParam("from") == "" {
		return nil, nil
	}
	view, err := s.lab.View(c.Request().Context(), c.QueryParam("from"))
	if err != nil {
		return nil, err
	}
	if !editable(&view.Record) {
		return nil, &lab.Error{Code: "REQUEST_TOO_LARGE", Message: "this program is too long to edit in a page: download its source, and run that with qlab run"}
	}
	return &view.Record, nil
}

// fill takes a record's program and tags, and the arguments in params.
func (f *programForm) fill(r *lab.Record, params json.RawMessage) {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(params, &arguments) // a refused call's params can be anything
	f.Editor.Source, f.Fields["tags"] = r.Source, listText(r.Tags)
	for name, value := range arguments {
		f.set(name, value)
	}
}

var looksLikeBits = regexp.MustCompile(`[=,\[]1[01]+\b`)

// set writes an argument as its field takes it.
func (f *programForm) set(name string, value json.RawMessage) {
	text := plain(value)
	switch name {
	case "inputs", "initial", "sweep":
		// Only JSON tells the number 101 from the bits.
		if short := assignments(value); !strings.Contains(f.Editor.Source, "input bit") || !looksLikeBits.MatchString(short) {
			text = short
		}
	case "observables", "tags":
		var items []string
		if json.Unmarshal(value, &items) == nil {
			text = listText(items)
		}
	case "noise":
		short, _ := noiseText(value)
		text = cmp.Or(short, text)
	}
	f.Fields[name] = text
}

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
