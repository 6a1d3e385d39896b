package syntax

const neverClosed = "this '{' is never closed: add the matching '}'"

func (p *Parser) enterBlock() {
	p.blocks++
	if p.blocks > MaxNesting {
		p.stopf("the nesting of these blocks exceeds the limit of %d levels", MaxNesting)
	}
}

// block reads statements in braces.
func (p *Parser) block() (list []Stmt) {
	open := p.tok.Span
	p.expect("{", "to open the body")
	p.enterBlock()
	for !p.accept("}") {
		if p.tok.kind == endOfFile || p.report.Full() {
			p.failf(open, neverClosed)
		}
		if s := p.statement(); s != nil {
			list = append(list, s)
		}
	}
	p.blocks--
	return list
}

// body reads a block or a single statement.
func (p *Parser) body() []Stmt {
	if p.at("{") {
		return p.block()
	}
	if p.tok.kind != word && !p.atAnnotation() {
		p.expected("a statement, or several in { }")
	}
	p.enterBlock()
	for p.atAnnotation() && !p.atPrefixedCall() {
		p.annotation()
	}
	s := p.statement()
	p.blocks--
	if s == nil {
		return nil
	}
	return []Stmt{s}
}

func (p *Parser) branch() Stmt {
	first := &If{}
	for s, length := first, 0; ; length++ {
		p.checkChain(length)
		p.advance()
		s.Condition = p.onBits(true, func() *Expr { return p.parenthesized("if") })
		s.Then = p.body()
		if !p.accept("else") {
			return first
		}
		p.needsVersion3(p.prev.Span)
		if !p.at("if") {
			s.Else = p.body()
			return first
		}
		next := &If{Node: Node{Span: p.tok.Span, Line: p.tok.line}}
		s.Else, s = []Stmt{next}, next
	}
}

func (p *Parser) whileLoop() Stmt {
	p.advance()
	return &While{Condition: p.onBits(true, func() *Expr { return p.parenthesized("while") }), Body: p.body()}
}

func (p *Parser) forLoop() Stmt {
	const form = "a loop is written for int i in [0:n-1] { … }, and its range includes both ends"
	s := &For{}
	p.advance()
	if p.at("(") {
		at := p.tok.Span
		for !p.at(")") && !p.onNewLine() {
			p.advance()
		}
		p.failf(at, form)
	}
	if isType(p.tok.text) {
		s.Type = p.typeName()
	}
	s.Name = p.newName("loop variable")
	p.expect("in", "after the loop variable")
	if s.Type == nil && !p.at("range") {
		p.report.Warnf(s.Name.Span, NotPortable, "other tools need the loop variable's type: for int %s in", Clip(s.Name.Text))
	}
	if start := p.tok.Span; p.accept("[") {
		s.Over = p.index()
		if s.Over.Kind != Range || s.Over.Args[0] == nil || s.Over.Args[2] == nil {
			p.failf(start.To(p.tok.Span), "a loop runs over a range [first:last], a range [first:step:last] or a set {1, 2, 3}")
		}
		p.expect("]", "to close the range")
	} else if p.at("range") && p.peek().text == "(" {
		p.failf(start, form)
	} else {
		s.Over = p.expression()
		if p.at(":") || p.at(".") {
			p.failf(start, form)
		}
	}
	s.Body = p.body()
	return s
}

func (p *Parser) switchStatement() Stmt {
	p.advance()
	s := &Switch{Value: p.parenthesized("switch")}
	p.expect("{", "to open the switch")
	p.enterBlock()
	p.unclosed++
	for hasDefault := false; !p.accept("}"); {
		p.checkChain(len(s.Cases))
		var arm Case
		switch {
		case hasDefault:
			p.expected("'}', since default comes last")
		case p.accept("default"):
			hasDefault = true
		case p.accept("case"):
			for more := true; more; more = p.accept(",") && !p.at("{") {
				arm.Values = append(arm.Values, p.expression())
			}
		default:
			p.expected("'case' or 'default'")
		}
		if p.at(":") {
			p.failf(p.tok.Span, "a case has braces and no colon or break, as in case 1, 2 { … }")
		}
		arm.Body = p.block()
		s.Cases = append(s.Cases, arm)
	}
	p.blocks--
	p.unclosed--
	return s
}

func (p *Parser) jump() Stmt {
	s := &Jump{Word: p.tok.text}
	p.advance()
	if s.Word == "return" && !p.at(";") && !p.at("}") {
		s.Value = p.expression()
	}
	p.semicolon()
	return s
}

func (p *Parser) box() Stmt {
	p.advance()
	return &Block{Duration: p.designator(), Body: p.block()}
}
