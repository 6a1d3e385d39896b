package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/statevector"
)

// maxBranchAmplitudes bounds what Branches returns.
const maxBranchAmplitudes = 1 << 26

func statevectorTask(ctx context.Context, c *circuit.Circuit) (*task, error) {
	opts := Options{Threads: runtime.GOMAXPROCS(0)}
	if err := opts.check(c); err != nil {
		return nil, err
	}
	program, err := branch.Analyse(ctx, c)
	if err != nil {
		return nil, err
	}
	return newTask(ctx, input{program: program, opts: opts}, Statevector, 0)
}

// Probabilities returns the exact distribution of a small circuit's outcomes,
// its noise included. Outcomes less likely than 1e-14 are left out.
func Probabilities(ctx context.Context, c *circuit.Circuit) (map[string]float64, error) {
	t, err := statevectorTask(ctx, c)
	if err != nil {
		return nil, err
	}
	density := t.program.Channels > 0 && t.fitsDensity()
	return branch.Probabilities(ctx, t.statevectorPlan(density, branch.ExactDepth), forksFor(t.statevector(density).Bits()))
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
	t, err := statevectorTask(ctx, c)
	if err != nil {
		return nil, err
	}
	size := 1 << c.NumQubits
	switch {
	case size > maxBranchAmplitudes:
		return nil, fmt.Errorf("a state of %d qubits exceeds the limit of %d amplitudes for branches", c.NumQubits, maxBranchAmplitudes)
	case initial == nil:
	case len(initial) != size:
		return nil, fmt.Errorf("the initial state has %d amplitudes, and %d qubits need %d", len(initial), c.NumQubits, size)
	case !slices.ContainsFunc(initial, func(a complex128) bool { return a != 0 }):
		return nil, errors.New("the initial state is zero")
	}
	t.program.Finals, t.program.Used, t.program.Loops = nil, make([]int, c.NumQubits), true
	for q := range t.program.Used {
		t.program.Used[q] = q
	}
	plan := t.statevectorPlan(false, branch.ExactDepth)
	plan.Method = statevector.Method{Used: t.program.Used, Initial: initial}
	var branches []Branch
	err = branch.Each(ctx, plan, forksFor(c.NumQubits), func(chance float64, bits circuit.Bits, end method.State) error {
		if (len(branches)+1)*size > maxBranchAmplitudes {
			return branch.ErrTooManyBranches
		}
		state := make([]complex128, size)
		end.(*statevector.Pure).Read(state, 0)
		branches = append(branches, Branch{Probability: chance, Bits: bits, State: state})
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
