package qasm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/qlab/qlab/qasm/internal/syntax"
)

// A Diagnostic is an error or a warning about a place in a program.
type Diagnostic struct {
	// File names the included file that holds the place. It is empty for the
	// program itself.
	File string `json:"file,omitempty"`
	// Line and Column count from 1. Column and Length count characters.
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Length  int    `json:"length"`
	Message string `json:"message"`
	// Severity is "error" or "warning".
	Severity string `json:"severity"`
	// Code names the kind of fault, such as INVALID_GATE or QUBIT_OUT_OF_RANGE.
	Code string `json:"code"`
}

func diagnostics(source *syntax.Source, report *syntax.Report) []Diagnostic {
	problems := slices.Concat(report.Errors, report.Warnings)
	order := make([]int, len(problems))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(problems[i].Start, problems[j].Start) })
	var list []Diagnostic
	for _, i := range order {
		f := problems[i]
		at := source.Position(f.Span)
		d := Diagnostic{File: at.File, Line: at.Line, Column: at.Column, Message: printable(f.Message), Severity: "error", Code: f.Code}
		d.Length = max(1, utf8.RuneCountInString(syntax.FirstLine(source.Text[f.Start:f.End])))
		if i >= len(report.Errors) {
			d.Severity = "warning"
		} else if i == syntax.MaxProblems-1 {
			d.Message += fmt.Sprintf(" (checking stopped at the limit of %d errors)", syntax.MaxProblems)
		}
		list = append(list, d)
	}
	return list
}

// Render formats d for a terminal: its place and message, then the source line
// with carets under the fault. The text has no final newline.
func (d Diagnostic) Render(name, source string) string {
	head := printable(fmt.Sprintf("%s:%d:%d: %s: %s", cmp.Or(d.File, name), d.Line, d.Column, d.Severity, d.Message))
	text, found := newSource(source).Line(syntax.Position{File: d.File, Line: d.Line, Column: d.Column})
	if !found {
		return head
	}
	before, fault, after := excerpt([]rune(text), d.Column-1, d.Length)
	number := strconv.Itoa(d.Line)
	return fmt.Sprintf("%s\n %s | %s\n %s | %s%s", head, number, strings.TrimRight(before+fault+after, " "),
		strings.Repeat(" ", len(number)), strings.Repeat(" ", columns(before)), strings.Repeat("^", max(columns(fault), 1)))
}

// excerpt splits a line around a fault, and cuts a long one down to what is near.
func excerpt(line []rune, start, length int) (before, fault, after string) {
	const context = 60
	start = min(max(start, 0), len(line))
	end := min(start+min(max(length, 0), context), len(line))
	before, after = string(line[max(start-context, 0):start]), string(line[end:min(end+context, len(line))])
	if start > context {
		before = "…" + before
	}
	if end+context < len(line) {
		after += "…"
	}
	return printable(before), printable(string(line[start:end])), printable(after)
}

// printable replaces the characters that would control a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return utf8.RuneError
		}
		return r
	}, text)
}

// columns measures text as a terminal shows it.
func columns(text string) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case r < utf8.RuneSelf:
			n++
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.In(r, unicode.Mn, unicode.Cf):
			n++
		}
	}
	return n
}
