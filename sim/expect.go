package sim

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/reduce"
)

const (
	// An exact walk gives up after maxForks, or sooner when so many states would
	// hold more than forkAmplitudes, but never before minForks.
	minForks, maxForks = 1 << 6, 1 << 16
	forkAmplitudes     = 1 << 30
	quickForks         = 1 << 10
	// maxMethodForks is the bound for backends whose states' size is not known.
	maxMethodForks = 1 << 8
	// maxMergedStates bounds the density matrices that are kept side by side.
	maxMergedStates = 256
	// estimateShots is the number of shots behind an estimate in a run that has none.
	estimateShots = 1024
)

func forksFor(bits int) int { return min(max(forkAmplitudes>>bits, minForks), maxForks) }

// expectations are the observables' values. errors is nil if they are exact.
type expectations struct {
	values, errors []float64
	sampled        bool
	// method is how they were found, as in Part.
	method string
	chain  *branch.Chain
}

// allowForTruncation widens the errors by the most that a state of that fidelity
// can differ: twice the trace distance, times the observable's range.
func (e *expectations) allowForTruncation(t *task) {
	if e.chain == nil || t.opts.MaxBond == 0 || 1-e.chain.Fidelity < 1e-10 || e.values == nil {
		return
	}
	if e.errors == nil {
		e.errors = make([]float64, len(e.values))
	}
	for i, observable := range t.observables {
		_, radius := observable.Range()
		e.errors[i] += 2 * radius * math.Sqrt(1-e.chain.Fidelity)
	}
}

// A cone is the light cone of a circuit's observables, on its own qubits.
type cone struct {
	input
	// noisyFinals says that the whole circuit has noise on its final measurements,
	// which the observables must not see.
	noisyFinals bool
}

func newCone(ctx context.Context, in input) (*cone, error) {
	var qubits []int
	for _, observable := range in.observables {
		qubits = append(qubits, observable.Qubits()...)
	}
	before, noisyFinals := reduce.BeforeFinals(in.program.Circuit, in.program.Finals)
	program, qubits, err := compactCone(ctx, before, qubits)
	if err != nil {
		return nil, err
	}
	program.Finals = nil // any measurement that is left collapses the state
	c := &cone{input: input{program: program, opts: in.opts}, noisyFinals: noisyFinals}
	c.opts.KeepState, c.opts.KeepShots = false, false
	for _, observable := range in.observables {
		c.observables = append(c.observables, observable.Renumber(func(q int) int { return indexOf(qubits, q) }))
	}
	return c, nil
}

func indexOf(sorted []int, value int) int {
	i, _ := slices.BinarySearch(sorted, value)
	return i
}

// compactCone returns the light cone of some qubits, and the qubits that it has.
func compactCone(ctx context.Context, c *circuit.Circuit, qubits []int) (*branch.Program, []int, error) {
	program, err := branch.Analyse(ctx, reduce.LightCone(c, qubits))
	if err != nil {
		return nil, nil, err
	}
	qubits = slices.Compact(slices.Sorted(slices.Values(slices.Concat(qubits, program.Used))))
	program, err = branch.Analyse(ctx, reduce.Compact(program.Circuit, qubits))
	return program, qubits, err
}

// task returns a task for the cone, which shares its shots' states with its observables.
func (c *cone) task(ctx context.Context, whole *task, shots int) (*task, error) {
	in := c.input
	in.opts.Shots, in.observables = shots, nil
	t, err := newTask(ctx, in, whole.backend.Name, whole.maxWork)
	if err == nil {
		t.observables = c.observables
	}
	return t, err
}

// mergePlan returns the plan of a walk on density matrices, if one is possible, and
// how many of them it may keep.
func (c *cone) mergePlan() (plan branch.Plan, states int, ok bool) {
	if !c.program.Branches() || !c.fitsDensity() || c.program.NumQubits > 64 || reduce.Has(c.program.Circuit, circuit.End) {
		return plan, 0, false
	}
	t := task{input: c.input, rewritten: c.program}
	plan, states = t.statevectorPlan(true, 0), 1
	if c.program.Measures > 0 || c.program.Loops {
		// Each may have a snapshot, and merging two takes a copy.
		bytes := c.statevector(true).StateBytes()
		states = min(int(c.opts.allowed(snapshotBytes)/bytes-1)/2, maxMergedStates)
		plan.Snapshots = 2 * states
	}
	return plan, states, states > 0
}

