package sparsewide

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/shots"
)

func TestBranchesAgreeWithTheStatevector(t *testing.T) {
	for seed := range 400 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := reference.Seeded(seed)
			qubits := 1 + seed%7
			f := methodtest.Family{Random: r, Qubits: qubits, Bits: 3}
			f.Gates = func() []circuit.Op { return r.Gates(qubits, r.IntN(4*qubits)) }
			if seed%3 == 0 { // these close many superpositions
				f.Gates = func() []circuit.Op { return methodtest.CliffordGates(r, qubits, r.IntN(8*qubits)) }
			}
			f.Feedback = f.Gates
			if seed%2 == 0 {
				f.Noise = func() circuit.Op { return anyNoise(r, qubits) }
			}
			methodtest.CheckStates(t, Method{}, methodtest.Scatter(r, f.Circuit(r.IntN(4)), 1000), r)
		})
	}
}

func anyNoise(r reference.Random, qubits int) circuit.Op {
	on := r.Perm(qubits)[:1+r.IntN(min(qubits, 2))]
	switch kind := r.IntN(3); {
	case kind == 0:
		return methodtest.PauliNoise(r, qubits)
	case kind == 1 && len(on) == 1:
		return circuit.Channel(circuit.Relaxation(0.7, 0.6), on...)
	}
	// Half the columns of a unitary make two operators.
	n, kraus := 1<<len(on), make([]circuit.Matrix, 2)
	for i, entry := range r.Unitary(len(on) + 1) {
		if i%(2*n) < n {
			kraus[i/(2*n*n)] = append(kraus[i/(2*n*n)], entry)
		}
	}
	return circuit.Channel(kraus, on...)
}

// Each qubit is first copied onto 70 more, so that the qubits' slots lie in different words.
func TestKeysOfManyWords(t *testing.T) {
	for seed := range 60 {
		r := reference.Seeded(seed)
		const qubits, copies = 5, 70
		narrow, wide := circuit.New(2*qubits, 1), circuit.New(qubits*(copies+1), 1)
		for q := range qubits {
			for _, c := range []*circuit.Circuit{narrow, wide} {
				c.Add("h", nil, q)
				for other := q + qubits; other < c.NumQubits; other += qubits {
					c.Add("cx", nil, q, other)
				}
			}
		}
		gates := r.Gates(qubits, 25)
		narrow.Ops, wide.Ops = append(narrow.Ops, gates...), append(wide.Ops, gates...)
		strings, letters := methodtest.Case{Places: []int{0, 1, 2, 3, 4}}.Strings(r)
		s := run(t, methodtest.Job(wide, 0))
		for i, want := range methodtest.Expectations(t, narrow, letters) {
			if got := s.Expect(strings[i : i+1])[0]; !(math.Abs(got-want) < 1e-10) {
				t.Fatalf("seed %d: <%s> = %g, want %g", seed, letters[i], got, want)
			}
		}
	}
}

func run(t testing.TB, job *method.Job) method.State {
	s := methodtest.Start(t, Method{}, job)
	for i := range job.Circuit.Ops {
		s.Apply(&job.Circuit.Ops[i])
	}
	s.Flush()
	return s
}

// sampleWithin runs a circuit with memory for so many entries, and measures every qubit.
func sampleWithin(t testing.TB, c *circuit.Circuit, entries, count int) *shots.Table {
	t.Helper()
	job := methodtest.Job(c, count)
	job.MaxBytes = math.MaxInt64
	s := methodtest.Start(t, Method{}, job).(*state)
	s.listBytes = int64(entries) * entryBytes((c.NumQubits+63)/64)
	for i := range c.Ops {
		s.Apply(&c.Ops[i])
	}
	qubits := make([]int, c.NumQubits)
	for q := range qubits {
		qubits[q] = q
	}
	table := s.Sample(qubits, methodtest.Keys(reference.Seeded(1), count))
	if s.Err() != nil {
		t.Fatal(s.Err())
	}
	return table
}

func forms(c *circuit.Circuit) map[string]*circuit.Circuit {
	return map[string]*circuit.Circuit{"plain": c, "cx": transpile(c, "cx"), "cz": transpile(c, "cz")}
}

