package web

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

// An experimentForm is made from an experiment's schema.
type experimentForm struct {
	experiments.Schema
	Catalogue []experiments.Schema
	Fields    []field
	Sweep     string
	// Resume is set if the link asks for nothing, so that the last draft may be shown.
	Resume bool
}

type field struct {
	experiments.Parameter
	Value string
	// Choices are the values of a field that has few.
	Choices []string
}

func (s *server) experimentPage(c echo.Context) (page, error) {
	ctx := c.Request().Context()
	schema, ok := experiments.Lookup(c.Param("experiment"))
	if !ok {
		return page{}, &lab.Error{Code: "NOT_FOUND", Message: fmt.Sprintf("there is no experiment named '%.60s'", c.Param("experiment"))}
	}
	var status struct{ Qubits []string }
	if err := lab.Ask(ctx, s.lab, "qca_backend_status", struct{}{}, &status); err != nil {
		return page{}, err
	}
	given, sweep, err := s.earlierParams(ctx, c.QueryParam("from"), c.QueryParams().Has("suggested"))
	if err != nil {
		return page{}, err
	}
	form := experimentForm{Schema: schema, Catalogue: experiments.Catalogue(), Sweep: sweep, Resume: len(c.QueryParams()) == 0}
	for _, parameter := range schema.Parameters {
		f := field{Parameter: parameter, Value: plain(json.RawMessage(jsonText(parameter.Default)))}
		if value, ok := given[f.Name]; ok {
			f.Value = clip(200, plain(value))
		}
		if f.Name == "qubit" {
			// A qubit that the device has lost stays chosen, and the run then says so.
			f.Choices = newMenu(f.Name, f.Value, status.Qubits...).Values
		} else if f.Type == "bool" {
			f.Choices = []string{"true", "false"}
		}
		form.Fields = append(form.Fields, f)
	}
	return page{label(schema.Name), "experiment", form}, nil
}

// earlierParams are a record's parameters, or those that its bad fit suggested.
func (s *server) earlierParams(ctx context.Context, id string, suggested bool) (params map[string]json.RawMessage, sweep string, err error) {
	if id == "" {
		return nil, "", nil
	}
	r, err := s.lab.View(ctx, id)
	if err != nil {
		return nil, "", err
	}
	report, err := r.Report()
	if err != nil {
		return nil, "", err
	}
	_ = json.Unmarshal(report.Form.Params, &params) // a refused call's params can be anything
	if suggested && r.Fit != nil {
		_ = json.Unmarshal([]byte(jsonText(r.Fit.SuggestedParams)), &params) // they replace only what they name
	}
	return params, assignments(report.Form.Sweep), nil
}
