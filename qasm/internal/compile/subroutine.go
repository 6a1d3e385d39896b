package compile

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// A subroutine is inlined at each call.
type subroutine struct {
	*syntax.Def
	// locals are the symbols that it declares, and active counts its open calls.
	locals []*symbol
	active int
}

// callSubroutine returns the variable that holds the result, if there is one.
func (c *compiler) callSubroutine(name *syntax.Expr, args []*syntax.Expr) *variable {
	def, caller := c.names.of(name).def, c.frame
	if def.Broken {
		panic(abandon{})
	}
	if caller.depth == syntax.MaxNesting {
		c.haltf(name.Span, "the nesting of calls exceeds the limit of %d levels: does the recursion of '%s' end?", syntax.MaxNesting, name.Text)
	}
	c.step(name.Span)
	c.addWork(workPerCell + len(def.locals))
	given := make([]argument, len(args))
	for i, e := range args {
		given[i] = c.argument(def.Params[i], e)
	}

	f, failures, wantReal, leave := &frame{depth: caller.depth + 1}, c.failures, c.wantReal, def.enter()
	c.frame, c.wantReal = f, false
	defer func() {
		c.frame, c.wantReal = caller, wantReal
		leave()
	}()
	c.bindAll(def, given)
	f.returned = c.flag("returned", def.Name.Span)
	if def.Result != nil {
		f.result = c.newVariable(name.Text+"_result", name.Span, c.scalarType(def.Result))
	}
	c.block(def.Body)
	if c.left == returned {
		c.left = noExit
	}
	if c.failures > failures {
		panic(abandon{})
	}
	if f.result != nil && f.returned.value.False() && c.left != ended {
		c.failf(def.Name.Span, "'%s' reaches its end without returning a value", name.Text)
	}
	return f.result
}

// enter starts a call. In a recursive one, leave gives the caller its names back.
func (s *subroutine) enter() (leave func()) {
	var saved []*place
	s.active++
	if s.active > 1 {
		for _, sym := range s.locals {
			saved = append(saved, sym.place)
		}
	}
	return func() {
		s.active--
		for i, p := range saved {
			s.locals[i].place = p
		}
	}
}

// An argument is a place for qubits and arrays, and otherwise a value.
type argument struct {
	*syntax.Expr
	place *place
	value classical.Value
}

func (c *compiler) argument(param syntax.Param, e *syntax.Expr) argument {
	switch param.Type.Root().Text {
	case "qubit":
		return argument{Expr: e, place: new(c.freeze(c.qubits(e)))}
	case "array":
		return argument{Expr: e, place: new(c.freeze(c.place(e)))}
	case "float", "angle":
		return argument{Expr: e, value: c.realValue(e)}
	}
	return argument{Expr: e, value: c.valueAs(e, false)}
}

func (c *compiler) bindAll(def *subroutine, given []argument) {
	for i, param := range def.Params {
		sym, arg := c.names.of(param.Name), given[i]
		switch param.Type.Root().Text {
		case "qubit":
			sym.place = c.bindQubits(param, arg)
		case "array":
			sym.place = c.bindArray(param, arg)
		default:
			c.step(arg.Span)
			v := c.newVariable(sym.name, sym.at, c.scalarType(param.Type))
			c.initialize(v, arg.value, arg.Span)
			sym.place = new(v.place())
		}
	}
	c.checkDistinct(def, given)
}

// checkDistinct refuses a qubit that is in two of a call's arguments.
func (c *compiler) checkDistinct(def *subroutine, given []argument) {
	const qubitsPerWork = 8
	c.seen.reset()
	for _, arg := range given {
		if arg.place == nil {
			continue
		}
		qubits := arg.place.qubits
		c.addWork(len(qubits) / qubitsPerWork)
		if i := slices.IndexFunc(qubits, c.seen.has); i >= 0 {
			c.failf(arg.Span, "'%s' is given %s twice, but its qubits must all differ", def.Name.Text, c.qubitName(qubits[i]))
		}
		for _, q := range qubits {
			c.seen.add(q)
		}
	}
}

func (c *compiler) bindQubits(param syntax.Param, arg argument) *place {
	size, sizeName := 1, c.sizeOfType(param.Type)
	if sizeName != nil {
		size = c.size(sizeName, "a number of qubits", c.opts.MaxQubits)
	}
	if given := arg.place.first().length(); given != size {
		c.failf(arg.Span, "the sizes differ: parameter '%s' takes %s, but '%s' has %d", param.Name.Text, count(size, "qubit"), c.Quote(arg.Span), given)
	}
	return new(arg.place.each(func(p place) place {
		p.single = sizeName == nil
		return p
	}))
}

func (c *compiler) bindArray(param syntax.Param, arg argument) *place {
	t, dims := c.anyType(param.Type)
	given := arg.place.first()
	if !slices.EqualFunc(dims, given.dims, func(want, have int) bool { return want == 0 || want == have }) ||
		len(given.cells) > 0 && given.cells[0].value.Kind != t.Kind && !given.readOnly {
		c.failf(arg.Span, "parameter '%s' is %s, and '%s' is not", param.Name.Text, c.Quote(param.Type.Span), c.Quote(arg.Span))
	}
	return new(arg.place.each(func(p place) place {
		p.readOnly = p.readOnly || param.ReadOnly
		return p
	}))
}
