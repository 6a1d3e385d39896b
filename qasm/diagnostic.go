package qasm

import (
	"fmt"
	"strings"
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

// Render formats d for a terminal: its place and message, then the source line
// with carets under the fault. The text has no final newline.
func (d Diagnostic) Render(name, source string) string {
	head := fmt.Sprintf("%s:%d:%d: %s: %s", name, d.Line, d.Column, d.Severity, d.Message)
	lines := strings.Split(source, "\n")
	if d.Line < 1 || d.Line > len(lines) {
		return head
	}
	return head + "\n  " + lines[d.Line-1] + "\n  " + strings.Repeat(" ", max(d.Column-1, 0)) + strings.Repeat("^", max(d.Length, 1))
}
