package sim_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/reference"
)

func randomUnitary(seed, qubits int) *circuit.Circuit {
	c := circuit.New(qubits, 0)
	c.Ops = reference.Seeded(seed).Gates(qubits, 12*qubits)
	return c
}

// randomDynamic has measurements, resets, conditions and, for odd seeds, noise.
func randomDynamic(seed, qubits int) *circuit.Circuit {
	b, random := build(qubits, 1+seed%6), reference.Seeded(seed)
	for range 5 {
		b.Ops = append(b.Ops, random.Gates(qubits, 1+qubits)...)
		qubit, bit := random.IntN(qubits), random.IntN(b.NumBits)
		switch random.IntN(3 + seed%2*2) {
		case 0:
			b.reset(qubit)
		case 1, 2:
			b.Measure(qubit, bit)
			b.when(circuit.If, random.IntN(b.NumBits), random.Gates(qubits, 2)...)
		default:
			b.noise(damping(random.Float64()), qubit)
		}
	}
	for range 3 {
		b.Measure(random.IntN(qubits), random.IntN(b.NumBits))
	}
	return b.Circuit
}

func TestStatesKeepTheirNorm(t *testing.T) {
	skipIfShort(t)
	for seed := range 96 {
		for _, c := range []*circuit.Circuit{randomUnitary(seed, 1+seed%16), randomDynamic(seed, 1+seed%7)} {
			for precision, tolerance := range map[sim.Precision]float64{sim.F64: 1e-12, sim.F32: 1e-5} {
				state := stateOf(run(t, c, sim.Options{Shots: 5, Precision: precision, KeepState: true}))
				if !(math.Abs(state.Weight()-1) < tolerance) {
					t.Errorf("seed %d on %d qubits in %s leaves a weight of %v", seed, c.NumQubits, precision, state.Weight())
				}
			}
		}
	}
}

func TestACircuitIsUndoneByItsInverse(t *testing.T) {
	skipIfShort(t)
	for seed := range 36 {
		c := randomUnitary(seed, 1+seed%18)
		for _, op := range slices.Backward(c.Ops) {
			op.Gate, op.Params = op.Gate.Inverse(op.Params)
			c.Ops = append(c.Ops, op)
		}
		got := stateOf(run(t, c, sim.Options{KeepState: true}))
		if distance := got.Distance(reference.Zero(c.NumQubits)); !(distance < 1e-12) {
			t.Errorf("seed %d ends %g from where it began", seed, distance)
		}
	}
}

func TestACircuitKeepsOverlaps(t *testing.T) {
	for seed := range 30 {
		c, random := randomUnitary(seed, 1+seed%10), reference.Seeded(seed)
		evolve := func(s reference.State) reference.State {
			branches, err := sim.Branches(t.Context(), c, s)
			if err != nil || len(branches) != 1 {
				t.Fatalf("seed %d gave %d branches and %v", seed, len(branches), err)
			}
			return branches[0].State
		}
		a, b := random.State(c.NumQubits), random.State(c.NumQubits)
		if got, want := evolve(a).Overlap(evolve(b)), a.Overlap(b); !(cmplx.Abs(got-want) < 1e-12) {
			t.Errorf("seed %d turns an overlap of %v into %v", seed, want, got)
		}
	}
}

func TestShotsAddUpAndKeysHaveEveryBit(t *testing.T) {
	for seed := range 120 {
		c, shots := randomDynamic(seed, 1+seed%8), 1+seed*seed%3000
		width := c.NumBits
		if seed%3 == 0 {
			c = randomUnitary(seed, 1+seed%11)
			width = c.NumQubits
		}
		result := run(t, c, sim.Options{Shots: shots, Seed: uint64(seed)})
		if counts := countsOf(result); total(counts) != float64(shots) || len(counts) != len(result.Outcomes) ||
			!slices.IsSorted(result.Outcomes) || slices.Min(result.Counts) < 1 {
			t.Errorf("seed %d shares %d shots as %v, %v", seed, shots, result.Outcomes, result.Counts)
		}
		for _, outcome := range result.Outcomes {
			if len(outcome) != width || strings.Trim(outcome, "01") != "" {
				t.Errorf("seed %d has the key %q for %d bits", seed, outcome, width)
			}
		}
	}
}

