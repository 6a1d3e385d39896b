package web

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

func decodeAnswer[T any](t *testing.T, e *echo.Echo, method, path, body string) (value T) {
	t.Helper()
	got := answer(e, method, path, body)
	if err := json.Unmarshal(got.Body.Bytes(), &value); err != nil || got.Code != http.StatusOK {
		t.Fatalf("%s: status %d, %v: %.200s", path, got.Code, err, got.Body)
	}
	return value
}

func TestRefusalsHaveFittingStatuses(t *testing.T) {
	e := guarded(t, "127.0.0.1", Config{})
	for _, test := range []struct {
		method, path, body string
		status             int
		code               string
	}{
		{"POST", "/api/v1/run_circuit", `{"circuit": "qubit q; ("}`, 400, "INVALID_CIRCUIT"},
		{"POST", "/api/v1/run_circuit", `[]`, 400, "INVALID_ARGUMENT"},
		{"POST", "/api/v1/run_circuit", strings.Repeat(" ", lab.MaxRequestSize+1), 413, "REQUEST_TOO_LARGE"},
		{"POST", "/api/v1/run", "", 404, "UNKNOWN_TOOL"},
		{"GET", "/api/v1/run_circuit", "", 405, "METHOD_NOT_ALLOWED"},
		{"GET", "/nothing", "", 404, "NOT_FOUND"},
		{"GET", "/history/nothing", "", 404, "NOT_FOUND"},
		{"GET", "/history/nothing/array/x", "", 404, "NOT_FOUND"},
		{"GET", "/history/list?last=many", "", 400, "INVALID_ARGUMENT"},
		{"GET", "/experiment/schema/nothing", "", 404, "UNKNOWN_EXPERIMENT"},
	} {
		got := answer(e, test.method, test.path, test.body)
		var refusal lab.Error
		if err := json.Unmarshal(got.Body.Bytes(), &refusal); err != nil || got.Code != test.status || refusal.Code != test.code || refusal.Message == "" {
			t.Errorf("%s %s: got %d %s, want %d %s", test.method, test.path, got.Code, got.Body, test.status, test.code)
		}
	}
}

func TestOpenAPIDescribesEveryTool(t *testing.T) {
	description := decodeAnswer[struct {
		Paths map[string]struct{ Post struct{ OperationID string } }
	}](t, guarded(t, "127.0.0.1", Config{}), "GET", "/api/v1/openapi.json", "")
	for _, tool := range lab.Tools() {
		if description.Paths["/api/v1/"+tool.Name].Post.OperationID != tool.Name {
			t.Errorf("%s is missing", tool.Name)
		}
	}
}

func TestQCARoutes(t *testing.T) {
	e := guarded(t, "127.0.0.1", Config{})
	id := decodeAnswer[lab.Receipt](t, e, "POST", "/api/v1/qca_run_dry_run", `{"experiment_name": "t1_measurement", "notes": "cold"}`).ExperimentID
	wide := decodeAnswer[lab.Receipt](t, e, "POST", "/api/v1/run_circuit", `{"circuit": "qubit[17] q; x q[16];"}`).ExperimentID

	type entry struct{ ID, Type, Target, Status string }
	want := entry{id, "t1_measurement", "Q0", "success"}
	list := decodeAnswer[struct {
		Count       int
		Experiments []entry
	}](t, e, "GET", "/history/list?last=5&type=t1_measurement", "")
	if list.Count != 1 || list.Experiments[0] != want {
		t.Errorf("list: %+v", list)
	}
	record := decodeAnswer[struct {
		entry
		Arrays map[string][]float64
		Plots  []any
		Notes  string
	}](t, e, "GET", "/history/"+id, "")
	if record.entry != want || record.Notes != "cold" || record.Plots == nil || len(record.Arrays["delays"]) < 21 {
		t.Errorf("record: %+v", record)
	}

	type slice[T any] struct {
		Array  string
		Data   []T
		Length int
	}
	if got := decodeAnswer[slice[float64]](t, e, "GET", "/history/"+id+"/array/delays?start=2&end=4", ""); got.Length != 2 || got.Data[1] != record.Arrays["delays"][3] {
		t.Errorf("slice: %+v", got)
	}
	whole := decodeAnswer[slice[[2]float64]](t, e, "GET", "/history/"+wide+"/array/statevector", "")
	if whole.Array != "statevector" || whole.Length != 1<<17 || len(whole.Data) != 1<<17 || whole.Data[1<<16] != [2]float64{1, 0} {
		t.Errorf("the whole of %s has length %d and %d values", whole.Array, whole.Length, len(whole.Data))
	}

	type schema struct {
		Name       string
		Parameters []struct{ Name, Type string }
	}
	all := decodeAnswer[struct{ Experiments []schema }](t, e, "GET", "/experiment/capabilities", "").Experiments
	one := decodeAnswer[schema](t, e, "GET", "/experiment/schema/"+all[0].Name, "")
	if len(all) != 15 || one.Parameters[0].Name != "qubit" || one.Parameters[0].Type != "str" {
		t.Errorf("%d experiments; the first is %+v", len(all), one)
	}
}
