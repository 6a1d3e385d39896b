package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func ghzProgram(qubits int) string {
	return qasmHeader + fmt.Sprintf("qubit[%d] q;\nbit[%[1]d] c;\nh q[0];\nfor int i in [1:%d] cx q[i-1], q[i];\nc = measure q;\n", qubits, qubits-1)
}

func exportOf(t *testing.T, l *Lab, request ExportRequest) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := l.Export(t.Context(), &out, request); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func expectIdenticalReplay(t *testing.T, l *Lab, id string) {
	t.Helper()
	if again := ask[replayReply](t, l, "history_replay", object{"experiment_id": id}); !*again.Identical {
		t.Errorf("the replay differs in %v", again.Differences)
	}
}

func TestAWideCircuitNeedsNoBackend(t *testing.T) {
	l := openLab(t, Config{})
	reply := ask[CircuitReply](t, l, "run_circuit", object{"circuit": ghzProgram(300), "observables": []string{"Z0 Z299"}})
	zeros, ones := strings.Repeat("0", 300), strings.Repeat("1", 300)
	if reply.Backend != "stabilizer" || reply.Counts[zeros]+reply.Counts[ones] != 1024 || reply.Expectations["Z0 Z299"] != 1 {
		t.Errorf("got %+v", reply)
	}
	record := ask[Record](t, l, "qca_history_show", object{"experiment_id": reply.ExperimentID})
	outcomes := ask[arraySlice](t, l, "qca_get_array", object{"experiment_id": reply.ExperimentID, "array_name": "outcomes"})
	if record.Target != "stabilizer" || outcomes.DType != "string" || !slices.Equal(outcomes.Data, []any{zeros, ones}) {
		t.Errorf("the target is %s, and the outcomes are %+v", record.Target, outcomes)
	}
	if table := exportOf(t, l, ExportRequest{ID: reply.ExperimentID, Format: "csv"}); !bytes.Contains(table, []byte(ones)) {
		t.Errorf("the table is %s", table)
	}
	expectIdenticalReplay(t, l, reply.ExperimentID)
	for want, more := range map[string]object{"exceeds": {"backend": "local_simulator"}, "cannot be had": {"return_statevector": true}} {
		more["circuit"] = ghzProgram(300)
		if refusal := refusalOf(t, l, "run_circuit", more); !strings.Contains(refusal.Message, want) {
			t.Errorf("got %v, want %q", refusal, want)
		}
	}
}

func TestValidationKnowsEachBackend(t *testing.T) {
	l := openLab(t, Config{})
	wide := ask[ValidationReply](t, l, "validate_circuit", object{"circuit": ghzProgram(100)})
	if !wide.IsValid || !strings.Contains(wide.Diagnostics[0].Message, "exceeds") || wide.Backend != "stabilizer" ||
		wide.GateCounts["cx"] != 99 || wide.TwoQubitGates != 99 || wide.Depth != 101 {
		t.Errorf("got %+v", wide)
	}
	for backend, source := range map[string]string{
		"local_simulator": ghzProgram(29), "device": ghzProgram(20), "stabilizer": qasmHeader + "qubit q; h q; t q; h q;",
	} {
		if got := ask[ValidationReply](t, l, "validate_circuit", object{"circuit": source, "backend": backend}); got.IsValid {
			t.Errorf("valid on %s", backend)
		}
	}
}

func TestManyWideOutcomesStayInTheArrays(t *testing.T) {
	l := openLab(t, Config{})
	arguments := object{"circuit": qasmHeader + "qubit[10] q; bit[65536] c; h q; c[0:9] = measure q;", "shots": 300}
	text := ask[json.RawMessage](t, l, "run_circuit", arguments)
	var reply CircuitReply
	if err := json.Unmarshal(text, &reply); err != nil || len(text) > 2000 || !reply.Truncated || reply.NumOutcomes < 200 {
		t.Fatalf("the reply has %d bytes: %.300s", len(text), text)
	}
	arguments["limit"], arguments["seed"] = 20, reply.Seed
	larger := ask[CircuitReply](t, l, "run_circuit", arguments)
	for outcome := range larger.Counts {
		if len(outcome) != 65536 || len(larger.Counts) != 20 {
			t.Fatalf("%d outcomes of %d bits", len(larger.Counts), len(outcome))
		}
	}
	pair := ask[Comparison](t, l, "history_compare", object{"experiment_ids": []string{reply.ExperimentID, larger.ExperimentID}}).Pairs[0]
	if !pair.Identical || *pair.TotalVariationDistance != 0 {
		t.Errorf("got %+v", pair)
	}
}

