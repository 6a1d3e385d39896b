package lab

import (
	"context"
	"errors"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/pause"
)

// maxOutage is how long a caller's task waits for a cluster that cannot take work.
const maxOutage = 2 * time.Second

var errNoWorkers = errors.New("the cluster cannot take work")

// A fallbackExecutor serves a caller who waits. It runs tasks on the cluster, and
// in this process whenever the cluster has lost its workers or its connection.
type fallbackExecutor struct {
	cluster *clusterExecutor
	local   localExecutor
	// slots keeps a large cluster's tasks from all starting here at once.
	slots chan struct{}
}

func newFallbackExecutor(cluster *clusterExecutor, local localExecutor) fallbackExecutor {
	return fallbackExecutor{cluster, local, make(chan struct{}, local.width())}
}

func (e fallbackExecutor) run(ctx context.Context, task compute.Task, progress func(float64)) (*runResult, error) {
	if e.cluster.Status().Problem == "" {
		out, err := e.runOnCluster(ctx, task, progress)
		if !errors.Is(err, errNoWorkers) {
			return out, err
		}
	}
	select {
	case e.slots <- struct{}{}:
		defer func() { <-e.slots }()
		return e.local.run(ctx, task, progress)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e fallbackExecutor) runOnCluster(ctx context.Context, task compute.Task, progress func(float64)) (*runResult, error) {
	// A result's arrays are still read under this context, so Free ends it.
	ctx, cancel := context.WithCancelCause(ctx)
	watching, stopWatching := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for lastUp := time.Now(); pause.For(watching, pollInterval); {
			if e.cluster.Status().Problem == "" {
				lastUp = time.Now()
			} else if time.Since(lastUp) > maxOutage {
				cancel(errNoWorkers)
			}
		}
	}()
	out, err := e.cluster.run(ctx, task, progress)
	stopWatching()
	<-stopped
	if err == nil {
		out.Free = chain(out.Free, func() { cancel(nil) })
	}
	if errors.Is(context.Cause(ctx), errNoWorkers) {
		if err == nil {
			out.Free()
		}
		return nil, errNoWorkers
	}
	if err != nil {
		cancel(nil)
	}
	return out, err
}

func (e fallbackExecutor) width() int {
	if e.cluster.Status().Problem != "" {
		return e.local.width()
	}
	return e.cluster.width()
}

// chain calls first, unless that is nil, and then second.
func chain(first, second func()) func() {
	return func() {
		if first != nil {
			first()
		}
		second()
	}
}
