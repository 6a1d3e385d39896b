package lab

import (
	"context"
	"errors"

	"github.com/qlab/qlab/lab/internal/store"
)

func jobTools() []Tool {
	return []Tool{{
		Name: sweepTool, Title: "Run a sweep", kind: kindWorkflow,
		Description: "Run a circuit over a grid of its inputs, or an experiment over a grid of its params, as one record. " +
			"Every point is checked before any runs. The record's arrays have a row for each point, ordered by the swept names " +
			"with the last varying fastest: the swept values, point_status, seeds, and expectations and counts or the fitted values. " +
			"A point that fails is marked and the rest go on. Use background for a sweep that may take more than a minute.",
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
	fail(r, AsError(context.Canceled))
	ctx = context.WithoutCancel(ctx)
	err = l.store.Overrule(ctx, r, l.partialResult(ctx, r).Arrays)
	if errors.Is(err, store.ErrTaken) {
		return l.cancelRun(ctx, args) // it ended meanwhile
	}
	return new(l.receipt(r)), err
}
