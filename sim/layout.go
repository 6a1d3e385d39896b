package sim

import (
	"math"
	"math/bits"

	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/statevector"
)

// A task's layout says how it holds its states. It depends on the circuit and the
// options alone, so that Memory can tell what Run will do.

// snapshotBytes bounds the copies of a statevector kept at open forks.
var snapshotBytes int64 = 1 << 30

const (
	// maxDensityQubits bounds a density matrix, which is a state of twice as many,
	// and maxDensityChannel the qubits of a channel on one.
	maxDensityQubits, maxDensityChannel = 12, 3
	// alwaysDensityQubits is the size up to which a density matrix costs less than
	// the bookkeeping of trajectories.
	alwaysDensityQubits = 4
	// Up to maxWalkers threads follow separate branches of a state no larger than
	// maxSharedBytes. A larger one keeps them all busy by itself.
	maxWalkers, maxSharedBytes = 16, 4 << 20
	// A backend whose states grow as they need to may take so many bytes in all, for
	// at most maxStates.
	maxAutoBytes, maxNamedBytes = 1 << 30, 4 << 30
	maxStates                   = 24
	// opOverhead is about the nanoseconds that an operation costs on the smallest state.
	opOverhead = 300
)

func (t *task) job(maxBytes int64) *method.Job {
	return &method.Job{
		Circuit: t.rewritten.Circuit, Finals: t.rewritten.Finals, Observables: t.observables,
		Shots: t.opts.Shots, Seed: t.opts.Seed, Threads: t.opts.Threads,
		MaxBond: t.opts.MaxBond, MaxBytes: maxBytes, MaxWork: t.maxWork, Progress: func(float64) {},
	}
}

// allowed lowers a number of bytes to the share of MaxMemory that states may take.
// The rest is for the circuit, the shots and the caller's own buffers.
func (o Options) allowed(bytes int64) int64 {
	if o.MaxMemory > 0 {
		return min(bytes, max(o.MaxMemory/2, o.MaxMemory/8*7-128<<20))
	}
	return bytes
}

func (in input) stateBudget() int64 {
	if in.opts.Backend == Auto {
		return in.opts.allowed(maxAutoBytes)
	}
	return in.opts.allowed(maxNamedBytes)
}

func (in input) statevector(density bool) statevector.Method {
	return statevector.Method{Used: in.program.Used, Single: in.opts.Precision == F32, Density: density, FirstVersion: in.opts.FirstVersion}
}

// fitsDensity reports whether a density matrix is possible.
func (in input) fitsDensity() bool {
	if len(in.program.Used) > maxDensityQubits || in.program.WidestChannel > maxDensityChannel {
		return false
	}
	bytes := in.statevector(true).StateBytes()
	return in.opts.allowed(bytes) == bytes
}

// usesDensity takes a density matrix for noise when its 4^n entries, once for each
// branch of the measurements, are fewer than 2^n for each shot, or when it gives
// exact expectations at no further cost.
func (t *task) usesDensity() bool {
	p, n := t.program, len(t.program.Used)
	if t.backend.method != nil || p.Channels == 0 || !t.fitsDensity() {
		return false
	}
	if n <= alwaysDensityQubits || t.cone != nil && p.Measures == 0 && !p.Loops && len(t.cone.program.Used) == n {
		return true
	}
	return n+p.Measures <= bits.Len(uint(t.opts.Shots)) && !p.Loops
}

// shotPlan is the plan for walking the shots.
func (t *task) shotPlan() branch.Plan {
	depth := bits.Len(uint(t.opts.Shots))
	walkers := min(t.opts.Threads, maxWalkers, 1+t.opts.Shots/branch.MinShotsPerWalker)
	if t.backend.method != nil {
		return t.methodPlan(depth, walkers)
	}
	plan := t.statevectorPlan(t.usesDensity(), depth)
	if plan.Snapshots > 0 && !plan.Replays && plan.Method.(statevector.Method).StateBytes() <= maxSharedBytes {
		plan.Walkers = walkers
	}
	return plan
}

// openForks lowers the number of forks that a walk may have open to what the
// circuit can give.
func (t *task) openForks(depth int) int {
	if t.rewritten.Loops {
		return depth
	}
	return min(depth, t.rewritten.Splits)
}

// statevectorPlan plans for a walk with at most depth forks open at once.
func (t *task) statevectorPlan(density bool, depth int) branch.Plan {
	m := t.statevector(density)
	depth = t.openForks(depth)
	affordable := int(min(snapshotBytes, t.opts.allowed(math.MaxInt64)-m.StateBytes()) / m.StateBytes())
	return branch.Plan{
		Program: t.rewritten, Method: m, Job: t.job(0), Snapshots: max(min(depth, affordable), 0), Replays: affordable < depth,
		Walkers: 1, OpWork: opOverhead + statevectorOpWork(m.Bits()),
	}
}

// statevectorOpWork is about the nanoseconds that a gate takes on 2^bits amplitudes.
func statevectorOpWork(bits int) float64 { return math.Ldexp(0.2, bits) }

// methodPlan divides the budget among the states that a walk may hold. Their share
// does not depend on the threads, so that whether a state fits does not either.
func (t *task) methodPlan(depth, walkers int) branch.Plan {
	depth = t.openForks(depth)
	budget, m := t.stateBudget(), t.backend.method
	plan := branch.Plan{Program: t.rewritten, Method: m, Job: t.job(budget), Snapshots: depth, Walkers: 1, OpWork: 10 * opOverhead}
	if depth > 0 && m.Memory(plan.Job) >= budget { // the size is not known
		plan.Job.MaxBytes = budget / int64(min(2*(1+depth), maxStates)) // enough for two walkers
	}
	states := int(budget / max(m.Memory(plan.Job), 1))
	if states <= depth {
		plan.Snapshots, plan.Replays = max(states-1, 0), true
	} else if depth > 0 {
		plan.Walkers = min(walkers, states/(1+depth))
	}
	return plan
}

func planBytes(plan branch.Plan) int64 {
	first := plan.Method.Memory(plan.Job)
	snapshot := first
	if m, ok := plan.Method.(statevector.Method); ok {
		snapshot = m.StateBytes()
	}
	return int64(plan.Walkers) * (first + int64(plan.Snapshots)*snapshot)
}
