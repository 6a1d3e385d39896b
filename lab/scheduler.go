package lab

import (
	"context"
	"errors"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

const (
	// minExtraTime is how long a record keeps the extra slot, whoever waits.
	minExtraTime = 2 * time.Second
	// After that it yields to a record whose longest run so far was under
	// 1/yieldRatio of its own. The ratio bounds the work that restarts waste.
	yieldRatio = 4
)

var errPreempted = errors.New("it made way for shorter work")

// A scheduler starts queued records, oldest first, in a fixed number of slots.
// When all are taken, one extra slot goes to the record that has run least, so
// that short work gets its turn behind any amount of long work.
type scheduler struct {
	lab  *Lab
	free int
	// extra is the record in the extra slot, or nil.
	extra *queuedRun
	// restartable names the tools whose records may be stopped and run again.
	restartable []string
	ended       chan *queuedRun
}

type queuedRun struct {
	started time.Time
	stop    context.CancelCauseFunc
}

func (l *Lab) schedule(slots int) {
	s := scheduler{lab: l, free: slots, ended: make(chan *queuedRun, slots+1)}
	for name, tool := range l.tools {
		if tool.restartable() {
			s.restartable = append(s.restartable, name)
		}
	}
	for {
		delay := pollInterval
		if err := s.fillSlots(); err != nil && !errors.Is(err, store.ErrNotFound) {
			warn(l.alive, "taking work from the queue", err)
			delay = 5 * time.Second
		}
		select {
		case run := <-s.ended:
			if run != s.extra {
				s.free++
			} else {
				s.extra = nil
			}
		case <-l.queued:
		case <-time.After(delay):
		case <-l.alive.Done():
			return
		}
	}
}

// restartable is false for a tool that acts on anything but the simulation.
func (t *Tool) restartable() bool {
	return t.kind == kindCircuit || t.partialResult != nil || t.Name == dryRunTool || t.Name == "fit_data" || t.Name == "tune_up"
}

// fillSlots returns ErrNotFound when the queue has nothing more for this process.
func (s *scheduler) fillSlots() error {
	l := s.lab
	// The queue is left to a process that has workers, while there is one.
	if l.config.Cluster == nil && l.store.HasRole(store.Dispatcher) {
		return nil
	}
	if s.free > 0 && s.extra != nil {
		s.free, s.extra = s.free-1, nil // it goes on in an ordinary slot
	}
	for ; s.free > 0; s.free-- {
		claimed, err := l.store.Claim(l.alive, compute.Engine)
		if err != nil {
			return err
		}
		s.start(claimed)
	}
	if s.extra == nil {
		claimed, err := l.store.ClaimLeastRun(l.alive, compute.Engine, s.restartable)
		if err == nil {
			s.extra = s.start(claimed)
		}
		return err
	}
	ran := time.Since(s.extra.started)
	if ran < minExtraTime {
		return nil
	}
	waiting, err := l.store.LeastRun(l.alive, s.restartable)
	if err == nil && yieldRatio*waiting < ran {
		s.extra.stop(errPreempted)
	}
	return err
}

func (s *scheduler) start(claimed store.Claimed) *queuedRun {
	ctx, stop := context.WithCancelCause(s.lab.alive)
	run := &queuedRun{time.Now(), stop}
	s.lab.busy.Go(func() {
		defer stop(nil)
		s.lab.resume(ctx, claimed)
		s.ended <- run
	})
	return run
}
