package vector

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/fuse"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/sparse"
)

const widestGate = 5

// A setting is a path, a precision and a limit on lists.
type setting struct {
	*testing.T
	single    bool
	tolerance float64
	// listLimit, if not 0, replaces the usual one.
	listLimit int
}

func eachSetting(t *testing.T, test func(setting)) {
	for _, path := range kernel.Paths() {
		t.Setenv(kernel.Variable, path.Name())
		t.Run(path.Name()+"/f64", func(t *testing.T) { test(setting{t, false, 1e-12, 0}) })
		t.Run(path.Name()+"/f32", func(t *testing.T) { test(setting{t, true, 1e-5, 0}) })
	}
	t.Setenv(kernel.Variable, "")
	for _, limit := range []int{16, 512} {
		t.Run(fmt.Sprint("list of ", limit), func(t *testing.T) { test(setting{t, false, 1e-12, limit}) })
	}
}

// vector returns |0…0⟩. With tiny caches, a small state takes every turn that a
// large one does.
func (t setting) vector(qubits, threads int, tinyCaches bool) *Vector {
	space, err := NewSpace(t.Context(), Config{Qubits: qubits, Capacity: qubits, Single: t.single, Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	if p := space.machine.Pinned; tinyCaches {
		space.machine = fuse.Machine{Pinned: p, Run: p + 1, Way: p + 1, Tile: p + 3, Block: p + 5, Alone: p + 4}
	}
	if t.listLimit != 0 {
		space.applier.Limit = t.listLimit
	}
	v, err := space.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		v.Release()
		space.Close()
	})
	return v
}

func apply(v *Vector, ops []circuit.Op) *Vector {
	for i := range ops {
		v.Apply(ops[i].Action())
	}
	return v
}

func expect(s reference.State, ops []circuit.Op) reference.State {
	for i := range ops {
		s = s.Apply(ops[i].Action())
	}
	return s
}

func read(v *Vector) reference.State {
	v.Flush()
	s := make(reference.State, 1<<v.Qubits())
	third := len(s) / 3
	v.Read(s[:third], 0)
	v.Read(s[third:], uint64(third))
	return s
}

func (t setting) check(v *Vector, want reference.State, what string) {
	t.Helper()
	if distance := read(v).Distance(want); !(distance < t.tolerance) || v.Err() != nil {
		t.Fatalf("%s: off by %g, with error %v", what, distance, v.Err())
	}
	if v.layout.Bits > max(v.Qubits(), v.space.machine.Least(widestGate)) {
		t.Fatalf("%s: %d qubits take %d bits", what, v.Qubits(), v.layout.Bits)
	}
}

// A sample is a random circuit and the state that it should leave.
type sample struct {
	name   string
	qubits int
	ops    []circuit.Op
	want   reference.State
}

func newSample(seed, qubits, gates int) sample {
	ops := reference.Seeded(seed).Gates(qubits, gates)
	return sample{fmt.Sprintf("seed %d on %d qubits", seed, qubits), qubits, ops, expect(reference.Zero(qubits), ops)}
}

func TestRandomCircuitsMatchTheReference(t *testing.T) {
	var samples []sample
	for seed := range 112 {
		samples = append(samples, newSample(seed, 1+seed%14, 5+seed*7%150))
	}
	samples = append(samples, newSample(1, 17, 150), newSample(2, 5, 20_000))
	if testing.Short() {
		samples = samples[:28]
	}
	eachSetting(t, func(t setting) {
		for _, s := range samples {
			t.check(apply(t.vector(s.qubits, 2, false), s.ops), s.want, s.name)
			t.check(apply(t.vector(s.qubits, 2, true), s.ops), s.want, s.name+" with tiny caches")
		}
	})
}

// FuzzCircuits looks for rare turns of the planner. Its seeds are those that it found.
func FuzzCircuits(f *testing.F) {
	f.Add(35, uint8(7), uint8(100), uint8(0)) // a known target that turns out to be a select
	f.Fuzz(func(t *testing.T, seed int, qubits, gates, flushAt uint8) {
		s := newSample(seed, 1+int(qubits%15), int(gates))
		first := min(int(flushAt), len(s.ops))
		eachSetting(t, func(t setting) {
			v := apply(t.vector(s.qubits, 2, seed%4 != 0), s.ops[:first])
			v.Flush()
			t.check(apply(v, s.ops[first:]), s.want, s.name)
		})
	})
}

