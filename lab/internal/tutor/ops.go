package tutor

import (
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
	for _, i := range stateOps(c) {
		ops = append(ops, c.Ops[i])
	}
	return withOps(c, ops)
}

// stateOps lists the indices of the operations that withoutFinalMeasurements keeps.
func stateOps(c *circuit.Circuit) (kept []int) {
	// A barrier takes the place of the arithmetic, which would count as a use of the bits.
	ops, copied := c.Ops, false
	for i, op := range slices.Backward(c.Ops) {
		if op.Kind <= circuit.Noise || op.Block == nil {
			continue
		}
		if op.HasOperands() || ends(op) {
			break
		}
		if !copied {
			ops, copied = slices.Clone(ops), true
		}
		ops[i] = circuit.Op{Kind: circuit.Barrier}
	}
	finals := withOps(c, ops).FinalMeasurements()
	for i := range ops {
		if len(finals) > 0 && finals[0] == i {
			finals = finals[1:]
		} else if ops[i].Kind != circuit.Barrier {
			kept = append(kept, i)
		}
	}
	return kept
}

// ends reports whether op may end the shot.
func ends(op circuit.Op) bool { return has(&circuit.Circuit{Ops: []circuit.Op{op}}, circuit.End) }

// countOps includes the operations in blocks.
func countOps(c *circuit.Circuit) (n int) {
	c.Walk(func(*circuit.Op) { n++ })
	return n
}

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

// operands lists an operation's qubits as OpenQASM does, controls first.
func operands(op *circuit.Op) []int {
	ones, zeros := op.ControlQubits()
	return slices.Concat(ones, zeros, op.Qubits)
}

func sameControls(a, b *circuit.Op) bool {
	onesA, zerosA := a.ControlQubits()
	onesB, zerosB := b.ControlQubits()
	return slices.Equal(onesA, onesB) && slices.Equal(zerosA, zerosB)
}

// gateName writes a gate with its modifiers and angles.
func gateName(op *circuit.Op) string {
	ones, zeros := op.ControlQubits()
	name := strings.Repeat("ctrl @ ", len(ones)) + strings.Repeat("negctrl @ ", len(zeros)) + op.Gate.Name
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
	const maxName = 32
	names := make([]string, len(qubits))
	for i, q := range qubits {
		names[i] = c.QubitName(q)
		letters := []rune(names[i])
		if len(letters) > maxName {
			names[i] = "…" + string(letters[len(letters)-maxName:])
		}
	}
	return names
}
