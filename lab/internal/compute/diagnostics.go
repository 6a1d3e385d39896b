package compute

import (
	"fmt"
	"slices"

	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
)

// Invalid is the refusal of a circuit that did not compile.
func Invalid(diagnostics []qasm.Diagnostic) *Refusal {
	errs := slices.DeleteFunc(slices.Clone(diagnostics), func(d qasm.Diagnostic) bool { return d.Severity != "error" })
	refusal := &Refusal{Code: "INVALID_CIRCUIT", Message: locate(errs[0]), Diagnostics: diagnostics}
	if code := errs[0].Code; code == "QUBIT_OUT_OF_RANGE" || code == "INVALID_GATE" {
		refusal.Code = code
	}
	if len(errs) > 1 {
		refusal.Message += fmt.Sprintf(" (and %s)", wording.Count(len(errs)-1, "more error"))
	}
	return refusal
}

func locate(d qasm.Diagnostic) string {
	if d.File != "" {
		return fmt.Sprintf("%s, line %d, column %d: %s", d.File, d.Line, d.Column, d.Message)
	}
	return fmt.Sprintf("line %d, column %d: %s", d.Line, d.Column, d.Message)
}

func badArgument(format string, args ...any) error {
	return &Refusal{Code: "INVALID_ARGUMENT", Message: fmt.Sprintf(format, args...)}
}
