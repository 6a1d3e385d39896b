package compile

import (
	"cmp"
	"strconv"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// The compiler panics with abandon to leave a statement, and with halt to leave
// the program, once the error is reported.
type (
	abandon struct{}
	halt    struct{}
)

func recoverHalt() {
	if r := recover(); r != nil && r != (halt{}) {
		panic(r)
	}
}

// try runs a part of a statement, and reports whether that was not abandoned.
func (c *compiler) try(part func()) (ok bool) {
	recursion, wantReal := c.recursion, c.wantReal
	defer func() {
		if ok {
			return
		}
		if r := recover(); r != (abandon{}) {
			panic(r)
		}
		c.recursion, c.wantReal, c.wholeNumbers = recursion, wantReal, false
		c.failures++
		if c.Full() {
			panic(halt{})
		}
	}()
	part()
	return true
}

func (c *compiler) failf(at syntax.Span, format string, args ...any) {
	c.Errorf(at, format, args...)
	panic(abandon{})
}

func (c *compiler) haltf(at syntax.Span, format string, args ...any) {
	c.Errorf(at, format, args...)
	panic(halt{})
}

// check reports an error at a place. One about a limit ends the program.
func (c *compiler) check(at syntax.Span, err error) {
	if err != nil {
		c.refuse(at, err)
	}
}

func (c *compiler) refuse(at syntax.Span, err error) {
	if exceeded := budget.Exceeded(err); exceeded != nil {
		c.stopped = exceeded.Code != ""
		c.CodedErrorf(at, cmp.Or(exceeded.Code, syntax.InvalidCircuit), "%v", err)
		panic(halt{})
	}
	c.failf(at, "%v", err)
}

func (c *compiler) addWork(work int) {
	if err := c.out.AddWork(work); err != nil {
		c.refuse(c.at, err)
	}
}

func (c *compiler) step(at syntax.Span) {
	c.steps++
	if c.steps > maxSteps {
		c.exceedSteps(at)
	}
}

func (c *compiler) exceedSteps(at syntax.Span) {
	c.haltf(at, "the program exceeds the limit of %d classical steps (10 million) here: shorten the loop, and check that it ends", maxSteps)
}

func (c *compiler) descend(at syntax.Span) {
	c.recursion++
	if c.recursion > maxRecursion {
		c.haltf(at, "the nesting of calls, blocks and expressions together exceeds the limit of %d levels", maxRecursion)
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
