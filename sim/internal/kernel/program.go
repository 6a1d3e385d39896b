package kernel

import (
	"unsafe"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/shape"
)

// A Gate acts on bits of an index.
type Gate struct {
	// Targets are the bits that the matrices act on, the lowest of a row's number
	// first. None of them chooses a lane.
	Targets []int
	// Selects are the bits whose values choose one of the matrices.
	Selects []int
	// Ones and Zeros are masks of the bits that must be 1 and 0 for it to act.
	Ones, Zeros uint64
	// Matrices are in row-major order, end to end.
	Matrices []complex128
}

// A Program is a list of steps, made ready to run on tiles. A tile is the
// amplitudes whose indices differ only in a mask of bits, which holds the lane
// bits and every target. Any number of goroutines may run a sealed Program.
type Program struct {
	set   *Set
	steps []step
	// A step's variants are runs of sweeps: variant i is bounds[i] to bounds[i+1].
	bounds    []int
	sweeps    []sweep
	streams   [shape.Kinds][2]stream
	rotations stream
	// widest is the largest order of any sweep.
	widest int

	splitter shape.Splitter
	identity []complex128
}

// A step has a variant for each value of the selects outside its tile, or for each
// parity of the signs there.
type step struct {
	tile                    uint64
	controls, ones, selects uint64
	signs                   uint64
	firstVariant            int
}

// A sweep applies small matrices of one kind. Each case is a matrix and the
// offsets of the vectors that it mixes, and is repeated at every subset of the
// free bits.
type sweep struct {
	free         uintptr
	cases, order int
	offsets      *uintptr
	// coefficients holds, for each case, planes of order×order numbers: the real
	// parts and the imaginary ones. If the lanes differ, a number is a register.
	coefficients unsafe.Pointer

	run sweepFunc
	// The stream may move until Seal, so till then these stand for the pointers.
	stream                        *stream
	firstOffset, firstCoefficient int
}

// Reset empties the program, and makes it one for this set.
func (p *Program) Reset(set *Set) {
	p.set, p.steps, p.sweeps, p.bounds, p.widest = set, p.steps[:0], p.sweeps[:0], append(p.bounds[:0], 0), 0
	p.rotations.reset()
	for kind := range p.streams {
		p.streams[kind][0].reset()
		p.streams[kind][1].reset()
	}
}

// Add appends a step that applies a gate.
func (p *Program) Add(g Gate, tile uint64) {
	selects, controls, lanes := mask.Of(g.Selects...), g.Ones|g.Zeros, p.set.laneMask()
	p.steps = append(p.steps, step{tile, controls &^ tile, g.Ones &^ tile, selects &^ tile, 0, len(p.bounds) - 1})
	free := p.set.bytes(tile &^ (selects | controls | mask.Of(g.Targets...)))
	var buffer [maxLanes][]complex128
	matrices := buffer[:1]
	if (selects|controls)&lanes != 0 {
		matrices = buffer[:p.set.lanes()]
	}
	for outer := range mask.Subsets(selects &^ tile) {
		for inner := range mask.Subsets(selects & tile &^ lanes) {
			p.choose(matrices, &g, outer|inner)
			for _, part := range p.splitter.Split(1<<len(g.Targets), matrices...) {
				s := p.open(part, len(matrices) > 1, free)
				for _, row := range part.Rows {
					s.offsets = append(s.offsets, p.set.bytes(inner|g.Ones&tile|mask.Spread(uint64(row), g.Targets)))
				}
				s.pack(p.set, part, len(g.Targets), matrices)
			}
		}
		p.bounds = append(p.bounds, len(p.sweeps))
	}
}

// choose finds each lane's matrix in the vector at an index.
func (p *Program) choose(matrices [][]complex128, g *Gate, index uint64) {
	order := 1 << len(g.Targets)
	controls := (g.Ones | g.Zeros) & p.set.laneMask()
	if controls != 0 && len(p.identity) != order*order {
		p.identity = append(p.identity[:0], make([]complex128, order*order)...)
		for i := range order {
			p.identity[i*order+i] = 1
		}
	}
	for lane := range uint64(len(matrices)) {
		if (lane^g.Ones)&controls != 0 {
			matrices[lane] = p.identity
		} else {
			matrices[lane] = g.Matrices[int(mask.Collect(index|lane, g.Selects))*order*order:]
		}
	}
}

// open counts one more case in the current variant, and returns its stream.
func (p *Program) open(part shape.Part, perLane bool, free uintptr) *stream {
	s := &p.streams[part.Kind][form(perLane)]
	if s.latest > p.bounds[len(p.bounds)-1] && p.sweeps[s.latest-1].order == len(part.Rows) {
		p.sweeps[s.latest-1].cases++
		return s
	}
	run := p.set.gauss[part.Kind][form(perLane)]
	if run == nil {
		run = p.set.sweeps[part.Kind][form(perLane)]
	}
	p.begin(s, run, len(part.Rows), free)
	return s
}

// form chooses between two routines: the second is for when a condition holds.
func form(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (p *Program) begin(s *stream, run sweepFunc, order int, free uintptr) *sweep {
	p.sweeps = append(p.sweeps, sweep{
		free: free, cases: 1, order: order, run: run,
		stream: s, firstOffset: len(s.offsets), firstCoefficient: len(s.coefficients),
	})
	s.latest, p.widest = len(p.sweeps), max(p.widest, order)
	return &p.sweeps[len(p.sweeps)-1]
}

// AddSwap appends a step that exchanges two bits of the index, of which the
// higher does not choose a lane. It leaves out the vectors with a bit in zeros.
func (p *Program) AddSwap(low, high int, zeros, tile uint64) {
	p.steps = append(p.steps, step{tile: tile, controls: zeros &^ tile, firstVariant: len(p.bounds) - 1})
	s := &p.streams[shape.Exchange][0]
	swap := p.begin(s, p.set.sweeps[shape.Exchange][0], 2, p.set.bytes(tile&^(zeros|mask.Of(low, high))))
	if low < p.set.LaneBits {
		swap.run, swap.coefficients = p.set.swap, p.set.partners(1<<low)
	}
	s.offsets = append(s.offsets, p.set.bytes(1<<low), p.set.bytes(1<<high))
	p.bounds = append(p.bounds, len(p.sweeps))
}

// Seal ends the adding of steps, and returns the bytes of spare memory that a
// goroutine needs to run them.
func (p *Program) Seal() (spare int) {
	for i := range p.sweeps {
		s := &p.sweeps[i]
		s.offsets = &s.stream.offsets[s.firstOffset]
		if len(s.stream.coefficients) > 0 {
			s.coefficients = unsafe.Pointer(&s.stream.coefficients[s.firstCoefficient])
		}
	}
	return p.widest << (p.set.LaneBits + p.set.SizeBits)
}

// Run does the steps from first up to end, which share their tile's mask, on the
// tile at an index. Memory is a block of a power of two amplitudes; bits of the
// index beyond it only choose what the steps do.
func (p *Program) Run(first, end int, memory, spare []byte, index uint64) {
	base := p.set.reach(memory, index&uint64(len(memory)>>p.set.SizeBits-1), p.steps[first].tile)
	for i := first; i < end; i++ {
		st := &p.steps[i]
		if index&st.controls != st.ones {
			continue
		}
		variant := st.firstVariant + int(mask.Extract(index, st.selects)) + mask.Parity(index&st.signs)
		for j := p.bounds[variant]; j < p.bounds[variant+1]; j++ {
			s := &p.sweeps[j]
			s.run(base, unsafe.Pointer(unsafe.SliceData(spare)), s)
		}
	}
}
