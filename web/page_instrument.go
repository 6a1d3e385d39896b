package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

func (s *server) addInstrumentPages(e *echo.Echo) {
	e.GET("/instrument", s.page("instrument", s.instrumentPage))
	e.GET("/instrument/:script", s.page("instrument", s.scriptPage))
	s.addApprovals(e)
	e.GET("/audit", s.page("instrument", s.auditPage))
}

const (
	awaitingApproval = "awaiting_approval"
	instrumentDevice = "instrument"
)

type instrument struct {
	scriptList
	Requests []request
	// UnderWay are the measurements that have been approved and have not ended.
	UnderWay    []lab.Entry
	Calibration *lab.CalibrationReport
	Values      []calibrated
	Versions    []lab.CalibrationVersion
}

// A scriptList is the reply of qca_list_experiments.
type scriptList struct {
	Experiments []scriptEntry
	Problems    []struct {
		File, Message string
		Line          int
	}
}

type scriptEntry struct{ Name, Description, Source, Fit, SHA256 string }

// A request is a measurement that awaits approval.
type request struct {
	*lab.Record
	// Asked has every parameter whole: a person must see all that they approve.
	Asked     []lab.Fact
	MayDecide bool
}

func requestOf(ctx context.Context, r *lab.Record) request {
	var params map[string]json.RawMessage
	_ = json.Unmarshal(r.Params, &params) // they were validated
	asked := request{Record: r, MayDecide: lab.PersonOf(ctx).May(lab.Operator)}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		asked.Asked = append(asked.Asked, lab.Fact{Name: name, Value: string(params[name])})
	}
	return asked
}

func (s *server) scripts(ctx context.Context) (list scriptList, err error) {
	err = lab.Ask(ctx, s.lab, "qca_list_experiments", nil, &list)
	list.Experiments = slices.DeleteFunc(list.Experiments, func(e scriptEntry) bool { return e.SHA256 == "" })
	return list, err
}

func (s *server) instrumentPage(c echo.Context) (page, error) {
	const maxVersions = 20
	ctx := c.Request().Context()
	var view instrument
	var scriptsErr, calibrationErr, versionsErr error
	view.scriptList, scriptsErr = s.scripts(ctx)
	view.Calibration, calibrationErr = s.calibration(ctx, instrumentDevice, "")
	view.Versions, versionsErr = s.lab.InstrumentVersions(ctx, maxVersions)
	if err := cmp.Or(scriptsErr, calibrationErr, versionsErr, s.addMeasurements(ctx, &view)); err != nil {
		return page{}, err
	}
	view.Values = valuesOf(view.Calibration)
	return page{"Instrument", "instrument", view}, nil
}

// addMeasurements lists the unfinished ones, oldest first.
func (s *server) addMeasurements(ctx context.Context, view *instrument) error {
	const maxListed = 100
	for _, status := range []string{awaitingApproval, "running", "queued"} {
		found, err := s.lab.History(ctx, lab.HistoryQuery{Filter: lab.Filter{Kind: "experiment", Status: status}, Limit: maxListed})
		if err != nil {
			return err
		}
		for _, entry := range slices.Backward(found.Records) {
			r, err := s.lab.View(ctx, entry.ExperimentID)
			switch {
			case err != nil:
				return err
			case r.Status == awaitingApproval:
				view.Requests = append(view.Requests, requestOf(ctx, &r.Record))
			case r.Script != nil:
				view.UnderWay = append(view.UnderWay, r.Entry)
			}
		}
	}
	return nil
}

type scriptForm struct {
	scriptEntry
	Fields []field
	// Resume is set if the link asks for nothing, so that the last draft may be shown.
	Resume bool
}

func (s *server) scriptPage(c echo.Context) (page, error) {
	ctx, name := c.Request().Context(), pathValue(c, "script")
	list, err := s.scripts(ctx)
	i := slices.IndexFunc(list.Experiments, func(e scriptEntry) bool { return e.Name == name })
	if err != nil || i < 0 {
		return page{}, cmp.Or(err, error(&lab.Error{Code: "NOT_FOUND", Message: fmt.Sprintf("there is no script named '%.60s'", name)}))
	}
	var schema experiments.Schema
	given, _, err := s.earlierParams(ctx, c.QueryParam("from"), c.QueryParams().Has("suggested"))
	if err := cmp.Or(err, lab.Ask(ctx, s.lab, "qca_get_schema", echo.Map{"experiment_name": name}, &schema)); err != nil {
		return page{}, err
	}
	form := scriptForm{scriptEntry: list.Experiments[i], Resume: len(c.QueryParams()) == 0}
	for _, p := range schema.Parameters {
		f := field{Parameter: p, Value: plain(json.RawMessage(jsonText(p.Default)))}
		if value, ok := given[p.Name]; ok {
			f.Value = plain(value)
		}
		form.Fields = append(form.Fields, f)
	}
	return page{label(name), "script-form", form}, nil
}

// A measurement is what a record's page shows of a script's run.
type measurement struct {
	// Request is nil once it has been decided.
	Request *request
	Imports map[string]string
	Images  []image
}

type image struct {
	Name string
	URL  template.URL
}

func (s *server) measurementOf(ctx context.Context, r *lab.Record) (m *measurement, err error) {
	const maxImages = 8
	if r.Script == nil {
		return nil, nil
	}
	m = &measurement{}
	if r.Status == awaitingApproval {
		m.Request = new(requestOf(ctx, r))
	}
	for _, p := range r.Script.Plots {
		encoded, _ := p.Data.(string)
		picture, err := base64.StdEncoding.DecodeString(encoded[strings.IndexByte(encoded, ',')+1:]) // it may be a data URL
		if mediaType := http.DetectContentType(picture); err == nil && strings.HasPrefix(mediaType, "image/") && len(m.Images) < maxImages {
			m.Images = append(m.Images, image{p.Name, template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(picture))})
		}
	}
	m.Imports, err = s.lab.ScriptImports(ctx, r.ExperimentID)
	return m, err
}

type auditList struct {
	Entries []lab.AuditEntry
	// Older is the Seq to go on from, or 0 on the last page.
	Older int64
}

func (s *server) auditPage(c echo.Context) (page, error) {
	const pageSize = 100
	before, err := strconv.ParseInt(cmp.Or(c.QueryParam("before"), "0"), 10, 64)
	if err != nil {
		return page{}, notANumber("before", c.QueryParam("before"))
	}
	entries, err := s.lab.Audit(c.Request().Context(), before, pageSize+1)
	list := auditList{Entries: firstOf(entries, pageSize)}
	if len(entries) > pageSize {
		list.Older = entries[pageSize-1].Seq
	}
	return page{"Audit log", "audit", list}, err
}

// FromInstrument reports whether a record's fit belongs in the instrument's calibration.
func (r *record) FromInstrument() bool {
	var params struct{ Device string }
	return r.Script != nil || json.Unmarshal(r.Params, &params) == nil && params.Device == instrumentDevice
}
