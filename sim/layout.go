package sim

import (
	"math/bits"

	"github.com/qlab/qlab/sim/internal/vector"
)

// snapshotBytes bounds the copies of the state kept at open forks. A fork without
// one is reached again by running the circuit from its start.
var snapshotBytes int64 = 1 << 30

const (
	// maxMixedQubits bounds a density matrix, which is a state of twice as many.
	maxMixedQubits = 12
	// alwaysMixedQubits is the size up to which a density matrix costs less than
	// the bookkeeping of trajectories.
	alwaysMixedQubits = 4
	// Up to maxWalkers threads follow separate branches of a state no larger than
	// maxCrewBytes. A larger one keeps them all busy by itself.
	maxWalkers, maxCrewBytes = 16, 4 << 20
)

// A layout says how a walk holds its state. It depends on the circuit and the
// options alone, so that Memory can tell what Run will do.
type layout struct {
	// mixed chooses a density matrix over a statevector.
	mixed     bool
	config    vector.Config
	snapshots int
	// replays says that there may be more open forks than snapshots.
	replays bool
	// walkers is how many may follow branches at once, each with its own snapshots.
	walkers int
}

// newLayout plans for a walk with at most depth forks open at once.
func (p *program) newLayout(opts Options, mixed bool, depth int) layout {
	config := vector.Config{Qubits: p.NumQubits, Capacity: p.active(), Single: opts.Precision == F32, Threads: opts.Threads}
	if mixed {
		config.Qubits, config.Capacity = 2*p.active(), 2*p.active()
	}
	if !p.loops {
		depth = min(depth, p.splits)
	}
	affordable := int(snapshotBytes / vector.Bytes(config.Capacity, config.Single))
	return layout{mixed: mixed, config: config, snapshots: min(depth, affordable), replays: affordable < depth, walkers: 1}
}

// shotLayout takes a density matrix for noise when its 4^n entries, once for
// each branch of the measurements, are fewer than 2^n for each shot.
func (p *program) shotLayout(opts Options) layout {
	n, depth := p.active(), bits.Len(uint(opts.Shots))
	cheaper := n <= alwaysMixedQubits || n <= maxMixedQubits && n+p.measures <= depth && !p.loops
	l := p.newLayout(opts, p.noisy && cheaper, depth)
	if l.snapshots > 0 && !l.replays && vector.Bytes(l.config.Capacity, l.config.Single) <= maxCrewBytes {
		l.walkers = min(l.config.Workers(), maxWalkers, 1+opts.Shots/minHandOver)
	}
	return l
}

func (p *program) exactLayout(opts Options) layout {
	return p.newLayout(opts, p.noisy && p.active() <= maxMixedQubits, exactDepth)
}

func (l layout) bytes() int64 {
	each := int64(1+l.snapshots)*vector.Bytes(l.config.Capacity, l.config.Single) + vector.Overhead(l.config)
	return int64(l.walkers) * each
}

// start returns a register in |0…0⟩.
func (l layout) start(space *vector.Space, p *program) (register, error) {
	v, err := space.New()
	switch {
	case err != nil:
		return nil, err
	case l.mixed:
		return &mixed{Vector: v, touched: p.touched}, nil
	}
	return &pure{v}, nil
}
