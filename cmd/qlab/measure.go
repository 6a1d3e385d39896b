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
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

func (a *app) addScriptFlags(flags *pflag.FlagSet) {
	scripts := &a.config.Scripts
	flags.StringVar(&scripts.Dir, "experiments", "", "offer the experiment scripts in this `directory` (default $QLAB_EXPERIMENTS)")
	flags.StringVar(&scripts.Python, "python", "", "run those scripts with this `interpreter` (default $QLAB_PYTHON, else python3 or python)")
	flags.DurationVar(&scripts.Timeout, "script-timeout", 0, "stop a script after this `duration` (default 5m)")
	flags.StringVar(&scripts.Policy, "policy", "", "approve the measurements that this `file` covers (default $QLAB_POLICY)")
}

// scriptConfig is what the flags or else the environment say.
func (a *app) scriptConfig() lab.ScriptConfig {
	c := a.config.Scripts
	c.Dir, c.Python = cmp.Or(c.Dir, os.Getenv("QLAB_EXPERIMENTS")), cmp.Or(c.Python, os.Getenv("QLAB_PYTHON"))
	c.Policy = cmp.Or(c.Policy, os.Getenv("QLAB_POLICY"))
	return c
}

func (a *app) measureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "measure NAME [KEY=VALUE…]", Short: "Ask to run one of your own scripts on the instrument", Args: cobra.MinimumNArgs(1),
		Long:    "Ask to run one of the scripts of --experiments on the instrument. It waits for qlab approve,\nunless the policy covers it.",
		Example: "  qlab measure t1_measurement qubit=Q2 max_delay=200 --experiments scripts",
	}
	in := newInvocation(cmd, "run_experiment")
	in.addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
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

func (a *app) approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "approve [ID]", Short: "Approve a measurement, or list those that await approval", Args: cobra.MaximumNArgs(1),
		Long: "Approve a measurement, for the parameters and the script's text that qlab show ID gives.\n" +
			"The qlab serve or qlab mcp that has the script then runs it. Without ID, list the requests.",
	}
	d := lab.Decision{Approve: true}
	cmd.Flags().DurationVar(&d.ValidFor, "valid-for", time.Hour, "how long the measurement may wait to start")
	asJSON := addDecisionFlags(cmd, &d)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case d.ValidFor <= 0:
			return usagef("--valid-for must be positive")
		case len(args) == 0:
			return a.listRequests(cmd.Context(), *asJSON)
		}
		d.ExperimentID = args[0]
		return a.decide(cmd.Context(), d, *asJSON)
	}
	return cmd
}

func (a *app) rejectCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "reject ID", Short: "Reject a measurement that has not started", Args: cobra.ExactArgs(1)}
	var d lab.Decision
	asJSON := addDecisionFlags(cmd, &d)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		d.ExperimentID = args[0]
		return a.decide(cmd.Context(), d, *asJSON)
	}
	return cmd
}

func addDecisionFlags(cmd *cobra.Command, d *lab.Decision) (asJSON *bool) {
	cmd.Flags().StringVar(&d.Note, "note", "", "a few `words` on why, kept with the record and in the audit log")
	return addJSONFlag(cmd)
}

func (a *app) decide(ctx context.Context, d lab.Decision, asJSON bool) error {
	return a.withCaller(ctx, func(caller lab.Caller) error {
		receipt, err := caller.(lab.Decider).Decide(ctx, d)
		if err != nil {
			return err
		} else if asJSON {
			return a.printValue(receipt)
		}
		if request, err := readRequest(ctx, caller, receipt.ExperimentID); err == nil { // the decision stands either way
			a.printRequests([]*lab.Record{request})
		}
		a.printf("\n%s\n", receipt.Note)
		return nil
	})
}

func readRequest(ctx context.Context, caller lab.Caller, id string) (*lab.Record, error) {
	r := new(lab.Record)
	return r, lab.Ask(ctx, caller, "qca_history_show", arguments{"experiment_id": id, "limit": 1 << 20}, r)
}

func (a *app) listRequests(ctx context.Context, asJSON bool) error {
	return a.withCaller(ctx, func(caller lab.Caller) error {
		var page lab.HistoryPage
		if err := lab.Ask(ctx, caller, "history_list", arguments{"status": awaitingApproval, "limit": 1000}, &page); err != nil {
			return err
		}
		requests := []*lab.Record{}
		for _, entry := range slices.Backward(page.Records) {
			r, err := readRequest(ctx, caller, entry.ExperimentID)
			if err != nil {
				return err
			}
			requests = append(requests, r)
		}
		switch {
		case asJSON:
			return a.printValue(map[string]any{"requests": requests})
		case len(requests) == 0:
			a.printf("Nothing awaits approval.\n")
		default:
			a.printRequests(requests)
		}
		return nil
	})
}

const awaitingApproval = "awaiting_approval"

func (a *app) printRequests(requests []*lab.Record) {
	rows := [][]string{{"id", "requested", "by", "experiment", "params"}}
	for _, r := range requests {
		var params map[string]any
		_ = json.Unmarshal(r.Params, &params) // they were validated
		rows = append(rows, []string{r.ExperimentID, r.Timestamp.Local().Format(time.DateTime), r.Author, r.Type, formatSettings(params)})
	}
	a.printTable(rows)
}

// printScript shows the decision on a measurement, and what its script printed.
func (a *app) printScript(run *lab.ScriptRun) {
	rows := [][]string{{"script", run.File}, {"sha256", run.SHA256}}
	if d := run.Decision; d != nil {
		verb := "rejected"
		if d.Approved {
			verb = "approved"
		}
		rows = append(rows, []string{verb, strings.TrimSuffix("by "+d.By+" at "+d.At.Local().Format(time.DateTime)+": "+d.Note, ": ")})
	}
	a.printTable(append(rows, nil))
	if run.Log != "" {
		a.printf("%s\n\n", strings.TrimRight(run.Log, "\r\n"))
	}
}

// printInstrument has a row for each value, since each qubit may have others.
func (a *app) printInstrument(report *lab.CalibrationReport) {
	a.printf("the instrument's calibration, version %d (%s)\n", report.Version, report.Reason)
	var rows [][]string
	for _, group := range []map[string]map[string]experiments.Standing{report.Qubits, report.Pairs} {
		for _, target := range slices.SortedFunc(maps.Keys(group), shortFirst) {
			for _, q := range quantitiesIn(group[target]) {
				v := group[target][q.Name]
				rows = append(rows, []string{target, q.Name, fmt.Sprintf("%.7g %s", v.Value, v.Unit), v.Origin, v.ExperimentID, v.Reason})
			}
		}
	}
	a.printTable(rows)
}
