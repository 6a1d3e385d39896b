package tutor

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

func firstError(diagnostics []qasm.Diagnostic) qasm.Diagnostic {
	return diagnostics[slices.IndexFunc(diagnostics, func(d qasm.Diagnostic) bool { return d.Severity == "error" })]
}

// withOps returns a circuit like c that does something else.
func withOps(c *circuit.Circuit, ops []circuit.Op) *circuit.Circuit {
	changed := *c
	changed.Ops = ops
	return &changed
}

// rewrite passes each list of operations through change, those in blocks
// included. It hands change a copy.
func rewrite(ops []circuit.Op, change func([]circuit.Op) []circuit.Op) []circuit.Op {
	ops = slices.Clone(ops)
	for i, op := range ops {
		if op.Block != nil {
			inner := *op.Block
			inner.Body, inner.Else = rewrite(inner.Body, change), rewrite(inner.Else, change)
			ops[i].Block = &inner
		}
	}
	return change(ops)
}

// withoutFinalMeasurements returns the part of c that makes its state. It drops
// barriers, the measurements that nothing later depends on, and arithmetic on
// their results.
func withoutFinalMeasurements(c *circuit.Circuit) *circuit.Circuit {
	var ops []circuit.Op
	for _, i := range stateMakers(c) {
		ops = append(ops, c.Ops[i])
	}
	return withOps(c, ops)
}

// stateMakers lists the operations that withoutFinalMeasurements keeps.
func stateMakers(c *circuit.Circuit) (kept []int) {
	var readers []circuit.Op
	var busy uint64
	for i, op := range slices.Backward(c.Ops) {
		read := func(reader circuit.Op) bool { return reader.Uses(op.Bit) }
		switch {
		case op.Kind == circuit.Barrier:
		case op.Kind == circuit.Measure && busy&op.Touches() == 0 && !slices.ContainsFunc(readers, read):
		case op.Block != nil && readers == nil && op.Touches() == 0 && !ends(op):
		default:
			kept, busy = append(kept, i), busy|op.Touches()
			if op.Block != nil {
				readers = append(readers, op)
			}
		}
	}
	slices.Reverse(kept)
	return kept
}

// ends reports whether op may end the shot.
func ends(op circuit.Op) bool { return has(&circuit.Circuit{Ops: []circuit.Op{op}}, circuit.End) }

func has(c *circuit.Circuit, kind circuit.Kind) bool { return first(c, kind) != nil }

// first returns the first operation of a kind, or nil.
func first(c *circuit.Circuit, kind circuit.Kind) (found *circuit.Op) {
	c.Walk(func(op *circuit.Op) {
		if found == nil && op.Kind == kind {
			found = op
		}
	})
	return found
}

func qubitsOf(mask uint64) []int {
	var qubits []int
	for ; mask != 0; mask &= mask - 1 {
		qubits = append(qubits, bits.TrailingZeros64(mask))
	}
	return qubits
}

// operands lists an operation's qubits as OpenQASM does, controls first.
func operands(op *circuit.Op) []int {
	return slices.Concat(qubitsOf(op.Controls), qubitsOf(op.NegControls), op.Qubits)
}

// gateName writes a gate with its modifiers and angles.
func gateName(op *circuit.Op) string {
	name := strings.Repeat("ctrl @ ", bits.OnesCount64(op.Controls)) +
		strings.Repeat("negctrl @ ", bits.OnesCount64(op.NegControls)) + op.Gate.Name
	if len(op.Params) == 0 {
		return name
	}
	var angles []string
	for _, angle := range op.Params {
		angles = append(angles, angleText(angle))
	}
	return name + "(" + strings.Join(angles, ", ") + ")"
}

// qubitNames names qubits as the program does.
func qubitNames(c *circuit.Circuit, qubits []int) []string {
	const longestName = 32
	names := make([]string, len(qubits))
	for i, q := range qubits {
		names[i] = c.QubitName(q)
		if excess := []rune(names[i]); len(excess) > longestName {
			names[i] = "…" + string(excess[len(excess)-longestName:])
		}
	}
	return names
}
