package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/experiments"
)

func (a *app) fitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "fit NAME FILE [KEY=VALUE…]", Short: "Fit data measured elsewhere", Args: cobra.MinimumNArgs(2),
		Long: "Fit a CSV file, or standard input for -, with the model of the experiment NAME, and keep it as a record.\n" +
			"KEY=VALUE gives the settings under which it was measured.",
		Example: "  qlab fit t1_measurement t1.csv --plot t1.png\n" +
			"  qlab fit ramsey_measurement ramsey.csv artificial_detuning=2 drive_freq=4.85 --x-unit ns",
	}
	in := newInvocation(cmd, "fit_data")
	in.option(cmd, "qubit", "string", "the `qubit` that was measured")
	in.option(cmd, "x-unit", "string", "the `unit` of the swept column, if the file does not state it")
	columns := cmd.Flags().StringSlice("columns", nil, "the `columns` to fit, the swept one first, by heading or by position from 1")
	in.option(cmd, "error-column", "string", "the `column` of standard errors")
	in.option(cmd, "decimal", "string", "the decimal `mark`, . or , if the file leaves it in doubt")
	in.addLabelFlags(cmd)
	in.addPlotFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, path := args[0], args[1]
		if _, swapped := experiments.Lookup(path); swapped {
			name, path = path, name
		}
		params := arguments{}
		for _, setting := range args[2:] {
			if err := assign(params, setting); err != nil {
				return err
			}
		}
		text, err := a.readData(cmd.Context(), path)
		if err != nil {
			return err
		}
		if text == "" {
			return fmt.Errorf("%s is empty", path)
		}
		in.arguments["experiment_name"], in.arguments["csv"], in.arguments["params"], in.arguments["columns"] = name, text, params, *columns
		return invokeRun(cmd.Context(), a, in, a.printExperiment)
	}
	return cmd
}

func (a *app) readData(ctx context.Context, path string) (string, error) {
	if path == "-" {
		return a.readInput(ctx)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readText(ctx, file)
}
