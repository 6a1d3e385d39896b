package qasm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/sim/circuit"
)

func gateMarks(op *circuit.Op) map[int]string {
	g := op.Gate
	controls, targets := op.Qubits[:g.Controls], op.Qubits[g.Controls:]
	label := gateLabel(g, op.Params)
	marks := numbered(targets, label)
	ones, zeros := op.ControlQubits()
	for _, q := range slices.Concat(controls, ones) {
		marks[q] = "●"
	}
	for _, q := range zeros {
		marks[q] = "○"
	}
	switch controlled := len(marks) > len(targets); {
	case label == "SWAP":
		marks[targets[0]], marks[targets[1]] = "×", "×"
	case controlled && label == "X":
		marks[targets[0]] = "⊕"
	case controlled && len(targets) == 0:
		marks[slices.Max(operands(op))] += label
	}
	return marks
}

// numbered labels a gate's targets, with their order if there are several.
func numbered(qubits []int, label string) map[int]string {
	marks := map[int]string{}
	for i, q := range qubits {
		marks[q] = label
		if len(qubits) > 1 {
			marks[q] += ":" + strconv.Itoa(i)
		}
	}
	return marks
}

// gateLabel names what a gate does to its targets.
func gateLabel(g *circuit.Gate, params []float64) string {
	if g.Base != nil {
		modifier := strings.TrimSuffix(g.Name, " @ "+g.Base.Name)
		if modifier == "inv" {
			return shorten(gateLabel(g.Base, params) + "†")
		}
		return shorten(gateLabel(g.Base, params) + "^" + strings.Trim(modifier, "pow()"))
	}
	label := g.Name
	if g.Body == nil && circuit.Lookup(label) != nil {
		if g.Controls > 0 && label[0] == 'c' {
			label = strings.TrimLeft(label, "c34")
		}
		label = strings.Replace(strings.ToUpper(label), "DG", "†", 1)
	}
	if len(params) > 0 {
		label += "(" + strings.ReplaceAll(expand.Join(params, briefAngle), " ", "") + ")"
	}
	return shorten(label)
}

func briefAngle(x float64) string {
	if text, ok := multipleOfPi(x, "π", "", 1e-12); ok {
		return text
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxLabel {
		text = string(runes[:maxLabel-1]) + "…"
	}
	return printable(text)
}
