package lab

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/sweep"
)

const sweepTool = "run_sweep"

type sweepArgs struct {
	Tool      string           `json:"tool" required:"true" enum:"run_circuit,qca_run_dry_run" help:"The tool to run at each point."`
	Arguments map[string]any   `json:"arguments" required:"true" help:"That tool's arguments, without what is swept."`
	Sweep     map[string][]any `json:"sweep" help:"Values by name: {\"theta\": [0, 0.5, 1]}. An item {\"start\": 0, \"stop\": 1, \"points\": 101} stands for evenly spaced values. Every combination is run, up to 100,000."`
	Zip       bool             `json:"zip" help:"Pair the lists in sweep item by item."`
	Points    []map[string]any `json:"points" max:"100000" help:"A list of {NAME: value}, in place of sweep."`
	Limit     *int             `json:"limit" min:"0" help:"Most rows in the reply. By default as many as fit in 20 KB. The record keeps everything."`
	runOptions
}

// sweepParams is the params of a sweep's record.
type sweepParams struct {
	Tool           string `json:"tool"`
	ExperimentName string `json:"experiment_name,omitempty"`
	// Arguments are the params of a circuit's record, or an experiment's as given:
	// its defaults may differ from point to point.
	Arguments json.RawMessage  `json:"arguments"`
	Sweep     map[string][]any `json:"sweep"`
	// Zip is set for a list of points.
	Zip bool `json:"zip,omitempty"`
	// DeviceSeconds is the time that all the points take on a realistic device.
	DeviceSeconds float64 `json:"device_seconds,omitempty"`
}

func (l *Lab) runSweep(ctx context.Context, args sweepArgs) (*SweepReply, error) {
	grid, err := args.grid()
	if err != nil {
		return nil, err
	}
	r, err := l.freezeSweep(ctx, &args)
	if err != nil {
		return nil, err
	}
	err = l.checkSweep(ctx, r, grid, args.Background)
	if err == nil {
		err = l.run(ctx, r, args.deliveryOptions)
	}
	if err != nil {
		return nil, err
	}
	return l.sweepReply(context.WithoutCancel(ctx), r, grid.Points, limited{args.Limit})
}

// grid also turns a list of points into lists to zip, which is how a record keeps them.
func (args *sweepArgs) grid() (_ *compute.Grid, err error) {
	if len(args.Points) > 0 {
		if len(args.Sweep) > 0 {
			return nil, refuse(codeInvalidArgument, "give one of sweep and points")
		}
		args.Zip = true
		args.Sweep, err = compute.Transpose(args.Points)
	}
	if err != nil {
		return nil, err
	}
	return newGrid(args.Sweep, args.Zip)
}

func newGrid(axes map[string][]any, zip bool) (*compute.Grid, error) {
	if zip {
		return compute.NewList(axes)
	}
	return compute.NewGrid(axes)
}

// freezeSweep makes the record of a sweep from that of the call which it repeats.
func (l *Lab) freezeSweep(ctx context.Context, args *sweepArgs) (*store.Record, error) {
	freeze := l.freezeSweptCircuit
	if args.Tool == dryRunTool {
		freeze = l.freezeSweptExperiment
	}
	params := sweepParams{Tool: args.Tool, Sweep: args.Sweep, Zip: args.Zip}
	single, err := freeze(ctx, args)
	if err != nil {
		return nil, err
	}
	params.Arguments = json.RawMessage(single.Params)
	if args.Tool == dryRunTool {
		params.ExperimentName = single.Type
	}
	r := l.newRecord(ctx, "sweep", cmp.Or(params.ExperimentName, single.Target), args.labels)
	r.Source, r.Params, r.Seed = single.Source, mustEncode(params), single.Seed
	r.Setup, r.CalibrationVersion = single.Setup, single.CalibrationVersion
	return r, nil
}

func (l *Lab) freezeSweptCircuit(ctx context.Context, args *sweepArgs) (*store.Record, error) {
	var inner runCircuitArgs
	if err := args.decodeInner(&inner, &inner.runOptions); err != nil {
		return nil, err
	}
	return l.freezeCircuit(ctx, inner)
}

