package main

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) tuneUpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tune-up [QUBIT…]", Short: "Calibrate the device, or some of its qubits",
		Long: "Calibrate the qubits, all by default, and the pairs among them. Each step is a record,\n" +
			"and the good fits become one new version of the calibration.",
		Example: "  qlab device reset --seed 7 --uncalibrated\n  qlab tune-up\n  qlab tune-up Q0 Q1",
	}
	in := newInvocation(cmd, "tune_up")
	qubits := cmd.Flags().StringSlice("qubits", nil, "the `qubits` to tune, with commas between")
	in.addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, arg := range args {
			*qubits = append(*qubits, strings.Split(arg, ",")...)
		}
		in.arguments["qubits"], in.arguments["limit"] = *qubits, math.MaxInt32
		return invokeRun(cmd.Context(), a, in, a.printTuneUp)
	}
	return cmd
}

func (a *app) printTuneUp(reply *lab.TuneUpReply) {
	var rows [][]string
	for _, step := range reply.Steps {
		reason, _, _ := strings.Cut(step.Reason, ";")
		rows = append(rows, []string{step.Target, step.ExperimentName, step.ExperimentID, step.Quality, reason})
	}
	a.printTable(append(rows, nil))
	for _, target := range slices.Sorted(maps.Keys(reply.Failures)) {
		a.printf("%s is not tuned: %s\n", target, reply.Failures[target])
	}
	if len(reply.Tuned) > 0 {
		a.printf("tuned %s\n", strings.Join(reply.Tuned, ", "))
	}
	if reply.AppliedVersion > 0 {
		a.printf("calibration version %d is in force\n", reply.AppliedVersion)
	}
}
