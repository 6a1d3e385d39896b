package syntax

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// The codes of errors.
const (
	InvalidCircuit  = "INVALID_CIRCUIT"
	TooManyOps      = "TOO_MANY_OPERATIONS"
	InvalidGate     = "INVALID_GATE"
	QubitOutOfRange = "QUBIT_OUT_OF_RANGE"
)

// The codes of warnings.
const (
	MissingInclude  = "MISSING_INCLUDE"
	NotPortable     = "NOT_PORTABLE"
	NoMeasurement   = "NO_MEASUREMENT"
	IntegerDivision = "INTEGER_DIVISION"
	Suspicious      = "SUSPICIOUS"
	Ignored         = "IGNORED"
	Ambiguous       = "AMBIGUOUS"
)

// MaxProblems is the most errors, and the most warnings, that a report keeps.
const MaxProblems = 100

// A Problem is an error or a warning.
type Problem struct {
	Span
	Code, Message string
}

// A Report collects problems, at most one error and one warning for each place.
type Report struct {
	*Source
	Errors, Warnings []Problem
	reported         map[string]bool
}

// Errorf adds an error with the general code.
func (r *Report) Errorf(at Span, format string, args ...any) {
	r.CodedErrorf(at, InvalidCircuit, format, args...)
}

// CodedErrorf adds an error.
func (r *Report) CodedErrorf(at Span, code, format string, args ...any) {
	r.Errors = add(r.Errors, at, code, format, args)
}

// Warnf adds a warning.
func (r *Report) Warnf(at Span, code, format string, args ...any) {
	r.Warnings = add(r.Warnings, at, code, format, args)
}

// First reports whether this is the first time that a topic comes up, for
// problems that are worth one mention in a program.
func (r *Report) First(topic string) bool {
	if r.reported[topic] {
		return false
	}
	if r.reported == nil {
		r.reported = map[string]bool{}
	}
	r.reported[topic] = true
	return true
}

// Full reports whether the limit on errors is reached.
func (r *Report) Full() bool { return len(r.Errors) >= MaxProblems }

func add(problems []Problem, at Span, code, format string, args []any) []Problem {
	if len(problems) >= MaxProblems || slices.ContainsFunc(problems, func(f Problem) bool { return f.Start == at.Start }) {
		return problems
	}
	return append(problems, Problem{at, code, fmt.Sprintf(format, args...)})
}

// Quote returns the source at a span, short enough for a message.
func (r *Report) Quote(at Span) string { return Clip(r.Text[at.Start:at.End]) }

// Clip shortens a program's text for a message.
func Clip(text string) string {
	end := 60
	if len(text) <= end {
		return text
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
