package syntax

import (
	"slices"
	"strings"
)

func (p *Parser) dispatch() Stmt {
	if p.tok.kind != word {
		return p.unnamed()
	}
	if len(p.tok.text) < 2 || len(p.ownWords) > 0 && p.usedAsName() {
		return p.callOrAssignment()
	}
	switch p.tok.text {
	case "OPENQASM":
		return p.header()
	case "include":
		return p.include()
	case "qreg", "creg":
		return p.register()
	case "gate", "opaque":
		return p.gateDef()
	case "measure":
		return p.measurement()
	case "reset", "barrier":
		return p.directive()
	case "if":
		return p.branch()
	case "else", "elif":
		p.failf(p.tok.Span, "this '%s' follows no if; write if (a) { … } else if (b) { … } else { … }", p.tok.text)
	case "case", "default":
		p.failf(p.tok.Span, "'%s' belongs directly inside a switch", p.tok.text)
	case "extern", "cal", "defcal":
		p.refuse()
	}
	if read := p.version3Reader(); read != nil {
		p.needsVersion3(p.tok.Span)
		return read(p)
	}
	return p.callOrAssignment()
}

func (p *Parser) version3Reader() func(*Parser) Stmt {
	switch p.tok.text {
	case "const", "input", "output":
		return (*Parser).declaration
	case "let":
		return (*Parser).alias
	case "def":
		return (*Parser).def
	case "for":
		return (*Parser).forLoop
	case "while":
		return (*Parser).whileLoop
	case "switch":
		return (*Parser).switchStatement
	case "break", "continue", "return", "end":
		return (*Parser).jump
	case "box":
		return (*Parser).box
	case "delay", "nop":
		return (*Parser).directive
	case "pragma":
		return (*Parser).remark
	case "defcalgrammar":
		return (*Parser).grammar
	}
	if isType(p.tok.text) {
		return (*Parser).declaration
	}
	return nil
}

// usedAsName reports whether the next token is a keyword that the program has
// taken for a gate, or for the variable that it assigns here.
func (p *Parser) usedAsName() bool {
	gate, taken := p.ownWords[p.tok.text]
	return gate || taken && isAssignment(p.peek())
}

func (p *Parser) needsVersion3(at Span) {
	if p.Version == 2 && p.report.First("version 3") {
		p.report.Warnf(at, NotPortable, "'%s' is OpenQASM 3, but this is a version 2 program; other tools need "+
			`OPENQASM 3.0; include "stdgates.inc";`, p.report.Quote(at))
	}
}

// unnamed reads a statement that starts with no word.
func (p *Parser) unnamed() Stmt {
	switch {
	case p.accept(";"):
		return nil
	case p.at("{"):
		return &Block{Body: p.block()}
	case p.at("@") && isLetter(p.byteAt(p.pos)), p.at("#") && strings.HasPrefix(p.src[p.pos:], "pragma"):
		return p.remark()
	case p.at("#"):
		if p.report.First("#") {
			p.report.Errorf(p.tok.Span, "a comment starts with //, not '#': change every line that does so")
		}
		return p.remark()
	case p.at("}"):
		p.failf(p.tok.Span, "this '}' closes no '{'")
	}
	p.expected("a statement")
	return nil
}

// remark skips a pragma or an annotation, which runs to the end of its line.
func (p *Parser) remark() Stmt {
	line := FirstLine(p.src[p.pos:])
	if strings.Contains(line, "braket unitary") || strings.Contains(line, "braket noise") {
		p.report.Warnf(p.tok.Span, Suspicious, "pragmas are ignored, so the operation that this one stands for is not applied")
	}
	p.skipLine()
	p.advance()
	return nil
}

func (p *Parser) header() Stmt {
	p.advance()
	if p.tok.kind != literal {
		p.expected("a version, as in OPENQASM 3.0;")
	}
	version := p.tok
	p.advance()
	switch {
	case !slices.Contains([]string{"2", "2.0", "3", "3.0", "3.1"}, version.text):
		p.report.Errorf(version.Span, "OpenQASM version %s is not supported: use 2.0, 3.0 or 3.1", Clip(version.text))
	case p.hasHeader || p.started || p.blocks > 0:
		p.report.Errorf(p.first.Span, "the OPENQASM line must be the program's first statement, and come only once")
	default:
		p.Version, p.hasHeader = int(version.text[0]-'0'), true
	}
	p.semicolon()
	return nil
}

func (p *Parser) include() Stmt {
	path := p.quotedArgument(`a file name in quotes, as in include "stdgates.inc";`)
	if !p.hasHeader && path == "qelib1.inc" {
		p.Version = 2
	}
	return &Include{Path: path}
}

func (p *Parser) grammar() Stmt {
	p.quotedArgument("the grammar's name in quotes")
	return nil
}

func (p *Parser) quotedArgument(what string) string {
	if p.advance(); p.tok.kind != quoted {
		p.expected(what)
	}
	text := p.tok.unquoted()
	p.advance()
	p.semicolon()
	return text
}

