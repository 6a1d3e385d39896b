package sim

import (
	"context"
	"sync"
	"sync/atomic"
)

// minHandOver is the fewest shots that are worth another goroutine.
const minHandOver = 16

// A crew lets walkers hand forks to idle threads, where a state is too small for
// those to share. Counts do not depend on who walks a fork, or when.
type crew struct {
	// hire returns a new walker, which works under the context.
	hire func(context.Context) *walker

	ctx     context.Context
	fail    context.CancelCauseFunc
	idle    atomic.Int32
	helpers sync.WaitGroup
}

// walk walks all the shots with so many walkers at most, and returns the first error.
func (c *crew) walk(ctx context.Context, all share, walkers int) error {
	c.ctx, c.fail = context.WithCancelCause(ctx)
	defer c.fail(nil)
	c.idle.Store(int32(walkers - 1))
	first := c.hire(c.ctx)
	first.crew = c
	c.retire(first.walk(all))
	c.helpers.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return context.Cause(c.ctx)
}

func (c *crew) retire(err error) {
	if c.idle.Add(1); err != nil {
		c.fail(err)
	}
}

// relieve takes w's oldest fork, which is its largest, if a thread is idle.
func (c *crew) relieve(w *walker) {
	if c == nil || len(w.forks) == 0 || c.idle.Load() <= 0 {
		return
	}
	f := w.forks[0]
	if len(f.turns[len(f.turns)-1].shots) < minHandOver {
		return
	}
	if c.idle.Add(-1) < 0 {
		c.idle.Add(1)
		return
	}
	w.forks, w.snapshots = w.forks[1:], w.snapshots-1
	helper := c.hire(c.ctx)
	helper.crew, helper.forks, helper.snapshots = c, []fork{f}, 1
	helper.space = w.space.Sibling()
	f.from.register.MoveTo(helper.space)
	c.helpers.Go(func() { c.retire(helper.walkFrom(&path{}, helper.resume)) })
}
