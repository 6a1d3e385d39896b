package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// gateScratch is memory that one gate call leaves for the next.
type gateScratch struct {
	params   []classical.Value
	operands []place
	qubits   []int
}

func (c *compiler) gateDef(s *syntax.GateDef) {
	sym := c.names.of(s.Name)
	if len(s.Qubits) > len(wires) {
		sym.disputed = true
		c.failf(s.Name.Span, "gate '%s' has %d qubits, which exceeds the limit of %d", sym.name, len(s.Qubits), c.opts.MaxQubits)
	}
	if s.Opaque {
		if g := standardGate(sym.name, c.parser.Version); g != nil && g.Qubits == len(s.Qubits) && len(g.Params) == len(s.Params) {
			sym.gate, sym.opaque = g, false
		}
		sym.opaque = sym.opaque && sym.name != "delay" // as Qiskit writes it in version 2
		return
	}
	for i, name := range expand.ParamNames(len(s.Params)) {
		c.names.of(s.Params[i]).place = new((&variable{value: classical.Param(i, name)}).place())
	}
	for i, name := range s.Qubits {
		c.names.of(name).place = &place{kind: qubitPlace, qubits: wires[i : i+1], single: true}
	}
	c.template, c.operandNames = sym.gate, s.Qubits
	defer func() { c.template = nil }()
	c.block(s.Body)
	if sym.gate.Depth > syntax.MaxNesting {
		c.haltf(s.Name.Span, "the nesting of gates inside gate '%s' exceeds the limit of %d levels", sym.name, syntax.MaxNesting)
	}
}

func (c *compiler) extendTemplate(call expand.Call) {
	c.spend(effortOfBlock + len(call.Params))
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
	c.modify(&call, s.Modifiers)
	if need := len(call.Controls) + sym.gate.Qubits; len(s.Operands) != need && (sym.gate.Qubits > 0 || len(s.Operands) < need) {
		c.refuseOperands(s, &call)
	}
	c.duration(s.Duration)

	// A subroutine called for an angle may apply gates too, so the scratch is taken out.
	scratch, failures := c.scratch, c.failures
	c.scratch = gateScratch{}
	call.Params, call.Qubits, scratch.operands = scratch.params[:0], scratch.qubits, scratch.operands[:0]
	for _, e := range s.Params {
		c.try(func() { call.Params = append(call.Params, c.angle(e)) })
	}
	open := false
	for _, e := range s.Operands {
		c.try(func() {
			scratch.operands = append(scratch.operands, c.qubits(e))
			open = open || scratch.operands[len(scratch.operands)-1].choice != nil
		})
	}
	switch {
	case c.failures > failures:
	case open:
		c.chooseOperands(s, call, scratch.operands)
	default:
		c.broadcast(s, &call, scratch.operands, false)
	}
	c.scratch = gateScratch{call.Params, scratch.operands, call.Qubits}
}

func (c *compiler) chooseOperands(s *syntax.GateCall, call expand.Call, operands []place) {
	c.choose(operands, func(chosen []place) { c.broadcast(s, &call, chosen, true) })
}

func (c *compiler) refuseOperands(s *syntax.GateCall, call *expand.Call) {
	gate, given := call.Gate, len(s.Operands)
	if controls := len(call.Controls); controls > 0 {
		c.failf(s.Name.Span, "gate '%s' with %s takes %s, but is given %d; ctrl(n) @ adds n controls, which come first",
			s.Name.Text, count(controls, "control"), count(controls+gate.Qubits, "qubit"), given)
	}
	advice := ""
	if gate.Qubits == 1 && given > 1 {
		advice = " once for each qubit, or give it a whole register"
	}
	c.failf(s.Name.Span, "gate '%s' takes %s, but is given %d; write it as %s%s", s.Name.Text, count(gate.Qubits, "qubit"), given, usage(gate), advice)
}

func (c *compiler) modify(call *expand.Call, modifiers []syntax.Modifier) {
	for _, m := range modifiers {
		switch m.Word {
		case "inv":
			call.Powers = append(call.Powers, classical.OfInt(-1))
		case "pow":
			call.Powers = append(call.Powers, c.angle(m.Arg))
		default:
			controls := 1
			if m.Arg != nil {
				controls = c.size(m.Arg, "a number of controls", len(wires))
			}
			call.Controls = append(call.Controls, slices.Repeat([]bool{m.Word == "ctrl"}, controls)...)
		}
	}
	slices.Reverse(call.Powers)
}

func (c *compiler) angle(e *syntax.Expr) classical.Value {
	v := c.realValue(e)
	if v.Kind > classical.Float {
		c.failf(e.Span, "a gate's parameter must be a real number, not %s", v.Type)
	}
	return v
}

// broadcast applies a call once, or once for each qubit of its registers.
func (c *compiler) broadcast(s *syntax.GateCall, call *expand.Call, operands []place, chosen bool) {
	widest := -1
	for i := range operands {
		if p := &operands[i]; p.single {
			continue
		} else if widest >= 0 && len(p.qubits) != len(operands[widest].qubits) {
			c.failf(s.Operands[i].Span, "the sizes differ: '%s' has %s and '%s' has %d; registers in one gate are paired qubit by qubit",
				c.Quote(s.Operands[widest].Span), count(len(operands[widest].qubits), "qubit"), c.Quote(s.Operands[i].Span), len(p.qubits))
		}
		widest = i
	}
	rounds := 1
	if widest >= 0 && len(call.Controls)+call.Gate.Qubits > widest {
		rounds = len(operands[widest].qubits)
	}
	for round := range rounds {
		call.Qubits = call.Qubits[:0]
		for i := range len(call.Controls) + call.Gate.Qubits {
			call.Qubits = append(call.Qubits, operands[i].qubits[min(round, len(operands[i].qubits)-1)])
		}
		if q, twice := repeated(call.Qubits); twice {
			c.refuseRepeated(s, call, q, chosen)
			return
		}
		c.apply(call)
	}
}

// refuseRepeated reports a qubit that a gate is given twice. If a measurement
// chose it, that is an error only in a shot that comes to it.
func (c *compiler) refuseRepeated(s *syntax.GateCall, call *expand.Call, q int, chosen bool) {
	message := fmt.Sprintf("gate '%s' is given %s twice, but its qubits must all differ", s.Name.Text, c.qubitName(q))
	if chosen {
		c.emitStep(failure(message), 0)
		return
	}
	first := slices.Index(call.Qubits, q) + 1
	c.failf(s.Operands[first+slices.Index(call.Qubits[first:], q)].Span, "%s", message)
}

func (c *compiler) apply(call *expand.Call) {
	switch {
	case c.template != nil:
		c.extendTemplate(*call)
	case call.Known():
		c.check(c.at, c.out.Apply(call, nil))
	default:
		step := &expand.Step{Call: *call, Line: c.out.Line, Circuit: c.circuit}
		step.Params, step.Qubits = slices.Clone(call.Params), slices.Clone(call.Qubits)
		if size := call.Size(); c.out.Ops+size > expand.MaxOps {
			c.check(c.at, c.out.Add(size))
		}
		c.emitStep(step, call.Size())
	}
}

// A failure is the step that stops a shot with an error.
type failure string

func (f failure) Run(circuit.Bits) ([]circuit.Op, error) { return nil, errors.New(string(f)) }
func (f failure) Uses(int) bool                          { return false }
func (f failure) Touches() uint64                        { return 0 }
func (f failure) Measures() bool                         { return false }
func (f failure) String() string                         { return "end; // " + string(f) }