// refuse reports a statement that needs more than a gate-level simulator.
func (p *Parser) refuse() {
	switch name := Clip(p.peek().text); p.tok.text {
	case "extern":
		p.failf(p.tok.Span, "extern '%s' is not supported, since there is no outside code to call: write it as a def", name)
	case "defcal":
		p.failf(p.tok.Span, "defcal '%s' is not supported, since pulses are not simulated: remove it, or define a gate", name)
	}
	p.failf(p.tok.Span, "cal blocks are not supported, since pulses are not simulated: remove this one")
}

func isAssignment(t token) bool {
	return t.kind == symbol && strings.HasSuffix(t.text, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, t.text)
}

func (p *Parser) callOrAssignment() Stmt {
	modifiers := p.modifiers()
	if p.tok.kind != word {
		p.expected("a gate")
	}
	name := p.node(Name, p.tok.Span, p.tok.text)
	p.advance()
	target := p.indexes(name)
	if p.tok.kind == symbol && modifiers == nil {
		if isAssignment(p.tok) {
			return p.assignment(target)
		}
		if p.at("++") || p.at("-") && p.peek().text == "-" {
			p.failf(p.tok.Span, "OpenQASM has no %[1]c%[1]c statement: write %s %[1]c= 1;", p.tok.text[0], p.report.Quote(target.Span))
		}
	}
	call := &p.call
	if p.blocks > 0 {
		call = new(GateCall)
	}
	*call = GateCall{Modifiers: modifiers, Name: name}
	if target != name {
		call.Duration = target.Args[1]
	} else if p.accept("(") {
		call.Params = p.list(nil, ")", p.expression)
		call.Duration = p.designator()
	}
	call.Operands = p.operands()
	return call
}

func (p *Parser) modifiers() (list []Modifier) {
	for (p.at("ctrl") || p.at("negctrl") || p.at("inv") || p.at("pow")) && !p.usedAsName() {
		if len(list) == MaxNesting {
			p.stopf("the nesting of these modifiers exceeds the limit of %d levels", MaxNesting)
		}
		p.needsVersion3(p.tok.Span)
		m := Modifier{Span: p.tok.Span, Word: p.tok.text}
		if p.advance(); m.Word == "pow" || m.Word != "inv" && p.at("(") {
			m.Arg = p.parenthesized(m.Word)
		}
		p.expect("@", "after the modifier "+m.Word)
		list = append(list, m)
	}
	return list
}

func (p *Parser) parenthesized(after string) *Expr {
	p.expect("(", "after '"+after+"'")
	e := p.expression()
	p.expect(")", "to close the '('")
	return e
}

// designator reads an optional expression in square brackets.
func (p *Parser) designator() *Expr {
	if !p.accept("[") {
		return nil
	}
	e := p.expression()
	p.expect("]", "to close the '['")
	return e
}

// operands reads the qubits of an operation, and its semicolon.
func (p *Parser) operands() []*Expr {
	mark := len(p.pending)
	for more := p.atOperand(); more; {
		e := p.operand()
		p.pending = append(p.pending, e)
		if p.accept(",") {
			more = !p.at(";")
		} else if more = p.atOperand() && !p.onNewLine(); more {
			p.missingSeparator(e)
		}
	}
	p.semicolon()
	return p.take(mark)
}

func (p *Parser) operand() *Expr {
	if !p.atOperand() {
		p.expected("a qubit")
	}
	if p.tok.kind == literal && p.tok.literal != Physical {
		p.failf(p.tok.Span, "expected a qubit such as q[0], found the number %s; angles go in parentheses, as in rx(0.5) q[0];", Clip(p.tok.text))
	}
	return p.indexes(p.primary())
}

func (p *Parser) atOperand() bool { return p.tok.kind == word || p.tok.kind == literal }

// missingSeparator reports two operands with nothing between them, which may
// also be two statements on a line.
func (p *Parser) missingSeparator(last *Expr) {
	if p.misspeltKeyword() != "" {
		p.expected("','")
	}
	missing := ","
	if next := p.peek(); next.kind == word && next.line == p.tok.line || next.text == "(" {
		missing = ";"
	}
	p.failf(p.tok.Span, "missing '%s' between '%s' and '%s'", missing, p.report.Quote(last.Span), Clip(p.tok.text))
}

func (p *Parser) assignment(target *Expr) Stmt {
	p.needsVersion3(target.To(p.tok.Span))
	s := &Assign{Target: target, Op: strings.TrimSuffix(p.tok.text, "=")}
	p.advance()
	s.Value = p.expression()
	p.semicolon()
	return s
}

func (p *Parser) measurement() Stmt {
	s := &Assign{Value: p.named()}
	if p.accept("->") {
		if p.tok.kind != word {
			p.expected("the bits to measure into")
		}
		s.Target = p.indexes(p.primary())
	} else if !p.at(";") && !p.onNewLine() {
		p.expected("'->' and then bits, as in measure q[0] -> c[0];")
	}
	p.semicolon()
	return s
}

func (p *Parser) directive() Stmt {
	s := &Directive{Word: p.tok.text}
	if p.advance(); s.Word == "delay" {
		if p.at("(") {
			s.Duration = p.parenthesized("delay")
		} else if s.Duration = p.designator(); s.Duration == nil {
			p.expected("a duration, as in delay[100ns] q;")
		}
	}
	if s.Word == "reset" && !p.atOperand() {
		p.expected("a qubit, as in reset q[0];")
	}
	s.Operands = p.operands()
	return s
}