func TestTruncationIsStatedEverywhere(t *testing.T) {
	l := openLab(t, Config{})
	source := qasmHeader + "qubit[8] q; for int r in [0:5] { ry(0.7) q; for int i in [0:6] cx q[i], q[i+1]; }"
	reply := ask[CircuitReply](t, l, "run_circuit", object{"circuit": source, "backend": "mps", "max_bond": 2, "observables": "Z3"})
	record := ask[Record](t, l, "qca_history_show", object{"experiment_id": reply.ExperimentID})
	if reply.BondDimension != 2 || *reply.FidelityEstimate > 0.99 || reply.ExpectationErrors[0] == 0 ||
		!strings.Contains(reply.Warnings[0], "approximate") || !strings.Contains(record.Summary, "fidelity about") {
		t.Errorf("got %+v, summarised as %s", reply.CircuitResults, record.Summary)
	}
}

func TestNoiseInEachOfItsForms(t *testing.T) {
	l := openLab(t, Config{})
	for _, rules := range []any{
		[]object{{"channel": "depolarizing", "gates": []string{"cx"}, "p": 0.2}}, `[{"channel": "depolarizing", "gates": "2q", "p": "rate"}]`,
		"depolarizing p=0.2 gates=cx; readout p=0.1", []string{"depolarizing:0.2:cx"}, object{"channel": "phase_flip", "p": 0.1, "gates": "h"},
	} {
		arguments := object{"circuit": bellProgram, "noise": rules, "observables": "XX", "shots": 0}
		if text, _ := rules.(string); strings.Contains(text, "rate") {
			arguments["inputs"] = object{"rate": 0.2}
		}
		reply := ask[CircuitReply](t, l, "run_circuit", arguments)
		if math.Abs(reply.Expectations["XX"]-0.8) > 1e-12 || reply.ExpectationErrors[0] != 0 || !reply.Noisy() {
			t.Errorf("%v gives %+v", rules, reply.CircuitResults)
		}
		expectIdenticalReplay(t, l, reply.ExperimentID)
	}
	for want, arguments := range map[string]object{
		"noise of its own": {"noise": "bit_flip 0.1", "backend": "device"}, "'rate' is neither": {"noise": "bit_flip p=rate"},
		"did you mean 'gates'": {"noise": "bit_flip 0.1 gate=x"}, "unless there are observables": {"shots": 0},
		"do not preserve": {"noise": `{"channel": "kraus", "matrices": [[[1, 0], [0, [0, 0.5]]]]}`},
	} {
		arguments["circuit"] = bellProgram
		if refusal := refusalOf(t, l, "run_circuit", arguments); !strings.Contains(refusal.Message, want) {
			t.Errorf("got %v, want %q", refusal, want)
		}
	}
}

func TestASweptRateGivesATableWithNamedColumns(t *testing.T) {
	l := openLab(t, Config{})
	source := qasmHeader + "input float a; qubit q; rx(a) q;"
	reply := ask[SweepReply](t, l, "run_sweep", object{
		"tool": "run_circuit", "sweep": object{"p": []float64{0, 0.25, 0.5}, "a": []float64{0}},
		"arguments": object{"circuit": source, "noise": "bit_flip p=p", "observables": []string{"height = Z"}, "shots": 0},
	})
	table := strings.Split(string(exportOf(t, l, ExportRequest{ID: reply.ExperimentID, Format: "csv"})), "\n")
	if math.Abs(reply.Rows[1].Expectations["height"]-0.5) > 1e-12 || !strings.Contains(table[0], "height,height_stderr") {
		t.Errorf("the rows are %+v, and the table is %q", reply.Rows, table)
	}
	type point struct {
		P      float64 `parquet:"p,optional"`
		Height float64 `parquet:"height,optional"`
	}
	file := exportOf(t, l, ExportRequest{ID: reply.ExperimentID, Format: "parquet"})
	points, err := parquet.Read[point](bytes.NewReader(file), int64(len(file)))
	if err != nil || len(points) != 3 || points[1].P != 0.25 || math.Abs(points[1].Height-0.5) > 1e-12 {
		t.Errorf("got %v, %v", points, err)
	}
}

