package branch

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/method"
)

const (
	// negligible is the probability below which a branch or an outcome is dropped.
	// It is what ends the exact walk of a loop that repeats until success.
	negligible = 1e-14
	// ExactDepth is the number of halvings that leave a negligible probability, and
	// so bounds the open forks of an exact walk.
	ExactDepth = 48
	// maxOutcomes bounds what Probabilities returns.
	maxOutcomes = 1 << 22
)

// ErrTooManyBranches ends an exact walk that passes its number of forks.
var ErrTooManyBranches = errors.New("the circuit has too many branches to follow them all exactly")

// exactWalker follows every path that is not negligible, and counts down the forks.
func exactWalker(ctx context.Context, plan Plan, forks *int, finish func(*path) error) *walker {
	divide := func(at *path, op *circuit.Op) (branches []branch, random bool, err error) {
		if op.Kind == circuit.Noise {
			if err := checkChannel(op); err != nil {
				return nil, false, err
			}
		}
		weights := at.state.Weights(op)
		total := sum(weights)
		for result, weight := range weights {
			flip := 0.0
			if readout := op.Readout(); readout != nil {
				flip = readout.Flip(result == 1)
			}
			for i, chance := range [...]float64{1 - flip, flip} {
				if part := at.weight * weight / total * chance; part > negligible {
					branches = append(branches, branch{choice{result: result, norm: weight, flushed: true, misread: i == 1}, group{weight: part}})
				}
			}
		}
		*forks -= max(len(branches)-1, 0)
		if *forks < 0 {
			return nil, false, ErrTooManyBranches
		}
		return branches, len(branches) > 1, nil
	}
	return &walker{ctx: ctx, Plan: plan, divide: divide, finish: finish}
}

// Each visits the end of every branch, just before the final measurements.
func Each(ctx context.Context, plan Plan, maxForks int, visit func(chance float64, bits circuit.Bits, state method.State) error) error {
	return exactWalker(ctx, plan, &maxForks, func(end *path) error {
		if err := visit(end.weight, end.shot.Bits, end.state); err != nil {
			return err
		}
		return end.state.Err()
	}).walk(group{weight: 1})
}

// Expectations returns the job's observables, weighted over every branch.
func Expectations(ctx context.Context, plan Plan, maxForks int) (values []float64, chain *Chain, err error) {
	values = make([]float64, len(plan.Job.Observables))
	err = Each(ctx, plan, maxForks, func(chance float64, _ circuit.Bits, state method.State) error {
		addExpectations(values, state, chance, plan.Job.Observables)
		if bonded, ok := state.(method.Chain); ok {
			chain = chain.add(bonded)
		}
		return nil
	})
	return values, chain, err
}

// Probabilities returns the distribution of the outcomes, for a method whose
// states are Enumerators.
func Probabilities(ctx context.Context, plan Plan, maxForks int) (map[string]float64, error) {
	p, probabilities := plan.Program, map[string]float64{}
	written := p.WithMeasurements()
	row, measured := make(circuit.Bits, (p.Width()+63)/64), make(circuit.Bits, 1)
	var add func(writes []write, chance float64)
	// add spreads a row's chance over the readout errors of the remaining writes.
	add = func(writes []write, chance float64) {
		for len(writes) > 0 && writes[0].readout == nil {
			writes = writes[1:]
		}
		switch {
		case chance <= negligible*negligible || len(probabilities) > maxOutcomes:
		case len(writes) == 0:
			probabilities[written.Outcome(row)] += chance
		default:
			value := row.Get(writes[0].bit)
			flip := writes[0].readout.Flip(value)
			row.Set(writes[0].bit, !value)
			add(writes[1:], chance*flip)
			row.Set(writes[0].bit, value)
			add(writes[1:], chance*(1-flip))
		}
	}
	err := exactWalker(ctx, plan, &maxForks, func(at *path) error {
		end := p.ending(at.finals)
		at.state.(method.Enumerator).Distribution(func(index uint64, weight float64) {
			if weight > negligible*negligible {
				measured[0] = mask.Collect(index, end.qubits)
				end.fill(row, at.shot.Bits, measured)
				add(end.writes, at.weight*weight)
			}
		})
		if len(probabilities) > maxOutcomes {
			return fmt.Errorf("the circuit's distribution exceeds the limit of %d outcomes", maxOutcomes)
		}
		return at.state.Err()
	}).walk(group{weight: 1})
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(probabilities, func(_ string, chance float64) bool { return chance < negligible })
	return probabilities, nil
}
