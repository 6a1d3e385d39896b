package remote

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab"
)

const fluxScan = `{"name": "flux_scan", "description": "Sweeps flux.", "parameters": [
	{"name": "bias", "type": "float", "default": null, "range": [-1, 1], "required": true},
	{"name": "points", "type": "int", "default": 11, "range": null, "required": false},
	{"name": "offset", "type": "float", "default": null, "range": [null, 5], "required": false},
	{"name": "gains", "type": "Dict", "default": null, "range": null, "required": false}]}`

// agentRoutes answers as a Quantum Calibration Agent does.
var agentRoutes = map[string]string{
	"/health":                             `{"status": "ok"}`,
	"/experiment/capabilities":            `{"experiments": [` + fluxScan + `]}`,
	"/experiment/schema/flux_scan":        fluxScan,
	"/history/list?last=20":               `{"count": 1, "experiments": [{"id": "e1", "type": "flux_scan", "target": null, "timestamp": "2026-03-01T10:00:00.5", "status": "success"}]}`,
	"/history/e1":                         `{"id": "e1", "type": "flux_scan", "status": "success", "params": {"bias": 0.1}, "results": {"snr": NaN}, "arrays": {"x": [1, 2, 3, 4], "y": [5]}, "plots": [], "notes": "NaN"}`,
	"/history/e1/arrays":                  `{"arrays": [{"name": "x", "shape": [4], "dtype": "float64"}]}`,
	"/history/e1/array/x?end=3&start=1":   `{"array": "x", "data": [2, 3], "length": 2}`,
	"/history/..%2Fexperiment%3Fx/arrays": `{"arrays": []}`,
}

func TestToolsAgainstAQuantumCalibrationAgent(t *testing.T) {
	client, _ := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("%s %s", r.Method, r.URL)
		}
		_, _ = io.WriteString(w, cmp.Or(agentRoutes[r.RequestURI], `{"error": "Experiment not found"}`))
	})
	unsupported := client.Unsupported(t.Context())
	if len(unsupported) != len(lab.Tools())-len(agentTools) || !slices.Contains(unsupported, "qca_run_dry_run") {
		t.Errorf("unsupported: %v", unsupported)
	}
	for _, test := range []struct {
		tool, arguments string
		want            []string
	}{
		{"qca_backend_status", ``, []string{`"mode":"remote"`, `"status":"ok"`}},
		{"qca_list_experiments", ``, []string{`"name":"flux_scan","parameter_count":4`}},
		{"qca_get_schema", `{"experiment_name": "flux_scan"}`, []string{`"range":[-1,1],"required":true`, `"range":null`}},
		{"qca_get_schema", `{"experiment_name": "nothing"}`, []string{`"code":"UNKNOWN_EXPERIMENT"`}},
		{"qca_validate_params", `{"experiment_name": "flux_scan", "params": {"bias": "0.5"}}`, []string{`"is_valid":true`, `{"bias":0.5,"points":11}`}},
		{"qca_validate_params", `{"experiment_name": "flux_scan", "params": {"bias": 2, "points": 1.5, "point": 3}}`,
			[]string{`"is_valid":false`, "range -1 to 1", "whole number", "did you mean points"}},
		{"qca_validate_params", `{"experiment_name": "flux_scan"}`, []string{"bias is required"}},
		{"qca_validate_params", `{"experiment_name": "flux_scan", "params": {"bias": 1, "points": 100.0}}`,
			[]string{`"is_valid":false`, "must be written 100, not 100.0"}},
		{"qca_validate_params", `{"experiment_name": "flux_scan", "params": {"bias": 1, "points": 100, "offset": -7}}`,
			[]string{`"is_valid":true`, `"warnings":[]`}},
		{"qca_validate_params", `{"experiment_name": "flux_scan", "params": {"bias": "0.5"}}`, []string{"must reach that server as 0.5"}},
		{"qca_validate_params", `{"experiment_name": "flux_scan", "params": {"bias": 1, "gains": {}}}`, []string{"accepts no value"}},
		{"qca_history_show", `{"experiment_id": "e1", "limit": 2}`, []string{`"arrays":{"y":[5]}`, `"truncated":true`, `{"snr":null}`, `"notes":"NaN"`}},
		{"qca_history_show", `{"experiment_id": "e2"}`, []string{`"code":"NOT_FOUND"`}},
		{"qca_list_arrays", `{"experiment_id": "e1"}`, []string{`"shape":[4]`}},
		{"qca_list_arrays", `{"experiment_id": "../experiment?x"}`, []string{`"arrays":[]`}},
		{"qca_get_array", `{"experiment_id": "e1", "array_name": "x", "start": -3, "limit": 2}`, []string{`"data":[2,3]`, `"next_start":3`, `"total":4`}},
		{"qca_get_array", `{"experiment_id": "e1", "array_name": "z"}`, []string{`"code":"NOT_FOUND"`}},
		{"history_list", ``, []string{`"experiment_id":"e1"`, `"timestamp":"2026-03-01T10:00:00.5Z"`}},
		{"history_list", `{"tag": "cold"}`, []string{`"code":"UNSUPPORTED"`}},
		{"qca_run_dry_run", `{"experiment_name": "flux_scan"}`, []string{`"code":"UNSUPPORTED"`, "no route to run"}},
	} {
		reply, err := client.Call(t.Context(), lab.Request{Tool: test.tool, Arguments: []byte(test.arguments)})
		if err != nil {
			reply.JSON = lab.AsError(err).JSON()
		}
		for _, want := range test.want {
			if !strings.Contains(string(reply.JSON), want) {
				t.Errorf("%s %s: want %s in %s", test.tool, test.arguments, want, reply.JSON)
			}
		}
	}
}
