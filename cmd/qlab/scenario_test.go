package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab"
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

func argumentsComeAsClientsSendThem(t *testing.T, c client, _ func() client) {
	c.call("run_circuit", object{"circuit": bell, "shots": "5.0", "seed": "7", "return_statevector": "true", "tags": `["a"]`, "limit": "1"}).
		expect(t, object{"shots": 5, "seed": 7, "truncated": true, "statevector.1": nil})
	c.call("qca_run_dry_run", object{"experiment_name": "t1_measurement", "params": `{"qubit": "Q1", "num_points": "41"}`}).
		expect(t, object{"params.qubit": "Q1", "params.num_points": 41})
}

func badInputIsRefusedAndRecorded(t *testing.T, c client, _ func() client) {
	circuit := func(body string) object { return object{"circuit": header + body} }
	gates := func(gate object) object { return object{"circuit": object{"num_qubits": 1, "gates": []any{gate}}} }
	recorded := []object{
		c.refusal("run_circuit", circuit("qubit q\nh q;"), "INVALID_CIRCUIT", "line "),
		c.refusal("run_circuit", circuit("qubit q;\nhadamard q;"), "INVALID_GATE", "gate 'hadamard' is not supported"),
		c.refusal("run_circuit", circuit("qubit[1] q;\nh q[5];"), "QUBIT_OUT_OF_RANGE", "out of range"),
		c.refusal("run_circuit", circuit("qubit[29] q;"), "INVALID_CIRCUIT", "29", "exceeds"),
		c.refusal("run_circuit", object{"circuit": bell, "shots": 0}, "INVALID_ARGUMENT", "shots"),
		c.refusal("run_circuit", object{"circuit": bell, "shots": 100_001}, "INVALID_ARGUMENT", "100000"),
		c.refusal("run_circuit", object{"circuit": bell, "shot": 5}, "INVALID_ARGUMENT", "did you mean 'shots'"),
		c.refusal("run_circuit", object{"circuit": bell, "seed": "9007199254740992"}, "INVALID_ARGUMENT", "seed"),
		c.refusal("quantum_simulate", object{"circuit": []int{1}}, "INVALID_CIRCUIT", "JSON object"),
		c.refusal("quantum_simulate", object{"circuit": object{"gates": []any{}}}, "MISSING_NUM_QUBITS"),
		c.refusal("quantum_simulate", gates(object{"gate_type": "hh", "target": 0}), "INVALID_GATE", "gate 'hh' is not supported"),
		c.refusal("quantum_simulate", gates(object{"gate_type": "h", "target": 1}), "QUBIT_OUT_OF_RANGE", "out of range"),
		c.refusal("qca_run_dry_run", object{"experiment_name": "rabi"}, "UNKNOWN_EXPERIMENT", "rabi_oscillation"),
		c.refusal("qca_run_dry_run", object{"experiment_name": "t1_measurement", "params": object{"qubit": "Q99"}}, "INVALID_PARAMS", "Q99"),
	}
	for _, refusal := range recorded {
		id := object{"experiment_id": refusal["experiment_id"]}
		c.call("qca_history_show", id).expect(t, object{"status": "failed", "failure.code": refusal["code"]})
		c.call("history_replay", id).expect(t, object{"identical": true})
	}
	recorded[2].expect(t, object{"diagnostics.0.line": 4})

	c.refusal("quantum_create_circuit", object{"template": "w"}, "UNKNOWN_TEMPLATE", "bell, ghz, qft")
	c.refusal("qca_history_show", object{"experiment_id": "nothing"}, "NOT_FOUND", "nothing")
	id := c.call("run_circuit", object{"circuit": bell})["experiment_id"]
	c.refusal("qca_get_array", object{"experiment_id": id, "array_name": "count"}, "NOT_FOUND", "did you mean 'counts'")
	c.call("qca_backend_status", nil).expect(t, object{"record_count": 2*len(recorded) + 1})
}

func limitsAreNamed(t *testing.T, c client, _ func() client) {
	padded := func(size int) object { return object{"circuit": bell + "//" + strings.Repeat("x", size)} }
	c.call("validate_circuit", padded(lab.MaxRequestSize-1000)).expect(t, object{"is_valid": true})
	c.refusal("validate_circuit", padded(lab.MaxRequestSize), "REQUEST_TOO_LARGE", "16 MiB")
	c.refusal("validate_circuit", padded(lab.MaxRequestSize+1<<20), "REQUEST_TOO_LARGE", "16 MiB")

	doubling := "gate g0 a { x a; x a; }\n"
	for i := range 40 {
		doubling += fmt.Sprintf("gate g%d a { g%d a; g%[2]d a; }\n", i+1, i)
	}
	run := func(body string) object { return object{"circuit": header + "qubit q;\n" + body, "shots": 1} }
	c.refusal("run_circuit", run(doubling+"g40 q;"), "INVALID_CIRCUIT", "limit", "10")
	c.refusal("run_circuit", run("bit b = measure q;\nwhile (!b) { b = b ^ b; }"), "SIMULATION_ERROR", "limit", "classical steps")
	c.refusal("run_circuit", run("rx("+strings.Repeat("(", 300)+"1"+strings.Repeat(")", 300)+") q;"), "INVALID_CIRCUIT", "256")

	c.call("qca_backend_status", nil).expect(t, object{"status": "ok"})
}
