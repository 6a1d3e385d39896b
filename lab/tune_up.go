package lab

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

type tuneUpParams struct {
	Qubits []string `json:"qubits"`
}

type tuneUpArgs struct {
	Qubits []string `json:"qubits" help:"The qubits to tune, such as [\"Q0\", \"Q1\"]. By default all."`
	deviceArg
	runOptions
	Limit *int `json:"limit" min:"0" help:"Most steps in the reply. By default as many as fit in 20 KB."`
}

// TuneUpResults is the results of a tune_up record.
type TuneUpResults struct {
	// AppliedVersion is the calibration that it made. A replay makes none.
	AppliedVersion int64 `json:"applied_version,omitempty"`
	// Tuned lists the qubits and pairs that it finished, and Failures says why
	// it could not finish the others.
	Tuned    []string          `json:"tuned"`
	Failures map[string]string `json:"failures"`
	Steps    []TuneUpStep      `json:"steps"`
}

// A TuneUpStep is one experiment of a tune-up. Its record's parent is the tune-up's.
type TuneUpStep struct {
	ExperimentID   string `json:"experiment_id"`
	ExperimentName string `json:"experiment_name"`
	Target         string `json:"target"`
	// Quality is the fit's, and Reason says why a bad one is.
	Quality string `json:"quality"`
	Reason  string `json:"reason,omitempty"`
}

// TuneUpReply is the reply of tune_up. A queued one has no results yet.
type TuneUpReply struct {
	Receipt
	Seed    int64  `json:"seed"`
	Summary string `json:"summary,omitempty"`
	TuneUpResults
	Truncation
}

func (l *Lab) tuneUp(ctx context.Context, args tuneUpArgs) (*TuneUpReply, error) {
	if args.Device == instrumentDevice {
		return nil, refuse(codeInvalidArgument, "tune_up drives only the simulated device: on the instrument each measurement needs approval, so call run_experiment for each step")
	}
	current, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	params := tuneUpParams{Qubits: []string{}}
	for _, qubit := range args.Qubits {
		name, err := current.Calibration.Target(qubit)
		if err != nil {
			return nil, refuse(codeInvalidArgument, "%v", err)
		}
		if !slices.Contains(params.Qubits, name) {
			params.Qubits = append(params.Qubits, name)
		}
	}
	r := l.newRecord(ctx, "tune_up", cmp.Or(strings.Join(params.Qubits, ","), "device"), args.labels)
	r.Params, r.Seed = mustEncode(params), drawSeed(args.Seed)
	current.freeze(r)
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	var results TuneUpResults
	if r.Finished() {
		if err := decode(r.Results, &results); err != nil {
			return nil, err
		}
	}
	return within(limited{args.Limit}, func(limit int) (*TuneUpReply, error) {
		reply := &TuneUpReply{Receipt: l.receipt(r), Seed: *r.Seed, Summary: r.Summary, TuneUpResults: results}
		reply.Steps = wording.First(results.Steps, limit)
		if len(results.Steps) > limit {
			reply.cut(fmt.Sprintf("history_list with this parent_id gives all %d steps", len(results.Steps)))
		}
		return reply, nil
	})
}