func (t *task) exactPlan() branch.Plan {
	if t.backend.method != nil {
		return t.methodPlan(branch.ExactDepth, 1)
	}
	return t.statevectorPlan(false, branch.ExactDepth)
}

// exactBytes bounds the memory of expectApart.
func (t *task) exactBytes() int64 {
	bytes := planBytes(t.exactPlan())
	if plan, _, ok := t.cone.mergePlan(); ok {
		bytes = max(bytes, planBytes(plan))
	}
	return bytes
}

// expectApart finds the expectations of a circuit that branches. It tries each
// exact way in turn. Failing those it returns an estimate, or nil if the run's own
// shots can give that.
func (t *task) expectApart(ctx context.Context) (*expectations, error) {
	part, err := t.cone.task(ctx, t, 0)
	if err != nil {
		return nil, err
	}
	ways := []func(context.Context) (*expectations, error){part.expectWhole, t.cone.expectMerged, part.byBranches(part.maxForks())}
	if t.backend.method == nil && t.program.Channels == 0 {
		// Where there are surely few branches, or it proves so at once, nothing is cheaper.
		forks := t.maxForks()
		if t.program.Splits > bits.Len(uint(forks)) {
			forks = min(forks, quickForks)
		}
		ways = slices.Insert(ways, 0, t.byBranches(forks))
	}
	for _, way := range ways {
		if found, err := way(ctx); !errors.Is(err, branch.ErrTooManyBranches) {
			return found, err
		}
	}
	shots := t.opts.Shots
	if shots > 0 && !t.cone.noisyFinals {
		return nil, nil
	}
	if shots == 0 {
		shots = estimateShots
	}
	if part, err = t.cone.task(ctx, t, shots); err != nil {
		return nil, err
	}
	out, err := part.sample(ctx, true, nil)
	if err != nil {
		return nil, err
	}
	out.method = out.parts[0].Method
	out.allowForTruncation(part)
	return &out.expectations, nil
}

// expectWhole asks a backend that runs circuits whole for exact values.
func (t *task) expectWhole(ctx context.Context) (*expectations, error) {
	out, err := t.sampleWhole(ctx, true, nil)
	switch {
	case err != nil:
		return nil, err
	case out == nil || out.sampled:
		return nil, branch.ErrTooManyBranches
	}
	out.method = "frames"
	return &out.expectations, nil
}

func (c *cone) expectMerged(ctx context.Context) (*expectations, error) {
	plan, states, ok := c.mergePlan()
	lastUses := reduce.LastUses(c.program.Circuit)
	if !ok || lastUses == nil && c.program.NumBits > 0 {
		return nil, branch.ErrTooManyBranches
	}
	// A merge reads and writes every entry, which costs as much as dozens of gates.
	const mergeBits = 4
	values, err := branch.MergedExpectations(ctx, plan, lastUses, forksFor(c.statevector(true).Bits()+mergeBits), states)
	return &expectations{values: values, method: "density_matrix"}, err
}

func (t *task) maxForks() int {
	if t.backend.method != nil {
		return maxMethodForks
	}
	return forksFor(len(t.program.Used))
}

// byBranches returns the way that follows every branch, up to so many forks.
func (t *task) byBranches(forks int) func(context.Context) (*expectations, error) {
	return func(ctx context.Context) (*expectations, error) {
		if t.program.Channels >= bits.Len(uint(forks)) { // a channel has two branches or more
			return nil, branch.ErrTooManyBranches
		}
		values, chain, err := branch.Expectations(ctx, t.exactPlan(), forks)
		found := &expectations{values: values, method: "trajectories", chain: chain}
		found.allowForTruncation(t)
		return found, err
	}
}
