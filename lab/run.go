package lab

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/pause"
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
	// memory is the most that the work needs at once, in bytes.
	memory int64
	// run computes in this process, and share by handing tasks to a site. A work
	// has either or both.
	run   func(ctx context.Context, progress func(float64)) (*outcome, error)
	share func(ctx context.Context, to site, progress func(float64)) (*outcome, error)
	// heavy work is worth sending to workers even while its caller waits.
	heavy bool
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
	if options.Background {
		return l.enqueue(ctx, r, w)
	}
	if options.Plot {
		callOf(ctx).plotted = r.ID
	}
	// A caller who waits is better served here than by workers that are not there.
	onCluster := w.heavy && l.canShare(w) && l.config.Cluster.Status().Problem == ""
	if l.tools[r.Tool].salvage != nil {
		if err := l.checkMemory(w, onCluster); err != nil {
			return l.abort(ctx, r, err)
		}
		if err := l.store.Enqueue(r, true); err != nil {
			return err
		}
	}
	return l.perform(ctx, r, w, onCluster)
}

// checkMemory refuses work that could never fit. Workers answer for their own memory.
func (l *Lab) checkMemory(w *work, onCluster bool) error {
	if onCluster {
		return nil
	}
	return l.memory.Check(w.memory)
}

func (l *Lab) prepare(r *store.Record) (_ *work, err error) {
	defer recoverInto(&err)
	tool := l.tools[r.Tool]
	if tool == nil || tool.prepare == nil {
		return nil, refuse(codeUnknownTool, "this version of qlab cannot run a record of the tool '%s'", r.Tool)
	}
	return tool.prepare(l, r)
}

// perform does a record's work, here or on the cluster, and stores the outcome.
// The record is new, or already this process's.
func (l *Lab) perform(ctx context.Context, r *store.Record, w *work, onCluster bool) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	tracker := l.track(ctx, r, cancel)
	out, err := l.attempt(ctx, w, onCluster, tracker)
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

func (l *Lab) attempt(ctx context.Context, w *work, onCluster bool, t *tracker) (_ *outcome, err error) {
	defer recoverInto(&err)
	here := localSite{l.memory, t, compute.Wide(w.memory)}
	switch {
	case onCluster:
		return w.share(ctx, newClusterSite(l.config.Cluster, t, here.wide), t.progress)
	case w.run == nil:
		return w.share(ctx, here, t.progress)
	}
	return here.admit(ctx, w.memory, func() (*outcome, error) { return w.run(ctx, t.progress) })
}

func slowToStore(out *outcome) bool {
	var size int64
	for _, a := range out.Arrays {
		size += a.Size()
	}
	return size > 64<<20
}

// abort stores a record as refused, failed or stopped, and returns the reason.
// At a shutdown, work from the queue goes back there instead.
func (l *Lab) abort(ctx context.Context, r *store.Record, cause error) error {
	if code := AsError(cause).Code; ctx.Err() != nil && (code == codeCancelled || code == codeInterrupted) {
		cause = context.Cause(ctx)
	}
	reason, err := AsError(cause), error(nil)
	if errors.Is(cause, errShutdown) && l.handBack(r) {
		reason.Message += "; it is queued again, and goes on when qlab serve or qlab mcp next runs"
	} else if fail(r, reason); !errors.Is(cause, store.ErrTaken) {
		err = l.finishFailed(context.WithoutCancel(ctx), r)
	}
	if err != nil && !errors.Is(err, store.ErrTaken) {
		return err
	}
	callOf(ctx).recorded = r.ID
	return reason
}

// finishFailed keeps trying for a record that others can see, since a full disk
// would otherwise leave it running for as long as this process lives.
func (l *Lab) finishFailed(ctx context.Context, r *store.Record) error {
	err := l.finish(ctx, r, l.salvage(ctx, r))
	if r.Seq == 0 || err == nil || errors.Is(err, store.ErrTaken) {
		return err
	}
	failed := *r
	l.busy.Go(func() {
		for err := err; err != nil && !errors.Is(err, store.ErrTaken) && pause.For(l.alive, 2*time.Second); {
			err = l.finish(l.alive, &failed, l.salvage(l.alive, &failed))
		}
	})
	return err
}

// salvage gives a record that ends early whatever results it has saved.
func (l *Lab) salvage(ctx context.Context, r *store.Record) *outcome {
	if tool := l.tools[r.Tool]; r.Seq != 0 && tool != nil && tool.salvage != nil {
		out, err := tool.salvage(l, ctx, r)
		if err == nil {
			r.Results = store.JSON(out.Results)
			return out
		} else if !errors.Is(err, store.ErrTaken) {
			warn(ctx, "keeping the finished part of "+r.ID, err)
		}
	}
	return &outcome{}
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
