package syntax

import (
	"slices"
	"strings"
)

// This file reads what other tools write beyond the specification.

// IsVersion2Library reports whether an included file marks a program as version 2.
func IsVersion2Library(path string) bool {
	return slices.Contains([]string{"qelib1.inc", "hqslib1.inc", "hqslib1_dev.inc", "oqclib1.inc"}, path)
}

func (p *Parser) atAnnotation() bool { return p.at("@") && isLetter(p.byteAt(p.pos)) }

// atPrefixedCall recognises CUDA-Q's call of a gate, "@name operands;". Version 2
// has no annotations to confuse it with.
func (p *Parser) atPrefixedCall() bool {
	return p.Version == 2 && p.atAnnotation() && (p.declared[p.peek().text] || strings.Contains(p.restOfLine(), ";"))
}

func (p *Parser) prefixedCall() Stmt {
	if p.report.First("@") {
		p.report.Warnf(p.tok.Span, NotPortable, "'@' before a gate's name, as CUDA-Q writes it, is read as a call of that gate; other tools need it removed")
	}
	p.advance()
	// CUDA-Q drops a name's leading underscores where it defines the gate, and not here.
	if bare := strings.TrimLeft(p.tok.text, "_"); !p.declared[p.tok.text] && p.declared[bare] {
		p.tok.text = bare
	}
	return p.callOrAssignment()
}

// atNumbered recognises IBM's names for a device's further measurements and
// resets, such as measure_2, unless the program has defined the name.
func (p *Parser) atNumbered(keyword string) bool {
	rest, ok := strings.CutPrefix(p.tok.text, keyword)
	if !ok || len(rest) < 2 || rest[0] != '_' || strings.Trim(rest[1:], "0123456789") != "" || p.declared[p.tok.text] {
		return false
	}
	if p.report.First(p.tok.text) {
		p.report.Warnf(p.tok.Span, NotPortable, "IBM's '%s' is read as '%s', which other tools need", Clip(p.tok.text), keyword)
	}
	return true
}

func (p *Parser) noteBits(s *Declare) {
	if p.Version == 2 {
		p.bitNames[s.Name.Text] = s.Type.Root().Text == "bit"
	}
}

// onBits reads an expression, which computes with bits if so says.
func (p *Parser) onBits(so bool, read func() *Expr) *Expr {
	outer := p.inBits
	p.inBits = so
	e := read()
	p.inBits = outer
	return e
}

// atXor reports whether a '^' in version 2 is pytket's XOR. Between two numbers,
// and in an angle, it is the power that version 2 defines.
func (p *Parser) atXor() bool {
	return p.inBits && (p.prev.kind != literal || p.peek().kind != literal)
}

// noteCaret says how a '^' on bits is read in version 2.
func (p *Parser) noteCaret(level int, left *Expr) {
	switch {
	case level != powerLevel:
		if p.report.First("xor") {
			p.report.Warnf(p.tok.Span, NotPortable, "'^' on bits is read as XOR, as pytket writes it; in an angle it is a power")
		}
	case p.inBits:
		p.report.Warnf(p.tok.Span, Ambiguous, "this '^' between two numbers is read as a power, as OpenQASM 2 has it; pytket reads it as XOR")
	case p.bitNames[left.Root().Text] || p.bitNames[p.peek().text]:
		p.report.Warnf(p.tok.Span, Ambiguous, "this '^' is read as a power, as OpenQASM 2 has it; it is XOR only in a condition or an assignment to bits")
	}
}
