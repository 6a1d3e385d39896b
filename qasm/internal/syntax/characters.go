package syntax

import (
	"strings"
	"unicode/utf8"
)

const curlyQuotes = "“”„‘’"

// lookalikes are what word processors and keyboards put in place of symbols.
var lookalikes = map[rune]struct{ name, text string }{
	'−': {"the Unicode minus", "-"}, '–': {"the en dash", "-"}, '‐': {"the Unicode hyphen", "-"},
	'‑': {"the non-breaking hyphen", "-"}, '×': {"the multiplication sign", "*"}, '·': {"the middle dot", "*"},
	'÷': {"the division sign", "/"}, '→': {"the arrow", "->"}, '；': {"the full-width semicolon", ";"},
	'，': {"the full-width comma", ","}, '（': {"the full-width parenthesis", "("},
	'）': {"the full-width parenthesis", ")"}, '\u037e': {"the Greek question mark", ";"},
}

// beyondASCII reads a token whose first character is not ASCII.
func (l *lexer) beyondASCII(t *token) {
	start := l.pos
	r, size := utf8.DecodeRuneInString(l.src[start:])
	l.pos += size
	like, known := lookalikes[r]
	switch {
	case startsName(r):
		t.kind = word
		l.skipWord()
	case strings.ContainsRune(curlyQuotes, r):
		if l.report.First("curly quotes") {
			l.report.Warnf(l.since(start), NotPortable, `curly quotes (%c, %U) are read as straight ones; other tools need "`, r, r)
		}
		l.quotation(t, start, curlyQuotes+`"'`)
	case known:
		if l.report.First(like.name) {
			l.report.Warnf(l.since(start), NotPortable, "%s (%c, %U) is read as '%s', which other tools need", like.name, r, r, like.text)
		}
		t.kind, t.text = symbol, like.text
		if like.text == "-" && l.byteAt(l.pos) == '>' {
			l.pos++
			t.text = "->"
		}
	default:
		l.stray(t, start, r)
	}
}

// stray reports a character that has no place in a program.
func (l *lexer) stray(t *token, start int, r rune) {
	t.kind = invalid
	switch at := l.since(start); r {
	case utf8.RuneError, 0:
		l.report.Errorf(at, "the program is not readable text here (%U): save it as UTF-8", r)
	case '$':
		l.report.Errorf(at, "'$' starts a physical qubit and needs its number, as in $0")
	case '?':
		l.report.Errorf(at, "OpenQASM has no '?' operator: use if and else")
	default:
		l.report.Errorf(at, "unexpected character %q (%U)", r, r)
	}
}
