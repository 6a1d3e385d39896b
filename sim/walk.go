package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/vector"
)

// A fork is an event whose other turns are still to be walked.
type fork struct {
	// from is the path just before op. Its register is nil if no snapshot could
	// be afforded.
	from  path
	op    *circuit.Op
	turns []turn
}

// A walker follows every path through a circuit, depth first. It takes a fork's
// largest share last, and closes the fork as it does, so each open fork at least
// halves the share: few are open however long the circuit runs.
type walker struct {
	ctx     context.Context
	program *program
	layout  layout
	// prepare, if set, turns |0…0⟩ into the initial state.
	prepare func(register)
	// divide returns the turns that p takes at an event.
	divide func(p *path, op *circuit.Op) ([]turn, error)
	// finish is given each path as it ends. It may take the register, leaving nil.
	finish func(p *path) error
	meter  *meter
	// crew, if set, may take over forks.
	crew *crew

	space     *vector.Space
	forks     []fork
	snapshots int
	// history holds the current path's choices, if they may have to be replayed.
	history []choice
}

func (w *walker) walk(all share) (err error) {
	if w.space, err = vector.NewSpace(w.ctx, w.layout.config); err != nil {
		return err
	}
	p := &path{share: all}
	if w.meter != nil {
		w.space.Progress = func(done float64) { w.meter.report(p, done) }
	}
	return w.walkFrom(p, w.begin)
}

// walkFrom has start put p on its way, and goes on until no fork is open.
func (w *walker) walkFrom(p *path, start func(*path) error) error {
	defer func() {
		p.release()
		for i := range w.forks {
			w.forks[i].from.release()
		}
		w.space.Close()
	}()
	if err := start(p); err != nil {
		return err
	}
	for {
		if err := w.follow(p); err != nil {
			return err
		}
		w.meter.finished(p)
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
	r, err := w.layout.start(w.space, w.program)
	if err != nil {
		return err
	}
	*p = path{share: p.share, shot: w.program.Start(), register: r}
	if w.prepare != nil {
		w.prepare(r)
	}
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
		turns, err := w.divide(p, op)
		if failure := p.register.Err(); failure != nil {
			return failure
		}
		if err != nil || len(turns) == 0 {
			return err
		}
		if len(turns) > 1 {
			if err := w.open(p, op, turns); err != nil {
				return err
			}
		}
		w.take(p, op, turns[0])
		w.crew.relieve(w)
	}
	p.register.Flush()
	if err := p.register.Err(); err != nil {
		return err
	}
	if err := w.finish(p); err != nil {
		return err
	}
	return w.ctx.Err()
}

// advance runs p up to its next event, which it returns, or to its end.
func (w *walker) advance(p *path) (*circuit.Op, error) {
	finals := w.program.finals
	for {
		if p.steps++; p.steps%64 == 0 {
			if err := p.register.Err(); err != nil {
				return nil, err
			}
		}
		op, err := p.shot.Next()
		if op == nil {
			return nil, err
		}
		if op.Kind == circuit.Noise {
			if err := checkChannel(op); err != nil {
				return nil, err
			}
		}
		switch {
		case op.Kind == circuit.Barrier:
		case p.finals < len(finals) && finals[p.finals] == op:
			p.finals++
		case !p.register.apply(op):
			return op, nil
		}
	}
}

// open sorts the turns, and leaves a fork for all but the first.
func (w *walker) open(p *path, op *circuit.Op, turns []turn) error {
	// Weights are compared coarsely, so that rounding does not change the order.
	slices.SortStableFunc(turns, func(a, b turn) int { return int(1e6 * (a.weight - b.weight) / p.weight) })
	f := fork{from: *p, op: op, turns: turns[1:]}
	f.from.shot, f.from.register = p.shot.Clone(), nil
	p.register.Flush()
	for i := range turns {
		turns[i].looked = true
	}
	if w.snapshots < w.layout.snapshots {
		snapshot, err := p.register.clone()
		if err != nil {
			return err
		}
		f.from.register = snapshot
		w.snapshots++
	}
	w.forks = append(w.forks, f)
	return nil
}

// resume puts p on the next turn of the latest fork.
func (w *walker) resume(p *path) error {
	f := &w.forks[len(w.forks)-1]
	op, next, last := f.op, f.turns[0], len(f.turns) == 1
	f.turns = f.turns[1:]
	switch {
	case f.from.register == nil:
		if err := w.replay(p, f.from.events); err != nil {
			return err
		}
	case last:
		*p = f.from
		w.snapshots--
	default:
		r, err := f.from.register.clone()
		if err != nil {
			return err
		}
		*p = f.from
		p.shot, p.register = p.shot.Clone(), r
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
			return fmt.Errorf("the circuit took another course when it was replayed, after %d events", p.events)
		}
		if p.events == events {
			p.register.Flush()
			return nil
		}
		p.choose(op, w.history[p.events])
	}
}

func (w *walker) take(p *path, op *circuit.Op, t turn) {
	if w.layout.replays {
		w.history = append(w.history[:p.events], t.choice)
	}
	p.share = t.share
	p.choose(op, t.choice)
}