func TestEstimatesAreMarkedInRunsAndSweeps(t *testing.T) {
	l := openLab(t, Config{})
	arguments := object{
		"circuit": qasmHeader + "input float a; qubit[13] q; rx(a) q; for int i in [0:11] cx q[i], q[i+1];",
		"noise":   "amplitude_damping 0.05", "observables": "Z12", "shots": 20,
	}
	swept := ask[SweepReply](t, l, "run_sweep", object{"tool": "run_circuit", "arguments": arguments, "sweep": object{"a": []float64{0.3}}})
	arguments["inputs"] = object{"a": 0.3}
	single := ask[CircuitReply](t, l, "run_circuit", arguments)
	if single.ExpectationErrors[0] == 0 || swept.Rows[0].ExpectationErrors["Z12"] == 0 ||
		!strings.Contains(single.Warnings[0], "estimates") || !slices.Equal(single.Warnings, swept.Warnings) {
		t.Errorf("got %+v and %+v", single.CircuitResults, swept)
	}
}

func TestShotsExportPackedAndReadAsText(t *testing.T) {
	l := openLab(t, Config{})
	id := ask[CircuitReply](t, l, "run_circuit", object{"circuit": qasmHeader + "qubit[10] q; x q[0]; x q[9];", "shots": 3, "store_shots": true}).ExperimentID
	file := exportOf(t, l, ExportRequest{ID: id, Format: "npy", Array: "shots"})
	if !bytes.Contains(file, []byte("'|u1', 'fortran_order': False, 'shape': (3,2,)")) || !bytes.HasSuffix(file, []byte{1, 2, 1, 2, 1, 2}) {
		t.Errorf("the file is %q", file)
	}
	if got := ask[arraySlice](t, l, "qca_get_array", object{"experiment_id": id, "array_name": "shots"}); got.Total != 3 || got.Data[2] != "1000000001" {
		t.Errorf("got %+v", got)
	}
}

func TestObservablesKeepTheirOrderAndStayApart(t *testing.T) {
	l := openLab(t, Config{})
	long := strings.Repeat("0.001*ZZ + ", 2000)
	observables := []any{long + "ZZ", "z = -ZZ", long + "YY", [][]any{{"XX", 0.5}, {"ZZ", 2}}}
	text := ask[json.RawMessage](t, l, "run_circuit", object{"circuit": bellProgram, "observables": observables})
	var reply CircuitReply
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
	if err := json.Unmarshal(text, &reply); err != nil || len(text) > 2000 || len(reply.Expectations) != 4 ||
		!near(reply.Expectations["z"], -1) || !slices.EqualFunc(reply.ExpectationValues, []float64{3, -1, 1, 2.5}, near) {
		t.Errorf("got %s", text)
	}
	other := ask[CircuitReply](t, l, "run_circuit", object{"circuit": qasmHeader + "qubit[2] q; x q[0];", "observables": "z = -ZZ"})
	compared := ask[Comparison](t, l, "history_compare", object{"experiment_ids": []string{reply.ExperimentID, other.ExperimentID}})
	if shift := compared.Pairs[0].Results["z"]; !near(shift.B, 1) || !near(shift.Difference, 2) || !strings.Contains(compared.Records[1].Summary, "⟨z⟩ = 1") {
		t.Errorf("got %+v", compared)
	}
}

func TestObservablesUseTheProgramsOwnNumbers(t *testing.T) {
	source := qasmHeader + "bit[3] c; x $1; h $100; cx $100, $101; c[0] = measure $1; c[1] = measure $100; c[2] = measure $101;"
	reply := ask[CircuitReply](t, openLab(t, Config{}), "run_circuit", object{"circuit": source, "observables": "Z1, Z100 Z101, Z7, X7"})
	if !slices.EqualFunc(reply.ExpectationValues, []float64{-1, 1, 1, 0}, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("got %v", reply.ExpectationValues)
	}
}
