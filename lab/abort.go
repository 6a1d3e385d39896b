package lab

import (
	"context"
	"errors"
	"time"

	"github.com/qlab/qlab/lab/internal/pause"
	"github.com/qlab/qlab/lab/internal/store"
)

// abort stores a record as refused, failed or stopped, and returns the reason. Work
// from the queue goes back there instead, at a shutdown or when it was preempted.
func (l *Lab) abort(ctx context.Context, r *store.Record, cause error) error {
	cause = stopReason(ctx, cause)
	reason := AsError(cause)
	ctx = context.WithoutCancel(ctx)
	if l.requeue(ctx, r, cause) {
		reason.Message += "; it is queued again, and goes on when qlab serve or qlab mcp next runs"
	} else {
		fail(r, reason)
		err := cause
		if !errors.Is(cause, store.ErrTaken) {
			err = l.finishFailed(ctx, r)
		}
		if errors.Is(err, store.ErrTaken) {
			l.awaitEnd(r.ID)
		} else if err != nil {
			return err
		}
	}
	callOf(ctx).recorded = r.ID
	return reason
}

// awaitEnd gives whoever cancelled a record a moment to store that, so that the
// run's own caller does not find it still running.
func (l *Lab) awaitEnd(id string) {
	ctx, cancel := context.WithTimeout(l.alive, 5*time.Second)
	defer cancel()
	for {
		h, err := l.store.Header(ctx, id)
		if err != nil || h.Finished() || !pause.For(ctx, 20*time.Millisecond) {
			return
		}
	}
}

// finishFailed keeps trying for a record that others can see, since a failing disk
// would otherwise leave it running for as long as this process lives.
func (l *Lab) finishFailed(ctx context.Context, r *store.Record) error {
	err := l.finishWithPartialResult(ctx, r)
	if r.Seq == 0 || err == nil || errors.Is(err, store.ErrTaken) {
		return err
	}
	failed := *r
	l.busy.Go(func() {
		for err := err; err != nil && !errors.Is(err, store.ErrTaken) && pause.For(l.alive, 2*time.Second); {
			err = l.finish(l.alive, &failed, &runResult{})
		}
	})
	return err
}

// finishWithPartialResult gives a record that ends early whatever results it has
// saved. If they cannot be stored, the record ends without them and says so.
func (l *Lab) finishWithPartialResult(ctx context.Context, r *store.Record) error {
	if tool := l.tools[r.Tool]; r.Seq != 0 && tool != nil && tool.partialResult != nil {
		results := r.Results
		out, err := tool.partialResult(l, ctx, r)
		if err == nil {
			r.Results = store.JSON(out.Results)
			err = l.finish(ctx, r, out)
		}
		if err == nil || errors.Is(err, store.ErrTaken) {
			return err
		}
		r.Results = results
		r.Error += "; its finished points could not be kept: " + err.Error()
	}
	return l.finish(ctx, r, &runResult{})
}
