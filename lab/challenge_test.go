package lab

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const secretSeed = 987654321987

// An agent calls an attempt's tools, and keeps all that it was told.
type agent struct {
	*testing.T
	attempt *Attempt
	told    *strings.Builder
}

func startAttempt(t *testing.T, l *Lab, id string, raw bool) agent {
	t.Helper()
	a, err := l.StartAttempt(t.Context(), id, secretSeed, raw)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	return agent{t, a, &strings.Builder{}}
}

// try returns a reply, or a refusal, as an object.
func (a agent) try(tool string, arguments object) (reply object) {
	a.Helper()
	answer, err := a.attempt.Call(a.Context(), Request{Tool: tool, Arguments: mustEncode(arguments), Client: "tester"})
	if err != nil {
		answer.JSON = AsError(err).JSON()
	}
	a.told.Write(answer.JSON)
	if err := json.Unmarshal(answer.JSON, &reply); err != nil {
		a.Fatal(err)
	}
	return reply
}

func (a agent) call(tool string, arguments object) object {
	a.Helper()
	reply := a.try(tool, arguments)
	if reply["error"] != nil {
		a.Fatalf("%s: %v", tool, reply)
	}
	return reply
}

func (a agent) expectRefusal(tool string, arguments object, code string) {
	a.Helper()
	if reply := a.try(tool, arguments); reply["code"] != code {
		a.Errorf("%s %v gave %.300v, want %s", tool, arguments, reply, code)
	}
}

func (a agent) spent() any { return a.call("get_challenge", nil)["spent_seconds"] }

var quickReadout = object{"experiment_name": "readout_optimization", "params": object{"num_points": 21, "num_averages": 500}}

func TestAnAttemptIsScoredRecordedAndRepeatable(t *testing.T) {
	l := openLab(t, Config{})
	before := ask[CalibrationReport](t, l, "get_calibration", nil)
	var ends []object
	for range 2 {
		a := startAttempt(t, l, "weak_readout", false)
		a.call("set_calibration", object{"experiment_id": a.call(dryRunTool, quickReadout)["experiment_id"]})
		ends = append(ends, a.call(finishTool, nil))
		a.expectRefusal(finishTool, nil, codeConflict)
		a.expectRefusal(dryRunTool, quickReadout, codeConflict)
		a.call("qca_history_show", object{"experiment_id": ends[len(ends)-1]["experiment_id"]})
	}
	score, id := ends[0]["score"].(float64), ends[0]["experiment_id"].(string)
	if score < 25 || score > 50 || !reflect.DeepEqual(ends[0]["criteria"], ends[1]["criteria"]) {
		t.Errorf("one qubit of three was fixed, twice: %v", ends)
	}
	if !reflect.DeepEqual(before, ask[CalibrationReport](t, l, "get_calibration", nil)) {
		t.Error("the attempt changed the lab's own device")
	}
	steps := ask[HistoryPage](t, l, "history_list", object{"parent_id": id}).Records
	if len(steps) != 1 {
		t.Fatalf("the steps are %v", steps)
	}
	for _, replayed := range []string{id, steps[0].ExperimentID} {
		if replay := ask[object](t, l, "history_replay", object{"experiment_id": replayed}); replay["identical"] != true {
			t.Errorf("a replay gave %v", replay)
		}
	}
	board, err := l.Scoreboard(t.Context())
	want := ChallengeScore{Client: "tester", ChallengeID: "weak_readout", Attempts: 2, Mean: score, Best: score}
	if err != nil || len(board.Scores) != 1 || board.Scores[0] != want {
		t.Errorf("got %+v, %v", board, err)
	}
}

func TestEveryRunIsChargedAndNoneExceedsTheBudget(t *testing.T) {
	a := startAttempt(t, openLab(t, Config{}), "weak_readout", false)
	cost := a.call("qca_validate_params", quickReadout)["device_seconds"].(float64)
	a.expectRefusal(dryRunTool, object{"experiment_name": "ramsey_measurement"}, codeBudgetExceeded)
	a.call("run_circuit", object{"circuit": bellProgram})
	if a.spent() != 0.0 {
		t.Errorf("what did not use the device cost %v s", a.spent())
	}
	reply := a.call(dryRunTool, overlaid(quickReadout, "background", true))
	if reply["fit"] == nil || reply["device_seconds"] != cost || a.spent() != cost {
		t.Errorf("a run of %g s gave %v, and cost %v s", cost, reply, a.spent())
	}
	a.call("run_circuit", object{"circuit": bellProgram, "backend": "device", "shots": 4000})
	if extra := a.spent().(float64) - cost; extra < 2 || extra > 2.1 {
		t.Errorf("4,000 shots cost %g s", extra)
	}
	for _, tool := range []string{"tune_up", "run_sweep", "history_replay", "explain_circuit"} {
		a.expectRefusal(tool, nil, codeUnknownTool)
	}
}

func overlaid(arguments object, name string, value any) object {
	changed := object{name: value}
	for name, value := range arguments {
		changed[name] = value
	}
	return changed
}

