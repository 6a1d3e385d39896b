package vector

import (
	"math"
	"sync"

	"github.com/qlab/qlab/sim/internal/fuse"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/mask"
)

// A workbench is what it takes to get from gates to arithmetic. They are pooled,
// so that a small run allocates next to nothing.
type workbench struct {
	queue   fuse.Queue
	program kernel.Program
	in, out kernel.Route
}

var workbenches = sync.Pool{New: func() any { return new(workbench) }}

func (w *workbench) putAway() {
	if w != nil {
		workbenches.Put(w)
	}
}

func (v *Vector) queue() *fuse.Queue {
	if v.work == nil {
		if v.listed() {
			v.basis = v.listBasis()
		}
		v.work = workbenches.Get().(*workbench)
		v.work.queue.Reset(v.basis)
		v.work.queue.Rewrite = v.space.savesArithmetic
	}
	return &v.work.queue
}

// Flush does the queued gates.
func (v *Vector) Flush() {
	if v.work == nil {
		return
	}
	if done := v.Err() != nil || v.listed() && v.flushList(); !done {
		var passes []fuse.Pass
		passes, v.basis = v.work.queue.Plan(&v.layout, v.space.machine)
		v.runPasses(passes)
	}
	v.work.putAway()
	v.work = nil
}

func (v *Vector) runPasses(passes []fuse.Pass) {
	var total, done float64
	for i := range passes {
		total += effort(&passes[i])
	}
	for i := range passes {
		pass := &passes[i]
		if v.Err() != nil || !v.reserve(pass.Before, pass.After) {
			return
		}
		run := passRun{Vector: v, Pass: pass, spareBytes: v.compile(pass), from: done / total, share: effort(pass) / total}
		if pass.In == nil {
			run.inPlace()
		} else {
			run.inBlocks()
		}
		done += effort(pass)
		v.report(done / total)
	}
}

func (v *Vector) report(done float64) {
	if v.space.Progress != nil {
		v.space.Progress(done)
	}
}

// effort is in proportion to a pass's time, roughly.
func effort(pass *fuse.Pass) float64 {
	steps := 6 // for the memory traffic
	for _, stage := range pass.Stages {
		steps += len(stage.Steps)
	}
	return math.Ldexp(float64(steps), pass.After)
}

// compile makes the workbench's program a pass's, and returns the spare memory
// that it needs.
func (v *Vector) compile(pass *fuse.Pass) (spareBytes int) {
	program := &v.work.program
	program.Reset(v.space.set)
	var targets, selects [16]int
	for _, stage := range pass.Stages {
		for i := range stage.Steps {
			step := &stage.Steps[i]
			g, layout := step.Gate, step.Layout
			if g == nil {
				program.AddSwap(step.Low, step.High, step.Empty, stage.Tile)
				continue
			}
			if g.Rotates {
				program.AddRotation(kernel.Rotation{
					Flip: layout.Positions(g.Targets), Sign: layout.Positions(g.Sign), Keep: real(g.Matrices[0]), Mix: g.Matrices[1],
				}, step.Empty, stage.Tile)
				continue
			}
			program.Add(kernel.Gate{
				Targets: positions(targets[:0], layout, g.Targets), Selects: positions(selects[:0], layout, g.Selects),
				Ones: layout.Positions(g.Ones), Zeros: layout.Positions(g.Zeros) | step.Empty, Matrices: g.Matrices,
			}, stage.Tile)
		}
	}
	return program.Seal()
}

func positions(list []int, layout *fuse.Layout, qubits uint64) []int {
	for qubit := range mask.Members(qubits) {
		list = append(list, layout.Position(qubit))
	}
	return list
}

// A passRun is a compiled pass on its way over a vector.
type passRun struct {
	*Vector
	*fuse.Pass
	spareBytes int
	// from and share are the parts of the flush before this pass and in it.
	from, share float64
}

func (r *passRun) inPlace() {
	state := r.span(0, r.After)
	clear(state[len(r.span(0, r.Before)):])
	r.stages(state, make([]byte, r.spareBytes), 0)
}

func (r *passRun) inBlocks() {
	bits, held := len(r.In), r.Block&mask.Below(r.Before)
	outer := mask.Below(r.After) &^ r.Block
	blocks, size := 1<<mask.Count(outer), 1<<(bits+r.space.set.SizeBits)
	buffers := r.buffers(min(r.space.Threads, blocks) * (size + r.spareBytes))
	if buffers == nil {
		return
	}
	r.touchNewPages()
	in, out, state := &r.work.in, &r.work.out, r.span(0, r.After)
	in.Plan(r.space.set, held, r.In[:mask.Count(held)])
	out.Plan(r.space.set, r.Block, r.Out)
	r.space.parallel(blocks, func(worker, block int) {
		own := buffers[worker*(size+r.spareBytes):]
		buffer, start := own[:size], mask.Deposit(uint64(block), outer)
		if held != r.Block {
			clear(buffer)
		}
		in.Gather(buffer, state, start)
		r.stages(buffer, own[size:], uint64(block)<<bits)
		out.Scatter(buffer, state, start)
		if worker == 0 {
			r.report(r.from + r.share*float64(block)/float64(blocks))
		}
	})
}

// touchNewPages has each page that the state grows into brought in by one thread.
// A block is spread over hundreds of pages, so otherwise every thread would wait on
// the same ones, and could not stop meanwhile.
func (r *passRun) touchNewPages() {
	if r.After > r.Before {
		r.space.chunks(r.After, func(_ int, start uint64, bits int) {
			if start>>r.Before != 0 {
				r.span(start, bits)[0] = 0
			}
		})
	}
}

// buffers returns the space's memory for blocks, or nil on failure.
func (r *passRun) buffers(size int) []byte {
	s := r.space
	if s.blocks == nil || len(s.blocks.bytes) < size {
		s.blocks.release()
		s.blocks, r.err = allocate(size)
		if r.err != nil {
			return nil
		}
	}
	return s.blocks.bytes
}

// stages runs the program on a block whose first index is given.
func (r *passRun) stages(block, spare []byte, index uint64) {
	first, all := 0, uint64(len(block)>>r.space.set.SizeBits-1)
	for _, stage := range r.Stages {
		for tile := range mask.Subsets(all &^ stage.Tile) {
			if r.space.stopped() {
				return
			}
			r.work.program.Run(first, first+len(stage.Steps), block, spare, index|tile)
		}
		first += len(stage.Steps)
	}
}

// swapBits exchanges two bits of a flushed vector's index. The higher is not one
// that chooses a lane.
func (v *Vector) swapBits(low, high int) {
	if low == high {
		return
	}
	bench := workbenches.Get().(*workbench)
	defer bench.putAway()
	all, state := mask.Below(v.layout.Bits), v.amplitudes()
	tile := mask.Fill(mask.Of(low, high), all, v.space.chunkBits(v.layout.Bits))
	bench.program.Reset(v.space.set)
	bench.program.AddSwap(low, high, 0, tile)
	bench.program.Seal()
	v.space.parallel(1<<mask.Count(all&^tile), func(_, task int) {
		bench.program.Run(0, 1, state, nil, mask.Deposit(uint64(task), all&^tile))
	})
	v.layout.Swap(low, high)
}
