package lab

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

const (
	pollInterval = 250 * time.Millisecond
	// maxCrashes stops a record that crashes its process from being tried for ever.
	maxCrashes = 3
	// sharedAtOnce is how many records a cluster works on together.
	maxClusterRecords = 64
)

// enqueue leaves a checked record to whichever process runs the queue.
func (l *Lab) enqueue(ctx context.Context, r *store.Record, j *job) error {
	if err := l.checkMemory(j, j.distribute != nil && l.store.Filled(store.Dispatcher)); err != nil {
		return l.abort(ctx, r, err)
	}
	if err := l.store.Enqueue(r, false); err != nil {
		return err
	}
	callOf(ctx).recorded = r.ID
	select {
	case l.queued <- struct{}{}:
	default:
	}
	return nil
}

func (l *Lab) startQueue() {
	warn(l.alive, "announcing that this process runs the queue", l.store.Assume(store.Runner))
	// Several at once, so that short work need not wait for long work to end.
	atOnce := max(4, runtime.GOMAXPROCS(0))
	if l.config.Cluster != nil {
		warn(l.alive, "announcing that this process has workers", l.store.Assume(store.Dispatcher))
		atOnce = maxClusterRecords
	}
	l.busy.Go(func() { l.runQueue(atOnce) })
}

func (l *Lab) runQueue(atOnce int) {
	slots := make(chan struct{}, atOnce)
	for {
		select {
		case slots <- struct{}{}:
		case <-l.alive.Done():
			return
		}
		r, crashes := l.nextInQueue()
		if r == nil {
			return
		}
		l.busy.Go(func() {
			defer func() { <-slots }()
			l.resume(r, crashes)
		})
	}
}

// nextInQueue waits for a record and claims it. It returns nil at a shutdown.
func (l *Lab) nextInQueue() (r *store.Record, crashes int) {
	for delay := pollInterval; l.alive.Err() == nil; delay = pollInterval {
		// The queue is left to a process that has workers, while there is one.
		if l.config.Cluster != nil || !l.store.Filled(store.Dispatcher) {
			r, crashes, err := l.store.Claim(l.alive, compute.Engine)
			if err == nil {
				return r, crashes
			} else if !errors.Is(err, store.ErrNotFound) {
				warn(l.alive, "taking work from the queue", err)
				delay = 5 * time.Second
			}
		}
		select {
		case <-l.queued:
		case <-time.After(delay):
		case <-l.alive.Done():
		}
	}
	return nil, 0
}

// resume takes a claimed record to its end. How that went is in the record.
func (l *Lab) resume(r *store.Record, crashes int) {
	ctx := context.WithValue(l.alive, callKey{}, &call{Request: Request{Client: r.Client}, tool: l.tools[r.Tool]})
	var j *job
	var err error = refuse(codeInterrupted, "%d processes in a row died while running this, so it was given up: history_replay tries again", crashes)
	if crashes < maxCrashes {
		j, err = l.prepare(r)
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

// requeue reports whether r was work from the queue, and is there again.
func (l *Lab) requeue(r *store.Record) bool {
	if r.Seq == 0 {
		return false
	}
	queued, err := l.store.HandBack(r.Seq)
	if queued {
		r.Status = store.Queued
	}
	// After an error the record is still this process's, and is recovered once that ends.
	return queued || err != nil
}

// queueProblem is empty while queued work can start.
func (l *Lab) queueProblem() string {
	switch {
	case l.config.Cluster != nil:
		return l.config.Cluster.Status().Problem
	case l.config.RunsQueue || l.store.Filled(store.Runner):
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
