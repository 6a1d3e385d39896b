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

// A tracker shows a run to the world once it has lasted a while: as a running
// record with its progress, and to the caller. A quick run never meets it, and
// so costs one commit.
type tracker struct {
	record *store.Record
	done   atomic.Uint64 // the bits of a float64

	mu    sync.Mutex
	timer *time.Timer
	// stored is the tracker's own copy of the record, since the work reads the other.
	stored  store.Record
	stopped bool
}

// track follows r until stop. It calls cancel if someone else ends the record.
func (l *Lab) track(ctx context.Context, r *store.Record, cancel context.CancelCauseFunc) *tracker {
	t := &tracker{record: r, stored: *r}
	tell := callOf(ctx).Progress
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = time.AfterFunc(reportEvery, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.stopped {
			return
		}
		if err := t.report(l.store); errors.Is(err, store.ErrTaken) {
			cancel(err)
		}
		if tell != nil {
			tell(t.stored.Progress)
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

// report may fail without harm: the run's own commit will say why.
func (t *tracker) report(db *store.Store) error {
	t.stored.Progress = math.Float64frombits(t.done.Load())
	if t.stored.Seq == 0 {
		return db.Begin(&t.stored)
	}
	return db.Report(t.stored.ID, t.stored.Progress)
}

func (t *tracker) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	t.timer.Stop()
	t.record.Seq, t.record.Progress = t.stored.Seq, t.stored.Progress
}
