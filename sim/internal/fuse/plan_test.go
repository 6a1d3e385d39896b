package fuse

import (
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/shape"
)

// These tests hold plans to their economy. The vector package's hold them to the
// reference simulator.

var machine = Machine{Pinned: 3, Run: 6, Way: 8, Tile: 11, Block: 15, Alone: 14}

// plan returns the passes for a circuit, and their gates. The state begins with so
// many qubits in memory, and the rest in |0⟩.
func plan(c *circuit.Circuit, resident int) (passes []Pass, gates []*Gate) {
	q := Queue{Rewrite: true}
	var layout Layout
	for qubit := range resident {
		layout.Push(qubit)
	}
	layout.Pad(machine.Least(1))
	q.Reset(Basis{Known: mask.Below(MaxQubits) &^ layout.Resident, Factor: 1})
	for i := range c.Ops {
		q.Add(c.Ops[i].Action())
	}
	passes, _ = q.Plan(&layout, machine)
	for _, pass := range passes {
		for _, stage := range pass.Stages {
			for _, step := range stage.Steps {
				if step.Gate != nil {
					gates = append(gates, step.Gate)
				}
			}
		}
	}
	return passes, gates
}

var angle = []float64{0.7}

func layered(qubits, layers int) *circuit.Circuit {
	c := circuit.New(qubits, 0)
	for range layers {
		for q := range qubits {
			c.Add("u", []float64{1, 2, 3}, q)
		}
		for q := 1; q < qubits; q++ {
			c.Add("cx", nil, q-1, q)
		}
	}
	return c
}

func TestARunOfDiagonalGatesIsOnePass(t *testing.T) {
	c := circuit.New(26, 0)
	for a := range c.NumQubits {
		for b := range a {
			c.Add("cx", nil, a, b)
			c.Add("rz", angle, b)
			c.Add("cx", nil, a, b)
			c.Add("cp", angle, a, b)
		}
	}
	passes, gates := plan(c, c.NumQubits)
	if len(passes) != 1 || len(gates) > 30 {
		t.Errorf("%d gates became %d in %d passes", len(c.Ops), len(gates), len(passes))
	}
	for _, g := range gates {
		if g.Targets != 0 {
			t.Fatalf("a gate has the targets %b", g.Targets)
		}
	}
}

func TestGatesOnAPairBecomeOne(t *testing.T) {
	c := circuit.New(20, 0)
	for range 3 {
		c.Add("u", []float64{1, 2, 3}, 7)
		c.Add("u", []float64{3, 1, 2}, 19)
		c.Add("cx", nil, 7, 19)
	}
	if _, gates := plan(c, c.NumQubits); len(gates) != 1 || gates[0].Targets != mask.Of(7, 19) {
		t.Errorf("they became %d", len(gates))
	}
}

func TestGatesThatCancelCostNothing(t *testing.T) {
	c := circuit.New(20, 0)
	c.Add("h", nil, 3)
	c.Add("cz", nil, 9, 3)
	c.Add("h", nil, 3)
	c.Add("cx", nil, 9, 3)
	if passes, _ := plan(c, c.NumQubits); len(passes) != 0 {
		t.Errorf("they take %d passes", len(passes))
	}
}

func TestControlsAreNotMultipliedOut(t *testing.T) {
	c := circuit.New(24, 0)
	c.Add("h", nil, 23)
	c.Ops = append(c.Ops, circuit.Op{Gate: circuit.Lookup("x"), Qubits: []int{23}, Controls: mask.Below(20), NegControls: 1 << 20})
	if _, gates := plan(c, c.NumQubits); len(gates) != 2 || gates[1].Ones != mask.Below(20) || len(gates[1].Matrices) != 4 {
		t.Errorf("the gates are %+v", gates)
	}
}

func TestManyGatesShareAPass(t *testing.T) {
	c, random := circuit.New(26, 0), reference.Seeded(1)
	for range 20 {
		for order := random.Perm(c.NumQubits); len(order) > 0; order = order[2:] {
			c.Ops = append(c.Ops, circuit.Op{Gate: circuit.Unitary("dense", random.Unitary(2)), Qubits: order[:2]})
		}
	}
	passes, gates := plan(c, c.NumQubits)
	if len(gates) < 12*len(passes) {
		t.Errorf("%d gates take %d passes", len(gates), len(passes))
	}
	for i, pass := range passes {
		if mask.Count(pass.Block) > machine.Block || mask.Below(machine.Run)&^pass.Block != 0 {
			t.Errorf("pass %d has blocks of the bits %b", i, pass.Block)
		}
	}
}

func TestQubitsJoinAsLateAsTheyCan(t *testing.T) {
	passes, _ := plan(layered(26, 10), 0)
	whole := 0
	for _, pass := range passes {
		if pass.After == 26 {
			whole++
		}
	}
	if last := passes[len(passes)-1]; whole != 1 || last.After != 26 {
		t.Errorf("%d of %d passes are on the whole state, and the last is on %d bits", whole, len(passes), last.After)
	}
}

func TestALadderInAnyBasisIsOneRotation(t *testing.T) {
	c := circuit.New(14, 0)
	const terms = 20
	for term := range terms {
		half := circuit.New(14, 0)
		half.Add("h", nil, term%7)
		half.Add("h", nil, 8+term%3)
		for q := range 12 {
			half.Add("cx", nil, q, q+1)
		}
		c.Ops = append(c.Ops, half.Ops...)
		c.Add("rz", angle, 12)
		slices.Reverse(half.Ops)
		c.Ops = append(c.Ops, half.Ops...)
	}
	if _, gates := plan(c, 14); len(gates) != terms || !gates[0].Rotates {
		t.Errorf("%d terms take %d gates", terms, len(gates))
	}
}

func TestGatesWithASymmetryTakeHalfTheArithmetic(t *testing.T) {
	for _, field := range []string{"rx", "ry"} {
		c := circuit.New(14, 0)
		for layer := range 40 {
			for q := layer % 2; q < 13; q += 2 {
				c.Add("rxx", angle, q, q+1)
				c.Add(field, []float64{0.3}, q)
				c.Add("ryy", []float64{0.2}, q, q+1)
				c.Add("rzz", []float64{1.1}, q, q+1)
			}
		}
		_, gates := plan(c, 14)
		var splitter shape.Splitter
		dense := slices.DeleteFunc(slices.Clone(gates), func(g *Gate) bool { return len(splitter.Split(g.Order(), g.Matrix(0))) > 1 })
		if len(dense) > len(gates)/10 {
			t.Errorf("with the field %s, %d of %d gates are dense", field, len(dense), len(gates))
		}
	}
}
