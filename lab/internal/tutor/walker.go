package tutor

import (
	"context"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// A walker steps through one run. It collects gates until their result is
// needed, so that the engine gets many at once.
type walker struct {
	circuit *circuit.Circuit
	shot    *circuit.Shot
	random  *rand.Rand
	state   vector
	pending []circuit.Op
	last    Step
	lastOp  *circuit.Op
	chance  bool
	forks   int // the measurements and resets so far
	// positions number each operation by the top-level one that holds it.
	positions map[*circuit.Op]int
}

func newWalker(c *circuit.Circuit, start vector, seed uint64) *walker {
	unmeasured := withoutFinalMeasurements(c)
	w := &walker{
		circuit: unmeasured, shot: unmeasured.Start(), random: rand.New(rand.NewPCG(seed, 0)),
		state: start, last: Step{Operation: "start"}, positions: map[*circuit.Op]int{},
	}
	const maxDrawn = 4096
	kept := stateOps(c)
	for i, position := range kept[:min(len(kept), maxDrawn)] {
		withOps(unmeasured, unmeasured.Ops[i:i+1]).Walk(func(op *circuit.Op) { w.positions[op] = position + 1 })
	}
	return w
}

// exhausted reports whether the walk has used up its second or two. A step
// costs at least as much as 14 qubits do, and a measurement as much as 32 gates.
func (w *walker) exhausted() bool {
	return w.last.Step+32*w.forks >= 1<<(31-max(w.circuit.NumQubits, 14))
}

// advance takes the next operation, if there is one.
func (w *walker) advance(ctx context.Context) (bool, error) {
	op, err := w.shot.Next()
	for op != nil && op.Kind == circuit.Barrier {
		op, err = w.shot.Next()
	}
	if op == nil {
		return false, err
	}
	w.last, w.lastOp = Step{Step: w.last.Step + 1, Line: int(op.Line), Position: w.positions[op]}, op
	w.pending = append(w.pending, *op)
	if op.Kind == circuit.Apply && len(w.pending) < 4096 {
		return true, nil
	}
	if op.Kind != circuit.Apply {
		w.forks++
	}
	b, err := w.flush(ctx)
	names := strings.Join(qubitNames(w.circuit, op.Qubits), ", ")
	switch {
	case err != nil:
		return false, err
	case op.Kind == circuit.Measure:
		bit, value := b.Bits.Get(op.Bit), 0
		w.shot.Bits.Set(op.Bit, bit)
		if bit {
			value = 1
		}
		w.last.Operation = fmt.Sprintf("measure %s gives %d (a %s chance)", names, value, percent(b.Probability))
	case op.Kind == circuit.Reset:
		w.last.Operation = "reset " + names
	}
	return true, nil
}

// flush applies the pending operations, and draws one of their branches.
func (w *walker) flush(ctx context.Context) (sim.Branch, error) {
	branches, err := sim.Branches(ctx, withOps(w.circuit, w.pending), w.state)
	if err != nil {
		return sim.Branch{}, err
	}
	chosen := branches[0]
	if len(branches) > 1 {
		w.chance = true
		if w.random.Float64() >= chosen.Probability {
			chosen = branches[1]
		}
	}
	w.state, w.pending = chosen.State, nil
	return chosen, nil
}

// describe returns the last step taken.
func (w *walker) describe(ctx context.Context, terms int) (Step, error) {
	if len(w.pending) > 0 {
		if _, err := w.flush(ctx); err != nil {
			return Step{}, err
		}
	}
	step := w.last
	if step.Operation == "" {
		step.Operation = strings.TrimSpace(gateName(w.lastOp) + " " + strings.Join(qubitNames(w.circuit, operands(w.lastOp)), ", "))
	}
	step.State, step.Entangled = w.state.describe(terms), [][]int{}
	for _, group := range w.state.factors() {
		if bits.OnesCount(uint(group)) > 1 {
			step.Entangled = append(step.Entangled, qubitsOf(uint64(group)))
		}
	}
	slices.SortFunc(step.Entangled, slices.Compare)
	return step, ctx.Err()
}
