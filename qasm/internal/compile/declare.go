package compile

import (
	"math"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

const (
	maxCells      = 1 << 20
	maxDimensions = 7
)

func (c *compiler) declaration(s *syntax.Declare) {
	sym := c.names.of(s.Name)
	sym.place = nil
	if c.declareEmpty(sym, s) {
		return
	}
	if sym.kind == qubitSymbol {
		c.declareQubits(sym, s.Type)
		return
	}
	if s.Qualifier == "input" {
		c.inputNames = append(c.inputNames, sym.name)
	}
	p := c.newPlace(sym, s.Type)
	if sym.level == 0 && s.Qualifier != "const" && len(p.dims) == 0 && p.cells[0].value.Kind == classical.Bit {
		c.declareRegister(sym, p.cells[0])
	} else if sym.level == 0 && s.Qualifier == "" {
		c.declareGlobal(sym, p)
	}
	switch s.Qualifier {
	case "output":
		c.declareOutput(sym.name, p)
	case "input":
		c.declareInput(s.Name, p)
	}
	if s.Value != nil {
		c.assign(p, s.Value)
	}
	p.readOnly = s.Qualifier == "const"
	if p.readOnly && c.template == nil {
		for _, v := range p.cells {
			c.needKnown(v.value, s.Value.Span, "a constant")
		}
	}
	sym.place = &p
}

// declareEmpty declares a register of size 0, which exporters write for a
// circuit's unused one. It reports whether s is such a declaration.
func (c *compiler) declareEmpty(sym *symbol, s *syntax.Declare) bool {
	kind, isRegister := qubitPlace, s.Type.Kind == syntax.Index && len(s.Type.Args) == 2 && s.Type.Args[1].Text == "0"
	switch name := s.Type.Root().Text; {
	case !isRegister || s.Value != nil || s.Qualifier != "" || name != "qubit" && name != "bit":
		return false
	case name == "bit":
		kind = bitPlace
	}
	c.Warnf(s.Type.Args[1].Span, syntax.NotPortable, "'%s' is empty, which other tools may refuse", sym.name)
	sym.place = &place{kind: kind}
	return true
}

// newPlace makes a variable or an array, with every value 0.
func (c *compiler) newPlace(sym *symbol, typeName *syntax.Expr) place {
	t, dims := c.anyType(typeName)
	size := 1
	for _, length := range dims {
		size *= length
		if length == 0 {
			c.failf(typeName.Span, "#dim is for a subroutine's parameters: give the array its sizes")
		} else if size > maxCells-c.cells {
			c.failf(typeName.Span, "array '%s' exceeds the limit of %d elements in a program's arrays", sym.name, maxCells)
		}
	}
	c.fits(int64(size) * bytesPerVariable)
	if sym.level == 0 && len(dims) > 0 {
		c.cells += size
		c.reserveMemory(int64(size) * bytesPerVariable)
	}
	c.addWork(size * workPerCell)
	p := place{kind: cellPlace, dims: dims, cells: make([]*variable, size)}
	for i := range p.cells {
		p.cells[i] = c.newVariable(sym.name, sym.at, t)
		p.cells[i].key.element = int32(i)
	}
	return p
}

const workPerCell = 20

// declareRegister makes global bits part of the outcome.
func (c *compiler) declareRegister(sym *symbol, v *variable) {
	c.registerBits += v.value.Bits()
	if c.registerBits > classical.MaxWidth {
		c.haltf(sym.at, "with '%s' the program has %d bits, which exceeds the limit of %d", sym.name, c.registerBits, classical.MaxWidth)
	}
	c.claimName(sym.name)
	register := c.reserve(sym.name, v.value.Type)
	c.circuit.BitRegisters = append(c.circuit.BitRegisters, register)
	stored := classical.Slot{Type: v.value.Type, Name: Portable(sym.name), Offset: register.Offset}
	v.slot, v.pinned = &slot{stored, stored.Value()}, true
}

// anyType reads a scalar's or an array's type. A dimension of 0 has any length.
func (c *compiler) anyType(e *syntax.Expr) (t classical.Type, dims []int) {
	if e.Root().Text != "array" {
		return c.scalarType(e), nil
	}
	if e.Kind != syntax.Index || len(e.Args) < 3 || e.Args[0].Kind != syntax.Name {
		c.failf(e.Span, "an array's type has its elements' type and its sizes, as in array[int[32], 5]")
	}
	for _, size := range e.Args[2:] {
		if size.Kind == syntax.Rank {
			dims = append(dims, make([]int, c.size(size.Args[0], "#dim", maxDimensions))...)
		} else {
			dims = append(dims, c.size(size, "an array's size", maxCells))
		}
	}
	if len(dims) > maxDimensions {
		c.failf(e.Span, "an array of %d dimensions exceeds the limit of %d", len(dims), maxDimensions)
	}
	return c.scalarType(e.Args[1]), dims
}

func (c *compiler) scalarType(e *syntax.Expr) classical.Type {
	kind, ok := classical.KindNamed(e.Root().Text)
	if !ok || e.Root().Kind != syntax.Name {
		c.failf(e.Span, "expected a type such as int, float, angle, bool or bit, found '%s'", c.Quote(e.Span))
	}
	c.nominalDurations = c.nominalDurations || e.Text == "stretch"
	size := c.sizeOfType(e)
	switch {
	case size == nil:
		return classical.Type{Kind: kind}
	case kind == classical.Complex:
		if size.Root().Text != "float" {
			c.failf(size.Span, "a complex number's parts are floats, as in complex[float[64]]")
		}
		return classical.Type{Kind: kind, Width: c.scalarType(size).Width}
	case kind == classical.Bool || kind == classical.Duration:
		c.failf(e.Span, "%s has no size; for several values use bit[n] or an array", e.Root().Text)
	}
	return classical.Type{Kind: kind, Width: int32(c.size(size, "a size in bits", classical.MaxWidth))}
}

// sizeOfType returns what is in a type's brackets, or nil.
func (c *compiler) sizeOfType(e *syntax.Expr) *syntax.Expr {
	if e.Kind != syntax.Index {
		return nil
	}
	if len(e.Args) != 2 || e.Args[0].Kind != syntax.Name {
		c.failf(e.Span, "this type takes one size, as in %s[4]", e.Root().Text)
	}
	return e.Args[1]
}

func (c *compiler) size(e *syntax.Expr, what string, limit int) int {
	n := c.positive(e, what)
	size, fits := n.Int()
	if !fits || size > int64(limit) {
		c.failf(e.Span, "%s of %s exceeds the limit of %d", what, syntax.Clip(n.Plain()), limit)
	}
	return int(size)
}

// positive returns a known whole number from 1 up, of any magnitude.
func (c *compiler) positive(e *syntax.Expr, what string) classical.Value {
	n := c.value(e)
	c.needKnown(n, e.Span, what)
	if x := n.Float(); n.Kind >= classical.Angle && n.Kind != classical.Float || x < 1 || x != math.Trunc(x) {
		c.failf(e.Span, "%s must be a whole number of at least 1, not %s", what, syntax.Clip(n.Plain()))
	}
	return n
}
