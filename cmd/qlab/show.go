package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a record", Args: cobra.ExactArgs(1)}
	in := newInvocation(cmd, "qca_history_show")
	in.option(cmd, "limit", "int", "the most outcomes or values to show")
	in.option(cmd, "full-text", "bool", "show the source and the notes whole, however long")
	in.addPlotFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.arguments["experiment_id"] = args[0]
		if !in.json && in.arguments["limit"] == nil {
			in.arguments["limit"] = histogramRows
		}
		_, err := invoke(cmd.Context(), a, in, a.printRecord)
		return err
	}
	return cmd
}

func (a *app) printRecord(r *lab.Record) {
	var params map[string]any
	_ = json.Unmarshal(r.Params, &params) // an object, or else shown as empty
	rows := [][]string{
		{"record", r.ExperimentID}, {"time", r.Timestamp.Local().Format(time.RFC3339)},
		{"kind", r.Kind}, {"type", r.Type}, {"target", r.Target}, {"status", formatStatus(r.Entry)}, {"summary", r.Summary},
		{"params", formatSettings(params)}, {"seed", formatOptional(r.Seed)}, {"calibration", formatOptional(r.CalibrationVersion)},
		{"parent", r.ParentID}, {"author", r.Author}, {"client", r.Client}, {"tags", strings.Join(r.Tags, ", ")}, {"page", r.URL},
	}
	a.printTable(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
	if r.Notes != "" {
		a.printf("\n%s\n", r.Notes)
	}
	a.printf("\n")
	a.printResults(r)
	if r.Script != nil {
		a.printScript(r.Script)
	}
	if len(r.ArrayInfo) > 0 {
		rows = [][]string{{"array", "shape", "dtype", "unit"}}
		for _, array := range r.ArrayInfo {
			rows = append(rows, []string{array.Name, formatValue(array.Shape), array.DType, array.Unit})
		}
		a.printTable(append(rows, nil))
	}
	if r.Source != "" {
		a.printf("%s\n", strings.TrimRight(r.Source, "\r\n"))
	}
}

func (a *app) printResults(r *lab.Record) {
	var (
		circuit  lab.CircuitResults
		settings struct{ Shots int }
		other    map[string]any
	)
	report, _ := r.Report() // results that it cannot read are listed as they are
	switch {
	case r.Failure != nil:
		a.printf("%s: %s\n\n", r.Failure.Code, r.Failure.Message)
	case report.IsRun && json.Unmarshal(r.Results, &circuit) == nil && json.Unmarshal(r.Params, &settings) == nil:
		a.printCircuitResults(&circuit, settings.Shots)
	case report.Attempt != nil:
		a.printf("%s\n\n", report.Attempt.Feedback)
	case r.Fit != nil:
		a.printFit(report.Estimates, r.Fit)
		a.printf("\n")
	case json.Unmarshal(r.Results, &other) == nil && len(other) > 0:
		var rows [][]string
		for _, name := range slices.Sorted(maps.Keys(other)) {
			if items, ok := other[name].([]any); ok {
				for _, item := range items {
					rows, name = append(rows, []string{name, formatValue(item)}), ""
				}
			} else {
				rows = append(rows, []string{name, formatValue(other[name])})
			}
		}
		a.printTable(append(rows, nil))
	}
}

func formatStatus(r lab.Entry) string {
	if r.Progress != nil && r.Status == "running" {
		return fmt.Sprintf("running %.0f%%", 100**r.Progress)
	}
	return r.Status
}

func formatOptional(n *int64) string {
	if n == nil {
		return ""
	}
	return fmt.Sprint(*n)
}

// formatValue writes text as it is, and anything else as JSON.
func formatValue(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}
