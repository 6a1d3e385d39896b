package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

const (
	header = "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n"
	bell   = header + "qubit[2] q;\nbit[2] c;\nh q[0];\ncx q[0], q[1];\nc = measure q;\n"
)

// A scenario may restart the lab, and gets a new client when it does.
type scenario func(t *testing.T, c client, restart func() client)

// TestScenarios runs one suite through every way in.
func TestScenarios(t *testing.T) {
	scenarios := map[string]scenario{
		"experiment": experimentSurvivesRestart,
		"circuit":    circuitSurvivesRestart,
		"objects":    circuitObjects,
		"history":    historyIsSearchedAndReplayed,
		"lenient":    argumentsComeAsClientsSendThem,
		"refusals":   badInputIsRefusedAndRecorded,
		"limits":     limitsAreNamed,
		"tutor":      progressSurvivesRestart,
		"device":     calibrationHasConsequences,
		"jobs":       sweepsAndBackgroundRuns,
	}
	for transport, start := range transports {
		for name, play := range scenarios {
			t.Run(transport+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := newSandbox(t)
				c, stop := start(s)
				play(t, c, func() client {
					stop()
					c, stop = start(s)
					return c
				})
			})
		}
	}
}

func names(list []any) (out []string) {
	for _, item := range list {
		out = append(out, object(item.(map[string]any)).text("name"))
	}
	return out
}

func experimentSurvivesRestart(t *testing.T, c client, restart func() client) {
	c.call("qca_backend_status", nil).expect(t, object{"status": "ok", "service": "qlab", "qubits.0": "Q0", "record_count": 0})
	if list := names(c.call("qca_list_experiments", nil).list("experiments")); !slices.Contains(list, "qubit_spectroscopy") {
		t.Errorf("experiments: %v", list)
	}
	parameters := c.call("qca_get_schema", object{"experiment_name": "qubit_spectroscopy"}).list("parameters")
	object{"p": parameters[slices.Index(names(parameters), "center_freq")]}.expect(t, object{"p.range": []float64{4, 5.5}, "p.unit": "GHz"})

	c.call("qca_validate_params", object{"experiment_name": "qubit_spectroscopy", "params": object{"qubit": "Q0", "center_freq": 9.0}}).
		expect(t, object{"is_valid": false, "errors.0.parameter": "center_freq"})

	run := c.call("qca_run_dry_run", object{"experiment_name": "qubit_spectroscopy", "params": object{"qubit": "Q0"}})
	run.expect(t, object{"status": "success", "fit.quality": "good", "results.qubit_freq.unit": "GHz"})
	id := object{"experiment_id": run["experiment_id"]}
	if arrays := names(c.call("qca_list_arrays", id).list("arrays")); !slices.Contains(arrays, "excited_population") {
		t.Errorf("arrays: %v", arrays)
	}
	frequencies := c.call("qca_get_array", object{"experiment_id": run["experiment_id"], "array_name": "frequencies"})
	frequencies.expect(t, object{"length": run.at("params.num_points"), "total": run.at("params.num_points"), "next_start": nil})

	restart().call("qca_history_show", id).expect(t, object{
		"kind": "experiment", "type": "qubit_spectroscopy", "target": "Q0", "status": "success", "seed": run["seed"],
		"params": run["params"], "results": run["results"], "arrays.frequencies": frequencies["data"],
	})
}

