package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) optimizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "optimize FILE [NAME=START…]", Short: "Find the inputs that minimize an observable", Args: cobra.MinimumNArgs(1),
		Long: "Minimize an observable over a program's float and angle inputs, as in VQE or QAOA.\n" +
			"NAME=START gives an input's first value, and --input holds one fixed.",
		Example: "  qlab optimize ansatz.qasm --observable '0.4*ZI - 0.4*IZ + 0.18*XX'\n" +
			"  qlab optimize qaoa.qasm 'gamma=[0.2, 0.4]' --observable \"$(cat cut.txt)\" --maximize --plot search.png",
	}
	in := newInvocation(cmd, "optimize_circuit")
	in.option(cmd, "observable", "string", "the Pauli `sum` to minimize")
	in.option(cmd, "maximize", "bool", "find the highest value instead")
	in.option(cmd, "method", "string", "lbfgs, nelder_mead, spsa or cma_es (default lbfgs, or spsa where values are estimates)")
	in.option(cmd, "max-evaluations", "int", "the most values to compute")
	in.option(cmd, "shots", "int", "the shots behind each value, where it cannot be exact (default 1024)")
	in.addBackendFlag(cmd)
	in.addNoiseFlag(cmd)
	in.addInputFlag(cmd)
	in.addRunFlags(cmd)
	initial := arguments{}
	cmd.Flags().Var(argumentFlag{"string", func(text string) error { return assign(initial, text) }}, "initial", "the same as `NAME=START`; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if in.arguments["observable"] == nil {
			return usagef("say what to minimize with --observable, as in --observable 'Z0 Z1'")
		}
		for _, setting := range args[1:] {
			if err := assign(initial, setting); err != nil {
				return err
			}
		}
		p, err := a.readProgram(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		a.setProgram(in, p)
		in.arguments["initial"] = initial
		return invokeRun(cmd.Context(), a, in, func(reply *lab.OptimizationReply) {
			for _, warning := range reply.Warnings {
				a.notef("%s: warning: %s\n", p.name, warning)
			}
			a.printOptimum(reply)
		})
	}
	return cmd
}

func (a *app) printOptimum(reply *lab.OptimizationReply) {
	a.printTable(append([][]string{{"input", "value"}}, numberRows("", reply.Inputs)...))
	value, ending := fmt.Sprintf("%.12g", reply.Value), "converged"
	if reply.StandardError > 0 {
		value = fmt.Sprintf("%.6g ± %.2g", reply.Value, reply.StandardError)
	}
	if !reply.Converged {
		ending = "not converged"
	}
	a.printf("\nvalue %s\n%s after %s of %s, seed %d\n", value, ending, count(reply.Evaluations, "evaluation"), reply.Method, reply.Seed)
}

// numberRows has a row for each element of a value from JSON, with its name and indices.
func numberRows(name string, value any) (rows [][]string) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			rows = append(rows, numberRows(strings.TrimSpace(name+" "+key), value[key])...)
		}
	case []any:
		for i, item := range value {
			rows = append(rows, numberRows(fmt.Sprintf("%s[%d]", name, i), item)...)
		}
	case float64:
		rows = [][]string{{name, fmt.Sprintf("% .10g", value)}}
	default:
		rows = [][]string{{name, formatValue(value)}}
	}
	return rows
}

// printDerived shows a run's gradients, and the values of its result pragmas.
func (a *app) printDerived(r *lab.CircuitResults) {
	for _, observable := range slices.Sorted(maps.Keys(r.Gradients)) {
		rows := numberRows("", r.Gradients[observable])
		for i, row := range numberRows("", r.GradientErrors[observable]) {
			rows[i] = append(rows[i], "±"+row[1])
		}
		a.printf("\ngradient of %s, by %s\n", abbreviate(observable), strings.ReplaceAll(r.GradientMethod, "_", " "))
		a.printTable(rows)
	}
	rows := [][]string{{}, {"result", "value"}}
	for _, result := range r.ResultTypes {
		value := formatValue(result.Value)
		if result.Value == nil {
			value = "in the array " + result.Array
		}
		if result.StandardError > 0 {
			value += fmt.Sprintf(" ± %.2g", result.StandardError)
		}
		rows = append(rows, []string{result.Text, value})
	}
	if len(r.ResultTypes) > 0 {
		a.printTable(rows)
	}
}
