package lab

import (
	"cmp"
	"context"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// runOptions are the arguments of every tool that runs something.
type runOptions struct {
	Seed *int64 `json:"seed" min:"0" max:"9007199254740991" help:"Makes the run repeatable."`
	deliveryOptions
}

// deliveryOptions say how a run is labelled and answered, and never change its results.
type deliveryOptions struct {
	labels
	Plot       bool `json:"plot" help:"Add a PNG of the result."`
	Background bool `json:"background" help:"Reply at once; follow with qca_history_show."`
}

// A job computes a frozen record's results. The stages of one computation are a
// record, its job, the tasks that the job hands to an executor, and its result.
type job struct {
	// memory is the most that the job needs at once, in bytes.
	memory int64
	// deviceSeconds is the time that it takes on a realistic device.
	deviceSeconds float64
	// run computes in this process, and distribute hands tasks to an executor. A job
	// has either or both.
	run        func(ctx context.Context, progress func(float64)) (*runResult, error)
	distribute func(ctx context.Context, to executor, progress func(float64)) (*runResult, error)
	// A heavy job is worth sending to workers even while its caller waits.
	heavy bool
}

// A runResult is a result, and anything else that must commit with its record.
type runResult struct {
	compute.Result
	// commit runs in the record's transaction. It may change the record's results,
	// and may run more than once.
	commit func(*store.Tx) error
}

// finishedJob is the job of a result that is already known.
func finishedJob(result compute.Result) *job {
	return &job{run: func(context.Context, func(float64)) (*runResult, error) { return &runResult{Result: result}, nil }}
}

// run takes a new, frozen record to its end, or to the queue. It is stored
// whatever happens, and an error is its refusal or failure.
func (l *Lab) run(ctx context.Context, r *store.Record, options deliveryOptions) error {
	given := labels{r.Notes, r.Tags}
	if err := given.check(); err != nil {
		return err
	}
	r.Tags = given.Tags
	j, err := l.prepare(ctx, r)
	if err == nil && r.ParentID == "" { // a workflow spends the time of its steps
		err = l.spendDeviceTime(r, j.deviceSeconds)
	}
	if err != nil {
		return l.abort(ctx, r, err)
	}
	if options.Background {
		return l.enqueue(ctx, r, j)
	}
	if options.Plot {
		callOf(ctx).plotted = r.ID
	}
	// A caller who waits gets a local run when the cluster has no workers.
	onCluster := j.heavy && l.canDistribute(j) && l.config.Cluster.Status().Problem == ""
	if l.tools[r.Tool].partialResult != nil {
		if err := l.checkMemory(j, onCluster); err != nil {
			return l.abort(ctx, r, err)
		}
		if err := l.store.Enqueue(r, true); err != nil {
			return l.abort(ctx, r, err)
		}
	}
	return l.execute(ctx, r, j, onCluster)
}

// checkMemory refuses work that could never fit. Workers check their own memory.
func (l *Lab) checkMemory(j *job, onCluster bool) error {
	if onCluster {
		return nil
	}
	return l.memory.Check(j.memory)
}

func (l *Lab) prepare(ctx context.Context, r *store.Record) (_ *job, err error) {
	defer recoverInto(&err)
	tool := l.tools[r.Tool]
	if tool == nil || tool.prepare == nil {
		return nil, refuse(codeUnknownTool, "this version of qlab cannot run a record of the tool '%s'", r.Tool)
	}
	return tool.prepare(l, ctx, r)
}

// execute runs a record's job, here or on the cluster, and stores the result.
// The record is new, or already this process's.
func (l *Lab) execute(ctx context.Context, r *store.Record, j *job, onCluster bool) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	tracker := l.track(ctx, r, cancel)
	out, err := l.runJob(ctx, j, onCluster, tracker)
	tracker.stop()
	if err != nil {
		return l.abort(ctx, r, err)
	}
	if out.Free != nil {
		defer out.Free()
	}
	if r.Seq == 0 && out.arraySize() > maxQuickResult {
		if err := l.store.Begin(r); err != nil {
			return l.abort(ctx, r, err)
		}
	}
	r.Status, r.Progress, r.Summary, r.Results = store.Success, 1, out.Summary, store.JSON(out.Results)
	r.Target = cmp.Or(out.Target, r.Target)
	if out.Failed {
		r.Status = store.Failed
	}
	if err := l.finish(ctx, r, out); err != nil {
		r.Results = nil // they describe arrays that were not stored
		return l.abort(ctx, r, err)
	}
	return nil
}

func (l *Lab) runJob(ctx context.Context, j *job, onCluster bool, t *tracker) (_ *runResult, err error) {
	defer recoverInto(&err)
	here := localExecutor{l.memory, t, compute.Wide(j.memory)}
	switch {
	case onCluster:
		cluster := newClusterExecutor(l.config.Cluster, t, here.wide)
		if callOf(ctx).fromQueue.IsZero() {
			return j.distribute(ctx, newFallbackExecutor(cluster, here), t.progress)
		}
		return j.distribute(ctx, cluster, t.progress)
	case j.run == nil:
		return j.distribute(ctx, here, t.progress)
	}
	return here.admit(ctx, j.memory, func() (*runResult, error) { return j.run(ctx, t.progress) })
}

// A result over maxQuickResult takes long enough to store that its record should show meanwhile.
const maxQuickResult = 64 << 20

func (out *runResult) arraySize() (size int64) {
	for _, a := range out.Arrays {
		size += a.Size()
	}
	return size
}

func (l *Lab) finish(ctx context.Context, r *store.Record, out *runResult) error {
	summary, _, _ := strings.Cut(r.Summary, "\n")
	r.Summary = wording.Clip(summary, 200)
	excerptIfRefused(r)
	if err := l.store.Finish(ctx, r, out.Arrays, out.commit); err != nil {
		return err
	}
	callOf(ctx).recorded = r.ID
	return nil
}
