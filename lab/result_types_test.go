package lab

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

// sameValue compares values from JSON, to rounding.
func sameValue(got, want any) bool {
	same := true
	switch want := want.(type) {
	case []any:
		list, _ := got.([]any)
		for i := range want {
			same = same && len(list) == len(want) && sameValue(list[i], want[i])
		}
	case object:
		members, _ := got.(object)
		for name := range want {
			same = same && len(members) == len(want) && sameValue(members[name], want[name])
		}
	default:
		same = near(got, want.(float64), 1e-12)
	}
	return same
}

func TestBraketResults(t *testing.T) {
	l := openLab(t, Config{})
	// q[0] is 0.6|0⟩ + 0.8i|1⟩, and q[1] is |1⟩.
	const state = "input float t; qubit[2] q; ry(t) q[0]; s q[0]; x q[1];\n"
	const damped = "#pragma braket noise amplitude_damping(0.75) q[0]\n"
	for _, test := range []struct{ before, result, want string }{
		{"", "state_vector", "[[0,0], [0.6,0], [0,0], [0,0.8]]"},
		{"", `amplitude "01", "11"`, `{"01": [0.6,0], "11": [0,0.8]}`},
		{"", "probability", "[0, 0.36, 0, 0.64]"},
		{"", "probability q[1], q[0]", "[0, 0, 0.36, 0.64]"},
		{"", "density_matrix q[0]", "[[[0.36,0], [0,-0.48]], [[0,0.48], [0.64,0]]]"},
		{"", "expectation y(q[0]) @ z(q[1])", "-0.96"},
		{"", "variance y(q[0])", "0.0784"},
		{"", "variance 2 * y(q[0]) - z(q[0]) @ i(q[1])", "0.16"},
		{"", "expectation hermitian([[1,0,0,0], [0,2,0,-1im], [0,0,3,0], [0,1im,0,4]]) q[0], q[1]", "4.24"},
		{"", "sample hermitian([[1,0,0,0], [0,-0.28,0,-0.96im], [0,0,3,0], [0,0.96im,0,0.28]]) q[0], q[1]", `{"1": 100}`},
		{"", "sample hermitian([[-0.56, -1.92im], [1.92im, 0.56]]) q[0] @ z(q[1])", `{"-2": 100}`},
		{"", "adjoint_gradient expectation(2 * z(q[0]) + -1 * z(q[1])) t", `{"expectation": 0.44, "gradient": {"t": -1.92}}`},
		{"#pragma braket result sample x(q[0])\n", "probability q[0]", "[0.36, 0.64]"},
		{damped, "probability all", "[0, 0.84, 0, 0.16]"},
		{damped, "density_matrix q[0]", "[[[0.84,0], [0,-0.24]], [[0,0.24], [0.16,0]]]"},
		{damped, "expectation y(q[0])", "0.48"},
		{"bit c = measure q[0]; z q[0];\n", "density_matrix q[0]", "[[[0.36,0], [0,0]], [[0,0], [0.64,0]]]"},
	} {
		source := state + test.before + "#pragma braket result " + test.result
		reply := ask[CircuitReply](t, l, "run_circuit", object{"circuit": source, "shots": 100, "inputs": object{"t": 2 * math.Acos(0.6)}, "observables": "Z1"})
		var want any
		if err := json.Unmarshal([]byte(test.want), &want); err != nil {
			t.Fatal(err)
		}
		if got := reply.ResultTypes[len(reply.ResultTypes)-1]; !sameValue(got.Value, want) || got.StandardError != 0 || !near(reply.Expectations["Z1"], -1, 1e-12) {
			t.Errorf("%s: got %+v, want %s", test.result, got, test.want)
		}
	}
	refusal := refusalOf(t, l, "run_circuit", object{"circuit": state + damped + "#pragma braket result state_vector", "inputs": object{"t": 1}})
	if !strings.Contains(refusal.Message, "line 3: the result state_vector needs one pure statevector") {
		t.Errorf("got %q", refusal.Message)
	}
}

func TestABasisChangesTheCountsAlone(t *testing.T) {
	reply := ask[CircuitReply](t, openLab(t, Config{}), "run_circuit", object{
		"circuit": "qubit[7] q; h q;\n#pragma braket result sample x all\n#pragma braket result probability", "observables": "X0", "return_statevector": true,
	})
	long := reply.ResultTypes[7]
	if reply.Counts["0000000"] != 1024 || !near(reply.Expectations["X0"], 1, 1e-12) || !near(reply.Statevector[1][0], math.Sqrt(1.0/128), 1e-12) ||
		reply.ResultTypes[6].Text != "sample x(q[6])" || long.Value != nil || long.Array != "result_7" {
		t.Errorf("got %+v", reply.CircuitResults)
	}
}
