package lab

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/qlab/qlab/lab/internal/store"
)

const (
	pollInterval = 250 * time.Millisecond
	// maxCrashes stops a record that crashes its process from being tried for ever.
	maxCrashes = 3
	// maxClusterRecords is how many records a cluster works on together.
	maxClusterRecords = 64
)

// enqueue leaves a checked record to whichever process runs the queue.
func (l *Lab) enqueue(ctx context.Context, r *store.Record, j *job) error {
	if err := l.checkMemory(j, j.distribute != nil && l.store.HasRole(store.Dispatcher)); err != nil {
		return l.abort(ctx, r, err)
	}
	if err := l.store.Enqueue(r, false); err != nil {
		return l.abort(ctx, r, err)
	}
	callOf(ctx).recorded = r.ID
	select {
	case l.queued <- struct{}{}:
	default:
	}
	return nil
}

func (l *Lab) startQueue() {
	warn(l.alive, "announcing that this process runs the queue", l.store.AcquireRole(store.Runner))
	warn(l.alive, "updating queued records", l.store.UpdateWaiting(l.alive))
	slots := max(4, runtime.GOMAXPROCS(0))
	if l.config.Cluster != nil {
		warn(l.alive, "announcing that this process has workers", l.store.AcquireRole(store.Dispatcher))
		slots = maxClusterRecords
	}
	l.busy.Go(func() { l.schedule(slots) })
}

// resume takes a claimed record to its end. How that went is in the record.
func (l *Lab) resume(ctx context.Context, claimed store.Claimed) {
	r := claimed.Record
	ctx, stop := l.limitTime(context.WithValue(ctx, callKey{}, &call{Request: Request{Client: r.Client}, tool: l.tools[r.Tool], fromQueue: time.Now()}))
	defer stop()
	var j *job
	err := claimed.Damage
	if claimed.Crashes >= maxCrashes {
		err = refuse(codeInterrupted, "%d processes in a row died while running this, so it was given up: history_replay tries again", claimed.Crashes)
	}
	if err == nil {
		j, err = l.prepare(ctx, r)
	}
	if err != nil {
		err = l.abort(ctx, r, err)
	} else {
		err = l.execute(ctx, r, j, l.canDistribute(j))
	}
	if err != nil && AsError(err).Code == codeStorage {
		warn(ctx, "storing the record "+r.ID, err)
	}
}

// requeue reports whether r was work from the queue that cause sends back there.
func (l *Lab) requeue(ctx context.Context, r *store.Record, cause error) bool {
	var ran time.Duration
	switch {
	case r.Seq != 0 && errors.Is(cause, errPreempted):
		ran = time.Since(callOf(ctx).fromQueue)
	case r.Seq == 0 || !errors.Is(cause, errShutdown):
		return false
	}
	queued, err := l.store.Requeue(r.Seq, ran)
	if queued {
		r.Status = store.Queued
	}
	// After an error at a shutdown, the record is recovered once this process has ended.
	return queued || err != nil && ran == 0
}

// queueProblem is empty while queued work can start.
func (l *Lab) queueProblem() string {
	switch {
	case l.config.Cluster != nil:
		return l.config.Cluster.Status().Problem
	case l.config.RunsQueue || l.store.HasRole(store.Runner):
		return ""
	}
	return "only queued: background work starts once qlab serve or qlab mcp is running on this data directory, and none is"
}

// queueStatus is the part of qca_backend_status that tells of work under way.
type queueStatus struct {
	Queue struct {
		Queued  int `json:"queued"`
		Running int `json:"running"`
		// Note says why queued work does not start.
		Note string `json:"note,omitempty"`
	} `json:"queue"`
	NATS *ClusterStatus `json:"nats,omitempty"`
}

func (l *Lab) queueStatus(ctx context.Context) (s queueStatus, err error) {
	s.Queue.Queued, s.Queue.Running, err = l.store.Unfinished(ctx)
	if s.Queue.Queued > 0 {
		s.Queue.Note = l.queueProblem()
	}
	if l.config.Cluster != nil {
		s.NATS = new(l.config.Cluster.Status())
	}
	return s, err
}
