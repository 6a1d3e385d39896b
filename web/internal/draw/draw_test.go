package draw

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

type condition string

func (condition) Holds(circuit.Bits) (bool, error) { return true, nil }
func (condition) Uses(int) bool                    { return true }
func (c condition) String() string                 { return string(c) }

func TestOperationsTakeTheFirstFreeColumn(t *testing.T) {
	c := circuit.New(4, 1)
	c.Add("h", nil, 0)
	c.Add("cx", nil, 0, 2)
	c.Add("x", nil, 1) // after the cx that crosses its wire
	c.Add("x", nil, 3)
	c.Measure(0, 0)
	body := []circuit.Op{{Gate: circuit.Lookup("z"), Qubits: []int{3}}} // after the measurement that it reads
	c.Ops = append(c.Ops, circuit.Op{Kind: circuit.If, Block: &circuit.Block{Condition: condition("c < 1"), Body: body}})
	var columns []int
	for _, s := range arrange(c).symbols {
		columns = append(columns, s.column)
	}
	if want := []int{0, 1, 2, 0, 2, 3}; !slices.Equal(columns, want) {
		t.Errorf("columns are %v, want %v", columns, want)
	}
	if gates := string(Circuit(c).Gates); !strings.Contains(gates, ">if c &lt; 1<") {
		t.Errorf("the condition is not there as text: %s", gates)
	}
}

func TestEveryGateIsDrawnBareAndControlled(t *testing.T) {
	for _, gate := range circuit.Gates() {
		c := circuit.New(8, 0)
		c.Add(gate.Name, make([]float64, len(gate.Params)), []int{4, 2, 0, 1, 3}[:gate.Qubits]...)
		c.Ops = append(c.Ops, c.Ops[0])
		c.Ops[1].Controls, c.Ops[1].NegControls = 1<<6, 1<<7
		gates := string(Circuit(c).Gates)
		if err := xml.Unmarshal([]byte(gates), new(struct{})); err != nil {
			t.Errorf("%s: %v", gate.Name, err)
		}
		if !strings.Contains(gates, "ctrl @ negctrl @ "+gate.Name) || strings.Count(gates, `class="hollow"`) != 1 {
			t.Errorf("%s lacks its controls: %s", gate.Name, gates)
		}
	}
}

func TestALongCircuitIsCut(t *testing.T) {
	c := circuit.New(28, 0)
	for i := range 100_000 {
		c.Add("u", []float64{0.1, 0.2, 0.3}, i%28)
	}
	if d := Circuit(c); d.Shown != maxSymbols || len(d.Gates) > 150_000 {
		t.Errorf("%d operations in %d bytes", d.Shown, len(d.Gates))
	}
}

func TestAGateWithAnInputShowsItsName(t *testing.T) {
	c, _ := qasm.Check("include \"stdgates.inc\";\ninput float theta;\nqubit q;\nry(theta) q;", qasm.Options{})
	if gates := string(Circuit(c).Gates); !strings.Contains(gates, ">RY<") || !strings.Contains(gates, ">theta<") {
		t.Error(gates)
	}
}

func TestAngles(t *testing.T) {
	for radians, want := range map[float64]string{0: "0", math.Pi: "π", -math.Pi / 2: "−π/2", 3 * math.Pi / 4: "3π/4", 0.12345: "0.123"} {
		if got := angle(radians, 3); got != want {
			t.Errorf("angle(%v) = %q, want %q", radians, got, want)
		}
	}
}

func TestBlochAxesAreRightHanded(t *testing.T) {
	xAcross, xDown := project(1, 0, 0)
	yAcross, _ := project(0, 1, 0)
	_, zDown := project(0, 0, 1)
	if xAcross >= 0 || xDown <= 0 || yAcross <= 0 || zDown >= 0 {
		t.Error("x must come out to the lower left, y go right, and z go up")
	}
	if picture := string(Bloch([3]float64{-1e-17, 0, -1})); !strings.Contains(picture, "x = 0\ny = 0\nz = -1") {
		t.Errorf("the vector's values are missing: %s", picture)
	}
}
