package linalg

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/qlab/qlab/sim/internal/kernel"
)

const (
	// minShared is the least work that repays another thread.
	minShared = 1 << 17
	// maxSpin is how long a thread waits without sleeping. A sleeping one takes longer to
	// wake than most steps of a factorization last.
	maxSpin = 200 * time.Microsecond
)

// A worker is what belongs to one thread.
type worker struct {
	running atomic.Bool
	product kernel.Product
	packed  []complex128
	_       [64]byte // keeps two workers off one cache line
}

// A batch is jobs that threads take in order.
type batch struct {
	do          func(thread, job int)
	count       int64
	taken, done atomic.Int64
}

func (b *batch) run(thread int) {
	for job := b.taken.Add(1) - 1; job < b.count; job = b.taken.Add(1) - 1 {
		b.do(thread, int(job))
		b.done.Add(1)
	}
}

func (w *Workspace) shares(work int64) bool { return work >= minShared && len(w.workers) > 1 }

// Share does the jobs from 0 up to count, begun in that order, on all the threads if they
// are enough work together. A job learns which thread it has.
func (w *Workspace) Share(work int64, count int, do func(thread, job int)) {
	b := &batch{do: do, count: int64(count)}
	if w.shares(work) {
		w.shared.Store(b)
		defer w.shared.Store(nil)
		for thread := 1; thread < min(len(w.workers), count); thread++ {
			if w.workers[thread].running.CompareAndSwap(false, true) {
				go w.help(thread)
			}
		}
	}
	b.run(0)
	await(&b.done, b.count)
}

// help takes jobs until none has come for a while.
func (w *Workspace) help(thread int) {
	defer w.workers[thread].running.Store(false)
	for last := time.Now(); time.Since(last) < maxSpin; runtime.Gosched() {
		if b := w.shared.Load(); b != nil && b.taken.Load() < b.count {
			b.run(thread)
			last = time.Now()
		}
	}
}

// await returns once another thread has raised a counter to a value.
func await(counter *atomic.Int64, value int64) {
	if counter.Load() >= value {
		return
	}
	for start := time.Now(); counter.Load() < value; runtime.Gosched() {
		if time.Since(start) > maxSpin {
			time.Sleep(maxSpin)
		}
	}
}
