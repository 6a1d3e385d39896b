package branch

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// MinShotsPerWalker is the fewest shots that are worth another goroutine.
const MinShotsPerWalker = 16

// A pool lets walkers hand forks to idle threads, where a state is too small for
// those to share. Results do not depend on who walks a fork, or when.
type pool struct {
	newWalker func(context.Context) *walker

	ctx     context.Context
	fail    context.CancelCauseFunc
	idle    atomic.Int32
	running sync.WaitGroup
}

// walk walks all the shots with so many walkers at most, and returns the first error.
func (p *pool) walk(ctx context.Context, all group, walkers int) error {
	p.ctx, p.fail = context.WithCancelCause(ctx)
	defer p.fail(nil)
	p.idle.Store(int32(walkers - 1))
	first := p.newWalker(p.ctx)
	first.pool = p
	p.done(first.walk(all))
	p.running.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return context.Cause(p.ctx)
}

func (p *pool) done(err error) {
	p.idle.Add(1)
	if err != nil {
		p.fail(err)
	}
}

// offer takes w's oldest fork, which is its largest, if a thread is idle.
func (p *pool) offer(w *walker) {
	if p == nil || len(w.forks) == 0 || p.idle.Load() <= 0 {
		return
	}
	f := w.forks[0]
	if len(f.branches[len(f.branches)-1].shots) < MinShotsPerWalker {
		return
	}
	if p.idle.Add(-1) < 0 {
		p.idle.Add(1)
		return
	}
	w.forks, w.snapshots = w.forks[1:], w.snapshots-1
	other := p.newWalker(p.ctx)
	other.pool, other.forks, other.snapshots = p, []fork{f}, 1
	other.workspace, other.reportsFlushes = w.workspace.Sibling(f.from.state), true
	p.running.Go(func() {
		defer other.workspace.Close()
		// No caller could recover from a panic on this goroutine.
		defer func() {
			if cause := recover(); cause != nil {
				p.fail(fmt.Errorf("internal error: %v", cause))
			}
		}()
		p.done(other.walkFrom(&path{}, other.resume))
	})
}
