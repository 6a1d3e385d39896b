package tutor

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

var (
	answerOptions = qasm.Options{MaxQubits: maxAnswerQubits, MaxOperations: 100 * maxOperations, MaxMemory: 128 << 20}
	// An answer that matches is a whole program. A subroutine's qubit parameter does not match.
	wholeProgram = regexp.MustCompile(`\b(OPENQASM|include|import)\b|(^|[;}])\s*(qubit|qreg)\b|\$\d`)
	// declaresC finds the register that a starter declares for the outcome.
	declaresC = regexp.MustCompile(`\bbit\s*(\[[^\]]*\]\s*|\s)c\b\s*;?|\bcreg\s+c\b`)
)

// Compile compiles an answer, which is a whole program or only the lines for the
// starter's gap. It also returns the whole program. The diagnostics are placed in
// the answer as it was written.
func (e *Exercise) Compile(ctx context.Context, source string) (c *circuit.Circuit, whole string, diagnostics []qasm.Diagnostic) {
	source = strings.TrimPrefix(source, "\ufeff")
	before, after := e.surroundings(source)
	whole = before + source + after
	c, diagnostics = qasm.CompileContext(ctx, whole, answerOptions)
	diagnostics = relevant(diagnostics)
	for i := range diagnostics {
		d := &diagnostics[i]
		if d.Line == 1 {
			d.Column = max(d.Column-utf8.RuneCountInString(before), 1)
		}
		d.Line = min(d.Line, strings.Count(source, "\n")+1)
	}
	return c, whole, diagnostics
}

// surroundings returns the parts of the starter that a short answer lacks. What goes
// before it shares its first line, so that feedback numbers the lines as the learner does.
func (e *Exercise) surroundings(source string) (before, after string) {
	code := comment.ReplaceAllString(source, " ")
	if wholeProgram.MatchString(code) {
		return "", ""
	}
	before, after, _ = strings.Cut(e.program(answer{source: gap}), gap)
	before = comment.ReplaceAllString(before, " ")
	if declaresC.MatchString(code) {
		before = declaresC.ReplaceAllString(before, "")
	}
	return strings.Join(strings.Fields(before), " ") + " ", after
}

// relevant keeps the first diagnostics, without the warning that a program does not
// measure: most answers have no need to, and the check tells those that do.
func relevant(diagnostics []qasm.Diagnostic) []qasm.Diagnostic {
	const maxDiagnostics = 10
	kept := slices.DeleteFunc(slices.Clone(diagnostics), func(d qasm.Diagnostic) bool {
		return d.Code == "NO_MEASUREMENT"
	})
	slices.SortStableFunc(kept, func(a, b qasm.Diagnostic) int { return strings.Compare(a.Severity, b.Severity) }) // errors first
	return kept[:min(len(kept), maxDiagnostics)]
}
