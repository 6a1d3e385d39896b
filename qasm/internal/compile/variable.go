package compile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

const maxStorage = 1 << 20

// A variable is a scalar, or one element of an array. It is stored in a shot's
// bits only once its value depends on a measurement.
type variable struct {
	// value is known, or is the formula that reads the slot.
	value classical.Value
	key   slotKey
	slot  *slot
	// depth is that of the region that declares it. A deeper region may or may
	// not run, so a value assigned there cannot stay known.
	depth int
	// pinned keeps the slot up to date, since a shot's result is read from it.
	pinned bool
	// repeated says that a shot may come to the declaration more than once.
	repeated bool
}

// A slotKey identifies a declaration. Every execution of it uses the same slot,
// since their lifetimes do not overlap.
type slotKey struct {
	name           string
	at             int32
	element, calls int32
	typ            classical.Type
}

type slot struct {
	classical.Slot
	read classical.Value
}

type storage struct {
	slots     map[slotKey]*slot
	slotNames map[string]bool
	// writes counts the changes to what is known.
	writes int
	// lowestSpilled is the least depth of a variable that was spilled.
	lowestSpilled int
	// registerBits and elements count the outcome's bits and the arrays' cells.
	registerBits, cells int
}

func (c *compiler) newVariable(name string, at syntax.Span, t classical.Type) *variable {
	return &variable{
		value: classical.Value{Type: t}, key: slotKey{name: name, at: at.Start, calls: int32(c.frame.depth), typ: t},
		depth: c.depth(), repeated: c.repeating > 0,
	}
}

func (c *compiler) flag(name string, at syntax.Span) *variable {
	return c.newVariable(name, at, classical.Type{Kind: classical.Bool})
}

func (v *variable) place() place { return place{kind: cellPlace, cells: []*variable{v}} }

// set assigns to a variable.
func (c *compiler) set(v *variable, value classical.Value, at syntax.Span) {
	c.initialize(v, value, at)
	if v.value.Known() {
		c.writes++
	}
}

// initialize is set for a new variable, where no earlier value is changed.
func (c *compiler) initialize(v *variable, value classical.Value, at syntax.Span) {
	c.warnOfBitOrder(at, value, v.value.Type)
	converted, err := classical.Convert(value, v.value.Type)
	c.check(at, err)
	c.addWork(converted.Cost() + v.value.Bits()/64)
	if value.Known() {
		value = converted
	}
	if v.depth == c.depth() && (value.Known() || c.template != nil) {
		v.value = converted
		if !v.pinned {
			return
		}
	} else {
		c.spill(v, true)
	}
	c.emitStep(&classical.Assignment{To: v.slot.Slot, Value: value}, 0)
}

func (c *compiler) setBit(b bit, value classical.Value) {
	c.addWork(b.of.value.Cost())
	if v := b.of; v.depth == c.depth() && value.Known() && v.value.Known() {
		c.writes++
		v.value = v.value.WithBit(b.index, value.True())
		if !v.pinned {
			return
		}
	} else {
		c.spill(v, false)
	}
	c.emitStep(&classical.Assignment{To: b.of.slot.Bit(b.index), Value: value}, 0)
}

// spill moves a variable from compile time to its slot, before all or part of
// the slot is written. The known value is stored in the variable's own region,
// ahead of any deeper region that is still being built.
func (c *compiler) spill(v *variable, wholly bool) {
	c.notInTemplate()
	if !v.value.Known() {
		return
	}
	fresh := c.allocate(v)
	overwritten := wholly && v.depth == c.depth()
	if zero := fresh && !v.repeated && v.value.False(); !v.pinned && !overwritten && !zero {
		c.emitAt(v.depth, &classical.Assignment{To: v.slot.Slot, Value: v.value})
	}
	v.value, c.lowestSpilled = v.slot.read, min(c.lowestSpilled, v.depth)
	c.writes++
}

func (c *compiler) emitAt(depth int, step circuit.Step) {
	if depth < c.depth() {
		swap := func() { c.out.Out, c.outer[depth] = c.outer[depth], c.out.Out }
		swap()
		defer swap()
		if depth == 0 {
			c.regionStart++ // this operation is in no region
		}
	}
	c.emitStep(step, 0)
}

// allocate finds a variable its slot, and reports whether that is new.
func (c *compiler) allocate(v *variable) (fresh bool) {
	if v.slot == nil {
		v.slot = c.slots[v.key]
	}
	if v.slot != nil {
		return false
	}
	// Bits that are no part of the outcome are declared as numbers, so that they
	// stay out of it when the circuit is printed.
	t, declared := v.value.Type, v.value.Type
	if t.Kind == classical.Bit {
		declared.Kind = classical.Uint
		if t.Width == 0 {
			declared.Kind = classical.Bool
		}
	}
	c.reserveMemory(bytesPerSlot)
	name := c.freeName(v.key.name)
	register := c.reserve(name, declared)
	c.circuit.Variables = append(c.circuit.Variables, circuit.Variable{Register: register, Declaration: fmt.Sprintf("%s %s;", declared, name)})
	stored := classical.Slot{Type: declared, Name: name, Offset: register.Offset}
	read, err := classical.Cast(stored.Value(), t)
	c.check(c.at, err)
	v.slot = &slot{stored, read}
	c.slots[v.key] = v.slot
	return true
}

// reserve allocates storage in a shot's bits.
func (c *compiler) reserve(name string, t classical.Type) circuit.Register {
	if c.circuit.NumBits+t.Bits() > maxStorage {
		c.haltf(c.at, "the variables that depend on measurements exceed the limit of %d bits", maxStorage)
	}
	c.circuit.NumBits += t.Bits()
	return circuit.Register{Name: name, Offset: c.circuit.NumBits - t.Bits(), Size: t.Bits(), Scalar: !t.Indexable()}
}

func (c *compiler) freeName(base string) string {
	name := Portable(base)
	for n := len(c.slots); c.slotNames[name] || c.registerNames[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	c.slotNames[name] = true
	return name
}

// claimName keeps a register's name for it alone.
func (c *compiler) claimName(name string) {
	name = Portable(name)
	c.registerNames[name], c.again = true, c.again || c.slotNames[name]
}

// Portable returns a name that OpenQASM 3 allows for a register or a variable.
// Different names stay different.
func Portable(name string) string {
	bare := strings.TrimRight(name, "_")
	_, constant := classical.Constants[bare]
	if constant || syntax.Reserved(bare) || stdgates.declares(bare) || bare == "gphase" || bare == "nop" || bare == "opaque" {
		return name + "_"
	}
	return name
}

// snapshot returns a value that later writes to its variables cannot change.
func (c *compiler) snapshot(name string, at syntax.Span, value classical.Value) classical.Value {
	return c.snapshotOf(name, at, 0, value)
}

func (c *compiler) snapshotOf(name string, at syntax.Span, element int, value classical.Value) classical.Value {
	if value.Known() {
		return value
	}
	return c.temporary(name, at, element, value).value
}

func (c *compiler) temporary(name string, at syntax.Span, element int, value classical.Value) *variable {
	v := c.newVariable(name, at, value.Type)
	v.key.element = int32(element)
	if value.Known() {
		v.value = value
	} else {
		c.initialize(v, value, at)
	}
	return v
}
