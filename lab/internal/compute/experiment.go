package compute

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
)

// ExperimentResults is the Results of an experiment. In JSON the estimates
// stand beside "fit" and "warnings", so that each is results.NAME.
type ExperimentResults struct {
	Estimates map[string]experiments.Estimate
	Fit       experiments.Verdict
	Warnings  []experiments.Problem
	// Script holds the details of a measurement on the instrument.
	Script json.RawMessage
}

// Verdict is nil for an experiment whose fit was withheld, or a script that has none.
func (r *ExperimentResults) Verdict() *experiments.Verdict {
	if r.Fit.Quality == "" {
		return nil
	}
	return &r.Fit
}

// MarshalJSON implements [json.Marshaler].
func (r ExperimentResults) MarshalJSON() ([]byte, error) {
	flat := map[string]any{}
	if r.Verdict() != nil {
		flat["fit"] = r.Fit
	}
	if len(r.Warnings) > 0 {
		flat["warnings"] = r.Warnings
	}
	if r.Script != nil {
		flat["script"] = r.Script
	}
	for name, estimate := range r.Estimates {
		flat[name] = estimate
	}
	return json.Marshal(flat)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (r *ExperimentResults) UnmarshalJSON(text []byte) error {
	var flat map[string]json.RawMessage
	err := json.Unmarshal(text, &flat)
	r.Estimates = map[string]experiments.Estimate{}
	for name, value := range flat {
		var estimate experiments.Estimate
		switch name {
		case "fit":
			err = json.Unmarshal(value, &r.Fit)
		case "script":
			r.Script = value
		case "warnings":
			err = json.Unmarshal(value, &r.Warnings)
		default:
			// A refused run's results hold other things, which are no estimates.
			if json.Unmarshal(value, &estimate) == nil {
				r.Estimates[name] = estimate
			}
		}
		if err != nil {
			break
		}
	}
	if r.Fit.Findings == nil && r.Script == nil { // stored before each result had its own verdict
		r.Fit.Findings = []string{}
		for name, estimate := range r.Estimates {
			estimate.Usable = r.Fit.Good()
			r.Estimates[name] = estimate
		}
	}
	return err
}

func prepareExperiment(task Task) (*Job, error) {
	var setup experiments.Setup
	if err := json.Unmarshal(task.Setup, &setup); err != nil {
		return nil, err
	}
	var params map[string]any
	if err := Decode(task.Params, &params); err != nil {
		return nil, err
	}
	checked := setup.Validate(task.Experiment, params)
	if len(checked.Errors) > 0 {
		return nil, &Refusal{Code: "INVALID_PARAMS", Message: Problems(checked.Errors)}
	}
	return &Job{DeviceSeconds: checked.DeviceSeconds, Run: func(ctx context.Context, _ func(float64)) (*Result, error) {
		outcome, err := setup.Run(ctx, task.Experiment, checked.Params, task.Seed)
		if err != nil {
			return nil, err
		}
		return Fitted(outcome, checked.Warnings)
	}}, nil
}

// Fitted is the result of an experiment. A bad fit is a failed run that keeps
// its data, so that no status says success for a peak outside the window.
func Fitted(outcome *experiments.Outcome, warnings []experiments.Problem) (*Result, error) {
	results, err := json.Marshal(ExperimentResults{Estimates: outcome.Results, Fit: outcome.Fit, Warnings: warnings})
	result := &Result{Results: results, Failed: outcome.Fit.Quality != "good", Summary: "bad fit: " + outcome.Fit.Reason}
	var usable []string
	for _, name := range slices.Sorted(maps.Keys(outcome.Results)) {
		if outcome.Results[name].Usable {
			usable = append(usable, name+" "+outcome.Results[name].String())
		}
	}
	switch {
	case outcome.Fit.Quality == "":
		result.Failed, result.Summary = false, "measured; the fit is withheld"
	case !result.Failed:
		result.Summary = strings.Join(usable, ", ")
	case len(usable) > 0:
		result.Summary += "; still usable: " + strings.Join(usable, ", ")
	}
	for _, a := range outcome.Arrays {
		result.Arrays = append(result.Arrays, array.Floats(a.Name, a.Unit, a.Values, a.Shape...))
	}
	return result, err
}

// Problems joins a validation's errors into one message.
func Problems(problems []experiments.Problem) string {
	messages := make([]string, len(problems))
	for i, p := range problems {
		messages[i] = p.Message
		if !strings.Contains(p.Message, p.Parameter) {
			messages[i] = p.Parameter + ": " + p.Message
		}
	}
	return strings.Join(messages, "; ")
}
