package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

func TestOnlyToolsThatWorkAreOfferedAgainstACalibrationAgent(t *testing.T) {
	t.Parallel()
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"status": "ok"}`) }))
	defer agent.Close()
	server := newSandbox(t).with("QCA_BASE_URL=" + agent.URL).mcp()
	offered := names(server.request("tools/list", nil).list("result.tools"))
	if len(offered) != 8 || !slices.Contains(offered, "qca_validate_params") || slices.Contains(offered, "qca_run_dry_run") {
		t.Errorf("tools: %v", offered)
	}
	server.tools().refusal("qca_run_dry_run", object{"experiment_name": "t1_measurement"}, "UNSUPPORTED")
}
