package kernel

import (
	"unsafe"

	"github.com/qlab/qlab/sim/internal/mask"
)

// Get returns one amplitude.
func (s *Set) Get(memory []byte, index uint64) complex128 {
	re := index + index&^s.laneMask()
	im := re + 1<<s.LaneBits
	if s.single() {
		parts := numbers[float32](memory)
		return complex(float64(parts[re]), float64(parts[im]))
	}
	parts := numbers[float64](memory)
	return complex(parts[re], parts[im])
}

// Put sets one amplitude.
func (s *Set) Put(memory []byte, index uint64, amplitude complex128) {
	re := index + index&^s.laneMask()
	im := re + 1<<s.LaneBits
	if s.single() {
		parts := numbers[float32](memory)
		parts[re], parts[im] = float32(real(amplitude)), float32(imag(amplitude))
		return
	}
	parts := numbers[float64](memory)
	parts[re], parts[im] = real(amplitude), imag(amplitude)
}

// A Route says where in a block each vector of a part of the state goes.
type Route struct {
	set *Set
	// from and to are the bits that vary in the state's index and in the block's.
	from, to uint64
	places   []uint32
}

// Plan makes r the route that takes the ith lowest bit of from to bit to[i] of
// the block. Both begin with the lane bits.
func (r *Route) Plan(set *Set, from uint64, to []int) {
	*r = Route{set: set, from: from, to: mask.Of(to...), places: append(r.places[:0], 0)}
	for _, bit := range to[set.LaneBits:] {
		r.double(set.bytes(1 << bit))
	}
}

// double takes in the next bit of the state's index, which moves so far.
func (r *Route) double(step uintptr) {
	for _, place := range r.places {
		r.places = append(r.places, place+uint32(step))
	}
}

// Gather copies the part of the state that begins at an index into a block.
func (r *Route) Gather(block, state []byte, index uint64) {
	r.set.gather(r.set.reach(block, 0, r.to), r.set.reach(state, index, r.from), r.set.bytes(r.from), &r.places[0])
}

// Scatter copies a block to the part of the state that begins at an index.
func (r *Route) Scatter(block, state []byte, index uint64) {
	r.set.scatter(r.set.reach(block, 0, r.to), r.set.reach(state, index, r.from), r.set.bytes(r.from), &r.places[0])
}

// A Term stands for the sum of ±conj(ψ[i^Flip])·ψ[i] over the i in which the bits
// of Mask are those of Value. The sign is the parity of i&Sign.
type Term struct{ Mask, Value, Flip, Sign uint64 }

// Bracket sums a term over the 2^bits amplitudes that begin at a multiple of as
// many.
func (s *Set) Bracket(state []byte, t Term, start uint64, bits int) (sum complex128) {
	// Lanes sum in the set's own precision, so they are emptied often.
	run, sums := min(bits, s.LaneBits+8), make([]byte, s.bytes(1<<s.LaneBits))
	for offset := uint64(0); offset < 1<<bits; offset += 1 << run {
		sum += s.bracketRun(state, sums, t, start+offset, run)
	}
	return sum
}

func (s *Set) bracketRun(state, sums []byte, t Term, start uint64, bits int) (sum complex128) {
	within := mask.Below(bits)
	if (start^t.Value)&t.Mask&^within != 0 {
		return 0
	}
	start |= t.Value & within &^ s.laneMask()
	free := within &^ t.Mask
	s.bracket(s.reach(state, start^t.Flip&^free, free), s.reach(state, start, free),
		s.bytes(free), s.bytes(t.Flip&free), s.bytes(t.Sign), s.partners(t.Flip), unsafe.Pointer(&sums[0]))
	for lane := range uint64(s.lanes()) {
		switch {
		case (lane^t.Value)&t.Mask&s.laneMask() != 0:
		case mask.Count((start|lane)&t.Sign)%2 == 0:
			sum += s.Get(sums, lane)
		default:
			sum -= s.Get(sums, lane)
		}
	}
	return sum
}

// Scales add up the squared sizes of amplitudes, a run of them at a time, and
// keep apart those that differ in certain bits.
type Scales struct {
	route Route
	sums  []byte
}

// NewScales returns scales for runs of 2^bits amplitudes. They keep apart the
// lanes, and the values of the bits in kept.
func (s *Set) NewScales(bits int, kept uint64) *Scales {
	kept = kept&mask.Below(bits) | s.laneMask()
	r := Route{set: s, from: mask.Below(bits), places: make([]uint32, 1, 1<<(bits-s.LaneBits))}
	for bit := s.LaneBits; bit < bits; bit++ {
		r.double(s.bytes(mask.Extract(1<<bit, kept)) / 2)
	}
	return &Scales{r, Aligned(1 << (mask.Count(kept) + s.SizeBits - 1))}
}

// Add weighs the run that begins at an index.
func (s *Scales) Add(state []byte, index uint64) {
	r := &s.route
	r.set.weigh(unsafe.Pointer(&s.sums[0]), r.set.reach(state, index, r.from), len(r.places), &r.places[0])
}

// Empty adds the ith sum to totals[bins[i]], and begins again. The sums are in
// the order of the bits that keep them apart.
func (s *Scales) Empty(totals []float64, bins []uint64) {
	if s.route.set.single() {
		addTo(totals, bins, numbers[float32](s.sums))
	} else {
		addTo(totals, bins, numbers[float64](s.sums))
	}
	clear(s.sums)
}

func addTo[T number](totals []float64, bins []uint64, sums []T) {
	for i, sum := range sums {
		totals[bins[i]] += float64(sum)
	}
}