func TestNoToolTellsOfTheSeedTheChallengeOrOtherRecords(t *testing.T) {
	l := openLab(t, Config{})
	outside := ask[object](t, l, dryRunTool, object{"experiment_name": "t1_measurement"})["experiment_id"]
	other := startAttempt(t, l, "cold_start", false).call(dryRunTool, quickReadout)["experiment_id"]
	a := startAttempt(t, l, "dead_qubit", false)
	own := a.call(dryRunTool, quickReadout)["experiment_id"]
	for _, id := range []any{outside, other} {
		for _, tool := range []string{"qca_history_show", "qca_list_arrays", "set_calibration"} {
			a.expectRefusal(tool, object{"experiment_id": id}, codeNotFound)
		}
	}
	if records := a.call("history_list", nil)["records"].([]any); len(records) != 1 {
		t.Errorf("the history is %v", records)
	}
	a.call("qca_history_show", object{"experiment_id": own, "limit": 100_000, "full_text": true})
	a.call("history_compare", object{"experiment_ids": []any{own, a.call(dryRunTool, quickReadout)["experiment_id"]}})
	a.expectRefusal("run_circuit", object{"circuit": bellProgram, "backend": "device", "observables": []string{"ZZ"}}, codeInvalidArgument)
	for _, tool := range a.attempt.Tools() {
		if tool.Name != finishTool {
			a.try(tool.Name, nil)
		}
	}
	if strings.Contains(a.told.String(), "dead_qubit") {
		t.Error("a reply names the challenge")
	}
	id := a.call(finishTool, nil)["experiment_id"]
	a.call("qca_history_show", object{"experiment_id": id, "limit": 100_000})
	for _, record := range []any{id, own} { // nor do the tools of the lab itself
		a.told.Write(ask[json.RawMessage](t, l, "qca_history_show", object{"experiment_id": record, "limit": 100_000}))
		a.told.Write(ask[json.RawMessage](t, l, "history_compare", object{"experiment_ids": []any{record, other}}))
	}
	in := a.attempt.instance
	for _, secret := range []any{secretSeed, in.Start.Device.Seed, in.Answer(), `"faults"`} {
		if strings.Contains(a.told.String(), fmt.Sprint(secret)) {
			t.Errorf("a reply holds %v", secret)
		}
	}
}

func TestARawAttemptHasNoFitAnywhere(t *testing.T) {
	l := openLab(t, Config{})
	a := startAttempt(t, l, "weak_readout", true)
	id := a.call(dryRunTool, overlaid(quickReadout, "plot", true))["experiment_id"]
	a.call("qca_history_show", object{"experiment_id": id, "plot": true})
	a.call("history_list", nil)
	replay := ask[object](t, l, "history_replay", object{"experiment_id": id})["experiment_id"]
	a.told.Write(ask[json.RawMessage](t, l, "qca_history_show", object{"experiment_id": replay}))
	for _, word := range []string{`"fit"`, `"errors"`, "quality", "suggested_params", "usable", "failed"} {
		if strings.Contains(a.told.String(), word) {
			t.Errorf("a reply holds %s", word)
		}
	}
	a.expectRefusal("set_calibration", object{"experiment_id": id, "force": true}, codeInvalidArgument)
	a.expectRefusal("fit_data", nil, codeUnknownTool)
	a.call("set_calibration", object{"values": object{"Q0.readout_amplitude": 0.2}})
}

func TestTheTruthIsShownOnlyOnceEveryAttemptOnItHasEnded(t *testing.T) {
	l := openLab(t, Config{})
	first, second := startAttempt(t, l, "weak_readout", false), startAttempt(t, l, "weak_readout", false)
	first.call(dryRunTool, quickReadout)
	second.call("get_challenge", nil)
	revealed := func() bool {
		report, err := l.AttemptReport(t.Context(), first.attempt.record.ID)
		if err != nil {
			t.Fatal(err)
		}
		return report.Truth != nil || report.Steps[0].Errors != nil || report.Steps[0].Fitted[0].Truth != nil
	}
	running := revealed()
	first.call(finishTool, nil)
	otherRunning := revealed()
	ask[object](t, l, "cancel_run", object{"experiment_id": second.attempt.record.ID})
	second.expectRefusal(dryRunTool, quickReadout, codeConflict)
	if running || otherRunning || !revealed() {
		t.Errorf("shown while running: %v; while another ran: %v; at the end: %v", running, otherRunning, revealed())
	}
}

func TestAnAttemptThatIsLeftCountsAsZero(t *testing.T) {
	dir := t.TempDir()
	l := openLab(t, Config{DataDir: dir})
	listed, left := startAttempt(t, l, "cold_start", false), startAttempt(t, l, "cold_start", false)
	listed.call("history_list", nil)
	left.call("get_challenge", nil)
	for _, a := range []agent{listed, left} {
		if err := a.attempt.Close(); err != nil {
			t.Fatal(err)
		}
	}
	board, err := l.Scoreboard(t.Context())
	if err != nil || len(board.Attempts) != 1 || board.Attempts[0].Status != "interrupted" || board.Scores[0].Unfinished != 1 {
		t.Errorf("got %+v, %v", board, err)
	}
	if files, _ := os.ReadDir(filepath.Join(dir, "attempts")); len(files) > 0 {
		t.Errorf("the attempts left %v", files)
	}
}
