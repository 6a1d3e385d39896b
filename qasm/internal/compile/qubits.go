package compile

import (
	"maps"
	"slices"
	"strconv"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// highestPhysical bounds the physical qubits that are renumbered. It is above
// the size of any device.
const highestPhysical = 9999

type qubitUse struct {
	// firstQubit is where the program first names a qubit.
	firstQubit syntax.Span
	declared   bool
	// physicalUse has the first use of each physical qubit.
	physicalUse map[int]syntax.Span
	measures    bool
	// discarded takes the measurements that are stored nowhere.
	discarded *variable
	// operandNames are the qubits of the gate being defined.
	operandNames []*syntax.Expr
}

func (c *compiler) declareQubits(sym *symbol, typeName *syntax.Expr) {
	size, sizeName := classical.OfInt(1), c.sizeOfType(typeName)
	if sizeName != nil {
		if v := c.value(sizeName); !v.Known() && c.openInput != "" {
			c.failf(sizeName.Span, "the number of qubits depends on input '%s', which has no value", c.openInput)
		}
		size = c.positive(sizeName, "a number of qubits")
	}
	if len(c.physicalUse) > 0 {
		c.refuseMixedQubits(sym.at)
	}
	offset := c.circuit.NumQubits
	if total := c.operate(sym.at, "+", size, classical.OfInt(int64(offset))); total.Float() > float64(c.opts.MaxQubits) {
		if c.First("qubits") {
			c.Errorf(sym.at, "with '%s' the program has %s qubits, which exceeds the limit of %d", sym.name, syntax.Clip(total.Plain()), c.opts.MaxQubits)
		}
		panic(abandon{})
	}
	if !c.declared {
		c.declared, c.firstQubit = true, sym.at
	}
	register := circuit.Register{Name: sym.name, Offset: offset, Size: int(size.Float()), Scalar: sizeName == nil}
	c.claimName(sym.name)
	c.circuit.QubitRegisters = append(c.circuit.QubitRegisters, register)
	c.circuit.NumQubits += register.Size
	sym.place = &place{kind: qubitPlace, qubits: wires[offset:][:register.Size], single: register.Scalar}
}

// wires has every qubit's number, for places to take slices of.
var wires = func() (all [64]int) {
	for i := range all {
		all[i] = i
	}
	return all
}()

func (c *compiler) refuseMixedQubits(at syntax.Span) {
	if c.First("mixed qubits") {
		c.Errorf(at, "a program uses either declared qubits or physical ones such as $0, not both")
	}
	panic(abandon{})
}

// physicalQubit numbers $n as qubit n, unless the plan renumbers them.
func (c *compiler) physicalQubit(e *syntax.Expr) place {
	if c.template != nil {
		c.refuseOutsideGate(e.Span)
	}
	if c.declared {
		c.refuseMixedQubits(e.Span)
	}
	number, err := strconv.Atoi(e.Text[1:])
	if err != nil || number > highestPhysical {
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
	return place{kind: qubitPlace, qubits: wires[q : q+1], single: true}
}

func (c *compiler) refusePhysical(at syntax.Span) {
	if c.First("qubits") {
		c.CodedErrorf(at, syntax.QubitOutOfRange, "physical qubit %s is out of range: it exceeds the limit of %d qubits, $0 to $%d",
			c.Quote(at), c.opts.MaxQubits, c.opts.MaxQubits-1)
	}
}

// renumberPhysical lets a program that was laid out for a large device run on
// the few qubits that it uses, provided that its outcome is in bits.
func (c *compiler) renumberPhysical() {
	used := slices.Sorted(maps.Keys(c.physicalUse))
	if len(used) == 0 || used[len(used)-1] < c.opts.MaxQubits {
		return
	}
	highest := c.physicalUse[used[len(used)-1]]
	switch {
	case len(used) > c.opts.MaxQubits || len(c.circuit.BitRegisters) == 0:
		c.refusePhysical(highest)
	case !slices.Equal(used, c.physical):
		c.physical, c.again = used, true
	case !c.measures:
		c.refusePhysical(highest)
	default:
		c.Warnf(highest, syntax.Suspicious, "%s is past the limit of %d qubits, so the %s in use are renumbered from 0, in order",
			c.Quote(highest), c.opts.MaxQubits, count(len(used), "physical qubit"))
		for q, number := range used {
			c.circuit.QubitRegisters = append(c.circuit.QubitRegisters, circuit.Register{Name: "$" + strconv.Itoa(number), Offset: q, Size: 1, Scalar: true})
		}
	}
}

func (c *compiler) qubitName(q int) string {
	if c.template != nil {
		return c.operandNames[q].Text
	}
	if q < len(c.physical) {
		q = c.physical[q]
	}
	return c.circuit.QubitName(q)
}

func (c *compiler) qubits(e *syntax.Expr) place {
	p := c.place(e)
	if p.first().kind != qubitPlace {
		c.failf(e.Span, "expected a qubit, but '%s' is classical", c.Quote(e.Span))
	}
	return p
}

// repeated finds a qubit that is in a list twice.
func repeated(qubits []int) (q int, found bool) {
	var seen uint64
	for _, q := range qubits {
		if seen>>q&1 == 1 {
			return q, true
		}
		seen |= 1 << q
	}
	return 0, false
}

func (c *compiler) directive(s *syntax.Directive) {
	seconds := c.duration(s.Duration)
	places := make([]place, len(s.Operands))
	for i, e := range s.Operands {
		places[i] = c.qubits(e)
	}
	if len(places) == 0 {
		places = []place{{qubits: wires[:c.qubitsInScope()]}}
	}
	switch {
	case s.Word == "reset":
		c.onEachQubit(places, circuit.Op{Kind: circuit.Reset})
	case s.Word == "barrier":
		c.barrier(places)
	case seconds > 0 && c.template == nil:
		c.onEachQubit(places, circuit.Op{Kind: circuit.Barrier, Params: []float64{seconds}})
	}
}

func (c *compiler) qubitsInScope() int {
	if c.template != nil {
		return c.template.Qubits
	}
	return c.circuit.NumQubits
}

func (c *compiler) onEachQubit(places []place, op circuit.Op) {
	for i := range places {
		c.choose(places[i:i+1], func(chosen []place) {
			for _, q := range chosen[0].qubits {
				op.Qubits = wires[q : q+1]
				c.emit(op)
			}
		})
	}
}

func (c *compiler) barrier(places []place) {
	var mask uint64
	for _, p := range places {
		mask |= p.mask()
	}
	qubits := slices.DeleteFunc(slices.Clone(wires[:c.qubitsInScope()]), func(q int) bool { return mask>>q&1 == 0 })
	c.spend(len(qubits))
	switch {
	case c.template != nil:
		c.extendTemplate(expand.Call{Qubits: qubits})
	case mask != 0:
		c.emit(circuit.Op{Kind: circuit.Barrier, Qubits: qubits})
	}
}
