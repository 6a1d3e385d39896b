package syntax

import (
	"regexp"
	"slices"
	"strings"
)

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
		if p.level() > 0 && p.declared[name.Text] {
			return p.unusedValue(target)
		}
	}
	if p.at("(") && target != name {
		p.failf(target.Span, "a gate's parameters go in parentheses, straight after its name")
	}
	call := &p.call
	if p.blocks > 1 || p.blocks == 1 && !p.Streaming() {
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

// unusedValue reads the rest of an expression that stands as a statement.
func (p *Parser) unusedValue(start *Expr) Stmt {
	s := &Assign{Value: p.binaryFrom(start, 1)}
	p.semicolon()
	p.report.Warnf(s.Value.Span, Suspicious, "this value is not used; to store one, write =")
	return s
}

func (p *Parser) modifiers() (list []Modifier) {
	for (p.at("ctrl") || p.at("negctrl") || p.at("inv") || p.at("pow")) && !p.usedAsName() {
		if len(list) == MaxNesting {
			p.stopf("the nesting of these modifiers exceeds the limit of %d levels", MaxNesting)
		}
		p.needsVersion3(p.tok.Span)
		m := Modifier{Span: p.tok.Span, Word: p.tok.text}
		p.advance()
		if m.Word == "pow" || m.Word != "inv" && p.at("(") {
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
		comma := p.accept(",")
		if !comma && p.atOperand() && !p.onNewLine() {
			p.missingSeparator(e)
		}
		more = comma && !p.at(";")
	}
	p.semicolon()
	return p.take(mark)
}

func (p *Parser) operand() *Expr {
	if e := p.plainOperand(); e != nil {
		return p.indexes(e)
	}
	if !p.atOperand() {
		p.expected("a qubit")
	}
	if p.tok.kind == literal && p.tok.literal != Physical {
		if p.misspeltKeyword() != "" {
			p.expected("a qubit")
		}
		p.failf(p.tok.Span, "expected a qubit such as q[0], found the number %s; angles go in parentheses, as in rx(0.5) q[0];", Clip(p.tok.text))
	}
	return p.indexes(p.primary())
}

// plainOperand reads an operand such as q[12] in one go, since most of a long
// program is those. It returns nil for any other.
func (p *Parser) plainOperand() *Expr {
	from, to := p.pos+1, p.pos+1
	for isDigit(p.byteAt(to)) {
		to++
	}
	if p.tok.kind != word || p.byteAt(p.pos) != '[' || to == from || p.byteAt(to) != ']' {
		return nil
	}
	name, index := p.node(Name, p.tok.Span, p.tok.text), p.node(Integer, Span{int32(from), int32(to)}, p.src[from:to])
	p.pos = to + 1
	p.tok.Span, p.tok.kind, p.tok.text = p.since(to), symbol, "]"
	p.advance()
	return p.node(Index, name.To(p.prev.Span), "", name, index)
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
	s.Value = p.onBits(p.bitNames[target.Root().Text], p.expression)
	p.semicolon()
	return s
}

// twoArguments matches the rest of Python's measure(q, c).
var twoArguments = regexp.MustCompile(`\A *\([^(){}]*,`)

func (p *Parser) measurement() Stmt {
	if twoArguments.MatchString(p.src[p.pos:min(p.pos+100, len(p.src))]) {
		p.failf(p.tok.Span, "a measurement is written measure q[0] -> c[0]; or c[0] = measure q[0];")
	}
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
	word, _, _ := strings.Cut(p.tok.text, "_")
	s := &Directive{Word: word}
	p.advance()
	if s.Word == "delay" {
		if p.at("(") {
			s.Duration = p.parenthesized("delay")
		} else {
			s.Duration = p.designator()
		}
		if s.Duration == nil {
			p.expected("a duration, as in delay[100ns] q;")
		}
	}
	if s.Word == "reset" && !p.atOperand() {
		p.expected("a qubit, as in reset q[0];")
	}
	s.Operands = p.operands()
	return s
}
