package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const (
	exportURL = "/api/v1/export"
	// Longer texts are shown in part, and cannot be edited in a page.
	maxNotesShown, maxEditedSize = 30_000, 200_000
	// maxListed caps every list that a record can make long.
	maxListed  = 40
	maxSteps   = 150
	maxReplays = 10
)

// A record is what a record's page shows.
type record struct {
	*lab.View
	lab.Report
	// Sides are the states that a wrong answer should have made, and did.
	Sides []side
	// Measurement is nil unless a script made the record.
	Measurement *measurement
	// Program is nil for a record without a source.
	Program *program
	// OtherDiagram is of the circuit that it was compared with, if that is quick to draw.
	OtherDiagram *diagram
	// State is nil if there is none, or if it is too wide to come with the page.
	State *statePicture
	// Steps are the records that a workflow has made so far.
	Steps     []lab.HistoryRow
	MoreSteps bool
	Replays   []lab.HistoryRow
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
	if r.Report, err = view.Report(); err != nil {
		return nil, err
	}
	if r.Measurement, err = s.measurementOf(ctx, &view.Record); err != nil {
		return nil, err
	}
	r.Sides = sidesOf(r.Attempt, view.Charts)
	if r.HasProgram {
		r.Program = programOf(view.Source, r.Report)
	}
	if r.Other != "" {
		r.OtherDiagram = programOf(r.Other, r.Report).Diagram
	}
	children, next, err := s.lab.ViewHistory(ctx, lab.HistoryQuery{Filter: lab.Filter{ParentID: view.ExperimentID}, Limit: maxSteps}, false)
	for _, child := range children {
		if child.Replay {
			r.Replays = append(r.Replays, child)
		} else {
			r.Steps = append(r.Steps, child)
		}
	}
	r.MoreSteps, r.Replays = next != "", firstOf(r.Replays, maxReplays)
	return r, err
}

// replayVerdict compares a replay with its original. It is nil if that has been pruned.
func (s *server) replayVerdict(c echo.Context) (*lab.Pair, error) {
	replay, err := s.lab.Record(c.Request().Context(), c.Param("id"), 0)
	if err != nil {
		return nil, err
	}
	compared, err := s.lab.Compare(c.Request().Context(), lab.CompareQuery{ExperimentIDs: []string{replay.ParentID, replay.ExperimentID}})
	if err != nil && lab.AsError(err).HTTPStatus() == http.StatusNotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &compared.Pairs[0], nil
}

func (r *record) Finished() bool { return r.Progress == nil }

func (r *record) NotesFit() bool { return len(r.Notes) <= maxNotesShown }

// Settings leaves out the other program of an equivalence check, which is listed whole.
func (r *record) Settings() []lab.Fact {
	return slices.DeleteFunc(factsOf(r.Params), func(f lab.Fact) bool { return r.Other != "" && f.Name == "other" })
}

func (r *record) AnswersNo() bool { return r.Answer != nil && !*r.Answer }

// BestPointURL leads to the workbench, with the inputs that an optimization found.
func (r *record) BestPointURL() string {
	if !r.Form.Optimization || r.Answer == nil || !editable(&r.Record) {
		return ""
	}
	return "/workbench?from=" + url.QueryEscape(r.ExperimentID)
}

// EditURL leads to a form filled in from the record, if there is one for it.
func (r *record) EditURL() string {
	from := "?from=" + url.QueryEscape(r.ExperimentID)
	switch form := r.Form; {
	case !editable(&r.Record):
		return ""
	case form.Exercise != "":
		return "/learn/" + url.PathEscape(form.Exercise) + from + "#exercise-" + form.Exercise
	case form.Script != "":
		return "/instrument/" + url.PathEscape(form.Script) + from
	case form.TuneUp:
		return "/device"
	case form.Experiment != "":
		return "/workbench/" + form.Experiment + from
	case form.Optimization:
		return "/optimize" + from
	case form.Equivalence:
		return "/equivalence" + from
	case form.Circuit:
		return "/workbench" + from
	}
	return ""
}

func editable(r *lab.Record) bool { return len(r.Source)+len(r.Params) <= maxEditedSize }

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

func (r *record) ListedArrays() []lab.ArrayInfo { return firstOf(r.ArrayInfo, maxListed) }
