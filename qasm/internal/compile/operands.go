package compile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// plainQubits is the fast path for operands such as q[3] and q[i + 1] that are
// valid and all differ. It stops at any other.
func (c *compiler) plainQubits(operands []*syntax.Expr) []int {
	qubits := c.scratch.qubits[:0]
	c.seen.reset()
	for _, e := range operands {
		q, ok := c.plainQubit(e)
		if !ok || c.seen.has(q) {
			break
		}
		qubits = append(qubits, q)
		c.seen.add(q)
	}
	c.scratch.qubits = qubits
	return qubits
}

func (c *compiler) plainQubit(e *syntax.Expr) (q int, ok bool) {
	name, i := e, int64(0)
	if e.Kind == syntax.Index && len(e.Args) == 2 {
		name = e.Args[0]
		i, ok = c.plainIndex(e.Args[1])
		if !ok {
			return 0, false
		}
	}
	if name.Kind != syntax.Name {
		return 0, false
	}
	sym := c.names.of(name)
	p := sym.place
	if p == nil || c.template != nil && sym.level == 0 || p.single != (name == e) || i < 0 || i >= int64(len(p.qubits)) {
		return 0, false
	}
	return p.qubits[i], true
}

func (c *compiler) plainIndex(e *syntax.Expr) (int64, bool) {
	switch e.Kind {
	case syntax.Integer:
		i, err := strconv.Atoi(e.Text)
		return int64(i), err == nil
	case syntax.Name, syntax.Binary, syntax.Unary:
		if !hasEffects(e) {
			return c.valueAs(e, false).Int()
		}
	}
	return 0, false
}

// applyToPlaces applies a call to operands of any kind, and reports each faulty one.
func (c *compiler) applyToPlaces(s *syntax.GateCall, call expand.Call) {
	operands, failures := make([]place, len(s.Operands)), c.failures
	for i, e := range s.Operands {
		c.try(func() { operands[i] = c.qubits(e) })
	}
	if c.failures == failures {
		chosen := slices.ContainsFunc(operands, func(p place) bool { return p.choice != nil })
		c.choose(operands, func(fixed []place) { c.broadcast(s, &call, fixed, chosen) })
	}
}

// broadcast applies a call once, or once for each qubit of its registers.
func (c *compiler) broadcast(s *syntax.GateCall, call *expand.Call, operands []place, chosen bool) {
	register := -1
	for i := range operands {
		if p := &operands[i]; p.single {
			continue
		} else if register >= 0 && len(p.qubits) != len(operands[register].qubits) {
			c.failf(s.Operands[i].Span, "the sizes differ: '%s' has %s and '%s' has %d; registers in one gate are paired qubit by qubit",
				c.Quote(s.Operands[register].Span), count(len(operands[register].qubits), "qubit"), c.Quote(s.Operands[i].Span), len(p.qubits))
		}
		register = i
	}
	rounds := 1
	if register >= 0 && len(call.Controls)+call.Gate.Qubits > register {
		rounds = len(operands[register].qubits)
	}
	if rounds > 1 && call.Gate.IndexesQubit {
		c.failf(s.Operands[register].Span, "gate '%s' indexes one of its qubits, but a gate runs once for each qubit of '%s' and never sees the register: pass single qubits",
			s.Name.Text, c.Quote(s.Operands[register].Span))
	}
	for round := range rounds {
		call.Qubits = call.Qubits[:0]
		for i := range len(call.Controls) + call.Gate.Qubits {
			call.Qubits = append(call.Qubits, operands[i].qubits[min(round, len(operands[i].qubits)-1)])
		}
		if q, twice := c.repeated(call.Qubits); twice {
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

// A failure is the step that stops a shot with an error.
type failure string

func (f failure) Run(circuit.Bits) ([]circuit.Op, error) { return nil, errors.New(string(f)) }
func (f failure) Uses(int) bool                          { return false }
func (f failure) Touches() uint64                        { return 0 }
func (f failure) Measures() bool                         { return false }
func (f failure) String() string                         { return "end; // " + string(f) }
