package sim_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/reference"
)

func TestAutoAgreesWithTheReferenceOnScatteredQubits(t *testing.T) {
	for seed := range 40 {
		r := reference.Seeded(seed)
		// Gates on one of two groups of qubits, so that many circuits come apart.
		gates := func() []circuit.Op {
			ops, shift := r.Gates(2, 3), 2*r.IntN(2)
			for i := range ops {
				ops[i] = ops[i].Renumber(func(q int) int { return q + shift })
			}
			return ops
		}
		family := methodtest.Family{Random: r, Qubits: 5, Bits: 2 + seed%7, Gates: gates, Feedback: gates}
		if seed%2 == 1 {
			family.Noise = func() circuit.Op { return circuit.Channel(damping(r.Float64()), r.IntN(4)) }
		}
		c := methodtest.Scatter(r, family.Circuit(seed%5), 1000)
		want, err := reference.Probabilities(c.Narrow)
		if err != nil {
			t.Fatal(err)
		}
		strings, letters := c.Strings(r)
		opts := sim.Options{Shots: 3000, Seed: uint64(seed), Backend: sim.Auto, KeepShots: true, Threads: 1}
		for _, s := range strings[:12] {
			opts.Observables = append(opts.Observables, wideObservable(t, s, 0))
		}
		got := run(t, c.Wide, opts)
		checkCounts(t, fmt.Sprint("seed ", seed), countsOf(got), want)
		for i, value := range methodtest.Expectations(t, methodtest.BeforeFinals(c.Narrow), letters[:12]) {
			if !(math.Abs(got.Expectations[i]-value) < 1e-10) || got.ExpectationErrors[i] != 0 {
				t.Errorf("seed %d: ⟨%s⟩ is %v ± %v, want %v", seed, letters[i], got.Expectations[i], got.ExpectationErrors[i], value)
			}
		}
		opts.Threads = 5
		if again := run(t, c.Wide, opts); !reflect.DeepEqual(again.Shots, got.Shots) {
			t.Errorf("seed %d: the shots depend on the threads", seed)
		}
	}
}

func TestAutoChoosesForEachPart(t *testing.T) {
	b := build(200, 200).gate("h", 0).gate("x", 100).gate("h", 101)
	for q := 1; q < 100; q++ {
		b.gate("cx", q-1, q)
	}
	for q := 102; q < 150; q++ {
		b.gate("ccx", q-2, q-1, q)
	}
	for q := 150; q < 190; q++ {
		b.gate("ry", q).gate("ry", q+1).gate("cx", q, q+1)
	}
	b.gate("ry", 198).gate("crx", 198, 199)
	var got []string
	for _, part := range run(t, b.measured(), sim.Options{Shots: 10, Backend: sim.Auto}).Parts {
		got = append(got, fmt.Sprint(part.Backend, " ", part.Qubits))
	}
	if want := []string{"stabilizer 100", "sparse 50", "mps 41", "local_simulator 9"}; !slices.Equal(got, want) {
		t.Errorf("the parts are %v", got)
	}
}

func TestAutoIsTheStatevectorWhereThatFits(t *testing.T) {
	opts := sim.Options{Shots: 500, Seed: 4}
	want := run(t, ghz(12), opts)
	opts.Backend = sim.Auto
	if got := run(t, ghz(12), opts); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAutoRefusesWhatNothingCanDoExactly(t *testing.T) {
	opts := sim.Options{Shots: 10, Backend: sim.Auto, MaxMemory: 4 << 20}
	_, err := sim.Run(t.Context(), volume(60, 30), opts)
	for _, want := range []string{"exactly", "local_simulator", "stabilizer", "sparse", "max_bond"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, opts := range map[string]sim.Options{
		"only the backend mps": {Backend: sim.Auto, MaxBond: 8}, "cannot be had": {Backend: sim.Auto, KeepState: true},
		"holds no statevector": {Backend: "mps", KeepState: true}, "exceeds the limit of 48": {},
	} {
		if _, err := sim.Run(t.Context(), ghz(50), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShotsAreInNoOrderOfTheirOutcomes(t *testing.T) {
	result := run(t, build(1, 1).gate("h", 0).measured(), sim.Options{Shots: 4000, KeepShots: true})
	changes, ones := 0, 0
	for i := range result.Shots.Len() {
		ones += int(result.Shots.Row(i)[0])
		if i > 0 && result.Shots.Text(i) != result.Shots.Text(i-1) {
			changes++
		}
	}
	if changes < 1800 || changes > 2200 || ones != result.Counts[1] {
		t.Errorf("%d changes, and %d ones among the shots against %v", changes, ones, result.Counts)
	}
}

func TestManyBranchesStillGiveExactValues(t *testing.T) {
	// Only the first of these measurements can reach the observable.
	unread := build(2, 18)
	for bit := range 18 {
		unread.gate("h", 0).Measure(0, bit)
		unread.reset(0)
	}
	unread.when(circuit.If, 0, methodtest.Gate("x", nil, 1))
	// Each of these does, and its two branches can merge once it has.
	read := build(2, 30)
	for bit := range 30 {
		read.op(methodtest.Gate("ry", []float64{0.3}, 0)).Measure(0, bit)
		read.reset(0).when(circuit.If, bit, methodtest.Gate("x", nil, 1))
	}
	for c, want := range map[*circuit.Circuit]float64{unread.Circuit: 0, read.Circuit: math.Pow(math.Cos(0.3), 30)} {
		got := run(t, c, sim.Options{Shots: 10, Observables: observables(t, 2, "Z1")})
		if math.Abs(got.Expectations[0]-want) > 1e-12 || got.ExpectationsSampled || got.ExpectationErrors[0] != 0 {
			t.Errorf("got %v ± %v, want exactly %v", got.Expectations, got.ExpectationErrors, want)
		}
	}
}

func TestOnlyLoopsWithoutProgressAreRefused(t *testing.T) {
	loop := func(qubits int, attempt ...circuit.Op) *circuit.Circuit {
		b := build(qubits, 1).each("h").reset(0).gate("x", 0)
		b.Measure(0, 0)
		body := build(qubits, 1).each("rx").gate("cx", 1, 2).reset(0).gate("x", 0)
		body.Ops = append(body.Ops, attempt...)
		body.Measure(0, 0)
		return b.when(circuit.While, 0, body.Ops...).Circuit
	}
	if _, err := sim.Run(t.Context(), loop(26), sim.Options{Shots: 100}); !errors.Is(err, circuit.ErrEndless) {
		t.Errorf("got %v", err)
	}
	// One attempt in four hundred succeeds.
	if got := run(t, loop(9, methodtest.Gate("rx", []float64{0.1}, 0)), sim.Options{Shots: 3}); !slices.Equal(got.Outcomes, []string{"0"}) {
		t.Errorf("the outcomes are %v", got.Outcomes)
	}
}

func BenchmarkRefusal(b *testing.B) {
	c := volume(100, 40)
	for b.Loop() {
		if _, err := sim.Run(b.Context(), c, sim.Options{Shots: 1024, Backend: sim.Auto}); err == nil {
			b.Fatal("a random circuit of 100 qubits ran")
		}
	}
}
