package syntax

import (
	"slices"
	"strings"
)

// restOfLine returns what follows the next token on its line, without comments.
func (p *Parser) restOfLine() string { return WithoutComments(FirstLine(p.src[p.pos:])) }

func (p *Parser) skipRestOfLine() {
	p.skipLine()
	p.advance()
}

// ignore skips a pragma or an annotation, with a warning for each keyword.
func (p *Parser) ignore(what string) Stmt {
	rest := p.restOfLine()
	keyword := ""
	if fields := strings.Fields(rest); len(fields) > 0 {
		keyword = Clip(fields[0])
	}
	switch {
	case strings.Contains(rest, ";"):
		p.report.Warnf(p.tok.Span, Ignored, "the %s '%s' runs to the end of its line, and all of that line is ignored", what, keyword)
	case p.report.First(what + keyword):
		p.report.Warnf(p.tok.Span, Ignored, "the %s '%s' is unknown, and is ignored", what, keyword)
	}
	p.skipRestOfLine()
	return nil
}

func (p *Parser) annotation() Stmt { return p.ignore("annotation") }

// pragma reads a pragma, which runs to the end of its line.
func (p *Parser) pragma() (s Stmt) {
	if fields := strings.Fields(p.restOfLine()); len(fields) == 0 || fields[0] != "braket" {
		return p.ignore("pragma")
	}
	whole := p.src
	p.src, p.inPragma = whole[:p.pos+len(FirstLine(whole[p.pos:]))], true
	defer func() {
		if r := recover(); r != nil {
			if _, ours := r.(abandon); !ours {
				panic(r)
			}
			s, p.expressions = &Bad{}, 0
		}
		end := len(p.src)
		p.src, p.inPragma, p.pos = whole, false, end
		if p.stopped {
			p.pos = len(whole)
		}
		p.scan(&p.tok)
	}()
	p.advance()
	p.advance()
	s = p.braketPragma()
	p.accept(";")
	if p.tok.kind != endOfFile {
		p.expected("the end of the pragma's line")
	}
	return s
}

func (p *Parser) braketPragma() Stmt {
	s := &Pragma{Word: p.oneOf("unitary", "noise", "result", "verbatim").Text}
	switch s.Word {
	case "verbatim": // it forbids a compiler to change gates, and none is changed here
		return nil
	case "unitary":
		s.Args, s.Operands = []*Expr{p.matrixArgument()}, p.targets()
	case "noise":
		if p.tok.kind != word {
			p.expected("a channel, as in bit_flip(0.1) q[0]")
		}
		s.Name = p.named()
		p.expect("(", "after the channel's name")
		item := p.expression
		if s.Name.Text == "kraus" {
			item = p.matrix
		}
		s.Args, s.Operands = p.list(nil, ")", item), p.targets()
	default:
		p.result(s)
	}
	return s
}

func (p *Parser) oneOf(words ...string) *Expr {
	if !slices.Contains(words, p.tok.text) {
		p.expected("one of " + strings.Join(words, ", "))
	}
	return p.named()
}

func (p *Parser) result(s *Pragma) {
	s.Name = p.oneOf("state_vector", "probability", "density_matrix", "amplitude", "expectation", "variance", "sample", "adjoint_gradient")
	switch s.Name.Text {
	case "state_vector":
	case "probability", "density_matrix":
		if p.atOperand() {
			s.Operands = p.targets()
		}
	case "amplitude":
		s.Args = p.commaList(func() *Expr {
			if p.tok.kind != quoted {
				p.expected(`a basis state, as in amplitude "01"`)
			}
			return p.primary()
		})
	case "adjoint_gradient":
		p.oneOf("expectation")
		p.expect("(", "after 'expectation'")
		s.Observable = p.observable()
		p.expect(")", "to close the '('")
		if p.tok.kind == word && !p.acceptAll() {
			s.Args = p.commaList(p.primary)
		}
	default:
		s.Observable = p.observable()
	}
}

func (p *Parser) commaList(item func() *Expr) (list []*Expr) {
	for more := true; more; more = p.accept(",") {
		list = append(list, item())
	}
	return list
}

func (p *Parser) acceptAll() bool { return !p.declared["all"] && p.accept("all") }

// targets reads qubits, and returns nil for "all".
func (p *Parser) targets() []*Expr {
	if p.acceptAll() {
		return nil
	}
	return p.commaList(p.operand)
}

func (p *Parser) observable() (terms []Term) {
	for more := true; more; more = p.at("+") || p.at("-") {
		var term Term
		for p.accept("+") || p.accept("-") {
			term.Negated = term.Negated != (p.prev.text == "-")
		}
		if p.tok.kind == literal {
			term.Coefficient = p.primary()
			p.expect("*", "after the coefficient")
		}
		for more := true; more; more = p.accept("@") {
			term.Factors = append(term.Factors, p.factor())
		}
		terms = append(terms, term)
	}
	return terms
}

func (p *Parser) factor() Factor {
	f := Factor{Name: p.oneOf("x", "y", "z", "h", "i", "hermitian")}
	switch {
	case f.Name.Text == "hermitian":
		f.Matrix, f.Operands = p.matrixArgument(), p.targets()
	case !p.acceptAll():
		p.expect("(", "or 'all' after the observable")
		f.Operands = []*Expr{p.operand()}
		p.expect(")", "to close the '('")
	}
	return f
}

func (p *Parser) matrixArgument() *Expr {
	p.expect("(", "before the matrix")
	m := p.matrix()
	p.expect(")", "after the matrix")
	return m
}

func (p *Parser) matrix() *Expr {
	return p.bracketed(func() *Expr { return p.bracketed(p.expression) })
}

func (p *Parser) bracketed(item func() *Expr) *Expr {
	e := p.node(Set, p.tok.Span, "")
	p.expect("[", "to open a matrix or its row, as in [[0, 1], [1, 0]]")
	e.Args = p.list(nil, "]", item)
	e.End = p.prev.End
	return e
}
