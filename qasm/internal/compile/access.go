package compile

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// read returns the value in a place, which e names.
func (c *compiler) read(p place, e *syntax.Expr) classical.Value {
	switch {
	case p.choice != nil && p.choice.within != nil:
		return classical.BitAt(p.choice.within.value, p.choice.position)
	case p.choice != nil:
		options := make([]classical.Value, len(p.choice.options))
		for i, option := range p.choice.options {
			options[i] = c.read(option, e)
		}
		c.reserveMemory(int64(len(options)) * 2 * bytesPerValue)
		return classical.Pick(p.choice.position, options)
	case p.kind == qubitPlace:
		c.failf(e.Span, "'%s' is a qubit and has no value: measure it into a bit first, and use the bit", c.Quote(e.Span))
	case len(p.dims) > 0:
		c.failf(e.Span, "'%s' is an array, but one value is needed here: give an index", c.Quote(e.Span))
	case p.kind == cellPlace:
		return p.cells[0].value
	case p.single:
		return p.bits[0].value()
	}
	bits := make([]classical.Value, len(p.bits))
	c.addWork(workPerCell * len(bits))
	for i, b := range p.bits {
		bits[i] = b.value()
	}
	joined := classical.Join(bits)
	if !joined.Known() {
		c.reserveMemory(int64(len(bits)) * bytesPerFormula)
	}
	return joined
}

func (b bit) value() classical.Value {
	if v := b.of; !v.value.Known() && v.slot != nil {
		return v.slot.Bit(b.index).Value()
	}
	return classical.BitAt(b.of.value, classical.OfInt(int64(b.index)))
}

// write assigns a value to a scalar or to bits.
func (c *compiler) write(p place, value classical.Value, at syntax.Span) {
	switch {
	case p.choice != nil:
		value := c.snapshot("value", at, value)
		c.choose([]place{p}, func(chosen []place) { c.write(chosen[0], value, at) })
	case p.kind == cellPlace:
		c.set(p.cells[0], value, at)
	default:
		t := classical.Type{Kind: classical.Bit, Width: int32(len(p.bits))}
		if p.single {
			t.Width = 0
		}
		c.warnOfBitOrder(at, value, t)
		bits, err := classical.Convert(value, t)
		c.check(at, err)
		if p.single {
			c.setBit(p.bits[0], bits)
			return
		}
		source := c.temporary("bits", at, 0, bits)
		for i, b := range p.bits {
			c.setBit(b, bit{source, i}.value())
		}
	}
}

func (c *compiler) copyArray(target place, e *syntax.Expr) {
	source := c.place(e)
	if have, want := source.first().dims, target.first().dims; !slices.Equal(have, want) {
		c.failf(e.Span, "the sizes differ: the array has the shape %v, but this value has %v", want, have)
	}
	c.choose([]place{target, source}, func(chosen []place) {
		values := make([]classical.Value, len(chosen[1].cells))
		for i, v := range chosen[1].cells {
			values[i] = c.snapshotOf("copy", e.Span, i, v.value)
		}
		for i, v := range chosen[0].cells {
			c.set(v, values[i], e.Span)
		}
	})
}
