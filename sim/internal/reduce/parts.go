package reduce

import (
	"github.com/qlab/qlab/sim/circuit"
)

// A Part is a circuit that shares no qubit and no bit with the other parts.
type Part struct {
	Circuit *circuit.Circuit
	// Qubits and Bits give the whole circuit's number for each of the part's. Bits
	// is nil for a part with classical control, which keeps the whole's numbers.
	Qubits, Bits []int
	// Controlled says that the part has classical control.
	Controlled bool
}

// Split returns a circuit's independent parts. Qubits that nothing acts on are in none.
func Split(c *circuit.Circuit) []*Part {
	sets, members := connect(c)
	partOf, parts := map[int]*Part{}, []*Part{}
	for i, member := range members {
		if member < 0 {
			continue
		}
		part := partOf[sets.find(member)]
		if part == nil {
			part = &Part{Circuit: &circuit.Circuit{NumBits: c.NumBits, BitRegisters: c.BitRegisters}}
			partOf[sets.find(member)], parts = part, append(parts, part)
		}
		part.Circuit.Ops = append(part.Circuit.Ops, c.Ops[i])
		part.Controlled = part.Controlled || c.Ops[i].Kind > circuit.Noise
	}
	for member := range c.NumQubits + c.NumBits {
		switch part := partOf[sets.find(member)]; {
		case part == nil:
		case member < c.NumQubits:
			part.Qubits = append(part.Qubits, member)
		case !part.Controlled:
			part.Bits = append(part.Bits, member-c.NumQubits)
		}
	}
	for _, part := range parts {
		part.Circuit = Compact(part.Circuit, part.Qubits)
		if !part.Controlled {
			part.compactBits()
		}
	}
	return parts
}

func (p *Part) compactBits() {
	c := p.Circuit
	c.NumBits, c.BitRegisters = len(p.Bits), []circuit.Register{{Name: "c", Size: len(p.Bits)}}
	for i := range c.Ops {
		if op := &c.Ops[i]; op.Kind == circuit.Measure {
			op.Bit = index(p.Bits, op.Bit)
		}
	}
}

// connect joins the qubits and bits that share an operation; bit b is member
// NumQubits+b. It also returns a member for each operation, or −1 for one that
// changes no result.
func connect(c *circuit.Circuit) (sets unionFind, members []int) {
	// One more member stands for the control that has neither qubits nor bits.
	spare := c.NumQubits + c.NumBits
	sets, members = make(unionFind, spare+1), make([]int, len(c.Ops))
	for i := range sets {
		sets[i] = i
	}
	finder, joinAll := bitFinder{bits: c.NumBits}, Has(c, circuit.End)
	for i := range c.Ops {
		op, first := &c.Ops[i], -1
		join := func(member int) {
			if first < 0 {
				first = member
			}
			sets[sets.find(member)] = sets.find(first)
		}
		if op.Kind != circuit.Barrier {
			for q := range op.Operands() {
				join(q)
			}
		}
		for _, bit := range finder.all(c.Ops[i : i+1]) {
			join(c.NumQubits + bit)
		}
		if first < 0 && op.Kind > circuit.Noise {
			first = spare
		}
		members[i] = first
	}
	if joinAll || finder.exhausted() {
		for _, member := range members {
			if member >= 0 {
				sets[sets.find(member)] = sets.find(spare)
			}
		}
	}
	return sets, members
}

// A unionFind holds each member's parent.
type unionFind []int

func (u unionFind) find(member int) int {
	for u[member] != member {
		u[member] = u[u[member]]
		member = u[member]
	}
	return member
}
