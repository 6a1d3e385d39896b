package script

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
)

func resultOf(t *testing.T, fit, returned string) (*compute.Result, compute.ExperimentResults, *Details) {
	t.Helper()
	details := &Details{Fit: fit}
	result, err := Script{}.Result([]byte(returned), map[string]any{}, details)
	var results compute.ExperimentResults
	if err != nil || json.Unmarshal(result.Results, &results) != nil {
		t.Fatalf("%.100s: %v", returned, err)
	}
	return result, results, details
}

func arraysOf(result *compute.Result) (text string) {
	for _, a := range result.Arrays {
		text += fmt.Sprintf("%s%v ", a.Name, a.Shape)
	}
	return text
}

func TestNothingThatAScriptReturnsIsDropped(t *testing.T) {
	result, results, details := resultOf(t, "", `{"status": "success", "metadata": {"rack": 2}, "arrays": {"raw": [true, false]},
		"results": {"fit": 3, "gain": {"type": "scalar", "value": 2, "stderr": 0.1, "unit": "dB"}},
		"data": {"gain": 9, "map": {"type": "array", "value": [[1, 2, 3], [4, null, 6]]}, "ragged": {"type": "array", "value": [[1], 2]},
			"late": {"type": "array", "value": [1, [2]]}, "huge": {"type": "array", "value": [9007199254740993]}, "a/b": [1], "words": ["x"]}}`)
	if got := arraysOf(result); got != "raw[2] map[2 3] " || result.Failed || results.Verdict() != nil {
		t.Errorf("the arrays are %s: %+v", got, result)
	}
	if got := slices.Sorted(maps.Keys(details.Values)); !slices.Equal(got, []string{"a/b", "fit", "gain", "huge", "late", "metadata", "ragged", "words"}) {
		t.Errorf("the values are %v", got)
	}
	if gain := results.Estimates["gain"]; len(results.Estimates) != 1 || gain.Value != 2 || gain.Stderr != 0.1 || len(results.Warnings) != 4 {
		t.Errorf("the results are %+v", results)
	}
}

func TestAResultWithoutItsStatusKeepsItsData(t *testing.T) {
	result, _, _ := resultOf(t, "", `{"data": {"x": [1, 2]}}`)
	if !result.Failed || arraysOf(result) != "x[2] " || !strings.Contains(result.Summary, "success or failed") {
		t.Errorf("%+v", result)
	}
	if _, err := (Script{}).Result([]byte("null"), nil, &Details{}); err == nil || !strings.Contains(err.Error(), "must return a dict") {
		t.Error(err)
	}
}

func TestTheFitLeavesTheScriptsArraysAsTheyCame(t *testing.T) {
	var nanoseconds, excited []float64
	for i := range 40 {
		nanoseconds, excited = append(nanoseconds, 4000*float64(i)), append(excited, 0.05+0.9*math.Exp(-4*float64(i)/30)+0.002*math.Sin(float64(i*i)))
	}
	returned, _ := json.Marshal(map[string]any{"status": "success", "data": map[string]any{
		"delays": map[string]any{"value": nanoseconds, "unit": "ns"}, "excited_population": excited,
	}})
	result, results, _ := resultOf(t, "t1_measurement", string(returned))
	if t1 := results.Estimates["t1_time"]; math.Abs(t1.Value-30) > 0.3 || !results.Fit.Good() {
		t.Errorf("%+v", results)
	}
	if own := result.Arrays[0]; own.Name != "delays" || own.Unit != "ns" || !strings.Contains(arraysOf(result), "fitted.delays[40]") {
		t.Errorf("the arrays are %s", arraysOf(result))
	}

	result, results, _ = resultOf(t, "t1_measurement", `{"status": "success", "data": {"x": [1, 2], "y": [3, 4]}}`)
	if !result.Failed || !strings.Contains(results.Fit.Reason, "could not be fitted") || arraysOf(result) != "x[2] y[2] " {
		t.Errorf("too few points: %+v", results)
	}
}

func TestAComplexSignalInOtherUnitsIsFitted(t *testing.T) {
	var hertz []float64
	var s21 [][2]float64
	for i := range 201 {
		hertz = append(hertz, 7.1e9+1e5*float64(i))
		z := 1 - 0.8/complex(1, 2*(hertz[i]-7.11e9)/1e6)
		s21 = append(s21, [2]float64{real(z) + 0.01*math.Sin(float64(i*i)), imag(z) + 0.01*math.Cos(float64(3*i*i))})
	}
	returned, _ := json.Marshal(map[string]any{"status": "success", "data": map[string]any{"f": map[string]any{"value": hertz, "unit": "Hz"}, "s21": s21}})
	result, err := Script{}.Result(returned, map[string]any{"center_freq": 7.11e9}, &Details{Fit: "resonator_spectroscopy"})
	var results compute.ExperimentResults
	if err != nil || json.Unmarshal(result.Results, &results) != nil {
		t.Fatal(err)
	}
	if found := results.Estimates["resonator_freq"]; !found.Usable || math.Abs(found.Value-7.11) > 5e-5 || results.Warnings[0].Parameter != "center_freq" {
		t.Errorf("%+v", results)
	}
}

func TestAReturnedSettingReachesTheFit(t *testing.T) {
	var delays, excited []float64
	for i := range 101 {
		delays = append(delays, 0.1*float64(i))
		excited = append(excited, 0.5+0.4*math.Cos(2*math.Pi*1.1*delays[i])*math.Exp(-delays[i]/6)+0.005*math.Sin(float64(i*i)))
	}
	returned, _ := json.Marshal(map[string]any{"status": "success", "data": map[string]any{
		"delays": delays, "excited_population": excited, "artificial_detuning": 1, "drive_freq": map[string]any{"value": 6.5, "unit": "GHz"},
	}})
	_, results, _ := resultOf(t, "ramsey_measurement", string(returned))
	if found := results.Estimates["qubit_freq"]; !found.Usable || math.Abs(found.Value-6.5001) > 2e-6 {
		t.Errorf("%+v", results)
	}
}

// Every built-in experiment's own arrays, returned by a script, must give its fit again.
func TestEveryBuiltInFitTakesAScriptsArrays(t *testing.T) {
	setup, err := experiments.NewSetup(1, 2, true)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range experiments.Catalogue() {
		simulated, err := setup.Run(t.Context(), e.Name, nil, 1)
		if err != nil {
			t.Fatal(err)
		}
		var members []string
		for _, a := range simulated.Arrays {
			var value any = a.Values
			if len(a.Shape) == 2 {
				value = slices.Collect(slices.Chunk(a.Values, a.Shape[1]))
			}
			if text, _ := json.Marshal(map[string]any{"value": value, "unit": a.Unit}); !strings.Contains(a.Name, "fit") && !strings.Contains(a.Name, "error") {
				members = append(members, fmt.Sprintf("%q: %s", a.Name, text))
			}
		}
		returned := `{"status": "success", "data": {` + strings.Join(members, ",") + "}}"
		result, err := Script{}.Result([]byte(returned), setup.Validate(e.Name, nil).Params, &Details{Fit: e.Name})
		if err != nil || result.Failed != !simulated.Fit.Good() {
			t.Errorf("%s: %s with the arrays %s: %v", e.Name, result.Summary, arraysOf(result), err)
		}
	}
}
