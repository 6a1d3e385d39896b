package lab

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/pause"
	"github.com/qlab/qlab/lab/internal/policy"
	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// maxAwaiting keeps a runaway agent from burying the requests that matter.
const maxAwaiting = 100

// maxScriptParamsSize is what a person can be expected to check.
const maxScriptParamsSize = 256 << 10

// A ScriptRun is what a record of run_experiment keeps besides its arrays and its fit.
type ScriptRun = script.Details

// A frozenScript is in a record's setup, beside the instrument's calibration.
type frozenScript struct {
	script.Script
	// Folder is where it was found, or empty if a worker has it.
	Folder string `json:"folder"`
}

type scriptSetup struct {
	experiments.Setup
	Script *frozenScript `json:"script"`
}

// frozenScriptOf has no Script unless the record is of one.
func frozenScriptOf(r *store.Record) (frozen scriptSetup, err error) {
	err = decode([]byte(r.Setup), &frozen)
	return frozen, err
}

func instrumentTools() []Tool {
	return []Tool{{
		Name: measureTool, Title: "Measure on the instrument", kind: kindExperiment, Destructive: true,
		Description: "Ask to run one of the lab's own scripts on real hardware. The record has status awaiting_approval until a person decides.",
		method:      typed((*Lab).requestMeasurement),
		// Only an approval starts one: no queue and no replay can.
		prepare: func(*Lab, context.Context, *store.Record) (*job, error) { return nil, errNeverRepeated() },
	}}
}

type measureScriptArgs struct {
	experimentName
	Params map[string]any `json:"params"`
	runOptions
	ignoredLimit
}

func (l *Lab) requestMeasurement(ctx context.Context, args measureScriptArgs) (*ExperimentReply, error) {
	r, s, params, err := l.freezeMeasurement(ctx, args)
	if err != nil {
		return nil, err
	}
	decision, whyNot := l.policyDecision(s, params, r.Author)
	err = l.store.Write(func(tx *store.Tx) error {
		stored := *r
		if err := tx.Insert(&stored, ""); err != nil || decision == nil {
			return err
		}
		return l.approveIn(tx, &stored, *decision)
	})
	if err != nil {
		return nil, err
	}
	callOf(ctx).recorded = r.ID
	if decision != nil {
		if r, err = l.awaitMeasurement(ctx, r.ID, !args.Background); err != nil {
			return nil, err
		}
	}
	if r.ErrorCode != "" {
		return nil, refuse(r.ErrorCode, "%s", r.Error)
	}
	if args.Plot && r.Finished() {
		callOf(ctx).plotted = r.ID
	}
	reply, err := l.experimentReply(ctx, r)
	if err == nil && decision == nil {
		reply.Note = "nothing has run: a person must approve this on the dashboard or with qlab approve. qca_history_show then gives the result" + whyNot
	} else if err == nil && !r.Finished() {
		reply.Note = r.Summary
	}
	return reply, err
}

// freezeMeasurement makes a record that awaits approval. It holds the script's
// text, its parameters with their defaults, and the calibration that it will read.
func (l *Lab) freezeMeasurement(ctx context.Context, args measureScriptArgs) (r *store.Record, s script.Script, params map[string]any, err error) {
	found := l.scriptCatalogue(ctx)
	s, ok := found.Find(args.ExperimentName)
	if !ok {
		return nil, s, nil, noScript(args.ExperimentName, found)
	}
	checked := s.Validate(args.Params)
	waiting, err := l.store.List(ctx, store.Filter{Status: store.AwaitingApproval}, maxAwaiting)
	switch err = cmp.Or(err, args.check()); {
	case err != nil:
	case len(checked.Errors) > 0:
		err = refuse("INVALID_PARAMS", "%s", compute.Problems(checked.Errors))
	case shorten.Size(checked.Params) > maxScriptParamsSize:
		err = refuse(codeTooLarge, "the parameters exceed the limit of %d KiB", maxScriptParamsSize>>10)
	case len(waiting) == maxAwaiting:
		err = refuse(codeConflict, "%d requests already await approval: wait for a person to decide them, or cancel some", maxAwaiting)
	}
	if err != nil {
		return nil, s, nil, err
	}
	current, err := l.setupOf(ctx, instrumentDevice)
	r = l.newRecord(ctx, s.Name, wording.Clip(checked.Target, 60), args.labels)
	r.Status, r.Summary = store.AwaitingApproval, "awaiting approval, requested by "+r.Author
	r.Source, r.Params, r.Seed, r.CalibrationVersion = s.Files[s.File], mustEncode(checked.Params), args.Seed, &current.version
	r.Setup = string(mustEncode(scriptSetup{current.Setup, &frozenScript{s, l.scripts.folder}}))
	r.Results = (&ScriptRun{File: s.File, SHA256: s.Digest(), Fit: s.Fit}).Results()
	return r, s, checked.Params, err
}

func noScript(name string, found script.Catalogue) error {
	if len(found.Scripts)+len(found.Problems) == 0 {
		return refuse(codeUnknownExperiment, "this lab has no script '%.60s', nor any other: an operator gives it a folder of them with --experiments, "+
			"or starts qlab worker --experiments. %s runs the built-in experiments on the simulated device", name, dryRunTool)
	}
	broken := slices.ContainsFunc(found.Problems, func(p script.Problem) bool { return p.File == name+".py" })
	if _, err := lookupExperiment(name); err == nil && !broken {
		return refuse(codeUnknownExperiment, "%.60s is only simulated here: no script has that name. %s runs it", name, dryRunTool)
	}
	return unknownScript(name, found, nil)
}

// policyDecision reads the policy anew, so that an operator's edit holds at once.
// The decision is nil unless the policy approves.
func (l *Lab) policyDecision(s script.Script, params map[string]any, person string) (_ *script.Decision, whyNot string) {
	if l.config.Scripts.Policy == "" {
		return nil, ""
	}
	rules, err := policy.Read(l.config.Scripts.Policy)
	if err != nil {
		slog.Warn("the policy approves nothing", "error", err)
		return nil, ". The policy file has a mistake, so it approves nothing"
	}
	rule, whyNot := rules.Approves(s, params, person)
	if rule > 0 {
		return l.newDecision(policyActor, true, fmt.Sprintf("rule %d", rule), 0), ""
	} else if whyNot != "" {
		whyNot = ". The policy does not cover it: " + whyNot
	}
	return nil, whyNot
}

// awaitMeasurement returns an approved record: once it has ended if wait is set
// and this process can run it, or when the caller stops waiting. That stops no measurement.
func (l *Lab) awaitMeasurement(ctx context.Context, id string, wait bool) (*store.Record, error) {
	wait = wait && l.config.RunsQueue && l.scripts.runner.Ready(ctx) == nil
	for wait && pause.For(ctx, pollInterval/2) {
		h, err := l.header(ctx, id)
		wait = err == nil && !h.Finished()
		if notify := callOf(ctx).Progress; notify != nil {
			notify(0)
		}
	}
	return l.record(context.WithoutCancel(ctx), id)
}

func errNeverRepeated() error {
	return refuse(codeConflict, "a measurement on the instrument is never replayed: call run_experiment with the same params to ask for a new one")
}