func (l *Lab) freezeSweptExperiment(ctx context.Context, args *sweepArgs) (*store.Record, error) {
	var inner dryRunArgs
	if err := args.decodeInner(&inner, &inner.runOptions); err != nil {
		return nil, err
	}
	inner, _, err := l.rehearsal(ctx, inner)
	if err != nil {
		return nil, err
	}
	current, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	r, err := l.freezeExperiment(ctx, current, inner)
	if err == nil {
		r.Params = mustEncode(inner.Params)
	}
	return r, err
}

// decodeInner reads the swept tool's arguments. A seed, a label or the like that
// is given there counts as the sweep's, unless the sweep has its own.
func (args *sweepArgs) decodeInner(inner any, options *runOptions) error {
	if err := schema.Decode(args.Arguments, inner); err != nil {
		refusal := AsError(err)
		refusal.Message = "in the arguments of " + args.Tool + ": " + refusal.Message
		return refusal
	}
	options.Seed, args.Notes = cmp.Or(args.Seed, options.Seed), cmp.Or(args.Notes, options.Notes)
	args.Tags = append(args.Tags, options.Tags...)
	args.Plot, args.Background = args.Plot || options.Plot, args.Background || options.Background
	return nil
}

// sweepTask is what all the batches of a sweep's record share.
func (l *Lab) sweepTask(r *store.Record) (compute.Task, *compute.Grid, error) {
	var params sweepParams
	if err := decode(r.Params, &params); err != nil {
		return compute.Task{}, nil, err
	}
	task := l.task(r)
	task.Experiment, task.Params = params.ExperimentName, params.Arguments
	grid, err := newGrid(params.Sweep, params.Zip)
	if err == nil {
		task.PointSeconds = params.DeviceSeconds / float64(grid.Points)
	}
	return task, grid, err
}

func (l *Lab) prepareSweep(ctx context.Context, r *store.Record) (*job, error) {
	task, grid, err := l.sweepTask(r)
	if err != nil {
		return nil, err
	}
	fromQueue := r.Seq != 0
	sample, err := firstPoint(ctx, task, grid)
	if err == nil && !fromQueue {
		err = l.checkSweepSpace(sample, grid.Points)
	}
	if err != nil {
		return nil, err
	}
	j := &job{memory: sample.Memory, deviceSeconds: task.PointSeconds * float64(grid.Points), heavy: true}
	j.distribute = func(ctx context.Context, to executor, progress func(float64)) (*runResult, error) {
		if fromQueue {
			if err := l.checkQueuedSweep(ctx, r, task, grid); err != nil {
				return nil, err
			}
		}
		runner := &sweep.Runner{
			Store: l.store, Seq: r.Seq, Task: task, Grid: grid, Width: to.width, Progress: progress, Recover: recoverInto,
			Compute: func(ctx context.Context, task compute.Task, progress func(float64)) (*compute.Result, error) {
				out, err := to.run(ctx, task, progress)
				if err != nil {
					return nil, err
				}
				return &out.Result, nil
			},
			Explain: func(err error) (code, message string) { return AsError(err).Code, AsError(err).Message },
		}
		if err := runner.Run(ctx); err != nil {
			return nil, err
		}
		return l.tabulate(ctx, r)
	}
	return j, nil
}

// tabulate makes the results of a sweep from the points that it has saved.
func (l *Lab) tabulate(ctx context.Context, r *store.Record) (*runResult, error) {
	task, grid, err := l.sweepTask(r)
	if err != nil {
		return nil, err
	}
	spans, err := l.store.Parts(ctx, r.Seq)
	if err != nil {
		return nil, err
	}
	parts := make([]compute.SavedPart, len(spans))
	for i, span := range spans {
		parts[i] = compute.SavedPart{
			First: span.First, Count: span.Count,
			Load:   func() ([]byte, error) { return l.store.Part(ctx, r.Seq, span) },
			Delete: func() error { return l.store.DeletePart(r, span) },
		}
	}
	out, err := resultOf(compute.Tabulate(task, grid, parts))
	if err == nil && l.store.CheckSpace("the result", out.arraySize(), 32<<20) != nil {
		if largest := compute.DeleteParts(&out.Result); largest != nil {
			largest.Data = store.Destructive{Reader: largest.Data}
		}
	}
	return out, err
}
