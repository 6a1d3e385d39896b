package lab

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab/internal/shorten"
)

const rotations = qasmHeader + "input float theta;\ninput float phi;\nqubit[2] q;\nry(theta) q[0];\nry(1 / phi) q[1];\n"

func circuitSweep(arguments, sweep object) object {
	return object{"tool": runCircuitTool, "arguments": arguments, "sweep": sweep}
}

func arrayOf[T any](t testing.TB, l *Lab, id, name string) []T {
	t.Helper()
	return ask[struct{ Data []T }](t, l, "qca_get_array", object{"experiment_id": id, "array_name": name, "limit": 1 << 20}).Data
}

func replaysIdentically(t *testing.T, l *Lab, id string) {
	t.Helper()
	if again := ask[replayReply](t, l, "history_replay", object{"experiment_id": id}); !*again.Identical {
		t.Errorf("the replay differs in %v", again.Differences)
	}
}

func TestEachRowOfASweepIsTheRunWithItsSeed(t *testing.T) {
	l := openLab(t, Config{})
	arguments := object{"circuit": rotations, "observables": []string{"Z0", "Z1"}, "shots": 200, "store_statevector": true}
	sweep := ask[SweepReply](t, l, sweepTool, circuitSweep(arguments, object{"theta": []any{0, "0.5", 2}, "phi": []any{1, 2}}))
	id := sweep.ExperimentID
	if sweep.Status != "success" || sweep.Points != 6 || len(sweep.Rows) != 6 {
		t.Fatalf("got %+v", sweep)
	}
	theta, phi, seeds := arrayOf[float64](t, l, id, "theta"), arrayOf[float64](t, l, id, "phi"), arrayOf[int64](t, l, id, "seeds")
	if !slices.Equal(theta, []float64{0, .5, 2, 0, .5, 2}) || !slices.Equal(phi, []float64{1, 1, 1, 2, 2, 2}) {
		t.Fatalf("the points are at %v and %v", theta, phi)
	}
	outcomes, counts := arrayOf[[]string](t, l, id, "outcomes"), arrayOf[[]int](t, l, id, "counts")
	states := arrayOf[[][2]float64](t, l, id, "statevector")
	for i, z := range arrayOf[[]float64](t, l, id, "expectations") {
		if math.Abs(z[0]-math.Cos(theta[i])) > 1e-12 || math.Abs(z[1]-math.Cos(1/phi[i])) > 1e-12 || sweep.Rows[i].Expectations["Z1"] != z[1] {
			t.Errorf("point %d has the expectations %v", i, z)
		}
		alone := ask[CircuitReply](t, l, runCircuitTool, object{
			"circuit": rotations, "shots": 200, "seed": seeds[i], "inputs": object{"theta": theta[i], "phi": phi[i]}, "return_statevector": true,
		})
		for j, outcome := range outcomes[i] {
			if counts[i][j] != alone.Counts[outcome] {
				t.Errorf("point %d has %v %v, and alone %v", i, outcomes[i], counts[i], alone.Counts)
			}
		}
		if !reflect.DeepEqual(sweep.Rows[i].TopCounts, alone.Counts) || !slices.Equal(states[i], alone.Statevector) {
			t.Errorf("point %d has %v and %v, and alone %+v", i, sweep.Rows[i].TopCounts, states[i], alone.CircuitResults)
		}
	}
	replaysIdentically(t, l, id)
}

func TestBadFitIsMarkedAndTheRestGoOn(t *testing.T) {
	l := openLab(t, Config{})
	sweep := ask[SweepReply](t, l, sweepTool, object{
		"tool": dryRunTool, "arguments": object{"experiment_name": "t1_measurement", "tags": []string{"inner"}},
		"sweep": object{"max_delay": []int{10, 300}, "qubit": []string{"Q0", "Q1"}},
	})
	id := sweep.ExperimentID
	status, t1 := arrayOf[string](t, l, id, "point_status"), arrayOf[*float64](t, l, id, "t1_time")
	if sweep.Status != "success" || !slices.Equal(status, []string{"failed", "failed", "success", "success"}) ||
		t1[1] != nil || !strings.Contains(sweep.Rows[1].Failure, "max_delay") {
		t.Fatalf("got %v, %v and %+v", status, t1, sweep)
	}
	alone := ask[ExperimentReply](t, l, dryRunTool, object{
		"experiment_name": "t1_measurement", "params": object{"max_delay": 300, "qubit": "Q1"}, "seed": arrayOf[int64](t, l, id, "seeds")[3],
	})
	if want := alone.Results["t1_time"]; *t1[3] != want.Value || sweep.Rows[3].Results["t1_time"] != want {
		t.Errorf("the last point found %v, and alone %v", sweep.Rows[3], want)
	}
	if r := recordOf(t, l, id); !slices.Equal(r.Tags, []string{"inner"}) {
		t.Errorf("the tags are %v", r.Tags)
	}
	replaysIdentically(t, l, id)
}

