package lab

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

const dryRunTool = "qca_run_dry_run"

type experimentList struct {
	Experiments []experimentEntry `json:"experiments"`
	// Problems are the files of the operator's folder that cannot be used.
	Problems []script.Problem `json:"problems,omitempty"`
}

type experimentEntry struct {
	Name           string `json:"name"`
	Description    string `json:"description"`
	ParameterCount int    `json:"parameter_count"`
	// Source is "built-in" or a script's file. Fit names the built-in experiment
	// that rehearses a script and fits its data.
	Source string `json:"source"`
	Fit    string `json:"fit,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
}

// listExperiments puts a script in the place of the built-in experiment of its name.
func (l *Lab) listExperiments(ctx context.Context, _ noArguments) (*experimentList, error) {
	found := l.scriptCatalogue(ctx)
	list := experimentList{Problems: found.Problems}
	for _, s := range experiments.Catalogue() {
		list.Experiments = append(list.Experiments, experimentEntry{Name: s.Name, Description: s.Description, ParameterCount: len(s.Parameters), Source: "built-in"})
	}
	for _, s := range found.Scripts {
		entry := experimentEntry{s.Name, wording.Clip(s.Description, 300), len(s.Parameters), s.File, s.Fit, s.Digest()}
		if i := slices.IndexFunc(list.Experiments, func(e experimentEntry) bool { return e.Name == s.Name }); i >= 0 {
			list.Experiments[i] = entry
		} else {
			list.Experiments = append(list.Experiments, entry)
		}
	}
	return &list, nil
}

type experimentName struct {
	ExperimentName string `json:"experiment_name" required:"true" help:"A name from qca_list_experiments."`
}

func (l *Lab) experimentSchema(ctx context.Context, args experimentName) (*experiments.Schema, error) {
	found, _, err := l.findExperiment(ctx, args.ExperimentName)
	return &found, err
}

func lookupExperiment(name string) (experiments.Schema, error) {
	if found, ok := experiments.Lookup(strings.ToLower(strings.TrimSpace(name))); ok {
		return found, nil
	}
	var known []string
	for _, s := range experiments.Catalogue() {
		known = append(known, s.Name)
	}
	return experiments.Schema{}, refuse(codeUnknownExperiment, "experiment '%.60s' not found%s", name, schema.Suggest(name, known))
}

type validateParamsArgs struct {
	experimentName
	Params map[string]any `json:"params" help:"Parameter values by name, as qca_get_schema describes them."`
	labels
}

type paramsVerdict struct {
	IsValid  bool                  `json:"is_valid"`
	Errors   []experiments.Problem `json:"errors"`
	Warnings []experiments.Problem `json:"warnings"`
	Params   map[string]any        `json:"params"`
	// DeviceSeconds is how long the run would take on a realistic device.
	DeviceSeconds float64 `json:"device_seconds,omitempty"`
}

type validateParamsReply struct {
	Receipt
	paramsVerdict
}

func (l *Lab) validateParams(ctx context.Context, args validateParamsArgs) (*validateParamsReply, error) {
	experiment, s, err := l.findExperiment(ctx, args.ExperimentName)
	if err != nil {
		return nil, err
	}
	current, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	r := l.newRecord(ctx, experiment.Name, current.Validate(experiment.Name, args.Params).Target, args.labels)
	r.Params = mustEncode(args.Params)
	if s == nil {
		current.freeze(r)
	} else {
		r.Target = wording.Clip(s.Validate(args.Params).Target, 60)
		r.Setup = string(mustEncode(scriptSetup{Script: &frozenScript{Script: script.Script{Schema: s.Schema}}}))
	}
	if err := l.run(ctx, r, deliveryOptions{}); err != nil {
		return nil, err
	}
	reply := &validateParamsReply{Receipt: l.receipt(r)}
	return reply, decode(r.Results, &reply.paramsVerdict)
}

func (*Lab) prepareParamsCheck(_ context.Context, r *store.Record) (*job, error) {
	frozen, err := frozenScriptOf(r)
	if err != nil {
		return nil, err
	}
	var params map[string]any
	if err := decode(r.Params, &params); err != nil {
		return nil, err
	}
	checked := frozen.Validate(r.Type, params)
	if frozen.Script != nil {
		checked = frozen.Script.Validate(params)
	}
	verdict := &paramsVerdict{len(checked.Errors) == 0, checked.Errors, checked.Warnings, checked.Params, checked.DeviceSeconds}
	summary := "valid"
	if !verdict.IsValid {
		summary = "invalid: " + compute.Problems(checked.Errors)
	} else if len(checked.Warnings) > 0 {
		summary = "valid, but " + compute.Problems(checked.Warnings)
	}
	schema.Fill(verdict)
	return finishedJob(compute.Result{Summary: summary, Failed: !verdict.IsValid, Results: mustEncode(verdict)}), nil
}

type dryRunArgs struct {
	experimentName
	Params map[string]any `json:"params" help:"Parameter values by name, as qca_get_schema describes them. All have defaults."`
	runOptions
	ignoredLimit
}

// ExperimentReply is the reply of qca_run_dry_run, fit_data and run_experiment.
// A run that is queued or awaits approval has no results yet.
type ExperimentReply struct {
	Receipt
	ExperimentName string                          `json:"experiment_name"`
	Params         json.RawMessage                 `json:"params"`
	Seed           *int64                          `json:"seed,omitempty"`
	Results        map[string]experiments.Estimate `json:"results,omitzero"`
	Fit            *experiments.Verdict            `json:"fit,omitempty"`
	Warnings       []experiments.Problem           `json:"warnings,omitempty"`
	Arrays         []string                        `json:"arrays,omitempty"`
	// DeviceSeconds is how long the run takes on a realistic device.
	DeviceSeconds float64 `json:"device_seconds,omitempty"`
}

func (l *Lab) dryRun(ctx context.Context, args dryRunArgs) (*ExperimentReply, error) {
	args, warnings, err := l.rehearsal(ctx, args)
	if err != nil {
		return nil, err
	}
	current, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	r, err := l.freezeExperiment(ctx, current, args)
	if err != nil {
		return nil, err
	}
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	reply, err := l.experimentReply(ctx, r)
	if err == nil {
		reply.DeviceSeconds = current.Validate(r.Type, args.Params).DeviceSeconds
		reply.Warnings = append(warnings, reply.Warnings...)
	}
	return reply, err
}

// freezeExperiment makes the record of a dry run under a setup. Invalid
// parameters are frozen as they came, to be refused when the record is prepared.
func (l *Lab) freezeExperiment(ctx context.Context, under setup, args dryRunArgs) (*store.Record, error) {
	experiment, err := lookupExperiment(args.ExperimentName)
	if err != nil {
		return nil, err
	}
	checked := under.Validate(experiment.Name, args.Params)
	r := l.newRecordOf(ctx, dryRunTool, experiment.Name, checked.Target, args.labels)
	r.Params = mustEncode(args.Params)
	if len(checked.Errors) == 0 {
		r.Params = mustEncode(checked.Params)
	}
	under.freeze(r)
	r.Seed = args.Seed
	if r.Seed == nil {
		// The same request on the same device then gives the same data.
		sum := sha256.Sum256(mustEncode([]any{r.Type, json.RawMessage(r.Params), under.Device.Hours}))
		r.Seed = new(int64(binary.LittleEndian.Uint64(sum[:]) >> 11))
	}
	return r, nil
}

func (l *Lab) experimentReply(ctx context.Context, r *store.Record) (*ExperimentReply, error) {
	reply := &ExperimentReply{Receipt: l.receipt(r), ExperimentName: r.Type, Params: json.RawMessage(r.Params), Seed: r.Seed}
	if !r.Finished() {
		return reply, nil
	}
	var results compute.ExperimentResults
	if err := json.Unmarshal(r.Results, &results); err != nil {
		return nil, err
	}
	reply.Results, reply.Fit, reply.Warnings = results.Estimates, results.Verdict(), results.Warnings
	arrays, err := l.store.Arrays(context.WithoutCancel(ctx), r.Seq)
	for _, a := range arrays {
		reply.Arrays = append(reply.Arrays, a.Name)
	}
	return reply, err
}
