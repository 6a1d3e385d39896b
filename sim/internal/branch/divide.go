package branch

import (
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/random"
)

// A divider draws each shot's result at an event. It belongs to one walker.
type divider struct {
	seed     uint64
	channels map[method.ChannelKey]bounds
	// results holds an event's result for each shot, and sorted the shots grouped by it.
	results, sorted []int32
	branches        []branch
}

// stream returns the key of the draws for p's next event.
func stream(seed uint64, p *path) uint64 { return random.At(random.At(seed, 0), uint64(p.events)) }

func draw(stream uint64, shot int32) float64 { return random.Uniform(random.At(stream, uint64(shot))) }

func (d *divider) divide(p *path, op *circuit.Op) (_ []branch, random bool, _ error) {
	if op.Kind == circuit.Noise {
		if err := checkChannel(op); err != nil { // a step may have made it
			return nil, false, err
		}
		return d.divideByNoise(p, op), true, nil
	}
	weights := p.state.Weights(op)
	zero := weights[0] / (weights[0] + weights[1])
	switch {
	case zero > 1-negligible:
		zero = 1
	case zero < negligible:
		zero = 0
	default:
		random = true
	}
	key, readout := stream(d.seed, p), op.Readout()
	if !random && readout == nil {
		d.branches = append(d.branches[:0], branch{choice{result: 1 - int(zero), norm: weights[1-int(zero)], flushed: true}, p.group})
		return d.branches, false, nil
	}
	d.results = d.results[:0]
	for _, shot := range p.shots {
		var result int32
		if draw(key, shot) >= zero {
			result = 1
		}
		if readout != nil && draw(^key, shot) < readout.Flip(result == 1) {
			result += 2
		}
		d.results = append(d.results, result)
	}
	return d.regroup(p, func(result int) choice {
		return choice{result: result % 2, norm: weights[result%2], flushed: true, misread: result >= 2}
	}), random || readout.Flip(zero == 0) > 0, nil
}

// divideByNoise lays the operators' least chances along the unit interval, and
// after them what this state adds to each. Weak noise leaves most draws in the
// first part, and then the state need not be computed.
func (d *divider) divideByNoise(p *path, op *circuit.Op) []branch {
	known := method.CacheByChannel(d.channels, op, func() bounds { return boundsOf(op) })
	weights, key := known.least, stream(d.seed, p)
	var extra []float64
	d.results = d.results[:0]
	for _, shot := range p.shots {
		result, rest := pick(known.least, draw(key, shot))
		if rest >= 0 && !known.fixed {
			if extra == nil {
				weights = p.state.Weights(op)
				extra = above(weights, known.least)
			}
			result, _ = pick(extra, rest)
		}
		d.results = append(d.results, int32(result))
	}
	return d.regroup(p, func(result int) choice {
		return choice{result: result, norm: weights[result], flushed: extra != nil, identity: result == 0 && known.identity}
	})
}

// pick finds the interval that holds u, of intervals with these lengths laid
// end to end. If u is past them all it returns the last that is not empty, and
// a rest that is not negative.
func pick(lengths []float64, u float64) (index int, rest float64) {
	for i, length := range lengths {
		if length > 0 {
			index, u = i, u-length
			if u < 0 {
				break
			}
		}
	}
	return index, u
}

// above returns by how much each weight's chance exceeds its least.
func above(weights, least []float64) []float64 {
	total := sum(weights)
	extra := make([]float64, len(weights))
	for i, weight := range weights {
		extra[i] = weight/total - least[i]
	}
	return extra
}

// regroup orders p's shots by d.results, and returns a branch for each result.
// Shots keep their order within a branch.
func (d *divider) regroup(p *path, choose func(result int) choice) []branch {
	d.branches, d.sorted = d.branches[:0], d.sorted[:0]
	for result := 0; len(d.sorted) < len(p.shots); result++ {
		start := len(d.sorted)
		for i, shot := range p.shots {
			if d.results[i] == int32(result) {
				d.sorted = append(d.sorted, shot)
			}
		}
		if shots := p.shots[start:len(d.sorted)]; len(shots) > 0 {
			part := group{shots, p.weight * float64(len(shots)) / float64(len(p.shots))}
			d.branches = append(d.branches, branch{choose(result), part})
		}
	}
	copy(p.shots, d.sorted)
	return d.branches
}