func TestEveryWidthAtEveryQubit(t *testing.T) {
	const qubits = 10
	eachSetting(t, func(t setting) {
		random := reference.Seeded(1)
		for width := 1; width <= widestGate; width++ {
			for first := range qubits {
				order, start := random.Perm(qubits), random.State(qubits)
				order[slices.Index(order, first)], order[0] = order[0], first
				v, m := t.vector(qubits, 1, first%2 == 0), random.Unitary(width)
				v.Load(start)
				v.Apply(m, order[:width], 0, 0)
				t.check(v, start.Apply(m, order[:width], 0, 0), fmt.Sprint("a matrix on ", order[:width]))
			}
		}
	})
}

func TestProjectionsAndClonesBetweenGates(t *testing.T) {
	eachSetting(t, func(t setting) {
		for seed := range 60 {
			random, qubits := reference.Seeded(seed), 1+seed%11
			v, want := t.vector(qubits, 2, seed%2 == 0), reference.Zero(qubits)
			for range 12 {
				ops, qubit, value := random.Gates(qubits, random.IntN(4)*random.IntN(10)), random.IntN(qubits), random.IntN(2)
				want = expect(want, ops)
				twin, err := apply(v, ops).Clone()
				if err != nil {
					t.Fatal(err)
				}
				weight := real(v.Brackets(Term{Mask: 1 << qubit, Value: uint64(value) << qubit})[0])
				if weight < 0.3 {
					value, weight = 1-value, 1-weight
				}
				v.Project(qubit, value)
				v.Scale(1 / math.Sqrt(weight))
				t.check(twin, want, fmt.Sprint("a clone with seed ", seed))
				twin.Release()
				want = want.Apply(reference.Projectors[value], []int{qubit}, 0, 0).Normalised()
				v.Scale(1 / math.Sqrt(real(v.Brackets(Term{})[0])))
				t.check(v, want, fmt.Sprint("a projection with seed ", seed))
			}
		}
	})
}

func TestManyMeasurementsDoNotUnderflow(t *testing.T) {
	h, x := circuit.Lookup("h").Matrix(nil), circuit.Lookup("x").Matrix(nil)
	eachSetting(t, func(t setting) {
		v := t.vector(2, 1, false)
		for range 3000 {
			v.Apply(h, []int{0}, 0, 0)
			v.Apply(x, []int{1}, 1, 0)
			v.Project(0, 0)
			v.Scale(1 / math.Sqrt(real(v.Brackets(Term{})[0])))
		}
		t.check(v, reference.Zero(2), "after 3000 rounds")
	})
}

func TestBracketAndAmplitude(t *testing.T) {
	eachSetting(t, func(t setting) {
		for seed := range 40 {
			s, random := newSample(seed, 2+seed%9, 2*seed), reference.Seeded(seed)
			v, some := apply(t.vector(s.qubits, 2, true), s.ops), func() uint64 { return random.Uint64N(1 << s.qubits) }
			for range 10 {
				term := Term{Mask: some() &^ random.Uint64(), Flip: some() &^ random.Uint64(), Sign: some()}
				term.Value = term.Mask & some()
				var want complex128
				for i, amplitude := range s.want {
					if i := uint64(i); i&term.Mask == term.Value {
						want += cmplx.Conj(s.want[i^term.Flip]) * amplitude * complex(float64(1-mask.Count(i&term.Sign)%2*2), 0)
					}
				}
				if got := v.Brackets(term)[0]; !(cmplx.Abs(got-want) < t.tolerance) {
					t.Fatalf("%s: %+v is %v, want %v", s.name, term, got, want)
				}
				if i := some(); !(cmplx.Abs(v.Amplitude(i)-s.want[i]) < t.tolerance) {
					t.Fatalf("%s: amplitude %d is %v, want %v", s.name, i, v.Amplitude(i), s.want[i])
				}
			}
		}
	})
}

func draws(count int) []uint64 {
	draws := make([]uint64, count)
	for i := range draws {
		draws[i] = random.At(7, uint64(i))
	}
	return draws
}

