package mps

import (
	"math"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/linalg"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/reference"
)

// closeEnough is the distance that discarding weights of 1e-16 can cause.
const closeEnough = 1e-7

// scattered returns a random circuit, and the same with its qubits at random places.
func scattered(r reference.Random) (c, wide *circuit.Circuit, places []int) {
	c = circuit.New(1+r.IntN(9), 0)
	c.Ops = r.Gates(c.NumQubits, r.IntN(60))
	width := []int{c.NumQubits, c.NumQubits, 20, 1000}[r.IntN(4)]
	if width == 1000 {
		c.Ops = c.Ops[:min(len(c.Ops), 30)]
	}
	places = r.Perm(width)[:c.NumQubits]
	return c, renumbered(c, width, places), places
}

func TestGatesAgreeWithTheStatevector(t *testing.T) {
	for _, path := range kernel.Paths() {
		t.Setenv(kernel.Variable, path.Name())
		for seed := range 200 {
			c, wide, places := scattered(reference.Seeded(seed))
			s := run(t, jobOf(wide))
			if d := distance(statevector(s, places), simulate(c.NumQubits, c.Ops)); !(d < closeEnough) || s.Fidelity() != 1 {
				t.Errorf("%s, seed %d: off by %g, with fidelity %g", path.Name(), seed, d, s.Fidelity())
			}
		}
	}
}

func TestMovedWiresAgreeWithTheStatevector(t *testing.T) {
	star := onGraph(13, func(int) []int { return []int{0} })
	for i, c := range []*circuit.Circuit{star, swapTest(6), fourier(12), transpiled(swapTest(6)), transpiled(fourier(12))} {
		if d := distance(statevector(run(t, jobOf(c)), upTo(c.NumQubits)), simulate(c.NumQubits, c.Ops)); !(d < closeEnough) {
			t.Errorf("circuit %d is off by %g", i, d)
		}
	}
}

func TestWideGatesAgreeWithTheStatevector(t *testing.T) {
	for seed := range 40 {
		r := reference.Seeded(seed)
		c, qubits, targets := brickwork(9, r.IntN(3)), r.Perm(9), 1+r.IntN(5)
		op := circuit.Op{Gate: circuit.Unitary("dense", r.Unitary(targets)), Qubits: qubits[:targets]}
		for _, q := range qubits[targets : targets+r.IntN(10-targets)] {
			op.AddControl(q, r.IntN(3) == 0)
		}
		c.Ops = append(c.Ops, op)
		if d := distance(statevector(run(t, jobOf(c)), upTo(9)), simulate(9, c.Ops)); !(d < closeEnough) {
			t.Errorf("seed %d: off by %g", seed, d)
		}
	}
}

// randomEvent returns a measurement, a reset, or a channel on up to three qubits.
func randomEvent(r reference.Random, qubits int) circuit.Op {
	order := r.Perm(qubits)
	kind := []circuit.Kind{circuit.Measure, circuit.Reset, circuit.Noise, circuit.Noise}[r.IntN(4)]
	if kind != circuit.Noise {
		return circuit.Op{Kind: kind, Qubits: order[:1]}
	}
	width := 1 + r.IntN(min(qubits, 3))
	kraus := []circuit.Matrix{scaled(r.Unitary(width), 0.6), nil, nil}
	// The first columns of a larger unitary make the other two operators.
	larger, n := r.Unitary(width+1), 1<<width
	for row := range 2 * n {
		kraus[1+row/n] = append(kraus[1+row/n], scaled(larger[row*2*n:][:n], 0.8)...)
	}
	return circuit.Op{Kind: kind, Qubits: order[:width], Block: &circuit.Block{Kraus: kraus}}
}

