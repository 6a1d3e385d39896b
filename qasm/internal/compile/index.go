package compile

import (
	"cmp"
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// place finds what an expression stands for. A mere value gets a place of its own.
func (c *compiler) place(e *syntax.Expr) place {
	switch {
	case e.Kind == syntax.Name:
		return *c.named(e)
	case e.Kind == syntax.Physical:
		return c.physicalQubit(e)
	case e.Kind == syntax.Index:
		c.descend(e.Span)
		p, axis := c.place(e.Args[0]), 0
		if len(e.Args)-1 > max(len(p.first().dims), 1) {
			c.failf(e.Span, "'%s' has too many indices; several items are picked with braces, as in q[{0, 2}]", c.Quote(e.Span))
		}
		for _, index := range e.Args[1:] {
			p, axis = c.index(p, axis, e.Args[0], index)
		}
		c.recursion--
		return p
	case e.Kind == syntax.Set:
		return c.arrayOf(e)
	case e.Kind == syntax.Binary && e.Text == "++":
		c.descend(e.Span)
		p := c.concatenate(e, c.place(e.Args[0]), c.place(e.Args[1]))
		c.recursion--
		return p
	}
	p := c.temporary("value", e.Span, 0, c.value(e)).place()
	p.readOnly = true
	return p
}

func (c *compiler) named(e *syntax.Expr) *place {
	sym := c.names.of(e)
	if sym.forward {
		c.failf(e.Span, "'%s' is not declared yet when this runs: move its declaration up from %s", sym.name, c.Position(sym.at))
	}
	if sym.place == nil {
		panic(abandon{})
	}
	if c.template != nil && sym.level == 0 {
		return c.capture(*sym.place, e.Span)
	}
	return sym.place
}

// capture lets a gate's body, or a subroutine that it calls, read a global.
func (c *compiler) capture(p place, at syntax.Span) *place {
	if p.choice != nil || p.kind != cellPlace {
		c.refuseOutsideGate(at)
	}
	c.addWork(len(p.cells))
	for _, v := range p.cells {
		c.needKnown(v.value, at, "a variable that a gate's body uses")
	}
	p.readOnly = true
	return &p
}

func (c *compiler) refuseOutsideGate(at syntax.Span) {
	c.failf(at, "gate '%s' can act only on its own qubits: add one to its definition in place of '%s'", c.template.Name, c.Quote(at))
}

// An indexing is what an index picks from.
type indexing struct {
	base   *syntax.Expr
	length int
	qubits bool
}

// index applies one index along an axis, and returns the axis for the next.
func (c *compiler) index(p place, axis int, base, e *syntax.Expr) (place, int) {
	first := p.first()
	of := indexing{base, first.length(), first.kind == qubitPlace}
	switch {
	case axis > 0:
		of.length = first.dims[axis]
	case of.length == 0:
		c.failf(e.Span, "this index is out of range: '%s' is empty", c.Quote(base.Span))
	case !first.indexable():
		c.indexScalar(first, of, e)
		return p, 1
	}
	if e.Kind == syntax.Range || e.Kind == syntax.Set {
		positions := c.positions(of, e)
		return c.narrow(p, len(positions)*(1+len(first.cells)/of.length), func(p place) place { return p.subset(axis, positions) }), axis + 1
	}
	index := c.wholeValue(e, "an index")
	if !index.Known() {
		return c.dynamicIndex(p, axis, of, e.Span, index), axis
	}
	i := c.position(of, e, index)
	if p.choice == nil && axis == 0 {
		return p.at(i), 0
	}
	return c.narrow(p, 1+len(first.cells), func(p place) place { return p.item(axis, i) }), axis
}

// narrow picks from each option of a place, at some cost for each.
func (c *compiler) narrow(p place, work int, pick func(place) place) place {
	if work > 2*maxCells {
		c.failf(c.at, "this selection exceeds the limit of %d elements", maxCells)
	}
	return p.each(func(p place) place {
		c.addWork(workPerCell + work)
		return pick(p)
	})
}

func (c *compiler) dynamicIndex(p place, axis int, of indexing, at syntax.Span, index classical.Value) place {
	position := classical.Position(index, of.length, c.Quote(of.base.Span))
	return p.each(func(p place) place {
		c.addWork(of.length*workPerBlock + len(p.cells))
		c.reserveMemory(int64(of.length) * bytesPerPlace)
		ch := &choice{position: position, at: at, options: make([]place, of.length)}
		for i := range ch.options {
			ch.options[i] = p.item(axis, i)
		}
		if p.kind == cellPlace && len(p.dims) == 0 {
			ch.within = p.cells[0]
		}
		return place{choice: ch}
	})
}

// indexScalar lets a single qubit or bit pass for a register of one.
func (c *compiler) indexScalar(p *place, of indexing, e *syntax.Expr) {
	if p.kind == cellPlace && p.cells[0].value.Kind != classical.Bit || of.base.Kind != syntax.Name || e.Kind == syntax.Range || e.Kind == syntax.Set {
		c.failf(e.Span, "'%s' is a single item, so it takes no index", c.Quote(of.base.Span))
	}
	c.position(of, e, classical.OfInt(c.integer(e, "an index")))
	if c.template != nil && p.kind == qubitPlace {
		c.template.IndexesQubit = true
	}
	if c.First("index " + of.base.Text) {
		c.Warnf(e.Span, syntax.NotPortable, "'%s' is not a register, so other tools refuse an index on it", of.base.Text)
	}
}

// position checks a known index, which in version 3 may count from the end.
func (c *compiler) position(of indexing, e *syntax.Expr, index classical.Value) int {
	i, fits := index.Int()
	if i < 0 && c.parser.Version == 3 {
		i += int64(of.length)
	}
	if fits && i >= 0 && i < int64(of.length) {
		return int(i)
	}
	code, noun, name := syntax.InvalidCircuit, "element", c.Quote(of.base.Span)
	if of.qubits {
		code, noun = syntax.QubitOutOfRange, "qubit"
	}
	advice := ""
	if e.Kind != syntax.Integer && i == int64(of.length) {
		advice = "; note that a range [a:b] includes b"
	}
	c.CodedErrorf(e.Span, code, "index %s is out of range: '%s' has %s, so the last is %[2]s[%[4]d]%s",
		syntax.Clip(index.Plain()), name, count(of.length, noun), of.length-1, advice)
	panic(abandon{})
}

// positions lists what a range or a set picks.
func (c *compiler) positions(of indexing, e *syntax.Expr) (positions []int) {
	known := func(e *syntax.Expr) int {
		index := c.wholeValue(e, "an index")
		c.needKnown(index, e.Span, "an index in a range or a set")
		return c.position(of, e, index)
	}
	if e.Kind == syntax.Set {
		for _, item := range e.Args {
			positions = append(positions, known(item))
		}
	} else {
		first, step, last := 0, int64(1), of.length-1
		if e.Args[1] != nil {
			step = c.integer(e.Args[1], "a range's step")
			if step == 0 {
				c.failf(e.Args[1].Span, "a range's step cannot be 0; the order is [first:step:last]")
			}
		}
		if step < 0 {
			first, last = last, first
		}
		if e.Args[0] != nil {
			first = known(e.Args[0])
		}
		if e.Args[2] != nil {
			last = known(e.Args[2])
		}
		for i := range rangeLength(int64(first), step, int64(last)) {
			positions = append(positions, first+i*int(step))
		}
	}
	if len(positions) == 0 {
		c.failf(e.Span, "this picks nothing from '%s'; to count down, give a step, as in [3:-1:0]", c.Quote(of.base.Span))
	}
	return positions
}

// arrayOf makes an array of the values or the arrays in braces.
func (c *compiler) arrayOf(e *syntax.Expr) place {
	if len(e.Args) == 0 {
		c.failf(e.Span, "an array needs at least one value")
	}
	array := place{kind: cellPlace, readOnly: true, dims: []int{len(e.Args)}}
	c.descend(e.Span)
	for i, item := range e.Args {
		p := c.place(item)
		if p.choice != nil || p.kind != cellPlace {
			p = c.temporary("item", item.Span, 0, c.read(p, item)).place()
		}
		if i == 0 {
			array.dims = append(array.dims, p.dims...)
		} else if !slices.Equal(p.dims, array.dims[1:]) {
			c.failf(item.Span, "the rows of an array must all have the same size")
		}
		array.cells = append(array.cells, p.cells...)
		c.limitLength(e, len(array.cells), maxCells)
		c.addWork(workPerCell + len(p.cells))
	}
	c.recursion--
	return array
}

func (c *compiler) limitLength(e *syntax.Expr, length, limit int) {
	if length > limit {
		c.failf(e.Span, "this has %d elements, which exceeds the limit of %d", length, limit)
	}
}

func (c *compiler) concatenate(e *syntax.Expr, a, b place) place {
	joined := place{kind: a.kind, readOnly: a.readOnly || b.readOnly}
	isBits := func(p place) bool {
		return p.kind == bitPlace || p.kind == cellPlace && len(p.dims) == 0 && p.cells[0].value.Kind == classical.Bit
	}
	switch {
	case a.choice != nil || b.choice != nil:
		c.needKnown(cmp.Or(a.choice, b.choice).position, e.Span, "an index in a concatenation")
	case a.kind == qubitPlace && b.kind == qubitPlace:
		joined.qubits = slices.Concat(a.qubits, b.qubits)
	case isBits(a) && isBits(b):
		c.limitLength(e, a.length()+b.length(), classical.MaxWidth)
		joined.kind = bitPlace
		for _, p := range []place{a, b} {
			for i := range p.length() {
				joined.bits = append(joined.bits, p.bit(i))
			}
		}
	case len(a.dims) > 0 && len(b.dims) > 0 && slices.Equal(a.dims[1:], b.dims[1:]):
		c.limitLength(e, len(a.cells)+len(b.cells), maxCells)
		joined.cells, joined.dims = slices.Concat(a.cells, b.cells), slices.Clone(a.dims)
		joined.dims[0] += b.dims[0]
	default:
		c.failf(e.Span, "'++' joins qubits to qubits, bits to bits, or arrays whose rows have one shape")
	}
	c.addWork(len(joined.qubits) + len(joined.bits) + len(joined.cells))
	return joined
}