func TestPointThatFailsWhileRunningIsMarked(t *testing.T) {
	l := openLab(t, Config{})
	const divides = qasmHeader + "input float theta;\nqubit q;\nbit c;\nrx(theta) q;\nc = measure q;\nint n = 1 / int(c);\nif (n == 1) { x q; }\n"
	sweep := ask[SweepReply](t, l, sweepTool, circuitSweep(object{"circuit": divides}, object{"theta": []any{0, "pi"}}))
	if sweep.Status != "success" || sweep.Failed != 1 || !strings.Contains(sweep.Rows[0].Failure, "zero") || sweep.Rows[1].TopCounts["1"] != 1024 {
		t.Errorf("got %+v", sweep)
	}
	if none := ask[SweepReply](t, l, sweepTool, circuitSweep(object{"circuit": divides}, object{"theta": []any{0}})); none.Status != "failed" {
		t.Errorf("a sweep with no good point is a %s", none.Status)
	}
}

func TestBadSweepIsRefusedBeforeAnyWork(t *testing.T) {
	l := openLab(t, Config{MaxMemory: 64 << 20})
	circuit, one := object{"circuit": rotations, "inputs": object{"phi": 1}}, []int{1}
	wide := strings.Replace(rotations, "qubit[2] q;", "qubit[24] q; h q;", 1)
	for want, arguments := range map[string]object{
		"did you mean 'theta'":                circuitSweep(circuit, object{"theta": one, "thetaa": one}),
		"point 2 (phi=0, theta=1) is invalid": circuitSweep(circuit, object{"theta": one, "phi": []int{2, 1, 0, 0}}),
		"exceeds the limit of 100,000":        circuitSweep(circuit, object{"theta": make([]int, 100_001)}),
		"did you mean 'shots'":                circuitSweep(object{"circuit": rotations, "shot": 1}, object{"theta": one}),
		"statevectors up to 20 qubits":        circuitSweep(object{"circuit": wide, "store_statevector": true}, object{"theta": one, "phi": one}),
		"--max-memory":                        circuitSweep(object{"circuit": wide}, object{"theta": one, "phi": one}),
		"run_circuit":                         {"tool": "tune_up", "arguments": object{}, "sweep": object{"a": one}},
		"point 1 (num_points=2) is invalid": {
			"tool": dryRunTool, "arguments": object{"experiment_name": "t1_measurement"}, "sweep": object{"num_points": []int{21, 2}},
		},
	} {
		for _, arguments["background"] = range []bool{false, true} {
			refusal := refusalOf(t, l, sweepTool, arguments)
			if r := recordOf(t, l, refusal.ExperimentID); !strings.Contains(refusal.Message, want) || r.Status != "failed" || len(r.ArrayInfo) > 0 {
				t.Errorf("got %q and a record that is %s, want %q", refusal.Message, r.Status, want)
			}
		}
	}
}

func TestLongSweepKeepsItsOrderAndHasASmallReply(t *testing.T) {
	l := openLab(t, Config{})
	const flip, points = "input int n; qubit q; if (n % 2 == 1) { U(pi, 0, 0) q; }", 3000
	sweep := ask[SweepReply](t, l, sweepTool, circuitSweep(object{"circuit": flip, "shots": 1},
		object{"n": []any{object{"start": 0, "stop": points - 1, "points": points}}}))
	if sweep.Succeeded != points || !sweep.Truncated || shorten.Size(sweep) > 20_000 {
		t.Fatalf("%s, in %d bytes", sweep.Summary, shorten.Size(sweep))
	}
	for i, counts := range arrayOf[[2]int](t, l, sweep.ExperimentID, "counts") {
		if counts[i%2] != 1 {
			t.Fatalf("point %d has %v", i, counts)
		}
	}
}
