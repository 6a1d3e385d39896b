package sim_test

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/reference"
)

func withGates(qubits int, lists ...[]circuit.Op) *circuit.Circuit {
	c := circuit.New(qubits, 0)
	c.Ops = slices.Concat(lists...)
	return c
}

func gateOn(name string, params []float64, qubits ...int) []circuit.Op {
	return []circuit.Op{{Gate: circuit.Lookup(name), Params: params, Qubits: qubits}}
}

func compare(t *testing.T, a, b *circuit.Circuit) *sim.Equivalence {
	t.Helper()
	comparison, err := sim.PrepareComparison(t.Context(), a, b, sim.Options{Seed: 5})
	if err != nil {
		t.Fatal(err)
	}
	e, err := comparison.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// expectDifferent runs both circuits on the counterexample.
func expectDifferent(t *testing.T, a, b *circuit.Circuit, method string) {
	t.Helper()
	e := compare(t, a, b)
	if e.Equivalent == nil || *e.Equivalent || e.Method != method {
		t.Fatalf("got %+v, want false by %s", e, method)
	}
	var states [2]reference.State
	for i, c := range []*circuit.Circuit{a, b} {
		states[i] = stateOf(run(t, withGates(c.NumQubits, e.Counterexample.Preparation.Ops, c.Ops), sim.Options{KeepState: true}))
	}
	var overlap complex128
	for i, amplitude := range states[0] {
		overlap += cmplx.Conj(states[1][i]) * amplitude
	}
	distance := 0.0
	for i, amplitude := range states[0] {
		distance = math.Hypot(distance, cmplx.Abs(amplitude-overlap*states[1][i]))
	}
	if said := e.Counterexample.Distance; distance < 1e-9 || said != nil && math.Abs(*said-distance) > 1e-12 {
		t.Fatalf("on %s the circuits are %g apart", e.Counterexample.State, distance)
	}
}

func expectEquivalent(t *testing.T, a, b *circuit.Circuit, method string, phase float64) {
	t.Helper()
	e := compare(t, a, b)
	if e.Equivalent == nil || !*e.Equivalent || e.Method != method || e.GlobalPhase != nil && math.Abs(*e.GlobalPhase-phase) > 1e-9 {
		t.Fatalf("got %+v, want true by %s", e, method)
	}
}

func TestEquivalenceByAmplitudes(t *testing.T) {
	for seed := range 24 {
		r := reference.Seeded(seed)
		qubits, method := 2+seed%5, "matrix"
		if seed%4 == 0 {
			qubits, method = 12, "random_states"
		}
		var before []circuit.Op
		for q := range qubits {
			before = append(before, gateOn("ry", []float64{r.Float64()}, q)...)
		}
		before = append(before, r.Gates(qubits, 20)...)
		after := r.Gates(qubits, 20)
		a := withGates(qubits, before, gateOn("crz", []float64{0.8}, 0, 1), after, gateOn("rzz", []float64{0.3}, 0, 1), gateOn("t", nil, qubits-1))
		written := slices.Concat(gateOn("rz", []float64{0.4}, 1), gateOn("cx", nil, 0, 1), gateOn("p", []float64{-0.4}, 1), gateOn("cx", nil, 0, 1))
		end := a.Ops[len(a.Ops)-2:]
		if e := compare(t, a, withGates(qubits, before, written, after, end)); e.Equivalent == nil || !*e.Equivalent || math.Abs(*e.GlobalPhase-0.2) > 1e-9 {
			t.Fatalf("seed %d: got %+v", seed, e)
		}
		expectDifferent(t, a, withGates(qubits, before, written, gateOn("rx", []float64{1e-6}, r.IntN(qubits)), after, gateOn("t", nil, qubits-1), end[:1]), method)
	}
}

func TestOneAmplitudeOfManyIsFound(t *testing.T) {
	const qubits = 16
	var layer []circuit.Op
	for q := range qubits {
		layer = slices.Concat(layer, gateOn("h", nil, q), gateOn("t", nil, q), gateOn("cx", nil, q, (q+1)%qubits))
	}
	for _, gate := range [][]circuit.Op{gateOn("p", []float64{1e-6}, 0), gateOn("z", nil, 0), gateOn("x", nil, 0)} {
		for q := 1; q < qubits; q++ {
			gate[0].AddControl(q, q%3 > 0)
		}
		expectDifferent(t, withGates(qubits, layer), withGates(qubits, gate, layer), "random_states")
		expectDifferent(t, withGates(qubits, layer), withGates(qubits, layer, gate), "random_states")
	}
}

func TestEquivalenceByTableau(t *testing.T) {
	names := []string{"x", "y", "z", "h", "s", "sx", "cx", "cz", "cy", "swap", "iswap"}
	for seed := range 200 {
		r := reference.Seeded(seed)
		random := func(count int) (ops []circuit.Op) {
			for range count {
				g := circuit.Lookup(names[r.IntN(len(names))])
				ops = append(ops, circuit.Op{Gate: g, Qubits: r.Perm(4)[:g.Qubits]})
			}
			return ops
		}
		before, after := random(seed%3*5), random(10)
		expectDifferent(t, withGates(4, before, after), withGates(4, before, random(1), after), "tableau")
		expectEquivalent(t, withGates(4, before, gateOn("s", nil, 1), after), withGates(4, before, gateOn("rz", []float64{math.Pi / 2}, 1), after), "tableau", math.Pi/4)
	}
}

func TestWideCircuits(t *testing.T) {
	const qubits = 500
	var chain, turned, rotations []circuit.Op
	for q := 1; q < qubits; q++ {
		chain = append(chain, gateOn("cx", nil, q-1, q)...)
		turned = slices.Concat(turned, gateOn("h", nil, q), gateOn("cz", nil, q, q-1), gateOn("h", nil, q))
		rotations = slices.Concat(rotations, gateOn("rx", []float64{0.1}, q), gateOn("cz", nil, q, q-1))
	}
	expectEquivalent(t, withGates(qubits, chain), withGates(qubits, turned), "tableau", 0)
	toffoli := slices.Concat(gateOn("h", nil, 400), gateOn("ccz", nil, 3, 200, 400), gateOn("h", nil, 400))
	a := withGates(qubits, rotations, gateOn("ccx", nil, 3, 200, 400), rotations)
	expectEquivalent(t, a, withGates(qubits, rotations, toffoli, rotations), "matrix", 0)
	if e := compare(t, a, withGates(qubits, rotations, toffoli[:2], rotations)); *e.Equivalent || len(e.Counterexample.Preparation.Ops) < len(rotations) {
		t.Errorf("got %+v", e)
	}
	if e := compare(t, a, withGates(qubits, chain)); e.Equivalent != nil || !strings.Contains(e.Reason, "500 qubits") {
		t.Errorf("got %+v", e)
	}
}

func TestFinalMeasurementsAreCompared(t *testing.T) {
	bell := func(measured ...int) *circuit.Circuit {
		c := circuit.New(2, len(measured))
		c.Ops = slices.Concat(gateOn("h", nil, 0), gateOn("cx", nil, 0, 1))
		for bit, q := range measured {
			c.Measure(q, bit)
		}
		return c
	}
	expectEquivalent(t, bell(), bell(0, 1), "tableau", 0)
	for _, other := range []*circuit.Circuit{bell(1, 0), bell(0, 0), bell(0)} {
		e := compare(t, bell(0, 1), other)
		var outcomes [2][]string
		for i, c := range []*circuit.Circuit{bell(0, 1), other} {
			c.Ops = slices.Concat(e.Counterexample.Preparation.Ops, c.Ops)
			outcomes[i] = run(t, c, sim.Options{Shots: 10}).Outcomes
		}
		if *e.Equivalent || e.Method != "measurements" || slices.Equal(outcomes[0], outcomes[1]) {
			t.Errorf("got %+v, with the outcomes %v", e, outcomes)
		}
	}
	midway := bell(0, 1)
	midway.Add("h", nil, 0)
	if e := compare(t, bell(), midway); e.Equivalent != nil || !strings.Contains(e.Reason, "mid-circuit measurement") {
		t.Errorf("got %+v", e)
	}
}

func TestPhasesAndSwapsBeforeMeasurementsKeepTheOutcomes(t *testing.T) {
	for _, start := range [][]circuit.Op{gateOn("h", nil, 0), gateOn("u", []float64{1, 2, 3}, 0)} {
		measured := func(end []circuit.Op, order ...int) *circuit.Circuit {
			c := circuit.New(3, 3)
			c.Ops = slices.Concat(start, gateOn("cx", nil, 0, 1), end)
			for bit, q := range order {
				c.Measure(q, bit)
			}
			return c
		}
		swaps := slices.Concat(gateOn("swap", nil, 0, 1), gateOn("swap", nil, 1, 2))
		for other, want := range map[*circuit.Circuit]bool{
			measured(gateOn("cz", nil, 0, 2), 0, 1, 2):           true,
			measured(gateOn("crz", []float64{1}, 0, 1), 0, 1, 2): true,
			measured(swaps, 2, 0, 1):                             true,
			measured(swaps, 1, 2, 0):                             false,
			measured(gateOn("x", nil, 2), 0, 1, 2):               false,
			measured(gateOn("rx", []float64{1e-6}, 1), 0, 1, 2):  false,
		} {
			if e := compare(t, measured(nil, 0, 1, 2), other); *e.Equivalent || e.SameOutcomes != want {
				t.Errorf("got %+v, want %v", e, want)
			}
		}
	}
}
