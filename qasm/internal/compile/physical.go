package compile

import (
	"maps"
	"slices"
	"strconv"

	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// maxPhysical is the highest physical qubit that is accepted beyond MaxQubits,
// for renumbering. It is above the size of any device.
const maxPhysical = 9999

// physicalQubit numbers $n as qubit n, unless the plan renumbers them.
func (c *compiler) physicalQubit(e *syntax.Expr) place {
	if c.template != nil {
		c.refuseOutsideGate(e.Span)
	}
	if c.declared {
		c.refuseMixedQubits(e.Span)
	}
	number, err := strconv.Atoi(e.Text[1:])
	if err != nil || number > max(maxPhysical, c.opts.MaxQubits-1) {
		c.refusePhysical(e.Span)
		panic(abandon{})
	}
	if c.physicalUse == nil {
		c.physicalUse, c.firstQubit = map[int]syntax.Span{}, e.Span
	}
	if _, used := c.physicalUse[number]; !used {
		c.physicalUse[number] = e.Span
	}
	q := number
	if c.physical != nil {
		q, _ = slices.BinarySearch(c.physical, number)
	}
	if q >= c.opts.MaxQubits {
		panic(abandon{}) // renumberPhysical decides what becomes of the program
	}
	c.circuit.NumQubits = max(c.circuit.NumQubits, q+1)
	return place{kind: qubitPlace, qubits: c.wires.span(q, 1), single: true}
}

func (c *compiler) refusePhysical(at syntax.Span) {
	if c.First("qubits") {
		c.CodedErrorf(at, syntax.QubitOutOfRange, "physical qubit %s is out of range: it exceeds the limit of %d qubits, $0 to $%d",
			c.Quote(at), c.opts.MaxQubits, c.opts.MaxQubits-1)
	}
}

// renumberPhysical lets a program that was laid out for a large device run on
// the few qubits that it uses, provided that its outcome is in bits or results.
func (c *compiler) renumberPhysical() {
	used := slices.Sorted(maps.Keys(c.physicalUse))
	if len(used) == 0 || used[len(used)-1] < c.opts.RenumberFrom {
		return
	}
	highest := c.physicalUse[used[len(used)-1]]
	fits := used[len(used)-1] < c.opts.MaxQubits
	// A pass that abandoned a qubit past the limit may have missed the measurements.
	intoBits := len(c.circuit.BitRegisters) > 0 && (c.measures || !fits && c.physical == nil) || c.hasResults
	switch {
	case fits && (!intoBits || used[len(used)-1] == len(used)-1):
	case len(used) > c.opts.MaxQubits || !intoBits:
		c.refusePhysical(highest)
	case !slices.Equal(used, c.physical):
		c.physical, c.again = used, true
	default:
		c.Warnf(highest, syntax.Suspicious, "%s is past the limit of %d qubits, so the %s in use are renumbered from 0, in order",
			c.Quote(highest), c.opts.RenumberFrom, count(len(used), "physical qubit"))
		for q, number := range used {
			c.circuit.QubitRegisters = append(c.circuit.QubitRegisters, circuit.Register{Name: "$" + strconv.Itoa(number), Offset: q, Size: 1, Scalar: true})
		}
	}
}
