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
	if p.atNumbered("measure") {
		return p.measurement()
	}
	if p.atNumbered("reset") {
		return p.directive()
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
		return (*Parser).pragma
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
	case p.atPrefixedCall():
		return p.prefixedCall()
	case p.atAnnotation():
		return p.annotation()
	case p.at("#") && strings.HasPrefix(p.src[p.pos:], "pragma"):
		p.advance()
		return p.pragma()
	case p.at("#"):
		if p.report.First("#") {
			p.report.Errorf(p.tok.Span, "a comment starts with //, not '#': change every line that does so")
		}
		p.skipRestOfLine()
		return nil
	case p.at("}"):
		p.failf(p.tok.Span, "this '}' closes no '{'")
	}
	p.expected("a statement")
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
	if !p.hasHeader && IsVersion2Library(path) {
		p.Version = 2
	}
	return &Include{Path: path}
}

func (p *Parser) grammar() Stmt {
	p.quotedArgument("the grammar's name in quotes")
	return nil
}

func (p *Parser) quotedArgument(what string) string {
	p.advance()
	if p.tok.kind != quoted {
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
