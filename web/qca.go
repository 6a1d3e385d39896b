package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// qcaValues is how many values these routes read at once.
const qcaValues = 100_000

// addQCA serves the Quantum Calibration Agent's read routes, in its shapes.
func (s *server) addQCA(e *echo.Echo) {
	e.GET("/experiment/capabilities", s.qcaCapabilities)
	e.GET("/experiment/schema/:name", func(c echo.Context) error {
		return s.forward(c, "qca_get_schema", echo.Map{"experiment_name": pathValue(c, "name")})
	})
	e.GET("/history/list", s.qcaList)
	e.GET("/history/:id", s.qcaRecord)
	e.GET("/history/:id/arrays", func(c echo.Context) error {
		return s.forward(c, "qca_list_arrays", echo.Map{"experiment_id": pathValue(c, "id")})
	})
	e.GET("/history/:id/array/:name", s.qcaArray)
}

// pathValue decodes a part of the path, which Echo leaves as it came when the
// path has an unusual escape.
func pathValue(c echo.Context, name string) string {
	if value, err := url.PathUnescape(c.Param(name)); err == nil && c.Request().URL.RawPath != "" {
		return value
	}
	return c.Param(name)
}

func (s *server) ask(c echo.Context, tool string, arguments echo.Map, reply any) error {
	return lab.Ask(c.Request().Context(), s.caller, tool, arguments, reply)
}

func (s *server) forward(c echo.Context, tool string, arguments echo.Map) error {
	var reply json.RawMessage
	if err := s.ask(c, tool, arguments, &reply); err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, reply)
}

func (s *server) qcaCapabilities(c echo.Context) error {
	var list struct{ Experiments []struct{ Name string } }
	if err := s.ask(c, "qca_list_experiments", nil, &list); err != nil {
		return err
	}
	schemas := make([]json.RawMessage, len(list.Experiments))
	for i, experiment := range list.Experiments {
		if err := s.ask(c, "qca_get_schema", echo.Map{"experiment_name": experiment.Name}, &schemas[i]); err != nil {
			return err
		}
	}
	return c.JSON(http.StatusOK, echo.Map{"experiments": schemas})
}

func qcaEntry(r lab.Entry) echo.Map {
	return echo.Map{"id": r.ExperimentID, "type": r.Type, "target": r.Target, "timestamp": r.Timestamp, "status": r.Status}
}

func (s *server) qcaList(c echo.Context) error {
	last, err := strconv.Atoi(cmp.Or(c.QueryParam("last"), "20"))
	if err != nil || last < 0 || last > qcaValues {
		return echo.NewHTTPError(http.StatusBadRequest, fmt.Sprintf("last must be a whole number from 0 to %d", qcaValues))
	}
	entries := []echo.Map{}
	for cursor := new(""); cursor != nil && len(entries) < last; {
		var page lab.HistoryPage
		query := echo.Map{"type": c.QueryParam("type"), "limit": last - len(entries), "cursor": cursor}
		if err := s.ask(c, "history_list", query, &page); err != nil {
			return err
		}
		for _, r := range page.Records {
			entries = append(entries, qcaEntry(r))
		}
		cursor = page.NextCursor
	}
	return c.JSON(http.StatusOK, echo.Map{"count": len(entries), "experiments": entries})
}

func (s *server) qcaRecord(c echo.Context) error {
	var r lab.Record
	if err := s.ask(c, "qca_history_show", echo.Map{"experiment_id": pathValue(c, "id"), "limit": qcaValues}, &r); err != nil {
		return err
	}
	reply := qcaEntry(r.Entry)
	reply["params"], reply["results"], reply["arrays"], reply["plots"], reply["notes"] = r.Params, r.Results, r.Arrays, []any{}, r.Notes
	if r.Script != nil && r.Script.Plots != nil {
		reply["plots"] = r.Script.Plots
	}
	reply["truncated"] = r.Truncated
	return c.JSON(http.StatusOK, reply)
}

// qcaArray streams the whole slice, since this route has no paging.
func (s *server) qcaArray(c echo.Context) error {
	name, out := pathValue(c, "name"), c.Response()
	arguments := echo.Map{
		"experiment_id": pathValue(c, "id"), "array_name": name, "limit": qcaValues,
		"start": c.QueryParam("start"), "end": c.QueryParam("end"),
	}
	for length := 0; ; {
		var page struct {
			Data      json.RawMessage `json:"data"`
			Length    int             `json:"length"`
			NextStart *int            `json:"next_start"`
		}
		err := s.ask(c, "qca_get_array", arguments, &page)
		before := []byte(",")
		switch {
		case err != nil && out.Committed:
			panic(http.ErrAbortHandler)
		case err != nil:
			return err
		case !out.Committed:
			out.Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
			quoted, _ := json.Marshal(name) // a string always encodes
			before = fmt.Appendf(nil, `{"array":%s,"data":[`, quoted)
		}
		values := bytes.TrimSuffix(bytes.TrimPrefix(page.Data, []byte("[")), []byte("]"))
		if _, err := out.Write(append(before, values...)); err != nil {
			return err
		}
		length, arguments["start"] = length+page.Length, page.NextStart
		if page.NextStart == nil {
			_, err := fmt.Fprintf(out, `],"length":%d}`, length)
			return err
		}
	}
}
