package kind

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
)

func init() {
	register(Kind{
		Name: Experiment, present: presentFit, summarise: summariseFit, form: experimentForm,
		draw: drawExperiment, caption: stateFit, overlay: overlayExperiment, values: fittedValues,
		// A replay repeats the numbers and the quality. Older records word their verdicts otherwise.
		Volatile: []string{"usable", "findings", "reason"},
	})
}

// presentFit shows the fitted values as the results, with the verdict beside them.
func presentFit(stored json.RawMessage) (Results, error) {
	var results compute.ExperimentResults
	if err := json.Unmarshal(stored, &results); err != nil {
		return Results{}, err
	}
	shown := Results{JSON: json.RawMessage("{}"), Fit: results.Verdict(), Warnings: results.Warnings}
	var err error
	if results.Estimates != nil {
		shown.JSON, err = json.Marshal(results.Estimates)
	}
	return shown, err
}

func summariseFit(report *Report, r Shown) error {
	report.Cautions = messages(r.Warnings)
	if r.Script != nil {
		report.addScriptValues(r.Script)
		if r.Fit == nil {
			return nil // its results are those values
		}
	}
	return json.Unmarshal(r.JSON, &report.Estimates)
}

func experimentForm(r Shown) Form {
	if r.Script != nil {
		return Form{Script: r.Type, Params: r.Params}
	}
	if _, known := experiments.Lookup(r.Type); !known || r.Tool == "fit_data" {
		return Form{Params: r.Params}
	}
	return Form{Experiment: r.Type, Params: r.Params}
}

// stateFit puts the fitted values and the verdict under a figure's title.
func stateFit(_ context.Context, r figure.Record, drawn *plot.Figure) error {
	var results compute.ExperimentResults
	if err := json.Unmarshal(r.Results, &results); err != nil || results.Verdict() == nil {
		return err
	}
	var values []string
	for _, name := range slices.Sorted(maps.Keys(results.Estimates)) {
		value := name + " = " + results.Estimates[name].String()
		if !results.Estimates[name].Usable {
			value += " (not usable)"
		}
		values = append(values, value)
	}
	verdict := fmt.Sprintf("Fit is %s (reduced χ² = %.3g): %s", results.Fit.Quality, results.Fit.ReducedChi2, results.Fit.Reason)
	drawn.Notes = []string{strings.Join(values, "; "), verdict}
	return nil
}

func fittedValues(stored json.RawMessage) map[string]experiments.Estimate {
	var results compute.ExperimentResults
	if json.Unmarshal(stored, &results) != nil {
		return nil
	}
	return results.Estimates
}
