package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	// negligible is the probability below which a branch or an outcome is dropped.
	// It is what ends the exact walk of a loop that repeats until success.
	negligible = 1e-14
	// exactDepth is the number of halvings that leave a negligible probability.
	exactDepth = 48
	// An exact walk gives up after maxForks, or sooner when so many states would
	// hold more than forkAmplitudes, but never before minForks.
	minForks, maxForks = 1 << 6, 1 << 16
	forkAmplitudes     = 1 << 30
	// maxBranchAmplitudes bounds what Branches returns, and maxOutcomes what
	// Probabilities does.
	maxBranchAmplitudes = 1 << 26
	maxOutcomes         = 1 << 22
)

var errTooManyBranches = errors.New("the circuit has too many branches to follow them all exactly")

// walkExactly follows every path that is not negligible.
func walkExactly(ctx context.Context, p *program, l layout, prepare func(register), finish func(*path) error) error {
	budget := min(max(forkAmplitudes>>l.config.Capacity, minForks), maxForks)
	divide := func(at *path, op *circuit.Op) ([]turn, error) {
		weights := at.register.weights(op)
		total := sum(weights)
		var turns []turn
		for result, weight := range weights {
			if part := at.weight * weight / total; part > negligible {
				turns = append(turns, turn{choice{result, weight, true}, share{weight: part}})
			}
		}
		if budget -= max(len(turns)-1, 0); budget < 0 {
			return nil, errTooManyBranches
		}
		return turns, nil
	}
	w := walker{ctx: ctx, program: p, layout: l, prepare: prepare, divide: divide, finish: finish}
	return w.walk(share{weight: 1})
}

func exactExpectations(ctx context.Context, p *program, opts Options) ([]float64, error) {
	means := make([]float64, len(opts.Observables))
	return means, walkExactly(ctx, p, p.exactLayout(opts), nil, func(end *path) error {
		addExpectations(means, end, opts.Observables)
		return end.register.Err()
	})
}

// addExpectations adds a path's part of each observable's mean.
func addExpectations(means []float64, p *path, observables []Observable) {
	paulis := []pauli{{}} // the first gives the state's weight
	for _, observable := range observables {
		for _, term := range observable.terms {
			paulis = append(paulis, term.pauli)
		}
	}
	values := p.register.expect(paulis)
	scale := p.weight / values[0]
	for i, observable := range observables {
		for _, term := range observable.terms {
			values = values[1:]
			means[i] += scale * term.weight * values[0]
		}
	}
}

// Probabilities returns the exact distribution of a small circuit's outcomes,
// its noise included. Outcomes less likely than 1e-14 are left out.
func Probabilities(ctx context.Context, c *circuit.Circuit) (map[string]float64, error) {
	p, err := analyse(ctx, c)
	if err != nil {
		return nil, err
	}
	probabilities := map[string]float64{}
	err = walkExactly(ctx, p, p.exactLayout(Options{}), nil, func(at *path) error {
		end := p.ending(at)
		at.register.distribution(func(index uint64, weight float64) {
			if weight > negligible*negligible && len(probabilities) <= maxOutcomes {
				probabilities[end.outcome(index)] += at.weight * weight
			}
		})
		if len(probabilities) > maxOutcomes {
			return fmt.Errorf("the circuit's distribution exceeds the limit of %d outcomes", maxOutcomes)
		}
		return at.register.Err()
	})
	if err != nil {
		return nil, err
	}
	for outcome, probability := range probabilities {
		if probability < negligible {
			delete(probabilities, outcome)
		}
	}
	return probabilities, nil
}

// A Branch is one way for a circuit's measurements, resets and noise to come out.
type Branch struct {
	Probability float64
	Bits        circuit.Bits
	// State is normalised.
	State []complex128
}

// Branches follows every measurement, reset and noise channel of a small circuit
// exactly, the final measurements too, and returns the branches ordered by their
// results. The circuit begins in the initial state, or in |0…0⟩ if that is nil.
func Branches(ctx context.Context, c *circuit.Circuit, initial []complex128) ([]Branch, error) {
	p, err := analyse(ctx, c)
	if err != nil {
		return nil, err
	}
	size := 1 << c.NumQubits
	if size > maxBranchAmplitudes {
		return nil, fmt.Errorf("a state of %d qubits exceeds the limit of %d amplitudes for branches", c.NumQubits, maxBranchAmplitudes)
	}
	var prepare func(register)
	if initial != nil {
		if len(initial) != size {
			return nil, fmt.Errorf("the initial state has %d amplitudes, and %d qubits need %d", len(initial), c.NumQubits, size)
		}
		if !slices.ContainsFunc(initial, func(a complex128) bool { return a != 0 }) {
			return nil, errors.New("the initial state is zero")
		}
		prepare = func(r register) {
			r.(*pure).Load(initial)
			r.(*pure).normalise()
		}
	}
	p.finals, p.touched, p.loops = nil, uint64(size-1), true
	var branches []Branch
	err = walkExactly(ctx, p, p.newLayout(Options{}, false, exactDepth), prepare, func(end *path) error {
		if (len(branches)+1)*size > maxBranchAmplitudes {
			return errTooManyBranches
		}
		state := make([]complex128, size)
		end.register.(*pure).Read(state, 0)
		branches = append(branches, Branch{Probability: end.weight, Bits: end.shot.Bits, State: state})
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(branches, func(a, b Branch) int { return compareBits(a.Bits, b.Bits) })
	return branches, nil
}

// compareBits orders bits as numbers.
func compareBits(a, b circuit.Bits) int {
	for i := len(a) - 1; i >= 0; i-- {
		if order := cmp.Compare(a[i], b[i]); order != 0 {
			return order
		}
	}
	return 0
}
