package lab

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/qlab/qlab/lab/internal/store"
)

const reportEvery = 250 * time.Millisecond

// A tracker stores a run's progress, or what it waits for, and tells the caller.
// It starts only after reportEvery, so a quick run costs one commit.
type tracker struct {
	record  *store.Record
	done    atomic.Uint64 // the bits of a float64
	awaited atomic.Pointer[func() string]

	mu    sync.Mutex
	timer *time.Timer
	// stored is the tracker's own copy of the record, since the work reads the other.
	stored  store.Record
	stopped bool
}

// track follows r until stop. It calls cancel if someone else ends the record.
func (l *Lab) track(ctx context.Context, r *store.Record, cancel context.CancelCauseFunc) *tracker {
	t := &tracker{record: r, stored: *r}
	t.await(notWaiting)
	notify, first := callOf(ctx).Progress, reportEvery
	if r.Seq != 0 {
		first /= 10 // it can be seen already, and says queued
	}
	lastReport := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = time.AfterFunc(first, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.stopped {
			return
		}
		if err := t.report(ctx, l.store); errors.Is(err, store.ErrTaken) {
			cancel(err)
		}
		if t.stored.Status == store.Queued {
			extendTimeLimit(ctx, time.Since(lastReport))
		}
		lastReport = time.Now()
		if notify != nil {
			notify(t.stored.Progress)
		}
		t.timer.Reset(reportEvery)
	})
	return t
}

func (t *tracker) progress(done float64) {
	if done >= 0 {
		t.done.Store(math.Float64bits(min(done, 1)))
	}
}

// await shows the record as queued whenever reason gives one, and else as running.
func (t *tracker) await(reason func() string) { t.awaited.Store(&reason) }

func notWaiting() string { return "" }

// report may fail without harm: the run's own commit will say why.
func (t *tracker) report(ctx context.Context, db *store.Store) (err error) {
	now := t.stored
	now.Progress = max(now.Progress, math.Float64frombits(t.done.Load()))
	now.Status, now.Summary = store.Running, (*t.awaited.Load())()
	if now.Summary != "" {
		now.Status = store.Queued
	}
	switch {
	case now.Seq == 0:
		err = db.Begin(&now)
	case now.Status == t.stored.Status && now.Summary == t.stored.Summary && now.Progress == t.stored.Progress:
		err = db.Confirm(ctx, now.Seq)
	default:
		err = db.Report(&now.Header)
	}
	if err == nil {
		t.stored = now
	}
	return err
}

func (t *tracker) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	t.timer.Stop()
	t.record.Seq, t.record.Progress = t.stored.Seq, t.stored.Progress
}
