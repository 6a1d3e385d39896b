package tutor

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"regexp"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// An algorithm is graded against oracles that its author has not seen. The
// compiler expands the answer's own `gate oracle`, so its body is first
// exchanged for marks: phase gates of odd angles, one on each operand and one
// to close. Each run of marks then becomes a query, which a trial fills in.

const firstMark, markStep = 0.731592653, 0.001

// The gates that stand for a call of the oracle, and of its inverse.
var query, inverseQuery = &circuit.Gate{Name: "oracle"}, &circuit.Gate{Name: "inv @ oracle"}

var (
	comment          = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)
	oracleDefinition = regexp.MustCompile(`\bgate\s+oracle\b\s*(?:\(\s*\))?([^{]*)\{`)
)

func isQuery(op *circuit.Op) bool { return op.Gate == query || op.Gate == inverseQuery }

// compileWithQueries compiles an answer with a query for each call of its oracle.
// If it cannot, it returns nil and the reason.
func (s *spec) compileWithQueries(ctx context.Context, source string) (*circuit.Circuit, mistake) {
	keep := mistake{"oracle_missing", fmt.Sprintf("To be checked, keep the starter's definition, `gate oracle %s { … }`, and call it: "+
		"the checker puts its own oracles there.", strings.Join(s.operands, ", "))}
	source = comment.ReplaceAllStringFunc(source, lineBreaks)
	at := oracleDefinition.FindStringSubmatchIndex(source)
	if at == nil {
		return nil, keep
	}
	names := words(source[at[2]:at[3]])
	if len(names) != len(s.operands) {
		return nil, keep
	}
	var marks strings.Builder
	for i, name := range append(names, names[0]) {
		fmt.Fprintf(&marks, "U(0, 0, %v) %s; ", firstMark+markStep*float64(i), name)
	}
	end := at[1] + closingBrace(source[at[1]:])
	marked := source[:at[1]] + marks.String() + lineBreaks(source[at[1]:end]) + source[end:]
	c, diagnostics := qasm.CompileContext(ctx, marked, answerOptions)
	switch {
	case c != nil:
		return withOps(c, rewrite(c.Ops, s.joinMarks)), mistake{}
	case firstError(diagnostics).Code == tooManyOperations:
		return nil, tooLarge(fmt.Sprint("over ", maxOperations))
	}
	return nil, keep
}

// lineBreaks blanks text out, leaving later lines their numbers.
func lineBreaks(text string) string { return " " + strings.Repeat("\n", strings.Count(text, "\n")) }

func closingBrace(text string) int {
	depth := 1
	for i, r := range text {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

func (s *spec) joinMarks(ops []circuit.Op) []circuit.Op {
	var joined []circuit.Op
	for n := len(s.operands) + 1; len(ops) > 0; {
		if len(ops) >= n {
			call, ok := asQuery(ops[:n])
			if ok {
				joined, ops = append(joined, call), ops[n:]
				continue
			}
		}
		joined, ops = append(joined, ops[0]), ops[1:]
	}
	return joined
}

// asQuery reads a run of marks. An inverse has them backwards and negated.
func asQuery(run []circuit.Op) (call circuit.Op, ok bool) {
	call, sign := run[0], 1.0
	call.Gate, call.Params, call.Qubits = query, nil, nil
	if phaseAngle(&run[0]) < 0 {
		run, call.Gate, sign = slices.Clone(run), inverseQuery, -1
		slices.Reverse(run)
	}
	for i, op := range run {
		if math.Abs(sign*phaseAngle(&op)-firstMark-markStep*float64(i)) > 1e-12 || !sameControls(&op, &call) {
			return call, false
		}
		if i < len(run)-1 {
			if slices.Contains(call.Qubits, op.Qubits[0]) {
				return call, false
			}
			call.Qubits = append(call.Qubits, op.Qubits[0])
		}
	}
	return call, true
}

// phaseAngle returns the phase that a one-qubit gate leaves on |1⟩, else 0.
func phaseAngle(op *circuit.Op) float64 {
	if op.Kind != circuit.Apply || len(op.Qubits) != 1 {
		return 0
	}
	return cmplx.Phase(op.Gate.Matrix(op.Params)[3])
}

// withOracle fills in c's queries.
func withOracle(c *circuit.Circuit, m circuit.Matrix) *circuit.Circuit {
	if m == nil {
		return c
	}
	size := 1 << (vector(m).qubits() / 2)
	inverse := make(circuit.Matrix, len(m))
	for i, entry := range m {
		inverse[i%size*size+i/size] = cmplx.Conj(entry)
	}
	gates := map[*circuit.Gate]*circuit.Gate{query: circuit.Unitary(query.Name, m), inverseQuery: circuit.Unitary(inverseQuery.Name, inverse)}
	return withOps(c, rewrite(c.Ops, func(ops []circuit.Op) []circuit.Op {
		for i := range ops {
			if isQuery(&ops[i]) {
				ops[i].Gate = gates[ops[i].Gate]
			}
		}
		return ops
	}))
}
