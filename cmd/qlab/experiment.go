package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

func (a *app) experimentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "experiment [NAME [KEY=VALUE…]]", Short: "Run a calibration experiment on the simulated device",
		Long:    "Run a calibration experiment on the simulated device, and fit its data.\nWithout NAME, list the experiments.",
		Example: "  qlab experiment rabi_oscillation --schema\n  qlab experiment t1_measurement qubit=Q2 max_delay=200 --plot t1.png",
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			for _, experiment := range experiments.Catalogue() {
				if len(args) == 0 {
					names = append(names, experiment.Name)
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	in := newInvocation(cmd, "qca_run_dry_run")
	schema := cmd.Flags().Bool("schema", false, "show the experiment's parameters instead")
	in.addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case len(args) == 0:
			_, err = invoke(cmd.Context(), a, &invocation{tool: "qca_list_experiments", json: in.json}, a.printCatalogue)
			return err
		case *schema:
			ask := &invocation{tool: "qca_get_schema", arguments: arguments{"experiment_name": args[0]}, json: in.json}
			_, err = invoke(cmd.Context(), a, ask, a.printSchema)
			return err
		}
		params := arguments{}
		for _, setting := range args[1:] {
			if err := assign(params, setting); err != nil {
				return err
			}
		}
		in.arguments["experiment_name"], in.arguments["params"] = args[0], params
		return invokeRun(cmd.Context(), a, in, a.printExperiment)
	}
	return cmd
}

// An experimentList is the reply of qca_list_experiments.
type experimentList struct {
	Experiments []struct{ Name, Description, Source, SHA256 string }
	Problems    []struct {
		File, Message string
		Line          int
	}
}

func (a *app) printCatalogue(list *experimentList) {
	var rows [][]string
	for _, experiment := range list.Experiments {
		first, _, _ := strings.Cut(experiment.Description, ". ")
		first = strings.TrimSuffix(first, ".")
		if experiment.SHA256 != "" {
			first += " (" + experiment.Source + ")"
		}
		rows = append(rows, []string{experiment.Name, strings.TrimSpace(first)})
	}
	a.printTable(rows)
	for _, p := range list.Problems {
		a.notef("%s: %s\n", strings.TrimSuffix(fmt.Sprintf("%s:%d", p.File, p.Line), ":0"), p.Message)
	}
}

func (a *app) printSchema(schema *experiments.Schema) {
	a.printf("%s\n\n", schema.Description)
	rows := [][]string{{"parameter", "default", "range", "unit"}}
	for _, p := range schema.Parameters {
		row := []string{p.Name, "", "", p.Unit, p.Description}
		if p.Default != nil {
			row[1] = fmt.Sprint(p.Default)
		}
		if len(p.Range) == 2 {
			row[2] = fmt.Sprintf("%g to %g", p.Range[0], p.Range[1])
		}
		rows = append(rows, row)
	}
	a.printTable(rows)
}

func (a *app) printExperiment(reply *lab.ExperimentReply) {
	for _, warning := range reply.Warnings {
		a.notef("warning: %s\n", warning.Message)
	}
	a.printFit(reply.Results, reply.Fit)
}

func (a *app) printFit(results map[string]experiments.Estimate, fit *experiments.Verdict) {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(results)) {
		row := []string{name, results[name].String()}
		if !results[name].Usable {
			row[1] += "  (not usable)"
		}
		rows = append(rows, row)
	}
	a.printTable(rows)
	if fit == nil { // a script that names no fit
		return
	}
	a.printf("\n%s fit (reduced chi-squared %.2f): %s\n", fit.Quality, fit.ReducedChi2, fit.Reason)
	for _, finding := range fit.Findings {
		a.printf("found: %s\n", finding)
	}
	if len(fit.SuggestedParams) > 0 {
		a.printf("try: %s\n", formatSettings(fit.SuggestedParams))
	}
}

// formatSettings writes values as the command line takes them.
func formatSettings(values map[string]any) string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		settings = append(settings, name+"="+formatValue(values[name]))
	}
	return strings.Join(settings, " ")
}