func circuitSurvivesRestart(t *testing.T, c client, restart func() client) {
	c.call("list_backends", nil).expect(t, object{"backends.0.name": "local_simulator", "backends.0.max_qubits": 28})
	c.call("validate_circuit", object{"circuit": bell}).expect(t, object{"is_valid": true, "num_qubits": 2, "num_gates": 2, "diagnostics": []any{}})
	c.call("validate_circuit", object{"circuit": header + "qubit q;\n  hh q;"}).
		expect(t, object{"is_valid": false, "diagnostics.0.line": 4, "diagnostics.0.column": 3, "diagnostics.0.severity": "error"})

	run := c.call("run_circuit", object{"circuit": bell, "seed": 1<<53 - 1, "observables": []string{"ZZ"}})
	run.expect(t, object{"shots": 1024, "seed": 1<<53 - 1, "statevector": nil, "backend": "local_simulator"})
	if zeros, ones := run.number("counts.00"), run.number("counts.11"); zeros+ones != 1024 || min(zeros, ones) < 400 {
		t.Errorf("counts: %v", run["counts"])
	}
	state := c.call("qca_get_array", object{"experiment_id": run["experiment_id"], "array_name": "statevector"})
	for path, want := range map[string]float64{"data.0.0": math.Sqrt2 / 2, "data.1.0": 0, "data.3.0": math.Sqrt2 / 2, "data.3.1": 0} {
		if math.Abs(state.number(path)-want) > 1e-15 || math.Abs(run.number("expectations.ZZ")-1) > 1e-12 {
			t.Errorf("state %v, expectations %v", state["data"], run["expectations"])
		}
	}

	record := restart().call("qca_history_show", object{"experiment_id": run["experiment_id"]})
	record.expect(t, object{"kind": "circuit", "source": bell, "results.counts": run["counts"], "arrays.statevector": state["data"]})
	if made := record.text("client"); made != "test-agent/1.2" && !strings.HasPrefix(made, "qlab-cli/") && !strings.HasPrefix(made, "Go-http-client/") {
		t.Errorf("the record's client is %q", made)
	}
}

func circuitObjects(t *testing.T, c client, _ func() client) {
	built := c.call("quantum_create_circuit", object{"num_qubits": 3, "gates": []object{
		{"gate_type": "x", "target": 0}, {"gate_type": "CNOT", "control": 0, "target": 1}, {"gate_type": "SWAP", "control": 0, "target": 2},
	}})
	built.expect(t, object{"num_gates": 3, "measurements": object{"0": 0, "1": 1, "2": 2}})
	c.call("quantum_simulate", object{"circuit": built, "shots": 10}).expect(t, object{"counts": object{"110": 10}, "num_qubits": 3})
	c.call("run_circuit", object{"circuit": built["qasm"], "shots": 10}).expect(t, object{"counts": object{"110": 10}})
	c.call("quantum_measure", object{"circuit": built, "qubits": []int{2, 0}, "shots": 10}).
		expect(t, object{"counts": object{"01": 10}, "measured_qubits": []int{2, 0}})
}

func historyIsSearchedAndReplayed(t *testing.T, c client, _ func() client) {
	first := c.call("run_circuit", object{"circuit": bell, "notes": "before the <b>bell-state</b> test", "tags": []string{"baseline"}})["experiment_id"]
	second := c.call("run_circuit", object{"circuit": header + "qubit[2] q;\nx q[0];"})["experiment_id"]

	page := c.call("history_list", object{"limit": 1})
	page.expect(t, object{"records.0.experiment_id": second, "records.1": nil})
	c.call("history_list", object{"cursor": page["next_cursor"]}).expect(t, object{"records.0.experiment_id": first, "next_cursor": nil})
	for _, filter := range []object{{"tag": "baseline"}, {"text": "bell-state"}, {"text": "cx", "kind": "circuit", "since": "1h"}} {
		c.call("history_list", filter).expect(t, object{"records.0.experiment_id": first, "records.1": nil})
	}

	c.call("history_annotate", object{"experiment_id": first, "tags": []string{"kept"}}).
		expect(t, object{"notes": "before the <b>bell-state</b> test", "tags": []string{"kept"}})
	c.call("history_list", object{"tag": "baseline"}).expect(t, object{"records": []any{}})
	c.call("history_compare", object{"experiment_ids": []any{first, second}}).
		expect(t, object{"pairs.0.total_variation_distance": 1, "pairs.0.state_fidelity": 0, "pairs.0.identical": false})
	c.call("history_replay", object{"experiment_id": first}).expect(t, object{"identical": true, "replay_of": first})
}

