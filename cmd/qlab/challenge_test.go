package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestAnAttemptOverMCPIsScored(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	server := s.mcp("--challenge", "false_alarm", "--seed", "424242424242")
	listed := toJSON(server.request("tools/list", nil))
	if !strings.Contains(listed, `"name":"finish_challenge"`) || strings.Contains(listed, "tune_up") {
		t.Errorf("the tools are %.500s", listed)
	}
	agent := server.tools()
	agent.call("get_challenge", nil).expect(t, object{"qubits.4": "Q4", "budget_seconds": 150, "spent_seconds": 0})
	agent.call("run_circuit", object{"circuit": header + "qubit[5] q; x q;", "backend": "device"})
	end := agent.call("finish_challenge", object{"diagnosis": "none"})
	end.expect(t, object{"score": 99.9, "criteria.0.name": "diagnosis"})

	parseObject(t, s.output("challenge", "scores", "--json")).expect(t, object{"scores.0.challenge_id": "false_alarm", "scores.0.mean_score": 99.9})
	if shown := s.output("challenge", "show", end.text("experiment_id")); !strings.Contains(shown, "seed 424242424242") {
		t.Errorf("got %s", shown)
	}
	url := s.serve().url
	for path, want := range map[string]string{
		"/challenges": "99.9", "/challenges/" + end.text("experiment_id"): "Truth then", "/records/" + end.text("experiment_id"): "Criteria",
		"/api/v1/export?format=jsonl": "false_alarm",
	} {
		if _, body := fetch(t, "GET", url+path, ""); !strings.Contains(body, want) || strings.Contains(body, "424242424242") {
			t.Errorf("%s lacks %q, or shows the seed: %.300s", path, want, body)
		}
	}
}

func TestAKilledAttemptIsRecordedWithItsSteps(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	server := s.mcp("--challenge", "cold_start", "--seed", "1")
	step := server.tools().call("qca_run_dry_run", object{"experiment_name": "resonator_spectroscopy"}).text("experiment_id")
	server.kill()
	board := parseObject(t, s.output("challenge", "scores", "--json"))
	board.expect(t, object{"attempts.0.status": "interrupted", "scores.0.unfinished": 1, "scores.0.mean_score": 0})
	s.cli().call("qca_history_show", object{"experiment_id": step}).expect(t, object{"parent_id": board.text("attempts.0.experiment_id")})

	s.pipe("", "mcp", "--challenge", "cold_start")
	if left, err := os.ReadDir(filepath.Join(s.dataDir, "attempts")); err != nil || len(left) > 0 {
		t.Errorf("the next attempt left %v, %v", left, err)
	}
}

// One seed of each is a quick check. docs/challenges.md has the figures for twenty.
func TestTheBaselinesStayApart(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	t.Parallel()
	table := newSandbox(t).output("challenge", "baselines", "--seeds", "1")
	cells := strings.Fields(table)
	var means [3]float64
	for i, cell := range cells[len(cells)-3:] {
		means[i], _ = strconv.ParseFloat(cell, 64)
	}
	if means[0] >= 15 || means[1] >= 40 || means[2] <= 85 {
		t.Error(table)
	}
	raw := strings.Fields(newSandbox(t).output("challenge", "baselines", "cold_start", "cz_bring_up", "--seeds", "1", "--raw", "--agents", "reference"))
	if mean, _ := strconv.ParseFloat(raw[len(raw)-1], 64); mean <= 85 {
		t.Error(raw)
	}
}

func TestPipedCallsOfAnAttemptRunInOrder(t *testing.T) {
	t.Parallel()
	input := rpcMessage("hello", "initialize", initializeParams)
	for id := range 10 {
		input += toolCall(id, "qca_run_dry_run", object{"experiment_name": "readout_discrimination", "params": object{"num_shots": 100}})
	}
	result := newSandbox(t).pipe(input+toolCall("end", "finish_challenge", nil), "mcp", "--challenge", "weak_readout", "--seed", "1")
	if strings.Contains(result.stdout, `"isError":true`) || !strings.Contains(result.stdout, "10.5 s of 60 s spent") {
		t.Errorf("got %s", result.stdout[max(len(result.stdout)-1000, 0):])
	}
}
