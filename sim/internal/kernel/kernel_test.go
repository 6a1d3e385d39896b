package kernel

import (
	"fmt"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/shape"
)

const testBits = 9

// A trial is a random state in a set's memory, and the same for the reference.
type trial struct {
	*testing.T
	reference.Random
	set       *Set
	tolerance float64
	memory    []byte
	want      reference.State
}

// eachSet runs the one suite on every path that the processor has.
func eachSet(t *testing.T, test func(*trial)) {
	for _, path := range Paths() {
		for set, tolerance := range map[*Set]float64{path.F64: 1e-12, path.F32: 1e-5} {
			t.Run(fmt.Sprintf("%s/f%d", set.Name, 4<<set.SizeBits), func(t *testing.T) {
				tr := &trial{T: t, Random: reference.Seeded(1), set: set, tolerance: tolerance}
				tr.reset()
				test(tr)
			})
		}
	}
}

func (t *trial) reset() {
	t.want, t.memory = t.State(testBits), Aligned(1<<(testBits+t.set.SizeBits))
	for i, amplitude := range t.want {
		t.set.Put(t.memory, uint64(i), amplitude)
	}
}

func (t *trial) check(format string, args ...any) {
	t.Helper()
	got := make(reference.State, len(t.want))
	for i := range got {
		got[i] = t.set.Get(t.memory, uint64(i))
	}
	if distance := got.Distance(t.want); !(distance < t.tolerance) {
		t.Fatalf("%s: off by %g", fmt.Sprintf(format, args...), distance)
	}
}

func (t *trial) anyBits() uint64 { return t.Uint64() & mask.Below(testBits) }

func (t *trial) fewBits() uint64 { return t.anyBits() &^ t.Uint64() }

// run does a program of one step, on a random tile that holds the needed bits.
func (t *trial) run(needed uint64, add func(p *Program, tile uint64)) {
	var p Program
	tile := needed | t.set.laneMask() | t.anyBits()
	p.Reset(t.set)
	add(&p, tile)
	spare := make([]byte, p.Seal())
	for index := range mask.Subsets(mask.Below(testBits) &^ tile) {
		p.Run(0, 1, t.memory, spare, index)
	}
}

// matrix returns one of the kind, on so many qubits.
func (t *trial) matrix(kind shape.Kind, width int) []complex128 {
	m := t.Unitary(width)
	switch kind {
	case shape.Exchange:
		return []complex128{0, 1, 1, 0}
	case shape.Flip:
		return []complex128{0, t.Phase(), t.Phase(), 0}
	case shape.CrossPair, shape.CrossQuad:
		for i := range m {
			m[i] = complex(real(m[i]), 0) * [2]complex128{1, 1i}[mask.Count(uint64(i))%2]
		}
	case shape.RealPair, shape.RealQuad:
		for i := range m {
			m[i] = complex(real(m[i]), 0)
		}
	default:
	}
	return m
}

// apply does a gate with these bits on both sides, and compares them.
func (t *trial) apply(kind shape.Kind, g Gate) {
	t.reset()
	for chosen := range uint64(1) << len(g.Selects) {
		m := t.matrix(kind, len(g.Targets))
		if parts := new(shape.Splitter).Split(1<<len(g.Targets), m); len(parts) != 1 || parts[0].Kind != kind {
			t.Fatalf("a matrix of kind %d splits into %v", kind, parts)
		}
		ones := mask.Spread(chosen, g.Selects)
		t.want = t.want.Apply(m, g.Targets, g.Ones|ones, g.Zeros|mask.Of(g.Selects...)&^ones)
		g.Matrices = append(g.Matrices, m...)
	}
	t.run(mask.Of(g.Targets...), func(p *Program, tile uint64) { p.Add(g, tile) })
	t.check("kind %d on %v, selects %v, ones %b, zeros %b", kind, g.Targets, g.Selects, g.Ones, g.Zeros)
}

