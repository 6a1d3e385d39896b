package lab

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/schema"
)

const (
	formatCSV     = "csv"
	formatJSONL   = "jsonl"
	formatParquet = "parquet"
	formatArchive = "archive"
	formatJSON    = "json"
	formatNPZ     = "npz"
	formatNPY     = "npy"
	formatQASM    = "qasm"
	formatPNG     = "png"
	formatSVG     = "svg"
)

// An exportSubject is what an export can be of.
type exportSubject int

const (
	ofHistory exportSubject = 1 << iota
	ofRecord
	ofArray
)

type exportFormat struct {
	name, extension, mediaType string
	binary                     bool
	of                         exportSubject
}

var exportFormats = []exportFormat{
	{formatCSV, ".csv", "text/csv; charset=utf-8", false, ofHistory | ofRecord | ofArray},
	{formatJSONL, ".jsonl", "application/x-ndjson", false, ofHistory | ofRecord},
	{formatParquet, ".parquet", "application/vnd.apache.parquet", true, ofHistory | ofRecord},
	{formatArchive, ".qlab", "application/gzip", true, ofHistory | ofRecord},
	{formatJSON, ".json", "application/json", false, ofRecord | ofArray},
	{formatNPZ, ".npz", "application/zip", true, ofRecord | ofArray},
	{formatNPY, ".npy", "application/octet-stream", true, ofArray},
	{formatQASM, ".qasm", "text/plain; charset=utf-8", false, ofRecord},
	{formatPNG, ".png", "image/png", true, ofRecord},
	{formatSVG, ".svg", "image/svg+xml", false, ofRecord},
}

// An ExportRequest asks for a list of records, by a filter or by their IDs; for
// the one record with an ID; or for one Array of that record.
type ExportRequest struct {
	Filter
	IDs   []string `json:"-"`
	ID    string   `json:"-"`
	Array string   `json:"array"`
	// Format is csv, jsonl, parquet or archive; for a record also json, npz,
	// qasm, png or svg; for an array npy, npz, csv or json. The defaults are
	// csv, json and npy. A file's extension, such as ".qlab", names its format too.
	Format string `json:"format"`
}

// An ExportFile describes what a request yields.
type ExportFile struct {
	Format, MediaType string
	// Name is a fitting name for the file.
	Name string
	// Binary is set for a format that is not text.
	Binary bool
}

// File refuses a request whose parts do not go together.
func (r ExportRequest) File() (ExportFile, error) {
	of, what, usual, name := ofHistory, "a list of records", formatCSV, "qlab-records"
	switch {
	case r.ID == "" && r.Array != "":
		return ExportFile{}, refuse(codeInvalidArgument, "an array belongs to one record: give its id too")
	case r.ID != "" && len(r.IDs) > 0:
		return ExportFile{}, refuse(codeInvalidArgument, "give either one record's id or a list of them, not both")
	case (r.ID != "" || len(r.IDs) > 0) && r.Filter != Filter{}:
		return ExportFile{}, idsAndFilters()
	case r.Array != "":
		of, what, usual, name = ofArray, "an array", formatNPY, r.ID+"-"+r.Array
	case r.ID != "":
		of, what, usual, name = ofRecord, "a record", formatJSON, r.ID
	}
	asked := cmp.Or(strings.ToLower(r.Format), usual)
	var fitting []string
	var hint string
	for _, f := range exportFormats {
		named := asked == f.name || asked == f.extension
		switch {
		case f.of&of != 0 && named:
			return ExportFile{f.name, f.mediaType, name + f.extension, f.binary}, nil
		case f.of&of != 0:
			fitting = append(fitting, f.name)
		case named && f.of == ofArray:
			hint = "; npy is for one array of a record, so name both"
		case named && of == ofHistory:
			hint = "; " + f.name + " is for one record, so give its id"
		}
	}
	return ExportFile{}, refuse(codeInvalidArgument, "'%.30s' is not a format for %s: choose from %s%s",
		r.Format, what, strings.Join(fitting, ", "), hint)
}

// ParseExportQuery reads the query of an export's URL. Its keys are format,
// array, the filters of history_list, and id, which may be repeated.
func ParseExportQuery(id string, query url.Values) (ExportRequest, error) {
	request, given := ExportRequest{ID: id, IDs: query["id"]}, map[string]any{}
	for key, values := range query {
		if key == "id" {
			continue
		}
		if len(slices.Compact(values)) != 1 {
			return request, refuse(codeInvalidArgument, "%.60s is given more than once", key)
		}
		given[key] = values[0]
	}
	err := schema.Decode(given, &request)
	return request, err
}