func progressSurvivesRestart(t *testing.T, c client, restart func() client) {
	c.call("get_lesson", nil).expect(t, object{"lesson_id": "1-1", "exercises.0.exercise_id": "1-1-a", "exercises.0.solved": false})
	check := func(gates string) object {
		return c.call("check_exercise", object{"exercise_id": "1-1-a", "learner": "élève 1", "circuit": header + "qubit[1] q; bit[1] c; " + gates + " c = measure q;"})
	}
	if wrong := check(""); wrong["passed"] != false || wrong.text("hint") == "" {
		t.Errorf("a wrong answer: %v", wrong)
	}
	check("x q[;").expect(t, object{"passed": false, "diagnostics.0.line": 3})
	check("x q[0];").expect(t, object{"passed": true, "newly_solved": true})
	c.refusal("check_exercise", object{"exercise_id": "0-0-z", "circuit": bell}, "UNKNOWN_EXERCISE", "0-0-z")
	c.call("explain_circuit", object{"circuit": bell}).expect(t, object{"steps.2.entangled": [][]int{{0, 1}}})

	c = restart()
	check("x q[0];").expect(t, object{"passed": true, "newly_solved": false})
	c.call("get_progress", object{"learner": "élève 1"}).expect(t, object{"solved": 1})
	c.call("get_progress", nil).expect(t, object{"solved": 0})
}

func calibrationHasConsequences(t *testing.T, c client, _ func() client) {
	flip := func() object {
		return c.call("run_circuit", object{"circuit": header + "qubit q;\nx q;", "backend": "device", "shots": 1000, "seed": 1})
	}
	amplitude := c.call("get_calibration", object{"qubit": "Q0"}).number("qubits.Q0.pi_amplitude.value")
	c.call("set_calibration", object{"values": object{"Q0": object{"pi_amplitude": amplitude * 0.7}}}).expect(t, object{"version": 2})
	spoilt := flip()
	c.call("tune_up", object{"qubits": []string{"Q0"}}).expect(t, object{"status": "success"})
	if before, after := spoilt.number("counts.1"), flip().number("counts.1"); before > 850 || after < 900 {
		t.Errorf("x gave 1 in %v of 1000 shots before the tune-up, and in %v after", before, after)
	}
	c.call("history_replay", object{"experiment_id": spoilt["experiment_id"]}).expect(t, object{"identical": true})

	csv := "delay (us);population\n"
	for delay := 0.0; delay <= 200; delay += 5 {
		csv += strings.ReplaceAll(fmt.Sprintf("%.1f;%.3f\n", delay, math.Exp(-delay/40)), ".", ",")
	}
	if fit := c.call("fit_data", object{"experiment_name": "t1_measurement", "csv": csv}); math.Abs(fit.number("results.t1_time.value")-40) > 0.1 {
		t.Errorf("fitted %v", fit)
	}
}

const turn = header + "input float theta;\nqubit q;\nry(theta) q;\n"

func sweepsAndBackgroundRuns(t *testing.T, c client, _ func() client) {
	sweep := c.call("run_sweep", object{"tool": "run_circuit", "arguments": object{"circuit": turn}, "sweep": object{"theta": []float64{0, math.Pi}}})
	sweep.expect(t, object{"status": "success", "points": 2})
	c.call("qca_get_array", object{"experiment_id": sweep["experiment_id"], "array_name": "counts"}).expect(t, object{"data": [][]int{{1024, 0}, {0, 1024}}})

	queued := c.call("run_circuit", object{"circuit": endless, "background": true})
	queued.expect(t, object{"status": "queued"})
	id := object{"experiment_id": queued["experiment_id"]}
	c.call("cancel_run", id).expect(t, object{"status": "cancelled"})
	c.call("qca_history_show", id).expect(t, object{"status": "cancelled"})
}
