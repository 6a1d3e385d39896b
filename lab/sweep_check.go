package lab

import (
	"context"
	"errors"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

// maxCheckTime is how long a background sweep's points are checked before the reply.
const maxCheckTime = time.Second

// checkSweep checks every point, and freezes their device time into the record.
// It is no part of prepare, so that it is done once. For a background sweep it
// stops after maxCheckTime, and the process that takes the sweep checks them all.
func (l *Lab) checkSweep(ctx context.Context, r *store.Record, grid *compute.Grid, background bool) error {
	task, _, err := l.sweepTask(r)
	if err != nil {
		return err
	}
	deadline, checking := time.Now().Add(maxCheckTime), ctx
	first, err := firstPoint(ctx, task, grid)
	if err != nil {
		return err
	}
	if l.checkSweepSpace(first, grid.Points) != nil {
		return nil // prepareSweep refuses it, so the other points do not matter
	}
	if background && first.DeviceSeconds == 0 {
		var cancel context.CancelFunc
		checking, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	seconds, err := compute.CheckSweep(checking, task, grid)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil
	}
	if err != nil || seconds == 0 {
		return err
	}
	var params sweepParams
	err = decode(r.Params, &params)
	params.DeviceSeconds = seconds
	r.Params = mustEncode(params)
	return err
}

func firstPoint(ctx context.Context, task compute.Task, grid *compute.Grid) (*compute.Job, error) {
	task.Points = grid.Slice(0, 1)
	return compute.Prepare(ctx, task)
}

// checkSweepSpace refuses a sweep whose statevectors alone would not fit on the disk.
func (l *Lab) checkSweepSpace(first *compute.Job, points int) error {
	if first.Stored == 0 {
		return nil
	}
	return l.store.CheckSpace("storing this sweep's statevectors", first.Stored*int64(points), max(first.Stored, 2<<20))
}

// checkQueuedSweep checks every point, unless a saved one shows that this was done.
func (l *Lab) checkQueuedSweep(ctx context.Context, r *store.Record, task compute.Task, grid *compute.Grid) error {
	saved, err := l.store.Parts(ctx, r.Seq)
	if err != nil || len(saved) > 0 {
		return err
	}
	_, err = compute.CheckSweep(ctx, task, grid)
	return err
}