// Each draw must land in its state's own stretch of the unit interval.
func TestSampleFollowsIndexOrder(t *testing.T) {
	samples := []sample{newSample(1, 19, 60)}
	for seed := range 45 {
		samples = append(samples, newSample(seed, 1+seed%15, 3*seed))
	}
	eachSetting(t, func(t setting) {
		for i, s := range samples {
			starts := make([]float64, 1, len(s.want)+1)
			for j, amplitude := range s.want {
				starts = append(starts, starts[j]+sparse.Weight(amplitude))
			}
			v, keys := apply(t.vector(s.qubits, 2, i%2 == 1), s.ops), draws([]int{3000, 1, 40}[i%3])
			results := slices.Clone(keys)
			v.Sample(results)
			slices.Sort(keys)
			for shot, result := range results {
				if u := random.Uniform(keys[shot]); u < starts[result]-t.tolerance || u > starts[result+1]+t.tolerance {
					t.Fatalf("%s: %g gave state %d, which spans %v", s.name, u, result, starts[result:result+2])
				}
			}
		}
	})
}

func TestThreadsChangeNoBit(t *testing.T) {
	const qubits = 19
	spread := circuit.New(qubits, 0)
	for q := range qubits {
		spread.Add("ry", []float64{1 + float64(q)}, q)
	}
	ops := append(spread.Ops, reference.Seeded(3).Gates(qubits, 120)...)
	eachSetting(t, func(t setting) {
		var states []reference.State
		var others []string
		for _, threads := range []int{1, 2, 7} {
			v, results := apply(t.vector(qubits, threads, false), ops), draws(2100)
			v.Project(4, 1)
			apply(v, ops[:qubits]).Sample(results)
			others = append(others, fmt.Sprint(results, v.Brackets(Term{Flip: 5 << 15, Sign: 77})[0]))
			if threads > 1 {
				v.Settle()
			}
			states = append(states, read(v))
			if !slices.Equal(states[0], states[len(states)-1]) || others[0] != others[len(others)-1] {
				t.Fatalf("%d threads differ from one", threads)
			}
		}
	})
}

func TestUnentangledQubitsTakeNoRoom(t *testing.T) {
	c := circuit.New(MaxQubits, 0)
	c.Add("x", nil, 0)
	for q := 1; q < MaxQubits; q++ {
		c.Add("h", nil, q)
		c.Add("cz", nil, q-1, q)
		c.Add("h", nil, q)
	}
	space, err := NewSpace(t.Context(), Config{Qubits: MaxQubits})
	if err != nil {
		t.Fatal(err)
	}
	defer space.Close()
	v, err := space.New()
	if err != nil {
		t.Fatal(err)
	}
	defer v.Release()
	apply(v, c.Ops).Flush()
	if got := v.Amplitude(mask.Below(MaxQubits)); cmplx.Abs(got-1) > 1e-12 || v.resident() != 0 {
		t.Errorf("|1…1⟩ has amplitude %v, with qubits %b in memory", got, v.resident())
	}
}

// Each Toffoli splits amplitudes and brings them together again, as rounding allows.
func TestFewAmplitudesStayAList(t *testing.T) {
	const qubits = 40
	c := circuit.New(qubits, 0)
	c.Add("h", nil, 0)
	c.Add("ry", []float64{1}, 1)
	for q := 2; q < qubits; q++ {
		c.Add("rx", []float64{0.3}, q)
		c.Add("crx", []float64{math.Pi / 2}, q-1, q)
		c.Add("cx", nil, q-2, q-1)
		c.Add("crx", []float64{-math.Pi / 2}, q-1, q)
		c.Add("cx", nil, q-2, q-1)
		c.Add("crx", []float64{math.Pi / 2}, q-2, q)
		c.Add("rx", []float64{-0.3}, q)
	}
	v := apply(setting{T: t}.vector(qubits, 1, false), c.Ops)
	got, want := v.Brackets(Term{Mask: mask.Below(qubits), Value: mask.Below(qubits)})[0], math.Pow(math.Sin(0.5), 2)/2
	if cmplx.Abs(got-complex(want, 0)) > 1e-12 || len(v.list) != 4 {
		t.Errorf("|1…1⟩ has weight %v, want %v, in a list of %d", got, want, len(v.list))
	}
}
