package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

// sweepRows is how many points the table has, unless --limit says.
const sweepRows = 40

func (a *app) sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sweep FILE|EXPERIMENT NAME=VALUES…", Short: "Run a circuit or an experiment over a grid of values", Args: cobra.MinimumNArgs(2),
		Long: "Run a circuit over a grid of its inputs, or an experiment over a grid of its parameters.\n" +
			"VALUES is one value, a list such as 1,2,5, or START:STOP:POINTS with both ends included.\n" +
			"Every combination is run, and the record has a row for each.",
		Example: "  qlab sweep ansatz.qasm theta=0:3.1416:33 --observable ZZ --plot zz.png\n" +
			"  qlab sweep t1_measurement qubit=Q0,Q1,Q2 max_delay=100,200",
	}
	in := newInvocation(cmd, "run_sweep")
	point := &invocation{arguments: arguments{}}
	point.addCircuitFlags(cmd)
	point.option(cmd, "store-statevector", "bool", "keep each point's statevector, up to 20 qubits")
	in.option(cmd, "zip", "bool", "pair the lists item by item, in place of every combination")
	in.option(cmd, "limit", "int", "the most points to show")
	in.addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if in.arguments["sweep"], err = parseAxes(args[1:]); err != nil {
			return err
		}
		if in.arguments["tool"], err = a.chooseSwept(cmd.Context(), point, args[0]); err != nil {
			return err
		}
		in.arguments["arguments"], in.explain = point.arguments, a.explainPoint(point)
		if !in.json && in.arguments["limit"] == nil {
			in.arguments["limit"] = sweepRows
		}
		return invokeRun(cmd.Context(), a, in, a.printSweep)
	}
	return cmd
}

// chooseSwept returns the tool that runs what is named, and completes its arguments.
func (a *app) chooseSwept(ctx context.Context, point *invocation, name string) (tool string, err error) {
	// A bare word that is no file is taken for an experiment, so that a typo gets a suggestion.
	if info, err := os.Stat(name); (err != nil || info.IsDir()) && !strings.ContainsAny(name, `./\-`) {
		if len(point.arguments) > 0 {
			return "", usagef("there is no file '%s', and an experiment takes its settings as NAME=VALUE, not as a circuit's flags", name)
		}
		point.arguments["experiment_name"] = name
		return "qca_run_dry_run", nil
	}
	p, err := a.readProgram(ctx, name)
	a.setProgram(point, p)
	return "run_circuit", err
}

// explainPoint shows a fault in the source, and then the refusal, which names the point.
func (a *app) explainPoint(point *invocation) func(*lab.Error) bool {
	return func(refusal *lab.Error) bool {
		if point.explain != nil {
			point.explain(refusal)
		}
		return false
	}
}

func parseAxes(settings []string) (arguments, error) {
	axes := arguments{}
	for _, setting := range settings {
		name, text, ok := strings.Cut(setting, "=")
		if !ok || name == "" || text == "" {
			return nil, usagef("'%s' is not of the form NAME=VALUES", setting)
		} else if axes[name] != nil {
			return nil, usagef("%s is given twice: list its values with commas", name)
		}
		var values []any
		if json.Valid([]byte(text)) && text[0] == '[' {
			axes[name] = json.RawMessage(text)
			continue
		}
		for item := range strings.SplitSeq(strings.Trim(text, "[]"), ",") {
			switch ends := strings.Split(strings.TrimSpace(item), ":"); {
			case len(ends) == 3:
				values = append(values, arguments{"start": ends[0], "stop": ends[1], "points": ends[2]})
			case len(ends) != 1:
				return nil, usagef("'%s' is not of the form START:STOP:POINTS", item)
			case json.Valid([]byte(item)):
				values = append(values, json.RawMessage(item))
			default:
				values = append(values, ends[0])
			}
		}
		axes[name] = values
	}
	return axes, nil
}

func (a *app) printSweep(reply *lab.SweepReply) {
	for _, warning := range reply.Warnings {
		a.notef("warning: %s\n", warning)
	}
	axes, observables, quantities := map[string]any{}, map[string]float64{}, map[string]experiments.Estimate{}
	for _, row := range reply.Rows {
		maps.Copy(axes, row.At)
		maps.Copy(observables, row.Expectations)
		maps.Copy(quantities, row.Results)
	}
	columns := [][]string{slices.Sorted(maps.Keys(axes)), slices.Sorted(maps.Keys(observables)), slices.Sorted(maps.Keys(quantities))}
	table := [][]string{slices.Concat(columns...)}
	for _, row := range reply.Rows {
		cells := slices.Concat(
			cellsOf(columns[0], row.At, formatValue),
			expectationCells(columns[1], row),
			cellsOf(columns[2], row.Results, experiments.Estimate.String))
		table = append(table, append(cells, cmp.Or(row.Failure, formatTopCounts(row.TopCounts))))
	}
	if slices.Contains(reply.Arrays, "counts") {
		table[0] = append(table[0], "most frequent")
	}
	a.printTable(table)
	if left := reply.Points - len(reply.Rows); left > 0 {
		a.printf("and %s; --limit shows more, and qlab export gives all\n", count(left, "more point"))
	}
	a.printf("\n%s, %d failed, seed %d\n", count(reply.Points, "point"), reply.Failed, reply.Seed)
}

func expectationCells(keys []string, row lab.SweepRow) []string {
	cells := cellsOf(keys, row.Expectations, func(x float64) string { return fmt.Sprintf("% .6f", x) })
	for i, key := range keys {
		if stderr := row.ExpectationErrors[key]; stderr > 0 {
			cells[i] += fmt.Sprintf(" ± %.2g", stderr)
		}
	}
	return cells
}

func cellsOf[T any](names []string, values map[string]T, format func(T) string) []string {
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i] = "-"
		if value, ok := values[name]; ok {
			cells[i] = format(value)
		}
	}
	return cells
}

func formatTopCounts(counts map[string]int) string {
	outcomes := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], shortFirst(a, b)) })
	for i, outcome := range outcomes {
		outcomes[i] = fmt.Sprintf("%s: %d", abbreviate(outcome), counts[outcome])
	}
	return strings.Join(outcomes, ", ")
}