func TestAddersStaySparseWhenTranspiled(t *testing.T) {
	const width, superposed = 60, 6
	for name, c := range forms(adder(width, superposed)) {
		table, seen := sampleWithin(t, c, 8<<superposed, 2000), map[uint64]bool{}
		for shot := range table.Rows {
			var a, sum uint64
			for i := range width {
				if table.Get(shot, i) {
					a |= 1 << i
				}
				if table.Get(shot, 2*width+i) {
					sum |= 1 << i
				}
			}
			if sum != (a-1)%(1<<width) {
				t.Fatalf("%s: %d - 1 gave %d", name, a, sum)
			}
			seen[a] = true
		}
		if len(seen) != 1<<superposed {
			t.Errorf("%s: %d inputs came up", name, len(seen))
		}
	}
}

func TestWStatesStaySparseWhenTranspiled(t *testing.T) {
	const qubits, count = 200, 40_000
	for name, c := range forms(wState(qubits)) {
		table, places, chances := sampleWithin(t, c, 8*qubits, count), shots.NewTable(count, 64), map[uint64]float64{}
		for shot := range count {
			ones := 0
			for w, word := range table.Row(shot) {
				ones += bits.OnesCount64(word)
				if word != 0 {
					places.Words[shot] = uint64(64*w + bits.TrailingZeros64(word))
				}
			}
			if ones != 1 {
				t.Fatalf("%s: a shot has %d ones", name, ones)
			}
			chances[uint64(shot%qubits)] = 1.0 / qubits
		}
		methodtest.CheckCounts(t, places, chances)
	}
}

// In the X basis a GHZ state has every outcome of even parity, far too many to list.
func TestSamplingInAnotherBasisDoesNotListTheOutcomes(t *testing.T) {
	const qubits = 60
	c := circuit.New(qubits, 0)
	c.Add("h", nil, 0)
	for q := 1; q < qubits; q++ {
		c.Add("cx", nil, 0, q)
	}
	for q := range qubits {
		c.Add("h", nil, q)
	}
	table := sampleWithin(t, c, 4000, 400)
	for shot, row := range table.Words {
		if bits.OnesCount64(row)%2 == 1 {
			t.Fatalf("%b has odd parity", row)
		}
		table.Words[shot] = row&1 | row>>(qubits-1)<<1
	}
	methodtest.CheckCounts(t, table, map[uint64]float64{0: 0.25, 1: 0.25, 2: 0.25, 3: 0.25})
}

func TestASmallRotationIsKept(t *testing.T) {
	c := circuit.New(2, 0)
	c.Add("h", nil, 0)
	c.Add("crx", []float64{1e-10}, 0, 1)
	got := run(t, methodtest.Job(c, 0)).Expect([]pauli.String{{{Qubit: 1, Letter: pauli.Y}}})[0]
	if math.Abs(got+0.5e-10) > 1e-15 {
		t.Errorf("<Y> = %g", got)
	}
}

func hopeless() *circuit.Circuit {
	r, c := reference.Seeded(1), circuit.New(100, 0)
	for range 10 {
		for pair := range slices.Chunk(r.Perm(c.NumQubits), 2) {
			c.Ops = append(c.Ops, circuit.Op{Gate: circuit.Unitary("dense", r.Unitary(2)), Qubits: pair})
		}
	}
	return c
}

func TestAHopelessCircuitStopsAtEachLimit(t *testing.T) {
	memory, work := methodtest.Job(hopeless(), 1), methodtest.Job(hopeless(), 1)
	memory.MaxBytes, work.MaxWork = 4<<20, 1e6
	for _, job := range []*method.Job{memory, work} {
		s := run(t, job).(*state)
		if !errors.Is(s.Err(), method.ErrTooLarge) || s.len() > 40_000 {
			t.Errorf("%v, with %d entries", s.Err(), s.len())
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	s := methodtest.Start(t, Method{}, memory).(*state)
	s.ctx = ctx
	for i := range memory.Circuit.Ops {
		s.Apply(&memory.Circuit.Ops[i])
	}
	cancel()
	s.Flush()
	if !errors.Is(s.err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", s.err)
	}
}

func BenchmarkCircuits(b *testing.B) {
	for _, family := range []struct {
		name    string
		circuit *circuit.Circuit
	}{{"adder_400", adder(100, 0)}, {"superposed_adder_128", adder(32, 14)}, {"w_400", wState(400)}, {"w_5000", wState(5000)}} {
		for _, form := range []string{"plain", "cx", "cz"} {
			b.Run(family.name+"/"+form, func(b *testing.B) {
				c := forms(family.circuit)[form]
				b.ReportAllocs()
				for b.Loop() {
					sampleWithin(b, c, 1<<22, 1024)
				}
			})
		}
	}
}
