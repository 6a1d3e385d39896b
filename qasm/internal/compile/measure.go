package compile

import (
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// measureInto measures straight into a place's bits. It declines a variable
// that must take the result by conversion, such as a wider integer.
func (c *compiler) measureInto(target place, e *syntax.Expr) bool {
	source, first := c.qubits(e.Args[0]), target.first()
	if len(first.dims) > 0 {
		c.failf(e.Span, "a measurement gives bits, which cannot be assigned to an array")
	}
	qubits, bits := source.first().length(), first.length()
	if first.kind == cellPlace {
		if kind := first.cells[0].value.Kind; kind > classical.Angle || kind != classical.Bit && bits != qubits {
			return false
		}
	}
	if bits != qubits {
		c.failf(e.Span, "the sizes differ: this measures %s into %s; give both the same size, or pair single ones, as in measure q[0] -> c[0];",
			count(qubits, "qubit"), count(bits, "bit"))
	}
	if source.choice == nil && target.choice == nil {
		c.measure(source, target)
	} else {
		c.choose([]place{source, target}, func(chosen []place) { c.measure(chosen[0], chosen[1]) })
	}
	return true
}

func (c *compiler) measure(source, target place) {
	for i := range source.qubits {
		c.measures = true
		b := target.bit(i)
		c.spill(b.of, target.kind == cellPlace)
		c.emit(circuit.Op{Kind: circuit.Measure, Qubits: source.qubits[i : i+1], Bit: b.of.slot.Offset + b.index})
	}
}

// measured is the value of a measurement inside an expression.
func (c *compiler) measured(e *syntax.Expr) classical.Value {
	t := classical.Type{Kind: classical.Bit}
	source := c.qubits(e.Args[0])
	if first := source.first(); !first.single {
		t.Width = int32(first.length())
	}
	result := c.newVariable("measured", e.Span, t)
	c.choose([]place{source}, func(chosen []place) { c.measure(chosen[0], result.place()) })
	return result.value
}

// measureDiscarding measures and keeps no result. Each qubit has a bit of its own, so
// that no measurement has to wait for another.
func (c *compiler) measureDiscarding(e *syntax.Expr) {
	c.choose([]place{c.qubits(e)}, func(chosen []place) {
		for _, q := range chosen[0].qubits {
			c.measures = true
			b := c.discardedBit(q)
			c.spill(b.of, false)
			c.emit(circuit.Op{Kind: circuit.Measure, Qubits: c.wires.span(q, 1), Bit: b.of.slot.Offset + b.index})
		}
	})
}

func (c *compiler) discardedBit(q int) bit {
	const width = 64
	if c.discarded == nil {
		c.discarded = map[int]*variable{}
	}
	v := c.discarded[q/width]
	if v == nil {
		t := classical.Type{Kind: classical.Uint, Width: width}
		v = &variable{value: classical.Value{Type: t}, key: slotKey{name: "discarded", element: int32(q / width), typ: t}}
		c.discarded[q/width] = v
	}
	return bit{v, q % width}
}
