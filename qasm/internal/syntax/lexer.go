package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	word
	symbol
	literal
	quoted
	// invalid is text whose error the lexer has reported.
	invalid
)

type token struct {
	Span
	kind tokenKind
	// literal says which kind of literal this is.
	literal ExprKind
	line    int32
	// text keeps a string's quotes, so that no string equals a word or a symbol.
	text string
}

type lexer struct {
	report *Report
	src    string
	pos    int
	line   int32
}

func newLexer(report *Report) lexer { return lexer{report: report, src: report.Text, line: 1} }

func (l *lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) since(start int) Span { return Span{int32(start), int32(l.pos)} }

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' }

// scan reads the next token into t.
func (l *lexer) scan(t *token) {
	l.skipSpace()
	start := l.pos
	t.line, t.text = l.line, ""
	switch c := l.byteAt(start); {
	case start == len(l.src):
		t.kind = endOfFile
	case isLetter(c):
		t.kind = word
		l.skipWord()
	case isDigit(c) || c == '.' && isDigit(l.byteAt(start+1)):
		l.number(t)
	case c == '$' && isDigit(l.byteAt(start+1)):
		l.pos++
		l.skipDigits()
		t.kind, t.literal = literal, Physical
	case c == '"' || c == '\'':
		l.pos++
		l.quotation(t, start, string(c))
	case c >= utf8.RuneSelf:
		l.beyondASCII(t)
	default:
		l.punctuation(t)
	}
	t.Span = l.since(start)
	if t.text == "" {
		t.text = l.src[start:l.pos]
	}
}

func (l *lexer) skipSpace() {
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case c == ' ' || c == '\t' || c == '\f' || c == '\v':
			l.pos++
		case c == '\n' || c == '\r':
			l.step()
		case c == '/' && l.byteAt(l.pos+1) == '/':
			l.skipLine()
		case c == '/' && l.byteAt(l.pos+1) == '*':
			l.skipComment()
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.src[l.pos:])
			if !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) { // Cf has the marks of no width
				return
			}
			l.pos += size
		default:
			return
		}
	}
}

// step passes one byte, counting lines.
func (l *lexer) step() {
	if c := l.src[l.pos]; c == '\n' || c == '\r' && l.byteAt(l.pos+1) != '\n' {
		l.line++
	}
	l.pos++
}

func (l *lexer) skipTo(end int) {
	for l.pos < end {
		l.step()
	}
}

func (l *lexer) skipLine() { l.pos += len(FirstLine(l.src[l.pos:])) }

func (l *lexer) skipComment() {
	length := strings.Index(l.src[l.pos+2:], "*/")
	if length < 0 {
		l.report.Errorf(Span{int32(l.pos), int32(l.pos + 2)}, "this comment is never closed: end it with '*/'")
		l.skipTo(len(l.src))
		return
	}
	l.skipTo(l.pos + length + len("/**/"))
}

func (l *lexer) skipWord() {
	for l.pos < len(l.src) {
		if c := l.src[l.pos]; isLetter(c) || isDigit(c) {
			l.pos++
			continue
		} else if c < utf8.RuneSelf {
			return
		}
		r, size := utf8.DecodeRuneInString(l.src[l.pos:])
		if !startsName(r) && !unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd) && (r < '₀' || r > '₉') {
			return
		}
		l.pos += size
	}
}

func startsName(r rune) bool { return unicode.IsLetter(r) || unicode.Is(unicode.Nl, r) }

func (l *lexer) skipDigits() {
	for isDigit(l.byteAt(l.pos)) || l.byteAt(l.pos) == '_' && isDigit(l.byteAt(l.pos+1)) {
		l.pos++
	}
}

func (l *lexer) number(t *token) {
	start := l.pos
	t.kind, t.literal = literal, Integer
	if base := l.byteAt(start+1) | 0x20; l.src[start] == '0' && (base == 'x' || base == 'b' || base == 'o') {
		l.skipWord()
		return
	}
	l.skipDigits()
	if l.byteAt(l.pos) == '.' && l.byteAt(l.pos+1) != '.' {
		l.pos++
		l.skipDigits()
		t.literal = Real
	}
	if l.byteAt(l.pos)|0x20 == 'e' {
		digits := l.pos + 1
		if sign := l.byteAt(digits); sign == '+' || sign == '-' {
			digits++
		}
		if isDigit(l.byteAt(digits)) {
			l.pos, t.literal = digits, Real
			l.skipDigits()
		}
	}
	l.unit(t, start)
}

// unit reads what may follow a number: "im", or a unit of time.
func (l *lexer) unit(t *token, start int) {
	end := l.pos
	for l.byteAt(l.pos) == ' ' || l.byteAt(l.pos) == '\t' {
		l.pos++
	}
	from := l.pos
	l.skipWord()
	switch suffix := l.src[from:l.pos]; suffix {
	case "im":
		t.literal, t.text = Imaginary, l.src[start:end]
	case "dt", "ns", "us", "µs", "μs", "ms", "s":
		t.literal, t.text = Time, l.src[start:end]+suffix
	default:
		if suffix == "" || from > end {
			l.pos = end
			return
		}
		t.kind = invalid
		number, suffix := Clip(l.src[start:end]), Clip(suffix)
		l.report.Errorf(l.since(start), "'%s%s' is not a number or a name; for a product write %[1]s*%[2]s", number, suffix)
	}
}

// quotation reads the rest of a string, which any of closers ends.
func (l *lexer) quotation(t *token, start int, closers string) {
	length := strings.IndexAny(l.src[l.pos:], closers+"\r\n")
	if length < 0 || l.src[l.pos+length] < ' ' {
		l.skipLine()
		t.kind = invalid
		l.report.Errorf(l.since(start), "this string is not closed on its line: add the closing quote")
		return
	}
	t.kind, t.text = quoted, `"`+l.src[l.pos:l.pos+length]+`"`
	_, size := utf8.DecodeRuneInString(l.src[l.pos+length:])
	l.pos += length + size
}

func (l *lexer) punctuation(t *token) {
	start := l.pos
	c, next := l.src[start], l.byteAt(start+1)
	t.kind = symbol
	l.pos++
	switch c {
	case '(', ')', '[', ']', '{', '}', ',', ';', ':', '@', '.', '#':
	case '+', '-', '*', '/', '%', '&', '|', '^', '<', '>', '=', '!', '~':
		if next == c && strings.IndexByte("+*&|<>", c) >= 0 || c == '-' && next == '>' {
			l.pos++
		}
		if l.byteAt(l.pos) == '=' {
			l.pos++
		}
	default:
		l.stray(t, start, rune(c))
	}
}
