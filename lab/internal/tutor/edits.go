package tutor

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
)

// An edit yields changes of a program's text, each with the mistake that it would
// undo. Unlike a fix, one edit reaches every round of a loop and every call of a gate.
// The text has no comments.
type edit func(code string) iter.Seq2[mistake, string]

const operandPattern = `\$?[\pL\pN_]+(?:\s*\[[^\]]*\])?`

var (
	operand = regexp.MustCompile(operandPattern)
	// gateCall has three groups: the modifiers, the gate's name and its operands.
	gateCall = regexp.MustCompile(`((?:\b(?:inv|pow|ctrl|negctrl)\b[^@;{}]*@\s*)*)([\pL_][\pL\pN_]*)(?:\s*\([^;{}]*\)\s*|\s+)(` +
		operandPattern + `(?:\s*,\s*` + operandPattern + `)*)\s*;`)
)

// A call is a statement that applies a gate, with its offsets in the text.
type call struct {
	start, operandsStart, operandsEnd int
	line                              int
	name                              string
	controlled                        bool
}

// gateCalls finds the calls of a program. A statement that only looks like one does no
// harm, since its edits do not compile.
func gateCalls(code string) (calls []call) {
	for _, at := range gateCall.FindAllStringSubmatchIndex(code, -1) {
		name := code[at[4]:at[5]]
		gate := circuit.Lookup(name)
		calls = append(calls, call{
			start: at[0], operandsStart: at[6], operandsEnd: at[7], line: 1 + strings.Count(code[:at[4]], "\n"), name: name,
			controlled: strings.Contains(code[at[2]:at[3]], "ctrl") || gate != nil && gate.Controls > 0,
		})
	}
	return calls
}

// reorderings yields the program with the call's operands reversed, and with each two exchanged.
// With each it says whether the last operand has moved.
func (c call) reorderings(code string) iter.Seq2[string, bool] {
	operands := operand.FindAllString(code[c.operandsStart:c.operandsEnd], maxQubits+1)
	with := func(order []string) (string, bool) {
		return code[:c.operandsStart] + strings.Join(order, ", ") + code[c.operandsEnd:], order[len(order)-1] != operands[len(order)-1]
	}
	return func(yield func(string, bool) bool) {
		reversed := slices.Clone(operands)
		slices.Reverse(reversed)
		if len(operands) > maxQubits || len(operands) > 3 && !yield(with(reversed)) {
			return
		}
		for i := range operands {
			for j := range i {
				order := slices.Clone(operands)
				order[i], order[j] = order[j], order[i]
				if !yield(with(order)) {
					return
				}
			}
		}
	}
}

// editOperands makes the reorderings that give a controlled gate another target, or all the others.
func editOperands(ofTargets bool) edit {
	return func(code string) iter.Seq2[mistake, string] {
		return func(yield func(mistake, string) bool) {
			for _, c := range gateCalls(code) {
				m := mistake{"operand_order", fmt.Sprintf("The qubits of `%.40s` on line %d are in the wrong order.", c.name, c.line)}
				if ofTargets {
					m = mistake{controlsSwapped.name, fmt.Sprintf(controlsSwapped.text, fmt.Sprint("on line ", c.line))}
				}
				for changed, movesLast := range c.reorderings(code) {
					if (c.controlled && movesLast) == ofTargets && !yield(m, changed) {
						return
					}
				}
			}
		}
	}
}

func editDirection(code string) iter.Seq2[mistake, string] {
	return func(yield func(mistake, string) bool) {
		for _, c := range gateCalls(code) {
			text := fmt.Sprintf("The `%.40s` on line %d goes the wrong way: its inverse is needed there.", c.name, c.line)
			if !yield(mistake{"wrong_direction", text}, code[:c.start]+" inv @ "+code[c.start:]) {
				return
			}
		}
	}
}

// editLineOrder exchanges each line with the next that is not blank.
func editLineOrder(code string) iter.Seq2[mistake, string] {
	return func(yield func(mistake, string) bool) {
		lines, previous := strings.Split(code, "\n"), -1
		for i, line := range lines {
			if strings.TrimSpace(line) == "" {
				continue
			}
			if previous >= 0 {
				changed := slices.Clone(lines)
				changed[previous], changed[i] = changed[i], changed[previous]
				text := fmt.Sprintf("Lines %d and %d are right, but in the wrong order.", previous+1, i+1)
				if !yield(mistake{"gate_order", text}, strings.Join(changed, "\n")) {
					return
				}
			}
			previous = i
		}
	}
}
