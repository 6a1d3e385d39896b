package vector

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/qlab/qlab/sim/internal/fuse"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/sparse"
)

// Config describes the vectors of a Space.
type Config struct {
	// Qubits counts the qubits, and Capacity those of them that gates may touch.
	Qubits, Capacity int
	// Single chooses float32 over float64.
	Single bool
	// FirstVersion rounds as version 1 of the backend did, so that its records replay bit for bit.
	FirstVersion bool
	// Threads limits the threads in use; 0 means GOMAXPROCS.
	Threads int
	// Progress, if set, is told how much of each flush is done, on the goroutine
	// that asked for the flush.
	Progress func(done float64)
}

// Workers returns the number of threads that may be used.
func (c Config) Workers() int {
	if c.Threads > 0 {
		return c.Threads
	}
	return runtime.GOMAXPROCS(0)
}

// Bytes returns the most memory that one vector's amplitudes take.
func Bytes(capacity int, single bool) int64 {
	const least = 1 << 10
	if single {
		return max(int64(8)<<capacity, least)
	}
	return max(int64(16)<<capacity, least)
}

// Overhead bounds the memory that a Space needs besides its vectors: for plans,
// lists, each thread's block and sampling.
func Overhead(c Config) int64 {
	const perEntry, block = 128, 512 << 10
	state := Bytes(c.Capacity, c.Single)
	plans := 8<<20 + min(4*state, 64<<20)
	blocks, bins := min(int64(c.Workers())*block, state)+hugePage, int64(8)<<min(c.Capacity, maxBinBits)
	return plans + perEntry*int64(listLimit(c.Capacity)) + blocks + bins
}

// A Space makes vectors of one kind, and passes the memory of those that are
// released on to new ones. It and its vectors belong to one goroutine.
type Space struct {
	Config
	ctx     context.Context
	set     *kernel.Set
	machine fuse.Machine
	applier sparse.Applier
	// savesArithmetic lets the planner rewrite gates, and allows complex products of three multiplications.
	savesArithmetic bool
	// free is memory to use again, and blocks holds a block for each thread.
	free   []*memory
	blocks *memory
	closed bool
}

// NewSpace returns a space whose work stops soon after the context is done.
func NewSpace(ctx context.Context, c Config) (*Space, error) {
	path, err := kernel.Choose()
	if err != nil {
		return nil, err
	}
	s := &Space{Config: c, ctx: ctx, set: path.F64}
	if c.Single {
		s.set = path.F32
	}
	const minSavingQubits = 12 // on fewer, the planning costs more than the arithmetic
	s.savesArithmetic = !c.FirstVersion && c.Capacity >= minSavingQubits
	if !s.savesArithmetic {
		s.set = s.set.WithoutGauss()
	}
	s.Threads, s.machine = c.Workers(), machineFor(s.set)
	s.applier.Limit = listLimit(c.Capacity)
	return s, nil
}

// Sibling returns a space like s for another goroutine. It reports no progress.
func (s *Space) Sibling() *Space {
	sibling := &Space{Config: s.Config, ctx: s.ctx, set: s.set, machine: s.machine, savesArithmetic: s.savesArithmetic}
	sibling.Progress, sibling.applier.Limit = nil, s.applier.Limit
	return sibling
}

func machineFor(set *kernel.Set) fuse.Machine {
	const run, way, alone = 10, 12, 18 // 1, 4 and 256 KiB
	return fuse.Machine{
		Pinned: set.LaneBits, Run: run - set.SizeBits, Way: way - set.SizeBits, Alone: alone - set.SizeBits,
		Tile: set.First - set.SizeBits, Block: set.Second - set.SizeBits,
	}
}

// Close frees the space's own memory. Its vectors can still be read and released.
func (s *Space) Close() {
	for _, m := range s.free {
		m.release()
	}
	s.blocks.release()
	s.free, s.blocks, s.applier, s.closed = nil, nil, sparse.Applier{}, true
}

// obtain returns memory, not cleared, for at least so many bits. Where pages cost
// nothing until they are touched, it has room to grow to the capacity.
func (s *Space) obtain(bits int) (*memory, error) {
	size := 1 << (bits + s.set.SizeBits)
	if last := len(s.free) - 1; last >= 0 && len(s.free[last].bytes) >= size {
		m := s.free[last]
		s.free = s.free[:last]
		return m, nil
	}
	return allocate(max(size, int(Bytes(s.Capacity, s.Single))))
}

func (s *Space) recycle(m *memory) {
	if s.closed {
		m.release()
	} else if m != nil {
		s.free = append(s.free, m)
	}
}

// stopped is a quick look at the context.
func (s *Space) stopped() bool {
	select {
	case <-s.ctx.Done():
		return true
	default:
		return false
	}
}

// parallel does numbered tasks on numbered workers, of which the caller is 0. Once
// the context is done it skips those that remain.
func (s *Space) parallel(tasks int, do func(worker, task int)) {
	if tasks == 1 {
		do(0, 0)
		return
	}
	const yieldEvery = 2
	var next atomic.Int64
	// It waits for tasks and not for workers, since one that is slow to start may
	// find nothing left.
	var left sync.WaitGroup
	left.Add(tasks)
	work := func(worker int) {
		for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
			if !s.stopped() {
				do(worker, task)
			}
			left.Done()
			// Left to preemption, a small call beside a wide run waits 10 ms at each step.
			if task%yieldEvery == yieldEvery-1 {
				runtime.Gosched()
			}
		}
	}
	for worker := 1; worker < min(s.Threads, tasks); worker++ {
		go work(worker)
	}
	work(0)
	left.Wait()
}

// chunks divides the indices of so many bits among the threads, in runs whose
// length does not depend on how many those are.
func (s *Space) chunks(bits int, do func(chunk int, start uint64, bits int)) {
	inner := s.chunkBits(bits)
	s.parallel(1<<(bits-inner), func(_, chunk int) { do(chunk, uint64(chunk)<<inner, inner) })
}

// chunkBits makes a chunk a huge page, so that two threads do not fault on one.
func (s *Space) chunkBits(bits int) int { return min(bits, hugePageBits-s.set.SizeBits) }
