package mps_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/mps"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/shots"
)

// dynamic returns a circuit with feedback, and for odd seeds with noise, on up to 1,000 qubits.
func dynamic(seed int) (methodtest.Case, reference.Random) {
	r := reference.Seeded(seed)
	f := methodtest.Family{Random: r, Qubits: 2 + r.IntN(6), Bits: 1 + r.IntN(5)}
	f.Gates = func() []circuit.Op { return r.Gates(f.Qubits, r.IntN(12)) }
	f.Feedback = func() []circuit.Op { return r.Gates(f.Qubits, 2) }
	if seed%2 == 1 {
		f.Noise = func() circuit.Op {
			if r.IntN(2) == 0 {
				return methodtest.PauliNoise(r, f.Qubits)
			}
			population := 1 - math.Pow(r.Float64(), 3)
			return circuit.Channel(circuit.Relaxation(population, math.Sqrt(population)*r.Float64()), r.IntN(f.Qubits))
		}
	}
	return methodtest.Scatter(r, f.Circuit(r.IntN(5)), []int{f.Qubits, 70, 1000}[seed%3]), r
}

func TestEveryBranchAgreesWithTheStatevector(t *testing.T) {
	for seed := range 45 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			c, r := dynamic(seed)
			methodtest.CheckStates(t, mps.Method{}, c, r)
		})
	}
}

func TestCountsAgreeWithTheStatevectorOnAnyThreads(t *testing.T) {
	for seed := range 45 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			c, _ := dynamic(100 + seed)
			var results [2]*sim.Result
			for i, threads := range []int{1, 3} {
				var err error
				results[i], err = sim.Run(t.Context(), c.Wide, sim.Options{Backend: "mps", Shots: 3000, Seed: 5, Threads: threads})
				if err != nil {
					t.Fatal(err)
				}
			}
			if !slices.Equal(results[0].Outcomes, results[1].Outcomes) || !slices.Equal(results[0].Counts, results[1].Counts) {
				t.Error("the counts depend on the threads")
			}
			probabilities, err := reference.Probabilities(c.Narrow)
			if err != nil {
				t.Fatal(err)
			}
			chances, table := map[uint64]float64{}, &shots.Table{Rows: 3000, Bits: 64}
			for outcome, p := range probabilities {
				value, _ := strconv.ParseUint(outcome, 2, 64)
				chances[value] = p
			}
			for i, outcome := range results[0].Outcomes {
				value, _ := strconv.ParseUint(outcome, 2, 64)
				table.Words = append(table.Words, slices.Repeat([]uint64{value}, results[0].Counts[i])...)
			}
			methodtest.CheckCounts(t, table, chances)
		})
	}
}

// BenchmarkGHZ is a whole run of 10,000 qubits and 1,024 shots.
func BenchmarkGHZ(b *testing.B) {
	c := circuit.New(mps.MaxQubits, 0)
	c.Add("h", nil, 0)
	for q := 1; q < c.NumQubits; q++ {
		c.Add("cx", nil, q-1, q)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := sim.Run(b.Context(), c, sim.Options{Backend: "mps", Shots: 1024}); err != nil {
			b.Fatal(err)
		}
	}
}