func TestTrajectoriesAgreeWithTheStatevector(t *testing.T) {
	for seed := range 150 {
		r := reference.Seeded(seed)
		c, wide, places := scattered(r)
		s, want := open(t.Context(), t, jobOf(wide)), reference.Zero(c.NumQubits)
		for i := range c.Ops {
			s.Apply(&wide.Ops[i])
			want = want.Apply(c.Ops[i].Action())
			if r.IntN(4) > 0 {
				continue
			}
			event := randomEvent(r, c.NumQubits)
			moved := event.Renumber(func(q int) int { return places[q] })
			weights, kraus := s.Weights(&moved), krausOf(&event)
			for result, k := range kraus {
				if w := want.Apply(k, event.Qubits, 0, 0).Weight(); !(math.Abs(weights[result]-w) < closeEnough) {
					t.Fatalf("seed %d: result %d has weight %g, want %g", seed, result, weights[result], w)
				}
			}
			result := r.IntN(len(kraus))
			if weights[result] < 0.01 {
				result = slices.Index(weights, slices.Max(weights))
			}
			if r.IntN(2) == 0 { // what the original does must not reach its clone
				clone, _ := s.Clone()
				s.Choose(&moved, slices.Index(weights, slices.Max(weights)), 1)
				s.Apply(&wide.Ops[0])
				s.Flush()
				s = clone.(*state)
			}
			estimate := weights[result] * (0.9 + 0.2*r.Float64())
			s.Choose(&moved, result, estimate)
			want = want.Apply(scaled(kraus[result], 1/math.Sqrt(estimate)), event.Qubits, 0, 0)
		}
		if d := distance(statevector(s, places), want); !(d < closeEnough) || s.Err() != nil {
			t.Errorf("seed %d: off by %g, %v", seed, d, s.Err())
		}
	}
}

func TestExpectationsAgreeWithTheStatevector(t *testing.T) {
	for seed := range 60 {
		r := reference.Seeded(seed)
		c, wide, places := scattered(r)
		vector, strings, want := simulate(c.NumQubits, c.Ops), make([]pauli.String, 8), []float64(nil)
		for i := range strings {
			changed := vector
			for _, q := range r.Perm(c.NumQubits)[:r.IntN(c.NumQubits+1)] {
				letter := r.IntN(3)
				strings[i] = append(strings[i], pauli.Factor{Qubit: places[q], Letter: []pauli.Letter{pauli.X, pauli.Y, pauli.Z}[letter]})
				changed = changed.Apply(circuit.Lookup("xyz"[letter:letter+1]).Matrix(nil), []int{q}, 0, 0)
			}
			want = append(want, real(vector.Overlap(changed)))
		}
		for i, got := range run(t, jobOf(wide)).Expect(strings) {
			if !(math.Abs(got-want[i]) < closeEnough) {
				t.Errorf("seed %d: %v is %g, want %g", seed, strings[i], got, want[i])
			}
		}
	}
}

func TestSamplesFollowTheStatevector(t *testing.T) {
	const count = 4000
	for seed := range 60 {
		r := reference.Seeded(seed)
		c, wide, places := scattered(r)
		measured := r.Perm(c.NumQubits)[:1+r.IntN(min(c.NumQubits, 5))]
		chances, counts, qubits := make([]float64, 1<<len(measured)), make([]float64, 1<<len(measured)), []int(nil)
		for index, amplitude := range simulate(c.NumQubits, c.Ops) {
			outcome := 0
			for bit, q := range measured {
				outcome |= index >> q & 1 << bit
			}
			chances[outcome] += linalg.Abs2(amplitude)
		}
		for _, q := range measured {
			qubits = append(qubits, places[q])
		}
		for _, outcome := range run(t, jobOf(wide)).Sample(qubits, keys(count)).Words {
			counts[outcome]++
		}
		for outcome, p := range chances {
			if math.Abs(counts[outcome]-count*p) > 6*math.Sqrt(count*p*max(1-p, 0))+4 || p < 1e-20 && counts[outcome] > 0 {
				t.Errorf("seed %d: outcome %d came %g times, want about %g", seed, outcome, counts[outcome], count*p)
			}
		}
	}
}

func TestAShotDependsOnlyOnItsKey(t *testing.T) {
	job, all := jobOf(brickwork(16, 7)), keys(1200)
	job.Threads = 3
	together := run(t, job).Sample(upTo(16), all).Words
	job.Threads = 1
	s := run(t, job)
	apart := append(s.Sample(upTo(16), all[:1]).Words, s.Sample(upTo(16), all[1:]).Words...)
	if !slices.Equal(together, apart) {
		t.Error("the shots differ")
	}
}