// widths lists the numbers of targets on which each kind is tried.
var widths = [shape.Kinds][]int{
	shape.Scale: {0}, shape.Exchange: {1}, shape.Flip: {1}, shape.RealPair: {1}, shape.CrossPair: {1},
	shape.Pair: {1}, shape.RealQuad: {2}, shape.CrossQuad: {2}, shape.Quad: {2}, shape.Wide: {3, 4, 5},
}

func TestEveryKindAtEveryPosition(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	eachSet(t, func(t *trial) {
		set := t.set
		for kind := range shape.Kinds {
			t.set = set
			t.applyEverywhere(kind)
			if set.gauss[kind][0] != nil {
				t.set = set.WithoutGauss()
				t.applyEverywhere(kind)
			}
		}
	})
}

func (t *trial) applyEverywhere(kind shape.Kind) {
	for targets := range mask.Subsets(mask.Below(testBits) &^ t.set.laneMask()) {
		if slices.Contains(widths[kind], mask.Count(targets)) {
			t.applyAt(kind, targets)
		}
	}
}

// applyAt tries a gate alone, and with a select and a control at the other bits.
func (t *trial) applyAt(kind shape.Kind, targets uint64) {
	g := Gate{Targets: slices.Collect(mask.Members(targets))}
	t.Shuffle(len(g.Targets), func(i, j int) { g.Targets[i], g.Targets[j] = g.Targets[j], g.Targets[i] })
	t.apply(kind, g)
	others := slices.Collect(mask.Members(mask.Below(testBits) &^ targets))
	if kind == shape.Wide { // a sample is enough, and all would be slow
		if t.set.LaneBits == 0 && t.IntN(10) > 0 {
			return
		}
		others = []int{others[0], others[1+t.IntN(len(others)-2)], others[len(others)-1]}
	}
	for i, bit := range others {
		second, third := others[(i+1)%len(others)], others[(i+2)%len(others)]
		t.apply(kind, Gate{Targets: g.Targets, Selects: []int{bit}})
		t.apply(kind, Gate{Targets: g.Targets, Ones: 1 << bit})
		t.apply(kind, Gate{Targets: g.Targets, Selects: []int{third, second}, Zeros: 1 << bit})
	}
}

func TestMatricesOfSeveralParts(t *testing.T) {
	eachSet(t, func(t *trial) {
		for range 100 {
			// Rows of one colour mix with each other.
			m, colours := t.Unitary(3), t.Perm(8)
			for i := range colours {
				colours[i] = t.IntN(4)
			}
			for i := range m {
				if colours[i/8] != colours[i%8] {
					m[i] = 0
				}
			}
			targets := []int{8, 4, 6}
			t.reset()
			t.want = t.want.Apply(m, targets, 0, 0)
			t.run(mask.Of(targets...), func(p *Program, tile uint64) { p.Add(Gate{Targets: targets, Matrices: m}, tile) })
			t.check("colours %v", colours)
		}
	})
}

func TestSwapEveryPair(t *testing.T) {
	swap := []complex128{1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1}
	eachSet(t, func(t *trial) {
		for high := t.set.LaneBits; high < testBits; high++ {
			for low := range high {
				zeros := t.fewBits() &^ (mask.Of(low, high) | t.set.laneMask())
				t.want = t.want.Apply(swap, []int{low, high}, 0, zeros)
				t.run(mask.Of(low, high), func(p *Program, tile uint64) { p.AddSwap(low, high, zeros, tile) })
				t.check("swap of %d and %d", low, high)
			}
		}
	})
}

func TestRotations(t *testing.T) {
	eachSet(t, func(t *trial) {
		for range 300 {
			t.reset()
			flips := []uint64{0, t.anyBits() & t.set.laneMask(), t.fewBits(), t.anyBits()}
			r := Rotation{Flip: flips[t.IntN(4)], Sign: t.anyBits(), Keep: t.Float64(), Mix: complex(t.Float64(), 0)}
			r.Mix *= []complex128{1, -1, 1i, -1i}[t.IntN(4)]
			zeros, before := t.fewBits()&^(r.Flip|r.Sign|t.set.laneMask()), slices.Clone(t.want)
			for i := range uint64(len(before)) {
				if i&zeros == 0 {
					t.want[i] = complex(r.Keep, 0)*before[i] + r.Mix*complex(float64(1-2*mask.Parity(i&r.Sign)), 0)*before[i^r.Flip]
				}
			}
			t.run(r.Flip, func(p *Program, tile uint64) { p.AddRotation(r, zeros, tile) })
			t.check("%+v", r)
		}
	})
}