func TestBranchingCircuitsMatchTheReference(t *testing.T) {
	eachPath(t, func(t *testing.T) {
		for seed := range 80 {
			c, what := randomDynamic(seed, 1+seed%7), fmt.Sprint("seed ", seed)
			want, err := reference.Probabilities(c)
			if err != nil {
				t.Fatal(err)
			}
			checkProbabilities(t, what, c, want)
			checkCounts(t, what, countsOf(run(t, c, sim.Options{Shots: 3000, Seed: uint64(seed)})), want)
		}
	})
}

func TestExpectationsMatchTheReference(t *testing.T) {
	for seed := range 80 {
		c, random := randomDynamic(seed, 1+seed%7), reference.Seeded(seed)
		// A last gate on each qubit leaves no measurement final.
		builder{c, random}.each("ry")
		letters := make([]byte, c.NumQubits)
		for i := range letters {
			letters[i] = "IXYZ"[random.IntN(4)]
		}
		want := 0.25
		if err := reference.Walk(c, func(_ circuit.Bits, s reference.State) { want -= 2 * s.Pauli(string(letters)) }); err != nil {
			t.Fatal(err)
		}
		result := run(t, c, sim.Options{Shots: 3, Observables: observables(t, c.NumQubits, "0.25 - 2*"+string(letters))})
		if got := result.Expectations[0]; !(math.Abs(got-want) < 1e-12) || result.ExpectationsSampled {
			t.Errorf("seed %d: 0.25 - 2⟨%s⟩ is %v, want %v", seed, letters, got, want)
		}
	}
}

func TestALongSumOnALargeState(t *testing.T) {
	skipIfShort(t)
	const qubits = 18
	var terms []string
	b, want := build(qubits, 0).each("ry"), 0.0
	for i := range 100 {
		x, z := i%qubits, (i+1+i/qubits)%qubits
		terms = append(terms, fmt.Sprintf("%d X%d Z%d", i, x, z))
		want += float64(i) * math.Sin(b.Ops[x].Params[0]) * math.Cos(b.Ops[z].Params[0])
	}
	eachPath(t, func(t *testing.T) {
		got := run(t, b.Circuit, sim.Options{Observables: observables(t, qubits, strings.Join(terms, " + "))}).Expectations[0]
		if !(math.Abs(got-want) < 1e-10) {
			t.Errorf("the sum is %v, want %v", got, want)
		}
	})
}

func TestASeedFixesTheResult(t *testing.T) {
	for _, c := range []*circuit.Circuit{volume(17, 4), feedback(16, 2), feedback(8, 7), noisy(9, 2, 0.02)} {
		first := run(t, c, sim.Options{Shots: 300, Seed: 5, Threads: 1, KeepState: true})
		for _, threads := range []int{2, 5} {
			again := run(t, c, sim.Options{Shots: 300, Seed: 5, Threads: threads, KeepState: true})
			if !reflect.DeepEqual(countsOf(again), countsOf(first)) || !slices.Equal(stateOf(again), stateOf(first)) {
				t.Errorf("%d threads differ from one on %d qubits", threads, c.NumQubits)
			}
		}
		eachPath(t, func(t *testing.T) {
			if !reflect.DeepEqual(countsOf(run(t, c, sim.Options{Shots: 300, Seed: 5})), countsOf(first)) {
				t.Errorf("the path changes the counts on %d qubits", c.NumQubits)
			}
		})
		if reflect.DeepEqual(countsOf(run(t, c, sim.Options{Shots: 300, Seed: 6})), countsOf(first)) {
			t.Errorf("another seed gives the same counts on %d qubits", c.NumQubits)
		}
	}
}
