package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// maxFormula bounds a formula that is built from copies of itself, as variables
// in a gate's body allow.
const maxFormula = 1 << 22

// value computes an expression, or makes a formula of it.
func (c *compiler) value(e *syntax.Expr) classical.Value {
	if e.Kind == syntax.Name {
		if v := c.named(e).scalar(); v != nil {
			return v.value
		}
	}
	c.descend(e.Span)
	v, err := c.evaluate(e)
	c.check(e.Span, err)
	work := 1
	if v.Known() {
		work = v.Cost() + len(e.Text)/32
	} else if v.Cost() > maxFormula {
		c.failf(e.Span, "this expression exceeds the limit of %d terms", maxFormula)
	} else {
		c.reserveMemory(bytesPerFormula)
	}
	c.addWork(work)
	c.recursion--
	return v
}

func (c *compiler) evaluate(e *syntax.Expr) (classical.Value, error) {
	switch e.Kind {
	case syntax.Integer:
		return classical.ParseInt(e.Text)
	case syntax.Real:
		return classical.ParseFloat(e.Text)
	case syntax.Imaginary:
		v, err := classical.ParseFloat(e.Text)
		return classical.OfComplex(complex(0, v.Float())), err
	case syntax.Time:
		return classical.ParseDuration(e.Text)
	case syntax.BitString:
		c.warnOfBitString(e)
		return classical.ParseBits(e.Text)
	case syntax.DurationOf:
		c.nominalDurations = true
		return classical.ParseDuration("1dt")
	case syntax.Unary:
		return classical.Unary(e.Text, c.asWord(e, c.value(e.Args[0])))
	case syntax.Cast:
		t := c.scalarType(e.Args[0])
		v := c.valueAs(e.Args[1], t.Kind >= classical.Angle)
		c.warnOfBitOrder(e.Span, v, t)
		return classical.Cast(v, t)
	case syntax.Call:
		return c.call(e)
	case syntax.Measure:
		return c.measured(e), nil
	case syntax.Range, syntax.Rank:
		return classical.Value{}, errors.New("expected one value here, not a range")
	case syntax.Binary:
		if e.Text != "++" {
			return c.binary(e), nil
		}
	}
	return c.read(c.place(e), e), nil
}

// realValue is value for an angle or a float, where integer arithmetic that
// loses something is likely a mistake.
func (c *compiler) realValue(e *syntax.Expr) classical.Value { return c.valueAs(e, true) }

func (c *compiler) valueAs(e *syntax.Expr, wantReal bool) classical.Value {
	outer := c.wantReal
	c.wantReal = wantReal
	v := c.value(e)
	c.wantReal = outer
	return v
}

// wholeValue returns an integer, which may not be known.
func (c *compiler) wholeValue(e *syntax.Expr, what string) classical.Value {
	v := c.valueAs(e, false)
	if _, whole := v.Int(); whole || v.Kind <= classical.Uint || !v.Known() && v.Kind == classical.Float {
		return v
	}
	c.failf(e.Span, "%s must be a whole number, not the %s %s", what, v.Type, syntax.Clip(v.String()))
	return v
}

// integer returns a whole number that is known before the run.
func (c *compiler) integer(e *syntax.Expr, what string) int64 {
	v := c.wholeValue(e, what)
	c.needKnown(v, e.Span, what)
	n, fits := v.Int()
	if !fits {
		c.failf(e.Span, "%s exceeds the limit of 64 bits", what)
	}
	return n
}

func (c *compiler) needKnown(v classical.Value, at syntax.Span, what string) {
	switch {
	case v.Known():
	case c.openInput != "":
		panic(abandon{}) // it may well be known once the inputs are
	case c.template != nil:
		c.failf(at, "%s must be known when gate '%s' is defined, so it cannot depend on a parameter or a measurement", what, c.template.Name)
	default:
		c.failf(at, "%s must be known before the run, so it cannot depend on a measurement", what)
	}
}

func (c *compiler) operate(at syntax.Span, op string, a, b classical.Value) classical.Value {
	v, err := classical.Binary(op, a, b)
	c.check(at, err)
	return v
}

func (c *compiler) binary(e *syntax.Expr) classical.Value {
	a := c.value(e.Args[0])
	switch e.Text {
	case "&&", "||":
		return c.logical(e, a)
	case "in":
		if e.Args[1].Kind != syntax.Set {
			c.failf(e.Args[1].Span, "'in' takes a set, as in i in {0, 3}")
		}
		return c.isAmong(a, e.Args[1].Args)
	}
	b := c.value(e.Args[1])
	if c.parser.Version == 2 && !c.wholeNumbers && (e.Text == "/" || e.Text == "**") && a.Kind <= classical.Uint {
		var err error
		a, err = classical.Cast(a, classical.Type{Kind: classical.Float})
		c.check(e.Args[0].Span, err)
	}
	c.warnOfBitOrder(e.Span, b, a.Type)
	v := c.operate(e.Span, e.Text, c.asWord(e, a), b)
	if max(a.Kind, b.Kind) <= classical.Uint {
		c.warnIntegerMistakes(e, a, b, v)
	}
	return v
}

