package compile

import (
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// A program that declares no output returns its global variables. These limits
// keep its reply short; a declared output has none.
const (
	maxImplicitOutputs = 64
	maxImplicitBits    = 4096
)

// outputs lists the global variables that are not registers of bits, which are
// in the outcome already.
type outputs struct {
	implicit []*symbol
	// omitted has the first of those past the limits.
	omitted []*symbol
}

func (c *compiler) declareOutput(name string, p place) {
	c.pin(p)
	c.addOutput(name, p)
}

func (c *compiler) pin(p place) {
	for _, v := range p.cells {
		c.allocate(v)
		v.pinned = true
	}
}

func (c *compiler) addOutput(name string, p place) {
	values := make([]classical.Value, len(p.cells))
	for i, v := range p.cells {
		values[i] = v.value
		if v.pinned {
			values[i] = v.slot.read
		}
	}
	format := func(bits circuit.Bits) string {
		text := expand.Join(values, func(v classical.Value) string {
			value, _ := v.Eval(classical.Env{Bits: bits}) // reading a slot cannot fail
			return value.Plain()
		})
		if len(p.dims) > 0 {
			return "{" + text + "}"
		}
		return text
	}
	output := circuit.Output{Name: name, Value: format}
	if !slices.ContainsFunc(values, func(v classical.Value) bool { return !v.Known() }) {
		text := format(nil)
		output.Value = func(circuit.Bits) string { return text }
	}
	c.circuit.Outputs = append(c.circuit.Outputs, output)
}

func (c *compiler) declareGlobal(sym *symbol, p place) {
	const maxListed = 4
	switch {
	case len(c.implicit) < maxImplicitOutputs && len(p.cells)*p.cells[0].value.Bits() <= maxImplicitBits:
		c.implicit = append(c.implicit, sym)
		if c.pinGlobals {
			c.pin(p)
		}
	case len(c.omitted) < maxListed:
		c.omitted = append(c.omitted, sym)
	}
}

// returnGlobals makes the global variables the outputs, if none is declared.
// Their values are read as they stand at the end, which costs a shot nothing.
func (c *compiler) returnGlobals() {
	if len(c.circuit.Outputs) > 0 || len(c.Errors) > 0 || c.opts.NoImplicitOutputs {
		return
	}
	if len(c.implicit) > 0 && !c.pinGlobals && (c.ends > 0 || c.endAt >= 0) {
		c.pinGlobals, c.again = true, true // a shot may stop anywhere, so their slots must be kept current
	}
	for _, sym := range c.implicit {
		if sym.place == nil || c.nominalDurations && sym.place.cells[0].value.Kind == classical.Duration {
			continue
		}
		for _, v := range sym.place.cells {
			if v.slot != nil && v.value.Known() && !v.pinned { // so that the printed circuit ends with this value too
				c.emitStep(&classical.Assignment{To: v.slot.Slot, Value: v.value}, 0)
			}
		}
		c.addOutput(sym.name, *sym.place)
	}
	if len(c.omitted) > 0 {
		var names []string
		for _, sym := range c.omitted {
			names = append(names, sym.name)
		}
		c.Warnf(c.omitted[0].at, syntax.Ignored, "outputs has at most %d global variables of up to %d bits, and leaves out some (%s): declare those you need as output",
			maxImplicitOutputs, maxImplicitBits, syntax.Clip(strings.Join(names, ", ")))
	}
}
