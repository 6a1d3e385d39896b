package sim

import (
	"context"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/random"
)

// A shotRun walks a circuit with numbered shots, and fills in a Result.
type shotRun struct {
	ctx     context.Context
	program *program
	opts    Options
	result  *Result
	// tally is nil when no counts are wanted, and means when no expectations are.
	tally *tally
	means []float64
	odds  map[channelKey]odds
	// results is room for one event's result for each shot, and sorted for the
	// shots as they are grouped by it.
	results, sorted []int32
}

func runShots(ctx context.Context, p *program, opts Options, result *Result) error {
	run := &shotRun{ctx: ctx, program: p, opts: opts, result: result, tally: newTally(p)}
	if len(opts.Observables) > 0 && (!p.branches || result.ExpectationsSampled) {
		run.means = make([]float64, len(opts.Observables))
		result.Expectations = run.means
	}
	l := p.shotLayout(opts)
	if err := run.walk(l, max(opts.Shots, 1), newMeter(p, opts.Progress)); err != nil {
		return err
	}
	run.tally.fill(result)
	if l.mixed && opts.KeepState {
		// A density matrix has no statevector, so follow one shot by itself.
		run.tally, run.means = nil, nil
		return run.walk(p.newLayout(opts, false, 0), 1, nil)
	}
	return nil
}

func (r *shotRun) walk(l layout, shots int, m *meter) error {
	all := share{shots: make([]int32, shots), weight: 1}
	for i := range all.shots {
		all.shots[i] = int32(i)
	}
	c := crew{hire: func(ctx context.Context) *walker {
		own := &shotRun{program: r.program, opts: r.opts, result: r.result, tally: r.tally, means: r.means}
		return &walker{ctx: ctx, program: r.program, layout: l, divide: own.divide, finish: own.finish, meter: m}
	}}
	if r.means != nil { // sums depend on their order
		l.walkers = 1
	}
	return c.walk(r.ctx, all, l.walkers)
}

// stream returns the key of the draws for p's next event.
func (r *shotRun) stream(p *path) uint64 {
	return random.At(random.At(r.opts.Seed, 0), uint64(p.events))
}

func (r *shotRun) divide(p *path, op *circuit.Op) ([]turn, error) {
	if op.Kind == circuit.Noise {
		return r.divideByNoise(p, op), nil
	}
	weights := p.register.weights(op)
	chance := weights[0] / (weights[0] + weights[1])
	switch {
	case chance > 1-negligible:
		return []turn{{choice{0, weights[0], true}, p.share}}, nil
	case chance < negligible:
		return []turn{{choice{1, weights[1], true}, p.share}}, nil
	}
	stream := r.stream(p)
	r.results = r.results[:0]
	for _, shot := range p.shots {
		var result int32
		if random.Uniform(random.At(stream, uint64(shot))) >= chance {
			result = 1
		}
		r.results = append(r.results, result)
	}
	return r.group(p, weights, true), nil
}

// divideByNoise lays the channel's floors along the unit interval, and after
// them what this state adds to each. Weak noise leaves most draws among the
// floors, and then the state need not be computed.
func (r *shotRun) divideByNoise(p *path, op *circuit.Op) []turn {
	known := r.oddsOf(op)
	var weights, extra []float64
	stream := r.stream(p)
	r.results = r.results[:0]
	for _, shot := range p.shots {
		result, rest := pick(known.floors, random.Uniform(random.At(stream, uint64(shot))))
		if rest >= 0 && !known.fixed {
			if weights == nil {
				weights = p.register.weights(op)
				extra = above(weights, known.floors)
			}
			result, _ = pick(extra, rest)
		}
		r.results = append(r.results, int32(result))
	}
	if weights == nil {
		return r.group(p, known.floors, false)
	}
	return r.group(p, weights, true)
}

func (r *shotRun) oddsOf(op *circuit.Op) odds {
	key := channelKey{&op.Block.Kraus[0], len(op.Block.Kraus)}
	known, ok := r.odds[key]
	if !ok {
		if r.odds == nil || len(r.odds) == maxChannels {
			r.odds = map[channelKey]odds{}
		}
		known = oddsOf(op)
		r.odds[key] = known
	}
	return known
}

// pick finds the interval that holds u, of intervals with these lengths laid
// end to end. If u is past them all it returns the last that is not empty, and
// a rest that is not negative.
func pick(lengths []float64, u float64) (index int, rest float64) {
	for i, length := range lengths {
		if length > 0 {
			if index, u = i, u-length; u < 0 {
				break
			}
		}
	}
	return index, u
}

// above returns by how much each weight's chance exceeds its floor.
func above(weights, floors []float64) []float64 {
	total := sum(weights)
	extra := make([]float64, len(weights))
	for i, weight := range weights {
		extra[i] = weight/total - floors[i]
	}
	return extra
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// group orders p's shots by r.results, and returns a turn for each result. Shots
// keep their order within a turn.
func (r *shotRun) group(p *path, weights []float64, looked bool) []turn {
	var turns []turn
	r.sorted = r.sorted[:0]
	for result := 0; len(r.sorted) < len(p.shots); result++ {
		start := len(r.sorted)
		for i, shot := range p.shots {
			if r.results[i] == int32(result) {
				r.sorted = append(r.sorted, shot)
			}
		}
		if shots := p.shots[start:len(r.sorted)]; len(shots) > 0 {
			part := share{shots, p.weight * float64(len(shots)) / float64(len(p.shots))}
			turns = append(turns, turn{choice{result, weights[result], looked}, part})
		}
	}
	copy(p.shots, r.sorted)
	return turns
}

func (r *shotRun) finish(p *path) error {
	if r.means != nil {
		addExpectations(r.means, p, r.opts.Observables)
	}
	if r.tally != nil && r.opts.Shots > 0 {
		r.sample(p)
	}
	first := p.shots[0] == 0
	if first {
		r.result.FirstShot = p.midway || r.program.noisy
	}
	state, keep := p.register.(*pure)
	if keep = keep && first && r.opts.KeepState; keep && r.program.noisy {
		state.normalise()
	}
	if keep {
		state.Settle()
	}
	if err := p.register.Err(); err != nil {
		return err
	}
	if keep {
		r.result.State, p.register = &State{qubits: r.program.NumQubits, vector: state.Vector}, nil
	}
	return nil
}

// sample makes the final measurements of p's shots.
func (r *shotRun) sample(p *path) {
	end := r.program.ending(p)
	indices, stream := make([]uint64, len(p.shots)), r.stream(p)
	if end.qubits != 0 {
		for i, shot := range p.shots {
			indices[i] = random.At(stream, uint64(shot))
		}
		p.register.Sample(indices)
	}
	if p.register.Err() == nil {
		r.tally.add(end, indices)
	}
}