// prepareTuneUp works on a calibration of its own, and commits what it measured
// together with its record. One that is cancelled or killed changes nothing.
func (l *Lab) prepareTuneUp(_ context.Context, r *store.Record) (*job, error) {
	frozen, err := frozenSetup(r)
	if err != nil {
		return nil, err
	}
	var params tuneUpParams
	if err := decode(r.Params, &params); err != nil {
		return nil, err
	}
	plan := experiments.TuneUp{Start: frozen.Calibration, Hours: frozen.Device.Hours, Qubits: params.Qubits}
	targets, err := plan.Targets()
	if err != nil {
		return nil, refuse(codeInvalidArgument, "%v", err)
	}
	return &job{run: func(ctx context.Context, progress func(float64)) (*runResult, error) {
		t := &tuneUpRun{lab: l, record: r, device: frozen.Device, seeds: rand.New(rand.NewPCG(uint64(*r.Seed), 0))}
		plan.Progress = progress
		plan.Measure = func(under experiments.Calibration, name string, params map[string]any) (experiments.Measurement, error) {
			return t.measure(ctx, under, name, params)
		}
		update, failures, err := plan.Run()
		if err != nil {
			return nil, err
		}
		t.results.Failures = failures
		t.results.Tuned = slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return failures[target] != "" })
		out := &runResult{Result: compute.Result{Summary: t.summary(targets), Failed: len(failures) > 0, Results: mustEncode(t.results)}}
		out.Arrays = tunedArrays(frozen.Calibration, update, t.results.Tuned)
		if !r.Replay && len(update.Values) > 0 {
			out.commit = func(tx *store.Tx) error { return t.apply(tx, update) }
		}
		return out, nil
	}}, nil
}

// A tuneUpRun is a tune-up's record while it runs.
type tuneUpRun struct {
	lab     *Lab
	record  *store.Record
	device  experiments.Device
	seeds   *rand.Rand
	results TuneUpResults
}

// measure runs one step as a record of its own.
func (t *tuneUpRun) measure(ctx context.Context, under experiments.Calibration, name string, params map[string]any) (experiments.Measurement, error) {
	if err := ctx.Err(); err != nil {
		return experiments.Measurement{}, err
	}
	// A call of its own keeps the step's progress and record apart from the tune-up's.
	ctx = context.WithValue(ctx, callKey{}, &call{Request: Request{Client: t.record.Client}})
	args := dryRunArgs{experimentName: experimentName{name}, Params: params, runOptions: runOptions{Seed: new(t.seeds.Int64N(1 << 53))}}
	step, err := t.lab.freezeExperiment(ctx, setup{Setup: experiments.Setup{Device: t.device, Calibration: under}}, args)
	if err != nil {
		return experiments.Measurement{}, err
	}
	step.Author = t.record.Author
	step.ParentID, step.CalibrationVersion = t.record.ID, nil // what it runs under is no stored version
	if err := t.lab.run(ctx, step, deliveryOptions{}); err != nil {
		return experiments.Measurement{}, err
	}
	seconds := experiments.Setup{Device: t.device, Calibration: under}.Validate(name, params).DeviceSeconds
	if err := t.lab.spendDeviceTime(t.record, seconds); err != nil {
		return experiments.Measurement{}, err
	}
	t.device = t.device.After(seconds)
	m, err := measurementOf(step)
	m.DeviceSeconds = seconds
	entry := TuneUpStep{ExperimentID: step.ID, ExperimentName: name, Target: step.Target, Quality: m.Fit.Quality}
	if !m.Fit.Good() {
		entry.Reason = m.Fit.Reason
	}
	t.results.Steps = append(t.results.Steps, entry)
	return m, err
}

func (t *tuneUpRun) summary(targets []string) string {
	for _, target := range targets {
		if reason := t.results.Failures[target]; reason != "" {
			return fmt.Sprintf("tuned %d of %d qubits and pairs; %s failed at %s", len(t.results.Tuned), len(targets), target, reason)
		}
	}
	return fmt.Sprintf("tuned %s in %d steps", wording.Clip(strings.Join(targets, ", "), 150), len(t.results.Steps))
}

func (t *tuneUpRun) apply(tx *store.Tx, update experiments.Calibration) error {
	change := revision{reason: "tune_up, record " + t.record.ID, update: func(current setup) (experiments.Calibration, error) {
		if !current.Device.Follows(t.device) {
			return update, refuse(codeConflict, "the device was reset during this tune-up, so nothing was applied: run it again")
		}
		return update, nil
	}}
	_, after, err := t.lab.revise(tx, simulatedDevice, t.record.Author, change)
	results := t.results
	results.AppliedVersion = after.version
	t.record.Results = mustEncode(results)
	return err
}
