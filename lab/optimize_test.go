package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab/internal/compute"
)

const (
	hydrogen       = "-1.052373245772859*II + 0.39793742484318045*IZ - 0.39793742484318045*ZI - 0.01128010425623538*ZZ + 0.18093119978423156*XX"
	hydrogenEnergy = -1.8572750302
	twoQubitAnsatz = qasmHeader + "input array[float, 4] t; qubit[2] q; ry(t[0]) q[0]; ry(t[1]) q[1]; cx q[0], q[1]; ry(t[2]) q[0]; ry(t[3]) q[1];"
)

func TestOneCallFindsTheGroundStateOfHydrogen(t *testing.T) {
	l := openLab(t, Config{})
	for _, more := range []object{{}, {"initial": object{"t": []int{0, 0, 0, 0}}}, {"method": "nelder_mead"}, {"backend": "mps"}} {
		more["circuit"], more["observable"], more["seed"], more["plot"] = twoQubitAnsatz, hydrogen, len(more), true
		found := ask[OptimizationReply](t, l, "optimize_circuit", more)
		again := ask[CircuitReply](t, l, "run_circuit", object{"circuit": twoQubitAnsatz, "observables": []string{hydrogen}, "inputs": found.Inputs})
		values := ask[struct{ Total int }](t, l, "qca_get_array", object{"experiment_id": found.ExperimentID, "array_name": "values"})
		if !near(found.Value, hydrogenEnergy, 1e-9) || !found.Converged || !near(again.ExpectationValues[0], found.Value, 1e-12) || values.Total != found.Evaluations {
			t.Errorf("%v: got %+v", more, found.OptimizationResults)
		}
		if replay := ask[replayReply](t, l, "history_replay", object{"experiment_id": found.ExperimentID}); !*replay.Identical {
			t.Errorf("%v: the replay differs in %v", more, replay.Differences)
		}
	}
}

// On a ring, depth p cuts (2p + 1)/(2p + 2) of the edges at best.
func TestMaxCutOnARing(t *testing.T) {
	var terms []string
	for q := range 12 {
		terms = append(terms, fmt.Sprintf("0.5 - 0.5 Z%d Z%d", q, (q+1)%12))
	}
	found := ask[OptimizationReply](t, openLab(t, Config{}), "optimize_circuit", object{
		"circuit": qasmHeader + `input array[angle, 2] gamma; input array[float, 2] beta; input int p; qubit[12] q; h q;
			for int k in [0:p - 1] { for int i in [0:11] rzz(gamma[k]) q[i], q[(i + 1) % 12]; rx(2 * beta[k]) q; }`,
		"observable": strings.Join(terms, " + "), "maximize": true, "inputs": object{"p": 2}, "initial": object{"gamma": []int{0, 0}, "beta": []int{0, 0}}, "seed": 1,
	})
	if !near(found.Value, 10, 1e-8) || found.GradientMethod != "adjoint" || !near(found.Inputs["p"], 2, 0) {
		t.Errorf("got %+v", found.OptimizationResults)
	}
}

func TestACancelledSearchKeepsItsBestPoint(t *testing.T) {
	l := openLab(t, Config{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const wide = qasmHeader + "input float t; qubit[16] q; for int i in [1:15] { ry(t) q; cx q[i - 1], q[i]; }"
	arguments := mustEncode(object{"circuit": wide, "observable": "Z15", "method": "spsa", "max_evaluations": 100_000})
	_, err := l.Call(ctx, Request{Tool: "optimize_circuit", Arguments: json.RawMessage(arguments), Progress: func(done float64) {
		if done > 5e-5 {
			cancel()
		}
	}})
	id := ask[struct{ Records []Entry }](t, l, "history_list", object{}).Records[0].ExperimentID
	record := ask[struct {
		Status  string
		Results compute.OptimizationResults
	}](t, l, "qca_history_show", object{"experiment_id": id})
	values := ask[struct{ Data []float64 }](t, l, "qca_get_array", object{"experiment_id": id, "array_name": "values", "limit": 100_000}).Data
	again := ask[CircuitReply](t, l, "run_circuit", object{"circuit": wide, "observables": "Z15", "inputs": record.Results.Inputs})
	if err == nil || record.Status != "cancelled" || record.Results.Value != slices.Min(values) || !near(again.ExpectationValues[0], record.Results.Value, 1e-12) {
		t.Errorf("got %+v after %d values (%v)", record, len(values), err)
	}
}

func TestAnOptimizationIsRefusedClearly(t *testing.T) {
	l := openLab(t, Config{})
	for want, arguments := range map[string]object{
		"no free input":               {"circuit": bellProgram},
		"held fixed":                  {"inputs": object{"t": []int{1, 2, 3, 4}}},
		"remove it from one":          {"inputs": object{"t": []int{1, 2, 3, 4}}, "initial": object{"t": []int{1, 2, 3, 4}}},
		"did you mean 't'":            {"initial": object{"tt": 1}},
		"expected a list of 4":        {"initial": object{"t": []int{1}}},
		"cannot be optimized":         {"circuit": twoQubitAnsatz + "input int n;"},
		"Hermitian":                   {"observable": "(0.5+1j)*ZZ"},
		"out of range":                {"observable": "Z2"},
		"counts only":                 {"backend": "device"},
		"gate 'foo' is not supported": {"circuit": qasmHeader + "qubit q; foo q;"},
	} {
		all := object{"circuit": twoQubitAnsatz, "observable": "ZZ"}
		maps.Copy(all, arguments)
		if refusal := refusalOf(t, l, "optimize_circuit", all); !strings.Contains(refusal.Message, want) {
			t.Errorf("got %q, want %q", refusal.Message, want)
		}
	}
}

func TestCheckEquivalence(t *testing.T) {
	l := openLab(t, Config{})
	check := func(other string) EquivalenceReply {
		return ask[EquivalenceReply](t, l, "check_equivalence", object{
			"circuit": qasmHeader + "input float t; qubit[2] q; h q; rzz(t) q[0], q[1];", "other": qasmHeader + "qubit[2] r; h r;" + other, "inputs": object{"t": 0.5},
		})
	}
	if same := check("cx r[0], r[1]; p(0.5) r[1]; cx r[0], r[1];"); !*same.Equivalent || !near(*same.GlobalPhase, -0.25, 1e-12) || same.Counterexample != nil {
		t.Errorf("got %+v", same.EquivalenceResults)
	}
	different := check("cp(0.5) r[0], r[1];")
	replay := ask[replayReply](t, l, "history_replay", object{"experiment_id": different.ExperimentID})
	if *different.Equivalent || different.Counterexample.Input != "|00⟩" || *different.Counterexample.Fidelity > 0.999 || !*replay.Identical {
		t.Errorf("got %+v", different.EquivalenceResults)
	}
	if unknown := check("reset r;"); unknown.Equivalent != nil || !strings.Contains(unknown.Reason, "a reset on line 3") {
		t.Errorf("got %+v", unknown.EquivalenceResults)
	}
	for want, other := range map[string]string{"different widths, 2 and 3": "qubit[3] q;", "in other, line 1": "qubit[2] q; h r;"} {
		if refusal := refusalOf(t, l, "check_equivalence", object{"circuit": bellProgram, "other": other}); !strings.Contains(refusal.Message, want) {
			t.Errorf("got %q, want %q", refusal.Message, want)
		}
	}
}
