package lab

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/memory"
)

// A Cluster computes tasks on other machines. Package cluster has the one there is.
type Cluster interface {
	// Run waits for a worker for as long as it takes. It first calls progress
	// when one has started. A wide task has a worker to itself.
	Run(ctx context.Context, task compute.Task, wide bool, progress func(float64)) (*compute.Result, error)
	// Status answers at once.
	Status() ClusterStatus
}

// ClusterStatus says whether a cluster can take work.
type ClusterStatus struct {
	Connected bool `json:"connected"`
	Workers   int  `json:"workers"`
	// Threads counts those of all workers.
	Threads int `json:"threads"`
	// Problem says why no task can start. It is empty when they can.
	Problem string `json:"problem,omitempty"`
}

func (l *Lab) canDistribute(j *job) bool { return l.config.Cluster != nil && j.distribute != nil }

// An executor is where one record's tasks run: this process, or a cluster.
type executor interface {
	run(ctx context.Context, task compute.Task, progress func(float64)) (*runResult, error)
	// width is how many tasks at a time keep it busy.
	width() int
}

type localExecutor struct {
	gate    *memory.Gate
	tracker *tracker
	wide    bool
}

func (s localExecutor) run(ctx context.Context, task compute.Task, progress func(float64)) (*runResult, error) {
	prepared, err := compute.Prepare(ctx, task)
	if err != nil {
		return nil, err
	}
	return s.admit(ctx, prepared.Memory, func() (*runResult, error) { return resultOf(prepared.Run(ctx, progress)) })
}

// admit calls run once there is memory for it, which is held until its result is freed.
func (s localExecutor) admit(ctx context.Context, bytes int64, run func() (*runResult, error)) (out *runResult, err error) {
	release, err := s.gate.Reserve(ctx, bytes, func(reason string) { s.tracker.await(func() string { return reason }) })
	if err != nil {
		return nil, err
	}
	s.tracker.await(notWaiting)
	defer func() {
		if out == nil || out.Free == nil {
			release()
			return
		}
		out.Free = chain(out.Free, release)
	}()
	return run()
}

func (s localExecutor) width() int {
	if s.wide {
		return 1
	}
	return runtime.GOMAXPROCS(0) + 1 // one is always saving its results
}

type clusterExecutor struct {
	Cluster
	wide    bool
	started atomic.Bool
}

func newClusterExecutor(c Cluster, t *tracker, wide bool) *clusterExecutor {
	s := &clusterExecutor{Cluster: c, wide: wide}
	t.await(func() string {
		if s.started.Load() {
			return c.Status().Problem
		}
		return cmp.Or(c.Status().Problem, "waiting for a worker to come free")
	})
	return s
}

func (s *clusterExecutor) run(ctx context.Context, task compute.Task, progress func(float64)) (*runResult, error) {
	return resultOf(s.Run(ctx, task, s.wide, func(done float64) {
		s.started.Store(true)
		progress(done)
	}))
}

// width keeps a task waiting for each one that runs, so that no worker idles
// while a result travels.
func (s *clusterExecutor) width() int {
	status := s.Status()
	if s.wide {
		return 2*status.Workers + 1
	}
	return 2*status.Threads + 1
}
