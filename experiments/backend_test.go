package experiments

import (
	"math"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

func chances(t *testing.T, s Setup, c *circuit.Circuit) map[string]float64 {
	t.Helper()
	noisy, err := s.Noisy(c)
	if err != nil {
		t.Fatal(err)
	}
	p, err := sim.Probabilities(t.Context(), noisy)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func bellPair(qubits, a, b int) *circuit.Circuit {
	c := circuit.New(qubits, 2)
	c.Add("h", nil, a)
	c.Add("cx", nil, a, b)
	c.Measure(a, 0)
	c.Measure(b, 1)
	return c
}

// flipAndBell is how often x gives 1, and how often a Bell pair with the next qubit agrees.
func flipAndBell(t *testing.T, s Setup, qubit int) (flip, bell float64) {
	c := circuit.New(qubit+1, 1)
	c.Add("x", nil, qubit)
	c.Measure(qubit, 0)
	pair := chances(t, s, bellPair(qubit+2, qubit, qubit+1))
	return chances(t, s, c)["1"], pair["00"] + pair["11"]
}

func TestRoutingKeepsTheMeaningAndCostsFidelity(t *testing.T) {
	s := newSetup(t, 1, 5, true)
	near, far := chances(t, s, bellPair(5, 0, 1)), chances(t, s, bellPair(5, 4, 0))
	if agree := far["00"] + far["11"]; agree < 0.85 || agree >= near["00"]+near["11"] {
		t.Errorf("neighbours give %v, and the ends of the line %v", near, far)
	}
	expectNear(t, "balance", far["00"], far["11"], 0.05)
}

func TestEveryGateDoesNearlyWhatItShould(t *testing.T) {
	s := newSetup(t, 1, 3, true)
	for _, gate := range circuit.Gates() {
		if gate.Qubits == 0 || gate.Qubits > 3 {
			continue
		}
		c := circuit.New(3, 0)
		turn := func() {
			for q := range 3 {
				c.Add("u", []float64{1 + float64(q)/2, 0.4, 0.9}, q)
			}
		}
		turn()
		c.Add(gate.Name, []float64{0.7, 1.9, -0.6, 0.3}[:len(gate.Params)], []int{2, 0, 1}[:gate.Qubits]...)
		turn()
		ideal, err := sim.Probabilities(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		distance := 0.0
		for outcome, p := range chances(t, s, c) {
			distance += math.Abs(p-ideal[outcome]) / 2
		}
		expectNear(t, gate.Name+"'s distance from the ideal", distance, 0, 0.04*float64(gate.Qubits))
	}
}

func TestWaitingRelaxesAtT1(t *testing.T) {
	s, c := newSetup(t, 1, 1, true), circuit.New(1, 0)
	c.Add("x", nil, 0)
	start := chances(t, s, c)["1"]
	for range 250 {
		c.Add("id", nil, 0)
	}
	c.Ops = append(c.Ops, circuit.Op{Kind: circuit.Barrier, Qubits: []int{0}, Params: []float64{30e-6}})
	expectNear(t, "survival of 40 µs", chances(t, s, c)["1"]/start, math.Exp(-40/truthOf(s, "Q0")[t1Time]), 0.002)
}

func TestAMisreadingMidwayChangesTheBitAndNotTheQubit(t *testing.T) {
	s := shift(t, newSetup(t, 1, 1, true), resonatorFreq, 0.004)
	c := circuit.New(1, 2)
	c.Measure(0, 0)
	c.Measure(0, 1)
	p := chances(t, s, c)
	wrong := p["01"] + p["11"]
	if wrong < 0.05 {
		t.Fatalf("the readout is too good to tell: %v", p)
	}
	expectNear(t, "the chance of two misreadings", p["11"], wrong*wrong, 1e-9)
}

func TestTooWideACircuitIsRefused(t *testing.T) {
	_, err := newSetup(t, 1, 5, true).Noisy(circuit.New(6, 0))
	expectError(t, err, "6 qubits exceeds the device's 5")
}
