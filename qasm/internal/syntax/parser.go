package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	// MaxNesting limits the depth of expressions, of blocks and of calls.
	MaxNesting = 256
	// maxChain limits a run of operators or of else-ifs, which is flat to read
	// but deep as a tree.
	maxChain = 10_000
)

// A Parser reads a program's top-level statements in turn.
type Parser struct {
	// Version is 2 or 3. The header sets it, or else the standard include.
	Version int
	// Exceeded is the error of the budget that stopped the parser, if one did.
	Exceeded error

	lexer
	tok, prev token
	// first is the token that starts the statement being read.
	first               token
	hasHeader, started  bool
	stopped             bool
	blocks, expressions int
	// unclosed counts the open braces of the statement's sets and switch.
	unclosed int
	// ownWords are keywords that the program has taken as names: true for a
	// gate or a subroutine, false for a variable.
	ownWords map[string]bool
	// declared has the names so far, which are never reported as misspelt keywords.
	declared map[string]bool
	// bitNames has the registers of bits of a version 2 program, and inBits says
	// that the expression being read is a condition or is assigned to one.
	bitNames map[string]bool
	inBits   bool
	// inPragma says that the source is cut off at the end of a pragma's line.
	inPragma bool
	// stream is the '{' of the body that is being streamed, and last the first
	// token of the latest top-level statement.
	stream, last Span
	limits       *budget.Budget
	// treeBytes is the memory of the statement's tree that limits has counted.
	treeBytes, uncounted int64
	arena
}

// abandon is the panic that leaves a statement after its error is reported.
type abandon struct{}

// NewParser returns a parser of the report's source.
func NewParser(report *Report, limits *budget.Budget) *Parser {
	p := &Parser{Version: 3, lexer: newLexer(report), limits: limits, ownWords: map[string]bool{}, declared: map[string]bool{}, bitNames: map[string]bool{}}
	p.advance()
	return p
}

// Next returns the next statement, or nil at the end of the program or of a
// streamed body. Unless it is a [Def], it is good only until the next call.
func (p *Parser) Next() Stmt {
	for p.tok.kind != endOfFile && !p.report.Full() {
		if p.Streaming() && p.accept("}") {
			p.stream, p.blocks = Span{}, 0
			return nil
		}
		p.limits.Free(p.treeBytes)
		p.treeBytes, p.last = 0, p.tok.Span
		p.recycle()
		s := p.statement()
		if outlivesNext(s) {
			p.arena, p.treeBytes = arena{}, 0
		}
		if s != nil && !p.stopped {
			p.started = true
			return s
		}
	}
	if p.Streaming() && !p.stopped {
		p.report.Errorf(p.stream, neverClosed)
	}
	p.stream = Span{}
	return nil
}

func outlivesNext(s Stmt) bool {
	switch s := s.(type) {
	case *Def:
		return true
	case *GateDef:
		return s.Streamed > 0
	}
	return false
}

// Streaming reports whether the parser is inside a streamed body.
func (p *Parser) Streaming() bool { return p.stream != Span{} }

// Here returns the start of the statement that was read last.
func (p *Parser) Here() Span { return p.last }

// node makes an expression, and counts its memory.
func (p *Parser) node(kind ExprKind, at Span, text string, args ...*Expr) *Expr {
	p.count(bytesPerExpr)
	return p.newExpr(kind, at, text, args)
}

// count adds to the memory of the statement's tree, and stops reading if that
// does not fit or the caller has cancelled.
func (p *Parser) count(bytes int64) {
	const batch = 1 << 16
	p.uncounted += bytes
	if p.uncounted < batch || p.stopped {
		return
	}
	p.Exceeded = cmp.Or(p.limits.Allocate(p.uncounted), p.limits.AddWork(batch/bytesPerExpr))
	p.treeBytes, p.uncounted = p.treeBytes+p.uncounted, 0
	if p.Exceeded != nil {
		p.stop()
	}
}

// Offset returns where the next statement starts.
func (p *Parser) Offset() int { return int(p.tok.Start) }

// Upcoming returns the text from the next token to the first semicolon, if that is within the limit.
func (p *Parser) Upcoming(limit int) string {
	text := p.src[p.tok.Start:min(int(p.tok.Start)+limit, len(p.src))]
	return text[:strings.IndexByte(text, ';')+1]
}

// Skip passes a statement on one line, whose text [Parser.Upcoming] gave.
func (p *Parser) Skip(text string) Node {
	start := int(p.tok.Start)
	p.pos, p.last = start+len(text), p.tok.Span
	p.tok.Span, p.tok.kind, p.tok.text = p.since(p.pos-1), symbol, ";"
	node := Node{Span: p.since(start), Line: p.tok.line}
	p.advance()
	return node
}

func (p *Parser) advance() {
	p.prev = p.tok
	p.scan(&p.tok)
}

func (p *Parser) peek() token {
	ahead, t := p.lexer, token{}
	ahead.scan(&t)
	return t
}

