package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab"
)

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
		c.refusal("run_circuit", object{"circuit": header + "qubit[29] q;", "backend": "local_simulator"}, "INVALID_CIRCUIT", "29", "exceeds"),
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

	tooMany := object{"theta": []object{{"start": 0, "stop": 1, "points": 100_001}}}
	c.refusal("run_sweep", object{"tool": "run_circuit", "arguments": object{"circuit": turn}, "sweep": tooMany}, "INVALID_ARGUMENT", "limit", "100")
	c.refusal("run_circuit", object{"circuit": header + "qubit[26] q;\nh q;\ncx q[0], q[1:25];"}, "OUT_OF_MEMORY", "512 MiB")

	c.call("qca_backend_status", nil).expect(t, object{"status": "ok"})
}
