package compile

import (
	"cmp"
	"slices"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// gateScratch is memory that one gate call leaves for the next.
type gateScratch struct {
	params []classical.Value
	qubits []int
}

func (c *compiler) gateDef(s *syntax.GateDef) {
	sym := c.names.of(s.Name)
	if s.Opaque {
		g := cmp.Or(standardGate(sym.name, c.parser.Version), quantinuumGates()[sym.name])
		if g != nil && g.Qubits == len(s.Qubits) && len(g.Params) == len(s.Params) {
			sym.gate, sym.opaque = g, false
		}
		sym.opaque = sym.opaque && sym.name != "delay" // as Qiskit writes it in version 2
		return
	}
	for i, name := range expand.ParamNames(len(s.Params)) {
		c.names.of(s.Params[i]).place = new((&variable{value: classical.Param(i, name)}).place())
	}
	for i, name := range s.Qubits {
		c.names.of(name).place = &place{kind: qubitPlace, qubits: c.wires.span(i, 1), single: true}
	}
	c.template, c.operandNames = sym.gate, s.Qubits
	defer func() { c.template = nil }()
	c.block(s.Body)
	if s.Streamed > 0 {
		c.streamBody(sym.gate, s.Streamed)
	}
	if sym.gate.Depth > syntax.MaxNesting {
		c.haltf(s.Name.Span, "the nesting of gates inside gate '%s' exceeds the limit of %d levels", sym.name, syntax.MaxNesting)
	}
}

// streamBody compiles a long body as it is parsed, so that its tree is never
// in memory whole.
func (c *compiler) streamBody(g *expand.Gate, statements int) {
	c.fits(int64(statements) * bytesPerCall)
	g.Body = slices.Grow(g.Body, statements)
	for s := c.next(); s != nil; s = c.next() {
		c.statement(s)
	}
}

func (c *compiler) extendTemplate(call expand.Call) {
	c.addWork(workPerBlock/2 + len(call.Params))
	size := bytesPerCall + bytesPerValue*int64(len(call.Params)) + 8*int64(len(call.Qubits))
	if len(c.template.Body) == cap(c.template.Body) {
		c.fits(int64(len(c.template.Body)) * bytesPerCall * 5 / 4) // the body is about to be copied
	}
	c.reserveMemory(size)
	call.Params, call.Qubits = slices.Clone(call.Params), slices.Clone(call.Qubits)
	c.template.Append(call)
}

func (c *compiler) gateCall(s *syntax.GateCall) {
	sym := c.names.of(s.Name)
	switch {
	case sym.kind == defSymbol:
		c.callSubroutine(s.Name, s.Params)
		return
	case sym.opaque:
		c.CodedErrorf(s.Name.Span, syntax.InvalidGate, "gate '%s' is not supported, since it is opaque: give it a body with gate", sym.name)
		panic(abandon{})
	}
	call := expand.Call{Gate: sym.gate}
	if s.Modifiers != nil {
		c.modify(&call, s)
	}
	c.duration(s.Duration)
	if params := c.scratch.params; len(s.Params) > 0 {
		c.scratch.params = nil // a subroutine that gives an angle may apply gates too
		call.Params = c.angles(params[:0], s.Params)
		c.scratch.params = call.Params
	}
	call.Qubits = c.plainQubits(s.Operands)
	if len(call.Qubits) == len(call.Controls)+sym.gate.Qubits && len(call.Qubits) == len(s.Operands) {
		c.apply(&call)
		return
	}
	call.Params, call.Qubits = slices.Clone(call.Params), nil
	c.applyToPlaces(s, call)
}

func (c *compiler) angles(into []classical.Value, list []*syntax.Expr) []classical.Value {
	for _, e := range list {
		into = append(into, c.angle(e))
	}
	return into
}

func (c *compiler) modify(call *expand.Call, s *syntax.GateCall) {
	for _, m := range s.Modifiers {
		switch m.Word {
		case "inv":
			call.Powers = append(call.Powers, classical.OfInt(-1))
		case "pow":
			call.Powers = append(call.Powers, c.angle(m.Arg))
		default:
			controls := 1
			if m.Arg != nil {
				controls = c.size(m.Arg, "a number of controls", max(c.opts.MaxQubits, len(s.Operands)))
			}
			call.Controls = append(call.Controls, slices.Repeat([]bool{m.Word == "ctrl"}, controls)...)
		}
	}
	slices.Reverse(call.Powers)
	if call.Gate.UsesU {
		c.warnOfPhaseOfU(s)
	}
	need, given := len(call.Controls)+call.Gate.Qubits, len(s.Operands)
	if given < need || given > need && call.Gate.Qubits > 0 {
		c.failf(s.Name.Span, "gate '%s' with %s takes %s, but is given %d; ctrl(n) @ adds n controls, which come first",
			s.Name.Text, count(len(call.Controls), "control"), count(need, "qubit"), given)
	}
}

func (c *compiler) angle(e *syntax.Expr) classical.Value {
	v := c.realValue(e)
	if v.Kind > classical.Float {
		c.failf(e.Span, "a gate's parameter must be a real number, not %s", v.Type)
	}
	return v
}

func (c *compiler) apply(call *expand.Call) {
	switch {
	case c.template != nil:
		c.extendTemplate(*call)
	case call.Known():
		c.check(c.at, c.out.Apply(call, nil))
	default:
		step := &expand.Step{Call: *call, Line: c.out.Line, Circuit: c.circuit}
		step.Call.Params, step.Call.Qubits = slices.Clone(call.Params), slices.Clone(call.Qubits)
		if size := call.Size(); c.out.Ops+size > budget.MaxOps {
			c.check(c.at, c.out.AddOps(size))
		}
		c.reserveMemory(bytesPerCall + bytesPerValue*int64(len(call.Params)) + 8*int64(len(call.Qubits)))
		c.emitStep(step, call.Size())
	}
}
