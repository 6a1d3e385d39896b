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
)

// MaxFaults is the most errors, and the most warnings, that a report keeps.
const MaxFaults = 100

// A Fault is an error or a warning.
type Fault struct {
	Span
	Code, Message string
}

// A Report collects faults, at most one error and one warning for each place.
type Report struct {
	*Source
	Errors, Warnings []Fault
	said             map[string]bool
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
// faults that are worth one mention in a program.
func (r *Report) First(topic string) bool {
	if r.said[topic] {
		return false
	}
	if r.said == nil {
		r.said = map[string]bool{}
	}
	r.said[topic] = true
	return true
}

// Full reports whether there is no room for more errors.
func (r *Report) Full() bool { return len(r.Errors) >= MaxFaults }

func add(faults []Fault, at Span, code, format string, args []any) []Fault {
	if len(faults) >= MaxFaults || slices.ContainsFunc(faults, func(f Fault) bool { return f.Start == at.Start }) {
		return faults
	}
	return append(faults, Fault{at, code, fmt.Sprintf(format, args...)})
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
