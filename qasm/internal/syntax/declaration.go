package syntax

import (
	"slices"
	"strings"
)

const maxName = 1000

// newName reads the name that a statement declares.
func (p *Parser) newName(what string) *Expr {
	t := p.tok
	if t.kind != word {
		p.expected("a name for the " + what)
	}
	if len(t.text) > maxName {
		p.failf(t.Span, "this name exceeds the limit of %d bytes", maxName)
	}
	p.declared[t.text] = true
	if Reserved(t.text) || t.text == "nop" {
		p.ownWords[t.text] = what == "gate" || what == "subroutine"
		if p.Version == 3 && t.text != "nop" && what != "gate" || slices.Contains(version2Words, t.text) {
			p.report.Errorf(t.Span, "'%s' is a reserved word: give the %s another name, such as %[1]s_", t.text, what)
		}
	}
	p.advance()
	return p.node(Name, t.Span, t.text)
}

func (p *Parser) typeName() *Expr {
	if !isType(p.tok.text) {
		p.expected("a type such as int, float, bit or qubit")
	}
	return p.indexes(p.primary())
}

// oldStyle reads "qreg name[size]" or "creg name[size]".
func (p *Parser) oldStyle() (typ, name *Expr) {
	typ = p.node(Name, p.tok.Span, map[string]string{"qreg": "qubit", "creg": "bit"}[p.tok.text])
	keyword := p.tok.text
	p.advance()
	if p.at("[") {
		p.failf(p.tok.Span, "the size follows the name, as in %s %c[2];", keyword, keyword[0])
	}
	name = p.newName("register")
	if size := p.designator(); size != nil {
		typ = p.node(Index, typ.To(p.prev.Span), "", typ, size)
	}
	return typ, name
}

func (p *Parser) register() Stmt {
	s := &Declare{}
	s.Type, s.Name = p.oldStyle()
	p.noteBits(s)
	p.endDeclaration()
	return s
}

func (p *Parser) declaration() Stmt {
	s := &Declare{}
	if !isType(p.tok.text) {
		s.Qualifier = p.tok.text
		p.advance()
	}
	s.Type = p.typeName()
	s.Name = p.newName("variable")
	if size := p.designator(); size != nil {
		typ, name, length := p.report.Quote(s.Type.Span), Clip(s.Name.Text), p.report.Quote(size.Span)
		if typ != "qubit" && typ != "bit" {
			p.failf(s.Name.To(p.prev.Span), "an array is declared as array[%s, %s] %s", typ, length, name)
		}
		p.report.Errorf(s.Name.To(p.prev.Span), "the size follows the type: write %s[%s] %s;", typ, length, name)
		s.Type = p.node(Index, s.Type.Span, "", s.Type, size)
	}
	if p.accept("=") {
		s.Value = p.onBits(s.Type.Root().Text == "bit", p.expression)
	}
	p.noteBits(s)
	p.endDeclaration()
	return s
}

func (p *Parser) endDeclaration() {
	if p.at(",") {
		p.failf(p.tok.Span, "a declaration names one variable or register: give each its own statement")
	}
	p.semicolon()
}

func (p *Parser) alias() Stmt {
	p.advance()
	s := &Let{Name: p.newName("alias")}
	p.expect("=", "after the alias's name")
	s.Value = p.expression()
	p.semicolon()
	return s
}

func (p *Parser) gateDef() Stmt {
	s := &GateDef{Opaque: p.at("opaque")}
	p.advance()
	s.Name = p.newName("gate")
	if p.accept("(") {
		s.Params = p.list(nil, ")", func() *Expr { return p.gateParam("parameter") })
	}
	for p.tok.kind == word {
		s.Qubits = append(s.Qubits, p.gateParam("qubit"))
		if !p.accept(",") {
			break
		}
	}
	switch {
	case len(s.Qubits) == 0:
		p.expected("the gate's qubits after its parameters, as in gate name(theta) a, b { … }")
	case s.Opaque:
		p.semicolon()
	default:
		s.Streamed = p.startStream()
		if s.Streamed == 0 {
			s.Body = p.block()
		}
	}
	return s
}

// startStream opens a gate's body to be read a statement at a time, if it is
// long. It returns the statements before the first '}', or else 0.
func (p *Parser) startStream() (statements int) {
	const minBytes = 1 << 16
	if p.blocks > 0 || !p.at("{") {
		return 0
	}
	body, _, closed := strings.Cut(p.src[p.pos:], "}")
	if !closed || len(body) < minBytes {
		return 0
	}
	p.stream = p.tok.Span
	p.advance()
	p.enterBlock()
	return 1 + min(strings.Count(body, ";"), len(body)/len("h q;"))
}

func (p *Parser) gateParam(what string) *Expr {
	if isType(p.tok.text) {
		if next := p.peek(); next.kind == word || next.text == "[" {
			p.failf(p.tok.Span, "a gate's parameters and qubits have no types: write gate name(theta) a, b { … }")
		}
	}
	name := p.newName(what)
	if p.at("[") {
		p.failf(p.tok.Span, "a gate's qubits are single names with no index, as in gate name a, b { … }")
	}
	return name
}

func (p *Parser) def() Stmt {
	p.advance()
	s := &Def{Name: p.newName("subroutine")}
	p.expect("(", "after the subroutine's name")
	p.list(nil, ")", func() *Expr {
		s.Params = append(s.Params, p.defParam())
		return nil
	})
	if p.accept("->") && !p.accept("void") {
		s.Result = p.typeName()
	}
	s.Body = p.block()
	return s
}

func (p *Parser) defParam() (param Param) {
	if p.at("qreg") || p.at("creg") {
		param.Type, param.Name = p.oldStyle()
		return param
	}
	param.ReadOnly = !p.accept("mutable") && (p.accept("readonly") || p.accept("const"))
	param.Type = p.typeName()
	param.Name = p.newName("parameter")
	return param
}
