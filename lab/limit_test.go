package lab

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestDefaultRepliesFitAnAgentsContext(t *testing.T) {
	l := openLab(t, Config{})
	long := strings.Repeat("ünïcode \"quoted\"\n", 2000)
	var tags, observables []string
	for i := range 60 {
		tags = append(tags, fmt.Sprintf("%0120d", i))
	}
	for i := range 1000 {
		observables = append(observables, fmt.Sprintf("%d.25*Z0 X1 + Y2", i))
	}
	fits := func(tool string, arguments object) (id string) {
		t.Helper()
		reply, err := l.Call(t.Context(), Request{Tool: tool, Arguments: mustEncode(arguments)})
		if err != nil {
			reply.JSON = AsError(err).JSON()
		}
		var receipt Receipt
		if err := json.Unmarshal(reply.JSON, &receipt); err != nil || len(reply.JSON) >= 20_000 {
			t.Errorf("%s: %d bytes, %v: %.200s", tool, len(reply.JSON), err, reply.JSON)
		}
		return receipt.ExperimentID
	}
	dense := qasmHeader + "qubit[14] q;\nbit[300] c;\nry(1.1) q;\nrz(0.3) q;\nc[0:13] = measure q;\n"
	ids := []string{
		fits("run_circuit", object{"circuit": dense + "/*" + long + "*/", "shots": 5000, "return_statevector": true, "notes": long, "tags": tags}),
		fits("run_circuit", object{"circuit": dense, "observables": observables}),
		fits("run_circuit", object{"circuit": qasmHeader + "qubit q;\nbit[3000] c;\nh q;\nc[0] = measure q;"}),
		fits("run_circuit", object{"circuit": qasmHeader + "qubit q;\n" + strings.Repeat("unheard_of q;\nh nothing;\n", 500)}),
		fits("validate_circuit", object{"circuit": qasmHeader + "qubit[1] q;\n" + strings.Repeat("h q[7];\n", 5000)}),
		fits("run_circuit", object{"circuit": bellProgram, long: long}),
		fits("qca_validate_params", object{"experiment_name": "t1_measurement", "params": object{long: 1, "qubit": long}}),
		fits("qca_run_dry_run", object{"experiment_name": "cz_chevron"}),
		fits("qca_run_dry_run", object{"experiment_name": "readout_discrimination"}),
		fits("tune_up", nil),
	}
	fits("qca_history_show", object{"experiment_id": fits("run_circuit", object{"circuit": wideOutcomes, "shots": 50})})
	for _, id := range ids {
		fits("qca_history_show", object{"experiment_id": id})
		fits("history_annotate", object{"experiment_id": id, "notes": long, "tags": tags})
		for _, array := range ask[arrayList](t, l, "qca_list_arrays", object{"experiment_id": id}).Arrays {
			fits("qca_get_array", object{"experiment_id": id, "array_name": array.Name})
		}
	}
	fits("history_compare", object{"experiment_ids": ids})
	fits("history_list", object{"tag": tags[0]})
	fits("quantum_create_circuit", object{"template": "qft", "num_qubits": 28})
	fits("explain_circuit", object{"experiment_id": ids[1]})
	for _, tool := range Tools() {
		fits(tool.Name, nil)
	}
}

func TestPagingReadsAnArrayWhole(t *testing.T) {
	l := openLab(t, Config{})
	run := ask[CircuitReply](t, l, "run_circuit", object{"circuit": qasmHeader + "qubit[10] q;\nh q;", "shots": 5000})
	if !run.Truncated || len(run.Counts) != defaultLimit || !strings.Contains(run.More, "qca_get_array") {
		t.Fatalf("%d counts, %+v", len(run.Counts), run.Truncation)
	}
	shots, outcomes := 0.0, 0
	for start := new(0); start != nil; {
		page := ask[arraySlice](t, l, "qca_get_array", object{"experiment_id": run.ExperimentID, "array_name": "counts", "start": start})
		for _, n := range page.Data {
			shots, outcomes = shots+n.(float64), outcomes+1
		}
		start = page.NextStart
	}
	if shots != 5000 || outcomes != run.NumOutcomes {
		t.Errorf("read %v shots in %d of %d outcomes", shots, outcomes, run.NumOutcomes)
	}
}

func TestArraysAreSlicedAsInPython(t *testing.T) {
	l := openLab(t, Config{})
	id := ask[Receipt](t, l, "run_circuit", object{"circuit": qasmHeader + "qubit[2] q;\nh q;"}).ExperimentID
	for _, test := range []struct {
		start, end any
		want       string
	}{
		{nil, nil, "[00 01 10 11]"}, {1, 3, "[01 10]"}, {-1, nil, "[11]"}, {nil, -3, "[00]"}, {-9, 9, "[00 01 10 11]"}, {3, 1, "[]"}, {nil, 0, "[]"},
	} {
		got := ask[arraySlice](t, l, "qca_get_array", object{"experiment_id": id, "array_name": "outcomes", "start": test.start, "end": test.end})
		if fmt.Sprint(got.Data) != test.want || got.Total != 4 || got.NextStart != nil {
			t.Errorf("[%v:%v] is %+v, want %s", test.start, test.end, got, test.want)
		}
	}
}

func TestARecordOfManyUnknownParametersStaysSmall(t *testing.T) {
	l := openLab(t, Config{})
	params := object{strings.Repeat("a", 50_000): 1}
	for i := range 5000 {
		params[fmt.Sprint("p", i)] = 1
	}
	arguments := object{"experiment_name": "t1_measurement", "params": params}
	refusal := refusalOf(t, l, dryRunTool, arguments)
	if !strings.Contains(refusal.Message, "has no parameter") {
		t.Errorf("the refusal says %.200q", refusal.Message)
	}
	if size := len(ask[json.RawMessage](t, l, "qca_history_show", object{"experiment_id": refusal.ExperimentID})); size > 20_000 {
		t.Errorf("the record is shown in %d bytes", size)
	}
	if verdict := ask[validateParamsReply](t, l, "qca_validate_params", arguments); len(verdict.Errors) > 20 {
		t.Errorf("there are %d errors", len(verdict.Errors))
	}
}