func (p *Parser) at(text string) bool { return p.tok.text == text }

func (p *Parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.advance()
	}
	return found
}

func (p *Parser) onNewLine() bool { return p.tok.line > p.prev.line || p.tok.kind == endOfFile }

func (p *Parser) expect(text, where string) {
	if !p.accept(text) {
		p.expected("'" + text + "' " + where)
	}
}

// expected abandons the statement because the next token is not what it needs.
func (p *Parser) expected(what string) {
	if p.tok.kind == invalid {
		panic(abandon{})
	}
	if p.inPragma && p.tok.kind == endOfFile {
		p.failf(p.prev.Span, "the pragma's line ends after '%s', where it needs %s", Clip(p.prev.text), what)
	}
	if keyword := p.misspeltKeyword(); keyword != "" {
		p.failf(p.first.Span, "unknown statement '%s'; did you mean '%s'?", p.first.text, keyword)
	}
	if p.tok.kind == endOfFile {
		p.failf(p.prev.Span, "the program ends after '%s', where it needs %s", Clip(p.prev.text), what)
	}
	at := p.tok.Span
	if p.onNewLine() && p.tok != p.first {
		at = Span{p.prev.End, p.prev.End}
	}
	what, example, _ := strings.Cut(what, ", as in ")
	if example != "" {
		example = "; write it as in " + example
	}
	p.failf(at, "expected %s, found '%s'%s", what, Clip(p.tok.text), cmp.Or(example, foreignTokens[p.tok.text]))
}

// foreignTokens has advice on habits from other languages.
var foreignTokens = map[string]string{
	"and": "; write && for 'and'", "or": "; write || for 'or'", "=": "; to compare, write ==",
	"#": "; a comment starts with //", ".": "; OpenQASM has no methods or modules",
}

func (p *Parser) misspeltKeyword() string {
	name := p.first.text
	if p.first.kind != word || len(name) < 4 || p.declared[name] || Reserved(name) || name == "opaque" || circuit.Lookup(name) != nil {
		return ""
	}
	return circuit.Nearest(name, StatementWords)
}

func (p *Parser) failf(at Span, format string, args ...any) {
	if !p.stopped {
		p.report.Errorf(at, format, args...)
	}
	panic(abandon{})
}

// stopf reports an error after which nothing more can be read.
func (p *Parser) stopf(format string, args ...any) {
	p.report.Errorf(p.tok.Span, format, args...)
	p.stop()
}

func (p *Parser) stop() {
	p.stopped, p.pos = true, len(p.src)
	p.advance()
	panic(abandon{})
}

// semicolon ends a statement. One that lacks only this is kept.
func (p *Parser) semicolon() {
	switch {
	case p.accept(";"):
	case p.onNewLine() || p.at("}") || p.at("#"):
		p.report.Errorf(Span{p.prev.End, p.prev.End}, "missing ';' after '%s'", p.report.Quote(p.first.To(p.prev.Span)))
	default:
		p.expected("';' to end the statement")
	}
}

// statement reads one statement. It returns nil for one that means nothing.
func (p *Parser) statement() (s Stmt) {
	first, outer, blocks, unclosed := p.tok, p.first, p.blocks, p.unclosed
	p.first, p.unclosed = first, 0
	defer func() {
		if r := recover(); r != nil {
			if _, ours := r.(abandon); !ours {
				panic(r)
			}
			p.blocks, p.expressions, p.inBits = blocks, 0, false
			p.skipStatement(first)
			s = &Bad{}
		}
		p.first, p.unclosed = outer, unclosed
		if s != nil {
			*s.Base() = Node{Span: first.To(p.prev.Span), Line: first.line}
		}
	}()
	p.count(bytesPerStmt)
	return p.dispatch()
}

// skipStatement moves past a faulty statement and any blocks that it has.
func (p *Parser) skipStatement(first token) {
	report := p.report
	p.report = &Report{Source: report.Source}
	for depth := p.unclosed; p.tok.kind != endOfFile; {
		if moved := p.tok != first; depth == 0 && moved && (p.at("}") && p.blocks > 0 || p.startsStatement()) {
			break
		}
		text := p.tok.text
		switch text {
		case "{":
			depth++
		case "}":
			depth = max(depth-1, 0)
		}
		if depth == 0 && (text == ";" || text == "}") && !p.continuesAfter(text) {
			p.report = report
			p.advance()
			return
		}
		p.advance()
	}
	p.report = report
}

func (p *Parser) continuesAfter(text string) bool {
	next := p.peek().text
	return next == "else" || text == "}" && slices.Contains([]string{";", ",", "]", ")", "{"}, next)
}

// startsStatement guesses whether the next token begins a new statement.
func (p *Parser) startsStatement() bool {
	unfinished := p.prev.kind == symbol && !strings.Contains(")]:.", p.prev.text)
	return p.onNewLine() && p.tok.kind == word && !unfinished && !p.at("else")
}
