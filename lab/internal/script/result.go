package script

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/wording"
)

// Result makes a record's result from what a script returned, and fits its data
// if it has a fit. It adds the script's values and plots to details.
func (s Script) Result(returned []byte, params map[string]any, details *Details) (*compute.Result, error) {
	o, err := parseOutput(returned)
	if err != nil {
		return nil, err
	}
	details.Error, details.Values, details.Plots = o.reason, o.values, o.plots
	results := compute.ExperimentResults{Estimates: o.estimates()}
	result := &compute.Result{Summary: o.summary(results.Estimates), Failed: o.failed}
	if details.Fit != "" && !o.failed {
		fitted := s.fit(o, details.Fit, params)
		if result, err = compute.Fitted(fitted, nil); err != nil {
			return nil, err
		}
		results.Estimates, results.Fit = fitted.Results, fitted.Fit
		o.addFitArrays(fitted)
	}
	result.Arrays = nil
	for _, a := range o.arrays {
		result.Arrays = append(result.Arrays, array.Floats(a.name, a.unit, a.values, a.shape...))
	}
	results.Warnings = wording.First(o.warnings, 20)
	if results.Script, err = json.Marshal(details); err == nil {
		result.Results, err = json.Marshal(results)
	}
	return result, err
}

// estimates are the script's own numbers, which stand as the results where qlab has no fit.
func (o *output) estimates() map[string]experiments.Estimate {
	const maxEstimates = 64
	estimates := map[string]experiments.Estimate{}
	for _, name := range slices.Sorted(maps.Keys(o.values)) {
		v := o.values[name]
		number, _ := v.Value.(json.Number)
		x, err := number.Float64()
		if err == nil && len(estimates) < maxEstimates && usableName(name) && !slices.Contains([]string{"fit", "warnings", ResultsKey}, name) {
			estimates[name] = experiments.Estimate{Value: x, Stderr: v.Stderr, Unit: v.Unit, Usable: !o.failed}
		}
	}
	return estimates
}

func (o *output) summary(estimates map[string]experiments.Estimate) string {
	if o.failed {
		return "the script failed: " + o.reason
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(estimates)) {
		parts = append(parts, name+" "+estimates[name].String())
	}
	return cmp.Or(strings.Join(parts, ", "), "measured "+wording.Count(len(o.arrays), "array"))
}
