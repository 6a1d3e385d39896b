package syntax

const powerLevel = 13

// level returns how tightly the next token binds as a binary operator, or 0.
func (p *Parser) level() int {
	switch p.tok.text {
	case "++":
		return 1
	case "||":
		return 2
	case "&&":
		return 3
	case "|":
		return 4
	case "^":
		if p.Version == 2 && !p.atXor() {
			return powerLevel
		}
		return 5
	case "&":
		return 6
	case "==", "!=":
		return 7
	case "<", "<=", ">", ">=", "in":
		return 8
	case "<<", ">>":
		return 9
	case "+", "-":
		return 10
	case "*", "/", "%":
		return 11
	case "**":
		return powerLevel
	}
	return 0
}

func (p *Parser) expression() *Expr { return p.binary(1) }

// nested reads an expression inside another.
func (p *Parser) nested(level int) *Expr {
	p.expressions++
	if p.expressions > MaxNesting {
		p.stopf("the nesting of this expression exceeds the limit of %d levels", MaxNesting)
	}
	e := p.binary(level)
	p.expressions--
	return e
}

func (p *Parser) binary(lowest int) *Expr { return p.binaryFrom(p.unary(), lowest) }

func (p *Parser) binaryFrom(left *Expr, lowest int) *Expr {
	for length := 0; p.level() >= lowest; length++ {
		p.checkChain(length)
		op, level := p.tok.text, p.level()
		if op == "^" && p.Version == 2 {
			p.noteCaret(level, left)
		}
		p.advance()
		var right *Expr
		if level == powerLevel {
			op, right = "**", p.nested(level)
		} else {
			right = p.binary(level + 1)
		}
		left = p.node(Binary, left.To(right.Span), op, left, right)
	}
	return left
}

func (p *Parser) checkChain(length int) {
	if length >= maxChain {
		p.stopf("this chain exceeds the limit of %d parts in a row; split it into several statements", maxChain)
	}
}

func (p *Parser) unary() *Expr {
	op := p.tok
	switch op.text {
	case "-", "+", "!", "~":
		p.advance()
		operand := p.nested(powerLevel)
		return p.node(Unary, op.To(operand.Span), op.text, operand)
	}
	e := p.indexes(p.primary())
	if root := e.Root(); p.at("(") && root.Kind == Name {
		return p.indexes(p.application(e, isType(root.Text)))
	}
	return e
}

// application reads the arguments of a call or a cast.
func (p *Parser) application(callee *Expr, cast bool) *Expr {
	if !cast && callee.Kind != Name {
		p.expected("an operator")
	}
	p.advance()
	e := p.node(Call, callee.Span, "")
	e.Args = p.list(callee, ")", func() *Expr { return p.nested(1) })
	e.End = p.prev.End
	if cast {
		e.Kind = Cast
		if len(e.Args) != 2 {
			p.failf(e.Span, "a cast takes one value, as in %s(x)", p.report.Quote(callee.Span))
		}
	}
	return e
}

func (p *Parser) indexes(e *Expr) *Expr {
	for length := 0; p.accept("["); length++ {
		p.checkChain(length)
		args := p.list(e, "]", p.index)
		e = p.node(Index, e.To(p.prev.Span), "")
		if len(args) == 1 {
			p.failf(e.Span, "expected an index or a size between '[' and ']'")
		}
		e.Args = args
	}
	return e
}

// list reads items up to and including closer. They follow head, if that is set.
func (p *Parser) list(head *Expr, closer string, item func() *Expr) []*Expr {
	mark, opener := len(p.pending), p.prev.text
	if head != nil {
		p.pending = append(p.pending, head)
	}
	for !p.accept(closer) {
		e := item()
		p.pending = append(p.pending, e)
		if !p.at(closer) && !p.accept(",") {
			p.expected("'" + closer + "' to close the '" + opener + "'")
		}
	}
	return p.take(mark)
}

// index reads an expression or a range.
func (p *Parser) index() *Expr {
	start := p.tok.Span
	if p.accept("#") {
		p.expect("dim", "after '#'")
		p.expect("=", "after #dim")
		rank := p.nested(1)
		return p.node(Rank, start.To(rank.Span), "", rank)
	}
	from := p.bound()
	if !p.accept(":") {
		if p.at(".") {
			p.failf(p.tok.Span, "a range is written [first:last], and includes both ends")
		}
		if from == nil {
			p.expected("an index")
		}
		return from
	}
	var step *Expr
	to := p.bound()
	if p.accept(":") {
		step, to = to, p.bound()
	}
	return p.node(Range, start.To(p.prev.Span), "", from, step, to)
}

func (p *Parser) bound() *Expr {
	if p.at(":") || p.at("]") || p.at(",") {
		return nil
	}
	return p.nested(1)
}

func (p *Parser) primary() *Expr {
	t := p.tok
	switch {
	case t.kind == literal:
		p.advance()
		return p.node(t.literal, t.Span, t.text)
	case t.kind == word:
		return p.named()
	case t.kind == quoted:
		p.advance()
		return p.node(BitString, t.Span, t.unquoted())
	case p.accept("("):
		e := p.nested(1)
		p.expect(")", "to close the '('")
		if e.Kind == Binary || e.Kind == Unary {
			e.Span = t.To(p.prev.Span)
		}
		return e
	case p.accept("{"):
		e := p.node(Set, t.Span, "")
		p.unclosed++
		e.Args = p.list(nil, "}", func() *Expr { return p.nested(1) })
		p.unclosed--
		e.End = p.prev.End
		return e
	case p.prev.text == "++":
		p.failf(p.prev.Span, "'++' joins registers; to add one, write += 1")
	case p.at("[") && p.prev.text == "=":
		p.failf(t.Span, "a list of values is written in braces, as in {1, 2, 3}")
	}
	p.expected("a value")
	return nil
}

// named reads an expression that starts with a word.
func (p *Parser) named() *Expr {
	t, measures := p.tok, p.at("measure") || p.atNumbered("measure")
	p.advance()
	switch {
	case measures:
		qubits := p.nested(powerLevel)
		return p.node(Measure, t.To(qubits.Span), "", qubits)
	case t.text == "durationof" && p.accept("("):
		p.block()
		p.expect(")", "to close durationof")
		return p.node(DurationOf, t.To(p.prev.Span), "")
	case t.text == "not" && p.tok.kind == word && !p.onNewLine():
		p.failf(t.Span, "write ! for 'not'")
	case p.at(".") && (t.text == "np" || t.text == "math" || t.text == "numpy"):
		name := p.peek()
		p.failf(t.To(name.Span), "OpenQASM has no modules: write %s without '%s.'", Clip(name.text), t.text)
	}
	return p.node(Name, t.Span, t.text)
}
