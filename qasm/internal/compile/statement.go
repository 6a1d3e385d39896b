package compile

import (
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

func (c *compiler) statement(s syntax.Stmt) {
	node := s.Base()
	if node.Broken {
		c.failures++
		return
	}
	at, line := c.at, c.out.Line
	c.at, c.out.Line = node.Span, node.Line
	c.try(func() {
		c.descend(node.Span)
		c.execute(s)
		c.recursion--
	})
	if c.recursion > 0 {
		c.at, c.out.Line = at, line
	}
}

func (c *compiler) execute(s syntax.Stmt) {
	c.addWork(4)
	switch s := s.(type) {
	case *syntax.GateCall:
		c.gateCall(s)
	case *syntax.Assign:
		c.assignment(s)
	case *syntax.Directive:
		c.directive(s)
	case *syntax.Declare:
		c.declaration(s)
	case *syntax.Pragma:
		c.pragma(s)
	case *syntax.Let:
		c.alias(s)
	case *syntax.GateDef:
		c.gateDef(s)
	case *syntax.Block:
		c.duration(s.Duration)
		c.block(s.Body)
	case *syntax.If:
		c.step(s.Condition.Span)
		c.branch(c.value(s.Condition), func() { c.block(s.Then) }, func() { c.block(s.Else) })
	case *syntax.Switch:
		c.switchOn(s)
	case *syntax.For:
		c.forLoop(s)
	case *syntax.While:
		c.whileLoop(s)
	case *syntax.Jump:
		c.jump(s)
	}
}

// notInTemplate refuses, in a gate's body, work that would be left for a shot.
func (c *compiler) notInTemplate() {
	if c.template != nil {
		c.failf(c.at, "the body of gate '%s' must be the same gates whatever its parameters are: make it a def", c.template.Name)
	}
}

func (c *compiler) emit(op circuit.Op) {
	c.notInTemplate()
	c.check(c.at, c.out.Emit(op))
}

func (c *compiler) emitStep(step circuit.Step, gates int) {
	switch step := step.(type) {
	case *classical.Assignment:
		c.leftToShot(step.Value.Traced())
	case *expand.Step:
		c.leftToShot(step.Call.Traced())
	}
	c.addWork(workPerBlock)
	c.reserveMemory(bytesPerBlock)
	c.emit(circuit.Op{Kind: circuit.Compute, Block: &circuit.Block{Step: step, Gates: gates}})
}

// workPerBlock is high because a block and its formulas take several times the
// memory of a gate.
const workPerBlock = 100

func (c *compiler) assignment(s *syntax.Assign) {
	if s.Target == nil {
		if s.Value.Kind == syntax.Measure {
			c.measureDiscarding(s.Value.Args[0])
		} else {
			c.value(s.Value)
		}
		return
	}
	target := c.place(s.Target)
	switch {
	case target.first().kind == qubitPlace:
		c.failf(s.Target.Span, "'%s' is a qubit, and only bits and variables take values; a measurement is written c = measure q;", c.Quote(s.Target.Span))
	case target.first().readOnly:
		c.failf(s.Target.Span, "'%s' is read-only, so nothing can be assigned to it", c.Quote(s.Target.Span))
	case s.Op == "":
		c.assign(target, s.Value)
	default:
		c.step(s.Span)
		c.write(target, c.operate(s.Span, s.Op, c.read(target, s.Target), c.value(s.Value)), s.Value.Span)
	}
}

// assign gives a place the value of an expression.
func (c *compiler) assign(target place, e *syntax.Expr) {
	first := target.first()
	if e.Kind == syntax.Measure && c.measureInto(target, e) {
		return
	}
	c.step(e.Span)
	if len(first.dims) > 0 {
		c.copyArray(target, e)
	} else if first.kind == cellPlace && first.cells[0].value.Kind >= classical.Angle {
		c.write(target, c.realValue(e), e.Span)
	} else if c.parser.Version == 2 && (first.kind == bitPlace || first.cells[0].value.Kind == classical.Bit) {
		c.write(target, c.registerValue(first, e), e.Span)
	} else {
		c.write(target, c.value(e), e.Span)
	}
}

// registerValue computes a value for bits in version 2 as pytket means it: in
// whole numbers, which wrap around at the register's size.
func (c *compiler) registerValue(target *place, e *syntax.Expr) classical.Value {
	c.wholeNumbers = true
	v := c.value(e)
	c.wholeNumbers = false
	if e.Kind == syntax.Integer || e.Kind == syntax.BitString || v.Kind > classical.Uint {
		return v
	}
	v, err := classical.Cast(v, classical.Type{Kind: classical.Bit, Width: int32(target.length())})
	c.check(e.Span, err)
	return v
}

// asWord widens the operand of ~ or << within a registerValue. pytket computes in
// whole words, so these operators keep the bits beyond the operand's own size.
func (c *compiler) asWord(operation *syntax.Expr, v classical.Value) classical.Value {
	const wordSize = 64
	widens := operation.Text == "<<" || operation.Text == "~" && v.Width > 0
	if !c.wholeNumbers || !widens || v.Kind != classical.Bit || v.Width >= wordSize {
		return v
	}
	v, err := classical.Cast(v, classical.Type{Kind: classical.Uint, Width: wordSize})
	c.check(operation.Span, err)
	return v
}

func (c *compiler) alias(s *syntax.Let) {
	p := c.freeze(c.place(s.Value))
	c.addWork(len(p.qubits))
	if c.names.of(s.Name).level == 0 {
		c.reserveMemory(int64(8*len(p.qubits) + 16*len(p.bits) + 8*len(p.cells)))
	}
	if q, twice := c.repeated(p.qubits); twice {
		c.failf(s.Value.Span, "alias '%s' holds %s twice, but its qubits must all differ", s.Name.Text, c.qubitName(q))
	}
	c.names.of(s.Name).place = &p
}

// duration checks a duration that may be absent. It returns its seconds, or 0
// if those are not known.
func (c *compiler) duration(e *syntax.Expr) float64 {
	if e == nil {
		return 0
	}
	v := c.value(e)
	if v.Known() && v.Float() < 0 && !c.nominalDurations {
		c.failf(e.Span, "a duration cannot be negative")
	}
	if !v.Known() || v.Kind != classical.Duration {
		return 0
	}
	return v.Float()
}

func (c *compiler) switchOn(s *syntax.Switch) {
	value, seen := c.value(s.Value), map[int64]bool{}
	matches := make([]classical.Value, len(s.Cases))
	for i, arm := range s.Cases {
		for _, e := range arm.Values {
			n := c.integer(e, "a case")
			if seen[n] {
				c.failf(e.Span, "this switch already has a case for %d", n)
			}
			seen[n] = true
		}
		matches[i] = classical.OfBool(true)
		if arm.Values != nil {
			matches[i] = c.isAmong(value, arm.Values)
		}
	}
	c.arms(s.Cases, matches)
}

func (c *compiler) arms(cases []syntax.Case, matches []classical.Value) {
	if len(cases) > 0 {
		c.descend(c.at)
		c.branch(matches[0], func() { c.block(cases[0].Body) }, func() { c.arms(cases[1:], matches[1:]) })
		c.recursion--
	}
}
