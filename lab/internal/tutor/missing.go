package tutor

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// commonGates are tried on every qubit of an answer that may lack a gate.
var commonGates = []string{"z", "s", "sdg", "t", "tdg", "x", "h"}

// A part is some operations that an answer may lack.
type part struct {
	ops []circuit.Op
	// bits is how much classical storage they need.
	bits int
}

// likelyParts lists the common gates, and each operation and each line of a solution.
func (k *check) likelyParts(solution string) (parts []part) {
	common := circuit.New(k.qubits, 0)
	for _, name := range commonGates {
		for q := range k.qubits {
			common.Add(name, nil, q)
		}
	}
	for i := range common.Ops {
		parts = append(parts, part{ops: common.Ops[i : i+1]})
	}
	model, _ := qasm.Compile(solution, answerOptions)
	if model != nil {
		model, _ = k.prepare(context.Background(), model, solution) // kept for every later answer
	}
	if model == nil || len(model.Ops) > maxFixedOperations {
		return parts
	}
	add := func(ops []circuit.Op) {
		p := part{ops: ops}
		if slices.ContainsFunc(ops, func(op circuit.Op) bool { return op.Kind != circuit.Apply }) {
			p.bits = model.NumBits
		}
		if !slices.ContainsFunc(parts, func(other part) bool { return slices.EqualFunc(ops, other.ops, sameGate) }) {
			parts = append(parts, p)
		}
	}
	for i := range model.Ops {
		add(model.Ops[i : i+1])
	}
	start := 0
	for i := range model.Ops {
		if i+1 == len(model.Ops) || model.Ops[i+1].Line != model.Ops[i].Line {
			add(model.Ops[start : i+1])
			start = i + 1
		}
	}
	return parts
}

func sameGate(a, b circuit.Op) bool {
	return a.Kind == circuit.Apply && b.Kind == circuit.Apply && a.Gate == b.Gate &&
		slices.Equal(a.Params, b.Params) && slices.Equal(a.Qubits, b.Qubits) && sameControls(&a, &b)
}

// fixMissing adds one likely part, as late as it can go. The mistake says where
// and on which qubits, and leaves the gate for the learner to find.
func fixMissing(k *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op] {
	return func(yield func(mistake, []circuit.Op) bool) {
		for _, p := range k.parts() {
			if p.bits > c.NumBits {
				continue
			}
			m := p.missing(c)
			for i := len(c.Ops); i >= 0; i-- {
				// Before a gate on other qubits is the same place as after it.
				if i < len(c.Ops) && c.Ops[i].Kind == circuit.Apply && c.Ops[i].Touches()&p.touches() == 0 {
					continue
				}
				if !yield(mistake{m.name, m.text + ", " + placeOf(c.Ops, i) + "."}, slices.Concat(c.Ops[:i], p.ops, c.Ops[i:])) {
					return
				}
			}
		}
	}
}

func (p part) touches() (mask uint64) {
	for i := range p.ops {
		mask |= p.ops[i].Touches()
	}
	return mask
}

// missing names the lack of a part, in a sentence that lacks its place.
func (p part) missing(c *circuit.Circuit) mistake {
	on, op := " on "+listed(qubitNames(c, qubitsOf(p.touches()))), &p.ops[0]
	switch {
	case op.Kind == circuit.Measure:
		return mistake{"missing_step", "A measurement is missing" + on}
	case op.Kind == circuit.If:
		return mistake{"missing_step", "A correction that depends on a measured bit is missing" + on}
	case op.Kind != circuit.Apply:
		return mistake{"missing_step", "A step is missing" + on}
	case slices.ContainsFunc(p.ops, func(op circuit.Op) bool { return isQuery(&op) }):
		return mistake{"missing_step", "A call of `oracle` is missing"}
	case len(p.ops) > 1:
		return mistake{"missing_gate", "Some gates are missing" + on}
	case isDiagonal(op.Gate.Matrix(op.Params)):
		return mistake{"missing_phase", "A phase gate is missing" + on}
	}
	return mistake{"missing_gate", "A gate is missing" + on}
}

func isDiagonal(m circuit.Matrix) bool {
	size := 1 << (vector(m).qubits() / 2)
	for i, entry := range m {
		if i/size != i%size && weight(entry) > tolerance {
			return false
		}
	}
	return true
}

// placeOf says where in the program an operation added at index i would stand.
func placeOf(ops []circuit.Op, i int) string {
	switch {
	case i == len(ops):
		return "at the end"
	case i > 0 && ops[i-1].Line == ops[i].Line:
		return fmt.Sprint("within line ", ops[i].Line)
	}
	return fmt.Sprint("before line ", ops[i].Line)
}
