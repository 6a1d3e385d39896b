package branch

import (
	"context"
	"sync"

	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/shots"
)

// A Request says what a walk of the job's shots should return.
type Request struct {
	// InOrder asks for a row for each shot.
	InOrder bool
	// Means asks for the observables' means over the shots.
	Means bool
	// KeepFirst, if set, is given the first shot's state, and must release it.
	KeepFirst func(method.State)
	// Progress may be nil.
	Progress func(done float64)
}

// Samples is what the shots found.
type Samples struct {
	// Table has Program.Width bits a row. Counts gives each row's number of shots,
	// and is nil if the rows are the shots in order. Rows may repeat.
	Table  *shots.Table
	Counts []int
	// Means comes with its standard Errors.
	Means, Errors []float64
	// Collapsed says that the first shot's state depends on how an event came out.
	Collapsed bool
	// Chain is set for a method whose states have bonds.
	Chain *Chain
}

// A Chain gives the largest bonds and the lowest fidelity of any branch.
type Chain struct {
	Bonds    []int
	Peak     int
	Fidelity float64
}

func (c *Chain) add(state method.Chain) *Chain {
	bonds, peak := state.Bonds()
	if c == nil {
		c = &Chain{Bonds: make([]int, len(bonds)), Fidelity: 1}
	}
	for i, bond := range bonds {
		c.Bonds[i] = max(c.Bonds[i], bond)
	}
	c.Peak, c.Fidelity = max(c.Peak, peak), min(c.Fidelity, state.Fidelity())
	return c
}

// Sample walks the job's shots. With none it follows one path, and measures nothing.
func Sample(ctx context.Context, plan Plan, request Request) (*Samples, error) {
	run := &shotRun{Plan: plan, Request: request, tally: newTally(plan.Program, plan.Job.Shots, request.InOrder)}
	all := group{shots: make([]int32, max(plan.Job.Shots, 1)), weight: 1}
	for i := range all.shots {
		all.shots[i] = int32(i)
	}
	if request.Means {
		run.means = newMeans(plan.Job.Observables, len(all.shots))
	}
	progress := newProgress(plan.Program, request.Progress)
	walkers := pool{newWalker: func(ctx context.Context) *walker {
		d := &divider{seed: plan.Job.Seed, channels: map[method.ChannelKey]bounds{}}
		return &walker{ctx: ctx, Plan: plan, divide: d.divide, finish: run.finish, progress: progress}
	}}
	if err := walkers.walk(ctx, all, plan.Walkers); err != nil {
		return nil, err
	}
	run.samples.Table, run.samples.Counts = run.tally.table, run.tally.counts
	if request.Means {
		run.samples.Means, run.samples.Errors = run.means.result()
	}
	return &run.samples, nil
}

type shotRun struct {
	Plan
	Request
	tally *tally

	mu      sync.Mutex
	means   *means
	samples Samples
}

func (r *shotRun) finish(p *path) error {
	var values []float64
	if r.Means {
		values = make([]float64, len(r.Job.Observables))
		addExpectations(values, p.state, 1, r.Job.Observables)
	}
	if r.Job.Shots > 0 {
		r.tally.sample(p, stream(r.Job.Seed, p))
	}
	if err := p.state.Err(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Means {
		r.means.add(values, len(p.shots))
	}
	if chain, ok := p.state.(method.Chain); ok {
		r.samples.Chain = r.samples.Chain.add(chain)
	}
	if p.shots[0] == 0 {
		r.samples.Collapsed = p.collapsed
		if r.KeepFirst != nil {
			r.KeepFirst(p.state)
			p.state = nil
		}
	}
	return nil
}
