package web

import (
	"log/slog"
	"mime"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

func (s *server) addExport(e *echo.Echo) {
	e.GET(apiPath+"export", s.export)
	e.GET(apiPath+"export/:id", s.export)
}

func (s *server) export(c echo.Context) error {
	request, err := lab.ParseExportQuery(c.Param("id"), c.QueryParams())
	if err != nil {
		return err
	}
	file, err := request.File()
	if err != nil {
		return err
	}
	exporter, ok := s.caller.(lab.Exporter)
	switch {
	case !ok:
		return &lab.Error{Code: "UNSUPPORTED", Message: "this server cannot export"}
	case file.Format == "archive":
		// One without the device would look whole, and would not replay.
		return &lab.Error{Code: "FORBIDDEN", Message: "an archive holds the device's seed, which no route reveals: " +
			"run `qlab export --format archive` on the server's machine, or choose another format"}
	}
	out := &download{c.Response(), file}
	err = exporter.Export(c.Request().Context(), out, request)
	if err == nil {
		out.begin() // an empty file is a download too
	} else if out.response.Committed {
		if c.Request().Context().Err() == nil {
			slog.Warn("an export broke off", "error", err)
		}
		panic(http.ErrAbortHandler) // or the client would take a part for the whole
	}
	return err
}

// A download sends its headers with its first bytes, so that a refusal before
// those is an ordinary answer.
type download struct {
	response *echo.Response
	file     lab.ExportFile
}

func (d *download) begin() {
	if !d.response.Committed {
		d.response.Header().Set("Content-Type", d.file.MediaType)
		d.response.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.file.Name}))
		d.response.WriteHeader(http.StatusOK)
	}
}

func (d *download) Write(p []byte) (int, error) {
	d.begin()
	return d.response.Write(p)
}

// describeExport adds the routes to the paths of the OpenAPI description.
func describeExport(paths, refusal echo.Map) {
	route := func(id, summary string, parameters ...echo.Map) echo.Map {
		return echo.Map{"get": echo.Map{
			"operationId": id, "summary": summary, "tags": []string{"export"}, "parameters": parameters,
			"responses": echo.Map{"200": echo.Map{"description": "The file, streamed"}, "default": refusal},
		}}
	}
	query := func(name string, values ...string) echo.Map {
		schema := echo.Map{"type": "string"}
		if values != nil {
			schema["enum"] = values
		}
		return echo.Map{"name": name, "in": "query", "schema": schema}
	}
	paths[apiPath+"export"] = route("export_records", "Export the records that match the filters of history_list",
		query("format", "csv", "jsonl", "parquet"), query("kind"), query("type"), query("target"), query("status"),
		query("tag"), query("text"), query("since"), query("until"), query("parent_id"),
		echo.Map{"name": "id", "in": "query", "schema": echo.Map{"type": "array", "items": echo.Map{"type": "string"}}})
	paths[apiPath+"export/{id}"] = route("export_record", "Export one record, or one of its arrays",
		echo.Map{"name": "id", "in": "path", "required": true, "schema": echo.Map{"type": "string"}},
		query("format", "json", "csv", "jsonl", "parquet", "npz", "npy", "qasm", "png", "svg"), query("array"))
}
