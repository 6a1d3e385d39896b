package web

import (
	"context"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

const (
	exportURL = "/api/v1/export"
	// Longer texts are shown in part, and cannot be edited in a page.
	longestNotes, longestEdited = 30_000, 200_000
	stepsShown                  = 150
)

// A record is what a record's page shows.
type record struct {
	*lab.View
	findings
	// Program is nil for a record without a source.
	Program *program
	// State is nil if there is none, or if it is too wide to come with the page.
	State *statePicture
	// Steps are the records that a workflow has made so far.
	Steps     []lab.Entry
	MoreSteps bool
}

func (s *server) recordPage(c echo.Context) (page, error) {
	r, err := s.record(c.Request().Context(), c.Param("id"))
	if err != nil {
		return page{}, err
	}
	if err := s.addState(c.Request().Context(), r); err != nil {
		return page{}, err
	}
	return page{titleOf(r.Entry) + " " + r.ExperimentID, "record", r}, nil
}

// runResults is the part of a record that is shown under the form that made it.
func (s *server) runResults(c echo.Context) (*record, error) {
	return s.record(c.Request().Context(), c.Param("id"))
}

func (s *server) record(ctx context.Context, id string) (*record, error) {
	view, err := s.lab.View(ctx, id)
	if err != nil {
		return nil, err
	}
	r := &record{View: view}
	if r.findings, err = findingsOf(view); err != nil {
		return nil, err
	}
	if view.Source != "" && view.Kind != "experiment" {
		r.Program = programOf(view, r.findings)
	}
	if view.Kind != "workflow" {
		return r, nil
	}
	steps, err := s.lab.History(ctx, lab.HistoryQuery{Filter: lab.Filter{ParentID: view.ExperimentID}, Limit: stepsShown})
	if err != nil {
		return nil, err
	}
	r.Steps = slices.DeleteFunc(steps.Records, func(e lab.Entry) bool { return e.Kind == view.Kind }) // its replays
	r.MoreSteps = steps.NextCursor != nil
	return r, nil
}

func (r *record) Finished() bool { return r.Progress == nil }

func (r *record) NotesFit() bool { return len(r.Notes) <= longestNotes }

func (r *record) Settings() []fact { return factsOf(r.Params) }

// EditURL leads to a form filled in from the record, if there is one for it.
func (r *record) EditURL() string {
	from, experiment := "?from="+url.QueryEscape(r.ExperimentID), r.Type
	if r.Type == "sweep" {
		experiment = r.Target
	}
	_, known := experiments.Lookup(experiment)
	switch {
	case !editable(&r.Record) || r.Tool == "fit_data":
		return ""
	case r.Attempt != nil:
		return "/learn/" + url.PathEscape(r.Type) + "?learner=" + url.QueryEscape(r.Target) + "#exercise-" + r.Type
	case r.Type == "tune_up":
		return "/device"
	case known:
		return "/workbench/" + experiment + from
	case r.Program != nil:
		return "/workbench" + from
	}
	return ""
}

func editable(r *lab.Record) bool { return len(r.Source)+len(r.Params) <= longestEdited }

func (r *record) exportURL(query url.Values) string {
	return exportURL + "/" + url.PathEscape(r.ExperimentID) + "?" + query.Encode()
}

// Downloads lists the formats that this record has something for.
func (r *record) Downloads() []link {
	var links []link
	offer := func(possible bool, text, format string) {
		if possible {
			links = append(links, link{text, r.exportURL(url.Values{"format": {format}})})
		}
	}
	offer(true, "Record as JSON", "json")
	offer(len(r.ArrayInfo) > 0, "Data as CSV", "csv")
	offer(len(r.ArrayInfo) > 0, "Arrays for NumPy", "npz")
	offer(r.Program != nil, "OpenQASM source", "qasm")
	offer(len(r.Charts) > 0, "Plot as PNG", "png")
	offer(len(r.Charts) > 0, "Plot as SVG", "svg")
	return links
}

func (r *record) ArrayURL(name, format string) string {
	return r.exportURL(url.Values{"array": {name}, "format": {format}})
}

func (r *record) ListedArrays() []lab.ArrayInfo { return firstOf(r.ArrayInfo, mostListed) }
