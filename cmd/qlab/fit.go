package main

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

func (a *app) fitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "fit NAME FILE [KEY=VALUE…]", Short: "Fit data measured elsewhere", Args: cobra.MinimumNArgs(2),
		Long: "Fit a file, or standard input for -, with the model of the experiment NAME, and keep it as a record.\n" +
			"It may be CSV or other text, NumPy's .npz or .npy, or Touchstone.\n" +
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
	dataset := cmd.Flags().String("dataset", "", "the `arrays` of an .npz, or the S-parameter of a Touchstone file")
	in.option(cmd, "reference-points", "string", "the prepared `states` of the last rows, such as 0,0,1,1, or none; found if omitted")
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
		text, err := a.readData(cmd.Context(), path, *dataset)
		if err != nil {
			return err
		}
		if text == "" {
			return fmt.Errorf("%s is empty", path)
		}
		in.arguments["experiment_name"], in.arguments["csv"], in.arguments["params"], in.arguments["columns"] = name, text, params, *columns
		if *dataset != "" {
			in.arguments["dataset"] = *dataset
		}
		return invokeRun(cmd.Context(), a, in, a.printExperiment)
	}
	return cmd
}

func (a *app) readData(ctx context.Context, path, dataset string) (string, error) {
	source := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	}
	content, err := readBytes(ctx, source)
	if err != nil {
		return "", err
	}
	text, err := experiments.DataText(content, dataset)
	switch {
	case err == nil:
		return text, nil
	case len(content) == maxInputSize && bytes.HasPrefix(content, []byte("PK")): // a ZIP's index is at its end, which was not read
		err = fmt.Errorf("the file exceeds the limit of %d MiB; save one sweep", maxInputSize>>20)
	}
	return "", &lab.Error{Code: "INVALID_DATA", Message: err.Error()}
}
