package compile

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

type qubitUse struct {
	// firstQubit is where the program first names a qubit.
	firstQubit syntax.Span
	declared   bool
	// physicalUse has the first use of each physical qubit.
	physicalUse map[int]syntax.Span
	measures    bool
	// discarded takes the measurements that are stored nowhere, in a variable for
	// each 64 qubits.
	discarded map[int]*variable
	wires     wires
	seen      qubitSet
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
	sym.place = &place{kind: qubitPlace, qubits: c.wires.span(offset, register.Size), single: register.Scalar}
}

func (c *compiler) refuseMixedQubits(at syntax.Span) {
	if c.First("mixed qubits") {
		c.Errorf(at, "a program uses either declared qubits or physical ones such as $0, not both")
	}
	panic(abandon{})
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

func (c *compiler) directive(s *syntax.Directive) {
	seconds := c.duration(s.Duration)
	places := make([]place, len(s.Operands))
	for i, e := range s.Operands {
		places[i] = c.qubits(e)
	}
	if len(places) == 0 {
		places = []place{{qubits: c.wires.span(0, c.qubitsInScope())}}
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
				op.Qubits = c.wires.span(q, 1)
				c.emit(op)
			}
		})
	}
}

func (c *compiler) barrier(places []place) {
	var qubits []int
	for _, p := range places {
		qubits = p.appendQubits(qubits)
	}
	c.addWork(len(qubits))
	slices.Sort(qubits)
	qubits = slices.Compact(qubits)
	if n := len(qubits); n > 0 && qubits[n-1]-qubits[0] == n-1 {
		qubits = c.wires.span(qubits[0], n)
	} else {
		c.reserveMemory(8 * int64(cap(qubits)))
	}
	switch {
	case c.template != nil:
		c.extendTemplate(expand.Call{Qubits: qubits})
	case len(qubits) > 0:
		c.emit(circuit.Op{Kind: circuit.Barrier, Qubits: qubits})
	}
}
