package device

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

func TestChipsStayNearTheirDesign(t *testing.T) {
	for seed := range uint64(200) {
		for i := range 20 {
			q := At(seed, i, 0)
			if math.Abs(q.Freq-DesignQubitFreq(i)) > 0.15 || math.Abs(DesignPiAmplitude/q.PiAmplitude-1) > 0.25 || q.T2Star > q.T2Echo || q.T2Echo > 2*q.T1 {
				t.Fatalf("seed %d, qubit %d: %+v", seed, i, q)
			}
		}
	}
}

// Aer's thermal relaxation after a turn about y, and another turn. Both the
// Kraus operators on the engine and the experiments' Bloch vectors must agree.
func TestRelaxationAgreesWithAer(t *testing.T) {
	var cases []struct{ T1, T2, Time, Before, After, Excited float64 }
	text, err := os.ReadFile("../../../testdata/aer_relaxation.json")
	if err != nil || json.Unmarshal(text, &cases) != nil || len(cases) == 0 {
		t.Fatal("cannot read the golden relaxation", err)
	}
	for _, want := range cases {
		q, c := Transmon{T1: want.T1, T2Star: want.T2}, circuit.New(1, 0)
		c.Add("ry", []float64{want.Before}, 0)
		c.Ops = append(c.Ops, circuit.Op{Kind: circuit.Noise, Qubits: []int{0}, Block: &circuit.Block{Kraus: q.Relaxation(want.Time, 0)}})
		c.Add("ry", []float64{want.After}, 0)
		chances, err := sim.Probabilities(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		y := Bloch{Y: 1}
		bloch := q.Wait(q.Rest().Turn(y, want.Before), q.Freq, want.Time).Turn(y, want.After).Excited()
		if math.Abs(chances["1"]-want.Excited) > 1e-9 || math.Abs(bloch-want.Excited) > 1e-9 {
			t.Errorf("%+v: the engine gives %g, and the Bloch vector %g", want, chances["1"], bloch)
		}
	}
}
