package qasm

import (
	"regexp"
	"strings"

	"github.com/qlab/qlab/qasm/internal/compile"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// foreignTexts recognise what is pasted in place of a program. Each pattern's
// group is the part to point at.
var foreignTexts = []struct {
	pattern *regexp.Regexp
	message string
}{
	{
		regexp.MustCompile(`(?m)^[ \t]*(from [\w.]+ import\b|import (?:qiskit|cirq|pennylane|numpy|math|braket|pytket)\b|\w+ *= *(?:[\w.]+\.)?(?:Quantum)?Circuit\(|\w+ *= *f?(?:"{3}|'{3})|\w+\.(?:h|x|cx|cnot|measure|measure_all|append)\()`),
		"this is Python, not OpenQASM: export the circuit, as with qiskit.qasm3.dumps(circuit), or write it as " + sample,
	},
	{
		regexp.MustCompile(`(?m)^[ \t]*(namespace [\w.]+ *\{|operation \w+ *\(|use \w+ *= *Qubit)`),
		"this is Q#, not OpenQASM: write the circuit as " + sample,
	},
	{
		regexp.MustCompile(`\A[^\n]*?;(\\n|\\r\\n)`),
		`the program has a backslash and an n where a line should end, so it was escaped twice: send real line breaks`,
	},
	{
		regexp.MustCompile(`\A\s*(\{\s*")`),
		"this is JSON, not OpenQASM: a circuit object goes to quantum_simulate, and a program looks like " + sample,
	},
	{
		regexp.MustCompile(`\A\s*([^\s;]+\.qasm[23]?)\s*\z`),
		"this is the name of a file, and a tool never reads files: give the program's text",
	},
}

const sample = `OPENQASM 3.0; include "stdgates.inc"; qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; c = measure q;`

var fence = regexp.MustCompile("(?m)^[ \t]*(```|~~~)[\\w+ -]*|```")

// explainForeign finds the one cause behind the errors of a text that is not
// plain OpenQASM. It returns nil if there is none.
func explainForeign(source *syntax.Source, how compile.Options) *syntax.Report {
	const searched = 1 << 16
	report, head := &syntax.Report{Source: source}, source.Text[:min(len(source.Text), searched)]
	if syntax.Blank(source.Text) {
		report.Errorf(syntax.Span{}, "the program is empty; one looks like %s", sample)
		return report
	}
	code := syntax.WithoutComments(head)
	for _, foreign := range foreignTexts {
		if found := foreign.pattern.FindStringSubmatchIndex(code); found != nil {
			report.Errorf(syntax.Span{Start: int32(found[2]), End: int32(found[3])}, "%s", foreign.message)
			return report
		}
	}
	opening := fence.FindStringIndex(code)
	if opening == nil {
		return nil
	}
	_, report = compile.Program(&syntax.Source{Text: insideFences(source.Text, opening)}, how)
	report.Errors = append(report.Errors, syntax.Problem{
		Span: syntax.Span{Start: int32(opening[0]), End: int32(opening[1])}, Code: syntax.InvalidCircuit,
		Message: "this is a Markdown code fence: remove the ``` lines and any text outside them, and send only the program",
	})
	return report
}

// insideFences blanks all but the fenced code, which keeps its offsets.
func insideFences(text string, opening []int) string {
	code := text[opening[1]:]
	if end := strings.Index(code, "```"); end >= 0 {
		code = code[:end]
	} else if end := strings.Index(code, "~~~"); end >= 0 {
		code = code[:end]
	} else if strings.TrimSpace(code) == "" {
		return text[:opening[0]] // only the closing fence was pasted
	}
	return strings.Repeat(" ", opening[1]) + code
}
