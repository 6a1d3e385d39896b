package compile

import (
	"math"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// maxGuardedRounds is the most rounds that are unrolled when a measurement
// may cut them short.
const maxGuardedRounds = 1000

// A loop that is unrolled has flags. One that a shot runs has none.
type loop struct{ broke, continued *variable }

// unroll compiles rounds for as long as next starts one.
func (c *compiler) unroll(at syntax.Span, body []syntax.Stmt, next func() (begin func(), ok bool)) {
	f, outer, failures := c.frame, c.frame.loop, c.failures
	l := &loop{c.flag("stop", at), c.flag("skip", at)}
	f.loop = l
	defer func() { f.loop = outer }()
	for c.failures == failures && !c.running().False() {
		begin, ok := next()
		if !ok {
			return
		}
		c.step(at)
		c.guard(func() {
			l.continued.depth = c.depth()
			begin()
			c.block(body)
		})
		left, certain := c.left, l.continued.value.False()
		if left < returned || !certain || !l.broke.value.False() {
			c.left = noExit
		}
		if left > continued && certain {
			return
		}
		l.continued.value = classical.Value{}
	}
}

// repeat leaves a loop for a shot to run. Compiling the body shows which outer
// variables it changes; it is compiled again until none of those is taken as known.
func (c *compiler) repeat(test func() classical.Value, body func()) {
	f, outer, lowest := c.frame, c.frame.loop, c.lowestSpilled
	f.loop = &loop{}
	c.repeating++
	defer func() {
		f.loop, c.lowestSpilled, c.left = outer, min(lowest, c.lowestSpilled), noExit
		c.repeating--
	}()
	for {
		problems, block := len(c.Errors), &circuit.Block{}
		lowest, c.lowestSpilled, c.left = min(lowest, c.lowestSpilled), math.MaxInt, noExit
		block.Body = c.region(func() {
			condition := c.loopCondition(test)
			c.leftToShot(condition.Traced())
			block.Condition = condition
			body()
		})
		if c.lowestSpilled > c.depth() {
			c.emit(circuit.Op{Kind: circuit.While, Block: block})
			return
		}
		c.Errors = c.Errors[:problems]
	}
}

// loopCondition compiles a loop's test at the top of its body. A test that has
// operations of its own stays there, and breaks out.
func (c *compiler) loopCondition(test func() classical.Value) classical.Value {
	running, ops := c.running(), c.out.Ops
	condition := test()
	if c.out.Ops == ops {
		return classical.And(running, condition)
	}
	c.branch(classical.Not(condition), func() { c.emit(circuit.Op{Kind: circuit.Break}) }, func() {})
	return running
}

// markDynamic has the next pass leave a loop whole.
func (c *compiler) markDynamic(at syntax.Span) { c.dynamicLoops[at.Start], c.again = true, true }

func (c *compiler) whileLoop(s *syntax.While) {
	test := func() classical.Value { return c.value(s.Condition) }
	dynamic := c.dynamicLoops[s.Start]
	if !dynamic {
		ops, ends, writes, rounds := c.out.Ops, c.ends, -1, 0
		c.unroll(s.Condition.Span, s.Body, func() (func(), bool) {
			before := c.writes
			condition := classical.And(c.running(), test())
			dynamic = !condition.Known() || c.ends > ends && condition.True()
			if dynamic && (rounds > 0 || c.out.Ops > ops || c.writes > before) {
				c.markDynamic(s.Span)
			}
			if !dynamic && condition.True() && c.writes == writes {
				c.failf(s.Condition.Span, "this loop never ends, since nothing in it changes its condition: it exceeds the limit of %d classical steps", maxSteps)
			}
			writes = before
			rounds++
			return func() {}, !dynamic && condition.True()
		})
	}
	if dynamic {
		c.repeat(test, func() { c.block(s.Body) })
	}
}

func (c *compiler) forLoop(s *syntax.For) {
	if s.Over.Kind == syntax.Range {
		c.forRange(s)
		return
	}
	values := c.elements(s.Over)
	c.forEach(s, len(values), func(i int) classical.Value { return values[i] })
}

func (c *compiler) forEach(s *syntax.For, rounds int, value func(int) classical.Value) {
	i, current := 0, classical.Value{}
	bind := c.loopVariable(s)
	begin := func() { bind(current) }
	c.unroll(s.Over.Span, s.Body, func() (func(), bool) {
		if i == rounds {
			return nil, false
		}
		if s.Over.Kind == syntax.Range && rounds > maxGuardedRounds && !c.running().Known() {
			c.markDynamic(s.Span)
			return nil, false
		}
		current = value(i)
		i++
		return begin, true
	})
}

// loopVariable returns the function that declares a loop's variable for a round.
func (c *compiler) loopVariable(s *syntax.For) func(classical.Value) {
	sym, v := c.names.of(s.Name), new(variable)
	var t classical.Type
	sym.place = new(v.place())
	if s.Type != nil {
		t = c.scalarType(s.Type)
	}
	return func(value classical.Value) {
		if s.Type == nil {
			t = value.Type
		}
		*v = *c.newVariable(sym.name, sym.at, t)
		c.initialize(v, value, s.Over.Span)
	}
}

func (c *compiler) forRange(s *syntax.For) {
	bounds := [3]classical.Value{1: classical.OfInt(1)}
	known := !c.dynamicLoops[s.Start]
	for i, e := range s.Over.Args {
		if e != nil {
			bounds[i] = c.wholeValue(e, "a range's bound or step")
			known = known && bounds[i].Known()
		}
	}
	if bounds[1].False() {
		c.failf(s.Over.Args[1].Span, "a range's step cannot be 0; the order is [first:step:last]")
	}
	if !known {
		c.forUnknownRange(s, bounds)
		return
	}
	first, _ := bounds[0].Int()
	step, _ := bounds[1].Int()
	last, _ := bounds[2].Int()
	rounds := rangeLength(first, step, last)
	if rounds > maxSteps && !c.mayJump(s) {
		c.exceedSteps(s.Over.Span)
	}
	c.forEach(s, rounds, func(i int) classical.Value { return classical.OfInt(first + int64(i)*step) })
}

func (c *compiler) mayJump(s *syntax.For) bool {
	c.addWork(int(s.End - s.Start))
	for word := range syntax.Words(c.Text[s.Start:s.End]) {
		if word == "break" || word == "return" || word == "end" {
			return true
		}
	}
	return false
}

// rangeLength counts a range, or returns a count that is past every limit.
func rangeLength(first, step, last int64) int {
	distance, stride := uint64(last-first), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if step > 0 && last < first || step < 0 && last > first {
		return 0
	}
	return int(min(distance/stride, math.MaxInt32-1)) + 1
}

func (c *compiler) forUnknownRange(s *syntax.For, bounds [3]classical.Value) {
	at := s.Over.Span
	next := c.newVariable("next", at, classical.Type{Kind: classical.Int})
	c.set(next, bounds[0], at)
	step, last := c.snapshot("step", at, bounds[1]), c.snapshot("last", at, bounds[2])
	c.repeat(func() classical.Value {
		if step.Known() && step.Float() > 0 {
			return c.operate(at, "<=", next.value, last)
		}
		remaining := c.operate(at, "-", last, next.value)
		return c.operate(at, ">=", c.operate(at, "*", remaining, step), classical.OfInt(0))
	}, func() {
		c.loopVariable(s)(next.value)
		c.set(next, c.operate(at, "+", next.value, step), at)
		c.block(s.Body)
	})
}

// elements returns the values that a loop over a set, an array or bits takes.
func (c *compiler) elements(e *syntax.Expr) []classical.Value {
	if e.Kind == syntax.Set && len(e.Args) == 0 {
		return nil
	}
	p := c.place(e)
	first := p.first()
	if first.kind == qubitPlace {
		c.failf(e.Span, "a loop cannot run over qubits: run over their indices, as in for int i in [0:%d]", first.length()-1)
	}
	if len(first.dims) > 1 || !first.indexable() {
		c.failf(e.Span, "a loop runs over a range, a set, bits or an array of one dimension")
	}
	values := make([]classical.Value, first.length())
	c.addWork(len(values))
	for i := range values {
		values[i] = c.snapshotOf("item", e.Span, i, c.read(p.each(func(p place) place { return p.at(i) }), e))
	}
	return values
}
