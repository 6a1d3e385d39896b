package branch

import (
	"context"
	"fmt"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// A Plan says how to walk a program.
type Plan struct {
	Program *Program
	Method  method.Method
	Job     *method.Job
	// Snapshots bounds the copies of the state that a walker keeps at open forks.
	// Replays says that there may be more forks than that: one without a snapshot
	// is reached again by running the circuit from its start.
	Snapshots int
	Replays   bool
	// Walkers is how many may follow branches at once.
	Walkers int
	// OpWork is about the nanoseconds that an operation takes.
	OpWork float64
}

// A fork is an event whose other branches are still to be walked.
type fork struct {
	// from is the path just before op. Its state is nil if there is no snapshot.
	from     path
	op       *circuit.Op
	branches []branch
}

// A walker follows every path through a circuit, depth first. It takes a fork's
// largest group last, and closes the fork as it does, so each open fork at least
// halves the group: few are open however long the circuit runs.
type walker struct {
	ctx context.Context
	Plan
	// divide returns the branches that p takes at an event, in memory that it may
	// use again, and whether the event could have gone more than one way.
	divide func(p *path, op *circuit.Op) (branches []branch, random bool, err error)
	// finish is given each path as it ends. It may take the state, leaving nil.
	finish   func(p *path) error
	progress *progress
	// pool, if set, may take over forks.
	pool *pool

	workspace method.Workspace
	// reportsFlushes says that the workspace reports the progress.
	reportsFlushes bool
	forks          []fork
	snapshots      int
	// history holds the current path's choices, if they may have to be replayed.
	history []choice
}

func (w *walker) walk(all group) (err error) {
	if w.workspace, err = w.Method.Open(w.ctx, w.Job); err != nil {
		return err
	}
	defer w.workspace.Close()
	p := &path{group: all}
	if reporter, ok := w.workspace.(method.FlushReporter); ok && w.progress != nil {
		reporter.OnFlush(func(done float64) { w.progress.report(p, done) })
		w.reportsFlushes = true
	}
	return w.walkFrom(p, w.begin)
}

// walkFrom has start set p up, and goes on until no fork is open.
func (w *walker) walkFrom(p *path, start func(*path) error) error {
	defer func() {
		p.release()
		for i := range w.forks {
			w.forks[i].from.release()
		}
	}()
	if err := start(p); err != nil {
		return err
	}
	for {
		if err := w.follow(p); err != nil {
			return err
		}
		w.progress.finished(p)
		p.release()
		if len(w.forks) == 0 {
			return nil
		}
		if err := w.resume(p); err != nil {
			return err
		}
	}
}

// begin puts p at the start of the circuit.
func (w *walker) begin(p *path) error {
	state, err := w.workspace.New()
	if err != nil {
		return err
	}
	*p = path{group: p.group, shot: w.Program.Start(), state: state}
	return nil
}

// follow takes p to the end of the circuit, and leaves forks where it divides.
func (w *walker) follow(p *path) error {
	for {
		op, err := w.advance(p)
		if err != nil {
			return err
		}
		if op == nil {
			break
		}
		branches, err := w.divideAt(p, op)
		if err != nil || len(branches) == 0 {
			return err
		}
		if len(branches) > 1 {
			if err := w.open(p, op, branches); err != nil {
				return err
			}
		}
		w.take(p, op, branches[0])
		w.pool.offer(w)
	}
	p.state.Flush()
	if err := p.state.Err(); err != nil {
		return err
	}
	if err := w.finish(p); err != nil {
		return err
	}
	return w.ctx.Err()
}

func (w *walker) divideAt(p *path, op *circuit.Op) ([]branch, error) {
	branches, random, err := w.divide(p, op)
	if failure := p.state.Err(); failure != nil {
		return nil, failure
	}
	if err == nil && w.Program.Loops {
		err = p.cycle.observe(p, op, random, &w.Plan)
	}
	return branches, err
}

// advance runs p up to its next event, which it returns, or to its end.
func (w *walker) advance(p *path) (*circuit.Op, error) {
	finals, ops := w.Program.Finals, w.Program.Ops
	for {
		p.steps++
		if p.steps%64 == 0 {
			if err := p.state.Err(); err != nil {
				return nil, err
			}
			if w.progress != nil && !w.reportsFlushes {
				w.progress.report(p, 1)
			}
		}
		op, err := p.shot.Next()
		if op == nil {
			return nil, err
		}
		switch {
		case op.Kind == circuit.Barrier:
		case p.finals < len(finals) && &ops[finals[p.finals]] == op:
			p.finals++
		case !p.state.Apply(op):
			return op, nil
		}
	}
}

// open sorts the branches, and leaves a fork for all but the first.
func (w *walker) open(p *path, op *circuit.Op, branches []branch) error {
	// Weights are compared coarsely, so that rounding does not change the order.
	slices.SortStableFunc(branches, func(a, b branch) int { return int(1e6 * (a.weight - b.weight) / p.weight) })
	p.state.Flush()
	for i := range branches {
		branches[i].flushed = true
	}
	f := fork{from: *p, op: op, branches: slices.Clone(branches[1:])}
	f.from.shot, f.from.state = p.shot.Clone(), nil
	if w.snapshots < w.Snapshots {
		snapshot, err := p.state.Clone()
		if err != nil {
			return err
		}
		f.from.state = snapshot
		w.snapshots++
	}
	w.forks = append(w.forks, f)
	return nil
}

// resume puts p on the next branch of the latest fork.
func (w *walker) resume(p *path) error {
	f := &w.forks[len(w.forks)-1]
	op, next, last := f.op, f.branches[0], len(f.branches) == 1
	f.branches = f.branches[1:]
	switch {
	case f.from.state == nil:
		if err := w.replay(p, f.from.events); err != nil {
			return err
		}
		p.cycle = f.from.cycle
	case last:
		*p = f.from
		w.snapshots--
	default:
		state, err := f.from.state.Clone()
		if err != nil {
			return err
		}
		*p = f.from
		p.shot, p.state = p.shot.Clone(), state
	}
	if last {
		w.forks = w.forks[:len(w.forks)-1]
	}
	w.take(p, op, next)
	return nil
}

// replay runs p from the start through so many events of the history, and up to
// the next. It computes the state at the same points as the first time, so that
// the rounding is the same too.
func (w *walker) replay(p *path, events int) error {
	if err := w.begin(p); err != nil {
		return err
	}
	for {
		op, err := w.advance(p)
		if err != nil {
			return err
		}
		if op == nil {
			return fmt.Errorf("the circuit took another path when it was replayed, after %d events", p.events)
		}
		if p.events == events {
			p.state.Flush()
			return nil
		}
		p.choose(op, w.history[p.events])
	}
}

func (w *walker) take(p *path, op *circuit.Op, b branch) {
	if w.Replays {
		w.history = append(w.history[:p.events], b.choice)
	}
	p.group = b.group
	p.choose(op, b.choice)
}