func TestRoutesCarryABlockThereAndBack(t *testing.T) {
	eachSet(t, func(t *trial) {
		for range 50 {
			from := t.anyBits() | t.set.laneMask()
			to := slices.Collect(mask.Members(mask.Below(mask.Count(from))))
			moved := to[t.set.LaneBits:]
			t.Shuffle(len(moved), func(i, j int) { moved[i], moved[j] = moved[j], moved[i] })
			var route Route
			route.Plan(t.set, from, to)
			block, start := Aligned(1<<(len(to)+t.set.SizeBits)), t.anyBits()&^from
			route.Gather(block, t.memory, start)
			for index := range mask.Subsets(from) {
				if t.set.Get(block, mask.Spread(mask.Extract(index, from), to)) != t.set.Get(t.memory, start|index) {
					t.Fatalf("amplitude %d is misplaced on the route from %b to %v", start|index, from, to)
				}
				t.set.Put(t.memory, start|index, 0)
			}
			route.Scatter(block, t.memory, start)
			t.check("the route from %b to %v", from, to)
		}
	})
}

func TestBracket(t *testing.T) {
	eachSet(t, func(t *trial) {
		for range 300 {
			term := Term{Mask: t.fewBits(), Flip: t.fewBits(), Sign: t.anyBits()}
			term.Value = term.Mask & t.anyBits()
			var got, want complex128
			for i, amplitude := range t.want {
				if i := uint64(i); i&term.Mask == term.Value {
					want += cmplx.Conj(t.want[i^term.Flip]) * amplitude * complex(float64(1-mask.Count(i&term.Sign)%2*2), 0)
				}
			}
			bits := t.set.LaneBits + t.IntN(testBits-t.set.LaneBits+1)
			for start := uint64(0); start < 1<<testBits; start += 1 << bits {
				got += t.set.Bracket(t.memory, term, start, bits)
			}
			if !(cmplx.Abs(got-want) < t.tolerance) {
				t.Fatalf("%+v in runs of %d bits is %v, want %v", term, bits, got, want)
			}
		}
	})
}

func TestScales(t *testing.T) {
	eachSet(t, func(t *trial) {
		const run = testBits - 1
		for range 50 {
			kept := t.anyBits()&mask.Below(run) | t.set.laneMask()
			scales, got := t.set.NewScales(run, kept), make([]float64, 1<<testBits)
			scales.Add(t.memory, 0)
			scales.Add(t.memory, 1<<run)
			scales.Empty(got, slices.Collect(mask.Subsets(kept)))
			for i, amplitude := range t.want {
				got[uint64(i)&kept] -= real(cmplx.Conj(amplitude) * amplitude)
			}
			if worst := max(slices.Max(got), -slices.Min(got)); !(worst < t.tolerance) {
				t.Fatalf("sums by the bits %b are off by %g", kept, worst)
			}
		}
	})
}

func TestVariableForcesAPath(t *testing.T) {
	for _, want := range Paths() {
		t.Setenv(Variable, want.Name())
		if got, err := Choose(); got != want {
			t.Errorf("%s gave %v, %v", want.Name(), got, err)
		}
	}
	t.Setenv(Variable, "")
	if got, err := Choose(); got != Paths()[0] {
		t.Errorf("the default is %v, %v", got, err)
	}
	t.Setenv(Variable, "altivec")
	if _, err := Choose(); err == nil || !strings.Contains(err.Error(), `"altivec"`) || !strings.Contains(err.Error(), "portable") {
		t.Errorf("a path that is not there gave %v", err)
	}
}
