package lab

import (
	"context"
	"errors"
	"time"

	"github.com/qlab/qlab/lab/internal/pause"
	"github.com/qlab/qlab/lab/internal/store"
)

func jobTools() []Tool {
	return []Tool{{
		Name: sweepTool, Title: "Run a sweep", kind: kindWorkflow,
		Description: "Run a circuit over values of its inputs, or an experiment over values of its params, as one record. " +
			"Its arrays have a row for each point; in a grid the last name varies fastest. " +
			"A point that fails is marked in point_status, and the rest go on. Use background for long sweeps.",
		method: typed((*Lab).runSweep), prepare: (*Lab).prepareSweep, partialResult: (*Lab).tabulate,
	}, {
		Name: "cancel_run", Title: "Cancel a run", Destructive: true, Idempotent: true,
		Description: "Cancel a queued or running record, whichever process has it. A sweep keeps the points that it has finished. " +
			"A record that has already ended stays as it is.",
		method: typed((*Lab).cancelRun),
	}}
}

func (l *Lab) cancelRun(ctx context.Context, args recordID) (*Receipt, error) {
	r, err := l.record(ctx, args.ExperimentID)
	if err != nil {
		return nil, err
	}
	if r.Finished() {
		receipt := l.receipt(r)
		receipt.Note = "it had already ended, so nothing changed"
		return &receipt, nil
	}
	// Taking the record over stops its work at once, before its points are gathered.
	err = l.store.TakeOver(r)
	if errors.Is(err, store.ErrTaken) {
		if !pause.For(ctx, 20*time.Millisecond) {
			return nil, ctx.Err()
		}
		return l.cancelRun(ctx, args) // it has ended, or another caller is cancelling it
	}
	if err != nil {
		return nil, err
	}
	fail(r, AsError(context.Canceled))
	message := r.Error
	err = l.finishFailed(context.WithoutCancel(ctx), r)
	receipt := l.receipt(r)
	if r.Error != message {
		receipt.Note = r.Error
	}
	return &receipt, err
}
