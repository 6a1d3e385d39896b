package tableau

import (
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/pauli"
)

// idle is the number that all other qubits share. They stay |0⟩.
const idle = 0

// A Numbering gives consecutive numbers to the qubits that a circuit acts on, so that the
// others take no space in a tableau.
type Numbering struct {
	Count   int
	numbers []int32
}

// Number numbers the qubits of a circuit's operations.
func Number(c *circuit.Circuit) Numbering {
	used := make([]bool, c.NumQubits)
	for i := range c.Ops {
		if c.Ops[i].Kind != circuit.Barrier {
			for q := range c.Ops[i].Operands() {
				used[q] = true
			}
		}
	}
	n := Numbering{Count: 1, numbers: make([]int32, c.NumQubits)}
	for q := range used {
		if used[q] {
			n.numbers[q] = int32(n.Count)
			n.Count++
		}
	}
	return n
}

// Of returns a qubit's number.
func (n Numbering) Of(qubit int) int { return int(n.numbers[qubit]) }

// Gate renumbers a gate.
func (n Numbering) Gate(g clifford.Gate) clifford.Gate {
	g.A, g.B = n.numbers[g.A], n.numbers[g.B]
	return g
}

// String returns a renumbered string with the same expectation.
func (n Numbering) String(s pauli.String) (numbered pauli.String) {
	for _, f := range s {
		f.Qubit = n.Of(f.Qubit)
		if f.Qubit != idle {
			numbered = append(numbered, f)
		} else if f.Letter != pauli.Z {
			return pauli.String{f}
		}
	}
	return numbered
}
