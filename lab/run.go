package lab

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

// runOptions are the arguments of every tool that runs something.
type runOptions struct {
	Seed *int64 `json:"seed" min:"0" max:"9007199254740991" help:"Makes the run repeatable. The record keeps the seed either way."`
	deliveryOptions
}

// deliveryOptions say how a run is labelled and answered, and never change its results.
type deliveryOptions struct {
	labels
	Plot       bool `json:"plot" help:"Add a PNG of the result."`
	Background bool `json:"background" help:"Reply at once with status queued; qca_history_show then gives progress and results."`
}

// A work computes a frozen record's results.
type work struct {
	// memory is the most that run will need, in bytes.
	memory int64
	run    func(ctx context.Context, progress func(float64)) (*outcome, error)
}

// An outcome is a result, and anything else that must commit with its record.
type outcome struct {
	compute.Result
	// also may change the record's results, and may run more than once.
	also func(*store.Tx) error
}

// instant is the work of a result that is already known.
func instant(result compute.Result) *work {
	return &work{run: func(context.Context, func(float64)) (*outcome, error) { return &outcome{Result: result}, nil }}
}

// run takes a new, frozen record to its end, or to the queue. It is stored
// whatever happens, and an error is its refusal or failure.
func (l *Lab) run(ctx context.Context, r *store.Record, options deliveryOptions) error {
	given := labels{r.Notes, r.Tags}
	if err := given.check(); err != nil {
		return err
	}
	r.Tags = given.Tags
	w, err := l.prepare(r)
	if err != nil {
		return l.abort(ctx, r, err)
	}
	if options.Plot {
		callOf(ctx).plotted = r.ID
	}
	return l.perform(ctx, r, w)
}

func (l *Lab) prepare(r *store.Record) (_ *work, err error) {
	defer recoverInto(&err)
	tool := l.tools[r.Tool]
	if tool == nil || tool.prepare == nil {
		return nil, refuse(codeUnknownTool, "this version of qlab cannot run a record of the tool '%s'", r.Tool)
	}
	return tool.prepare(l, r)
}

// perform does a record's work and stores the outcome. The record is new, or
// already running in this process.
func (l *Lab) perform(ctx context.Context, r *store.Record, w *work) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	tracker := l.track(ctx, r, cancel)
	out, err := attempt(ctx, w, tracker.progress)
	tracker.stop()
	if err != nil {
		return l.abort(ctx, r, err)
	}
	if out.Free != nil {
		defer out.Free()
	}
	if r.Seq == 0 && slowToStore(out) {
		if err := l.store.Begin(r); err != nil {
			return err
		}
	}
	r.Status, r.Progress, r.Summary, r.Results = store.Success, 1, out.Summary, store.JSON(out.Results)
	if out.Failed {
		r.Status = store.Failed
	}
	if err := l.finish(ctx, r, out); err != nil {
		return l.abort(ctx, r, err)
	}
	return nil
}

func attempt(ctx context.Context, w *work, progress func(float64)) (_ *outcome, err error) {
	defer recoverInto(&err)
	return w.run(ctx, progress)
}

func slowToStore(out *outcome) bool {
	var size int64
	for _, a := range out.Arrays {
		size += a.Size()
	}
	return size > 64<<20
}

// abort stores a record as refused, failed or stopped, and returns the reason.
func (l *Lab) abort(ctx context.Context, r *store.Record, cause error) error {
	if ctx.Err() != nil && errors.Is(cause, ctx.Err()) {
		cause = context.Cause(ctx)
	}
	reason := AsError(cause)
	fail(r, reason)
	if err := l.finish(ctx, r, &outcome{}); err != nil && !errors.Is(err, store.ErrTaken) {
		return err
	}
	callOf(ctx).recorded = r.ID
	return reason
}

func (l *Lab) finish(ctx context.Context, r *store.Record, out *outcome) error {
	summary, _, _ := strings.Cut(r.Summary, "\n")
	r.Summary = compute.Clip(summary, 200)
	if err := l.store.Finish(ctx, r, out.Arrays, out.also); err != nil {
		return err
	}
	callOf(ctx).recorded = r.ID
	return nil
}

// task is the part of a record that compute needs.
func (l *Lab) task(r *store.Record) compute.Task {
	task := compute.Task{
		Source: r.Source, Params: json.RawMessage(r.Params), Seed: uint64(*r.Seed),
		Setup: json.RawMessage(r.Setup), MaxQubits: l.config.MaxQubits,
	}
	if r.Kind == kindExperiment {
		task.Experiment = r.Type
	}
	return task
}

// prepareTask prepares a record that is a single circuit or experiment.
func (l *Lab) prepareTask(r *store.Record) (*work, error) {
	job, err := compute.Prepare(l.task(r))
	if err != nil {
		return nil, err
	}
	return &work{memory: job.Memory, run: func(ctx context.Context, progress func(float64)) (*outcome, error) {
		result, err := job.Run(ctx, progress)
		if err != nil {
			return nil, err
		}
		return &outcome{Result: *result}, nil
	}}, nil
}
