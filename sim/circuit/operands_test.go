package circuit

import (
	"math"
	"slices"
	"testing"
)

func TestControlsWorkAtAnyWidth(t *testing.T) {
	op := Op{Gate: Lookup("cx"), Qubits: []int{900, 64}}
	op.AddControl(700, true)
	earlier := op
	op.AddControl(3, true)
	op.AddControl(65, true)
	op.AddControl(128, false)
	_, targets, ones, zeros := op.Split()
	if !slices.Equal(targets, []int{64}) || !slices.Equal(ones, []int{900, 3, 65, 700}) || !slices.Equal(zeros, []int{128}) {
		t.Errorf("targets %v, ones %v, zeros %v", targets, ones, zeros)
	}
	if got := slices.Sorted(op.Operands()); !slices.Equal(got, []int{3, 64, 65, 128, 700, 900}) || op.Controls != 1<<3 {
		t.Errorf("operands %v, mask %b", got, op.Controls)
	}
	if ones, _ := earlier.ControlQubits(); !slices.Equal(ones, []int{700}) {
		t.Errorf("an earlier copy now has the controls %v", ones)
	}
	qubits := []int{3, 64, 65, 128, 700, 900}
	narrow := op.Renumber(func(q int) int { return slices.Index(qubits, q) })
	if narrow.Controls != 0b10101 || narrow.NegControls != 0b1000 ||
		!slices.Equal(Product([]Op{op}, qubits), Product([]Op{narrow}, []int{0, 1, 2, 3, 4, 5})) {
		t.Errorf("renumbered to %+v", narrow)
	}
}

func TestDepthAndFinalMeasurementsPast64Qubits(t *testing.T) {
	c := New(200, 3)
	c.Add("h", nil, 100)
	c.Measure(100, 0) // the qubit is used again
	c.Add("cx", nil, 100, 199)
	c.Measure(36, 1) // 100 − 64
	c.Measure(199, 2)
	if finals := c.FinalMeasurements(); !slices.Equal(finals, []int{3, 4}) || c.Depth() != 4 {
		t.Errorf("finals %v, depth %d", finals, c.Depth())
	}
}

func TestPauliChannelsAreRecognisedInAnyForm(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-15 }
	want := []float64{0: 0.7, 2: 0.1, 7: 0.15, 9: 0.05, 15: 0}
	kraus := PauliChannel(want)
	if got := PauliChances(kraus); !slices.EqualFunc(got, want, near) || CheckKraus(kraus, 2) != nil {
		t.Errorf("chances %v, %v", got, CheckKraus(kraus, 2))
	}
	if y := PauliChannel([]float64{0, 0, 1, 0})[0]; !slices.Equal(y, Lookup("y").Matrix(nil)) {
		t.Errorf("Y is %v", y)
	}
	if got := PauliChances(Relaxation(1, 0.8)); !slices.EqualFunc(got, []float64{0.9, 0, 0, 0.1}, near) {
		t.Errorf("phase damping has the chances %v", got)
	}
	if PauliChances(Relaxation(0.999999, 0.9)) != nil || CheckKraus(kraus[1:], 2) == nil {
		t.Error("amplitude damping passed for a Pauli channel, or a part of a channel for a whole one")
	}
}