func (c *compiler) isAmong(v classical.Value, items []*syntax.Expr) classical.Value {
	found := classical.OfBool(false)
	for i, e := range items {
		c.descend(e.Span) // a formula grows a level for each
		if equal := c.operate(e.Span, "==", v, c.value(e)); i == 0 {
			found = equal
		} else {
			found = c.operate(e.Span, "||", found, equal)
		}
	}
	c.recursion -= len(items)
	return found
}

// warnIntegerMistakes warns of integer arithmetic that is valid but rarely meant.
func (c *compiler) warnIntegerMistakes(e *syntax.Expr, a, b, result classical.Value) {
	switch e.Text {
	case "/":
		if c.wantReal && result.Known() && c.operate(e.Span, "%", a, b).True() {
			c.Warnf(e.Span, syntax.IntegerDivision, "'%s' is integer division in OpenQASM 3 and gives %s; for a fraction make one side a float, as in 1.0/2",
				c.Quote(e.Span), syntax.Clip(result.Plain()))
		}
	case "^":
		if c.wantReal && a.Kind != classical.Bit {
			c.Warnf(e.Span, syntax.Suspicious, "'^' is XOR in OpenQASM 3; a power is written **")
		}
	case "==", "!=":
		if a.Known() || !b.Known() || a.Width == 0 && a.Kind > classical.Bit {
			return
		}
		if stored, err := classical.Cast(b, a.Type); err == nil && c.operate(e.Span, "!=", stored, b).True() {
			advice := ""
			if a.Kind == classical.Int {
				advice = "; int is signed, so use uint to read bits as a count"
			}
			c.Warnf(e.Span, syntax.Suspicious, "'%s' can never equal %s, which is out of range for %s%s", c.Quote(e.Args[0].Span), syntax.Clip(b.Plain()), a.Type, advice)
		}
	}
}

// logical evaluates the right of && or || only if the left does not decide.
func (c *compiler) logical(e *syntax.Expr, a classical.Value) classical.Value {
	undecided := a
	if e.Text == "||" {
		undecided = classical.Not(a)
	}
	switch {
	case undecided.False():
		return classical.OfBool(a.True())
	case undecided.True() || !hasEffects(e.Args[1]):
		return c.operate(e.Span, e.Text, a, c.value(e.Args[1]))
	}
	result := c.flag("test", e.Args[1].Span)
	c.set(result, a, e.Span)
	undecided = result.value
	if e.Text == "||" {
		undecided = classical.Not(undecided)
	}
	c.branch(undecided, func() { c.set(result, c.value(e.Args[1]), e.Span) }, func() {})
	return result.value
}

// hasEffects reports whether an expression measures or calls a subroutine.
func hasEffects(e *syntax.Expr) bool {
	return e != nil && (e.Kind == syntax.Measure || e.Kind == syntax.Call && e.Args[0].Symbol != 0 || slices.ContainsFunc(e.Args, hasEffects))
}

func (c *compiler) call(e *syntax.Expr) (classical.Value, error) {
	name, args := e.Args[0], e.Args[1:]
	switch {
	case name.Symbol != 0:
		result := c.callSubroutine(name, args)
		if result == nil {
			return classical.Value{}, fmt.Errorf("'%s' returns no value", name.Text)
		}
		return result.value, nil
	case name.Text == "sizeof":
		return c.sizeOf(args), nil
	case len(args) == 1:
		return classical.Call(name.Text, c.value(args[0]))
	}
	return classical.Call(name.Text, c.value(args[0]), c.value(args[1]))
}

func (c *compiler) sizeOf(args []*syntax.Expr) classical.Value {
	p := c.place(args[0])
	dims, axis := p.first().dims, int64(0)
	if len(dims) == 0 {
		dims = []int{p.first().length()}
	}
	if len(args) == 2 {
		axis = c.integer(args[1], "a dimension")
		if axis < 0 || axis >= int64(len(dims)) {
			c.failf(args[1].Span, "dimension %d is out of range: '%s' has %d", axis, c.Quote(args[0].Span), len(dims))
		}
	}
	return classical.OfInt(int64(dims[axis]))
}
