package qasm

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/qlab/qlab/sim/circuit"
)

// names gives the names that Circuit.QubitName and Circuit.BitName do, but by
// binary search: a wide program may have a register for each qubit and bit.
type names struct{ qubits, bits []circuit.Register }

func newNames(c *circuit.Circuit) names {
	n := names{slices.Clone(c.QubitRegisters), slices.Clone(c.BitRegisters)}
	for _, v := range c.Variables {
		n.bits = append(n.bits, v.Register)
	}
	for _, registers := range [][]circuit.Register{n.qubits, n.bits} {
		slices.SortStableFunc(registers, func(a, b circuit.Register) int { return cmp.Compare(a.Offset+a.Size, b.Offset+b.Size) })
	}
	return n
}

func (n names) qubit(q int) string {
	if name := nameIn(n.qubits, q); name != "" {
		return name
	}
	return "$" + strconv.Itoa(q)
}

func (n names) bit(b int) string { return nameIn(n.bits, b) }

func nameIn(registers []circuit.Register, index int) string {
	i := sort.Search(len(registers), func(i int) bool { return registers[i].Offset+registers[i].Size > index })
	switch {
	case i == len(registers) || index < registers[i].Offset:
		return ""
	case registers[i].Scalar:
		return registers[i].Name
	}
	return registers[i].Name + "[" + strconv.Itoa(index-registers[i].Offset) + "]"
}
