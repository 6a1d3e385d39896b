package syntax

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

var (
	// StatementWords are the keywords that start a statement.
	StatementWords = strings.Fields(`OPENQASM include qubit qreg creg bit measure reset barrier gate opaque
		if for while switch break continue return end def let const input output delay box
		bool int uint float angle complex array duration stretch ctrl negctrl inv pow`)

	version2Words = strings.Fields("OPENQASM include qreg creg measure reset barrier gate opaque if")
	innerWords    = strings.Fields(`else in case default true false readonly mutable void im durationof
		extern cal defcal defcalgrammar pragma`)
)

// Reserved reports whether a word is a keyword of OpenQASM 3.
func Reserved(name string) bool {
	return name != "opaque" && slices.Contains(StatementWords, name) || slices.Contains(innerWords, name)
}

func isType(name string) bool {
	switch name {
	case "qubit", "bit", "bool", "int", "uint", "float", "angle", "complex", "array", "duration", "stretch":
		return true
	}
	return false
}

// Words yields the names and keywords in a piece of a program.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		l := newLexer(&Report{Source: &Source{Text: text}})
		var t token
		for l.scan(&t); t.kind != endOfFile; l.scan(&t) {
			if t.kind == word && !yield(t.text) {
				return
			}
		}
	}
}

// Includes finds a program's include statements without parsing the rest.
func Includes(text string) []Include {
	var found []Include
	l := newLexer(&Report{Source: &Source{Text: text}})
	var keyword, path, t token
	last := int32(strings.LastIndex(text, "include"))
	for l.scan(&t); t.kind != endOfFile && keyword.Start <= last; l.scan(&t) {
		if keyword.text == "include" && path.kind == quoted && t.text == ";" {
			found = append(found, Include{Node{Span: keyword.To(t.Span), Line: t.line}, path.unquoted()})
		}
		keyword, path = path, t
	}
	return found
}

func (t token) unquoted() string { return t.text[1 : len(t.text)-1] }

// Blank reports whether a text has nothing but space and comments.
func Blank(text string) bool {
	l := newLexer(&Report{Source: &Source{Text: text}})
	l.skipSpace()
	return l.pos == len(text) && len(l.report.Errors) == 0
}

var comment = regexp.MustCompile(`(?s)//[^\r\n]*|/\*.*?\*/`)

// WithoutComments puts spaces in place of a text's comments.
func WithoutComments(text string) string {
	return comment.ReplaceAllStringFunc(text, func(c string) string { return strings.Repeat(" ", len(c)) })
}
