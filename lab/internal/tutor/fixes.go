package tutor

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// A fix yields changes of a circuit, each with the mistake that it would undo. A
// mistake is named only when its change makes the answer pass, never on a guess.
type fix func(k *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op]

// A repair is a fix or an edit. It yields circuits, and nil for an edit that does not compile.
type repair func(ctx context.Context, k *check, a attempt) iter.Seq2[mistake, *circuit.Circuit]

// repairs are in the order of how well each explains a failure.
var repairs = []repair{
	byFix(fixTiming), byEdit(editOperands(true)), byFix(fixControls), byFix(fixBitOrder), byEdit(editOperands(false)),
	byFix(fixAngles), byEdit(editDirection), byFix(fixGateOrder), byEdit(editLineOrder), byFix(fixExtraGate), byFix(fixMissing),
}

func byFix(f fix) repair {
	return func(_ context.Context, k *check, a attempt) iter.Seq2[mistake, *circuit.Circuit] {
		return func(yield func(mistake, *circuit.Circuit) bool) {
			for m, ops := range f(k, a.whole) {
				if !yield(m, withOps(a.whole, ops)) {
					return
				}
			}
		}
	}
}

func byEdit(e edit) repair {
	const maxEditedBytes = 4096
	// An edit that compiles to far more than the answer did is no repair.
	options := qasm.Options{MaxQubits: maxQubits, MaxOperations: 10 * maxFixedOperations}
	return func(ctx context.Context, k *check, a attempt) iter.Seq2[mistake, *circuit.Circuit] {
		return func(yield func(mistake, *circuit.Circuit) bool) {
			code := comment.ReplaceAllStringFunc(a.source, lineBreaks)
			if len(code) > maxEditedBytes {
				return
			}
			for m, changed := range e(code) {
				c, _ := qasm.CompileContext(ctx, changed, options)
				if c != nil {
					c, _ = k.prepare(ctx, c, changed)
				}
				if c != nil && !k.fixable(k.newAttempt(c)) {
					c = nil
				}
				if !yield(m, c) {
					return
				}
			}
		}
	}
}

func measuredTooEarly(op *circuit.Op) mistake {
	return mistake{"measured_too_early", fmt.Sprintf("You measured too early: line %d collapses a superposition that later gates need. "+
		"With the measurements at the end, your circuit is right.", op.Line)}
}

func measuringLast(ops []circuit.Op) []circuit.Op {
	measures := func(op circuit.Op) bool { return op.Kind == circuit.Measure }
	return append(slices.DeleteFunc(slices.Clone(ops), measures),
		slices.DeleteFunc(slices.Clone(ops), func(op circuit.Op) bool { return !measures(op) })...)
}

func fixTiming(_ *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op] {
	return func(yield func(mistake, []circuit.Op) bool) {
		early := first(withoutFinalMeasurements(c), circuit.Measure)
		if early != nil && !has(c, circuit.If) {
			yield(measuredTooEarly(early), measuringLast(c.Ops))
		}
	}
}

// eachThenAll yields c with one gate changed, for each that change accepts,
// and then with all of those changed. The text takes where that was.
func eachThenAll(c *circuit.Circuit, s mistake, change func(*circuit.Op) bool, yield func(mistake, []circuit.Op) bool) bool {
	all, changed := slices.Clone(c.Ops), 0
	for i, op := range c.Ops {
		if op.Kind != circuit.Apply || !change(&op) {
			continue
		}
		one := slices.Clone(c.Ops)
		one[i], all[i] = op, op
		changed++
		if !yield(mistake{s.name, fmt.Sprintf(s.text, fmt.Sprint("on line ", op.Line))}, one) {
			return false
		}
	}
	return changed < 2 || yield(mistake{s.name, fmt.Sprintf(s.text, "throughout")}, all)
}

var controlsSwapped = mistake{"control_target_swapped",
	"Control and target are swapped %s. The controls come first, and the target, which changes, comes last."}

func fixControls(_ *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op] {
	return func(yield func(mistake, []circuit.Op) bool) {
		for control := range 2 {
			if !eachThenAll(c, controlsSwapped, func(op *circuit.Op) bool { return swapControl(op, control) }, yield) {
				return
			}
		}
	}
}

// swapControl exchanges a gate's last target with one of its controls.
func swapControl(op *circuit.Op, control int) bool {
	qubits := operands(op)
	if control >= len(qubits)-len(op.Qubits)+op.Gate.Controls || len(op.Qubits) == 0 {
		return false
	}
	order := firstQubits(maxQubits)
	a, b := qubits[control], qubits[len(qubits)-1]
	order[a], order[b] = b, a
	relabel(op, order)
	return true
}

// relabel moves an operation from each qubit q to order[q].
func relabel(op *circuit.Op, order []int) {
	*op = op.Renumber(func(q int) int { return order[q] })
}

func fixBitOrder(k *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op] {
	s := mistake{"reversed_bit_order",
		"The bit order is reversed. Qubit 0 and bit 0 are the rightmost digit, so |01⟩ has qubit 0 set and qubit 1 clear."}
	each := func(change func(*circuit.Op)) []circuit.Op {
		return rewrite(c.Ops, func(ops []circuit.Op) []circuit.Op {
			for i := range ops {
				change(&ops[i])
			}
			return ops
		})
	}
	return func(yield func(mistake, []circuit.Op) bool) {
		bits := k.outcomeWidth()
		if bits == c.NumBits && !yield(s, each(func(op *circuit.Op) { op.Bit = bits - 1 - op.Bit })) {
			return
		}
		// An oracle's target and ancillas stay where they are.
		for _, width := range slices.Compact([]int{k.qubits, len(k.inputs)}) {
			order, swapped := firstQubits(k.qubits), withOps(c, slices.Clip(withoutFinalMeasurements(c).Ops))
			slices.Reverse(order[:width])
			for q := range width / 2 {
				swapped.Add("swap", nil, q, order[q])
			}
			if !yield(s, each(func(op *circuit.Op) { relabel(op, order) })) || !yield(s, swapped.Ops) {
				return
			}
		}
	}
}

var angleMistakes = []struct {
	mistake
	factor float64
}{
	{mistake{"half_angle", "The angle %s is half what it should be. " +
		"A rotation by θ puts cos(θ/2) and sin(θ/2) in the amplitudes, and a phase gate puts e^(iθ)."}, 2},
	{mistake{"double_angle", "The angle %s is double what it should be."}, 0.5},
	{mistake{"wrong_direction", "The angle %s has the wrong sign: it turns the other way."}, -1},
	{mistake{"degrees", "The angle %s is in degrees. Gates take radians: 180° is `pi`."}, math.Pi / 180},
}

func fixAngles(_ *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op] {
	return func(yield func(mistake, []circuit.Op) bool) {
		for _, s := range angleMistakes {
			scale := func(op *circuit.Op) bool {
				if len(op.Params) != 1 {
					return false
				}
				op.Params = []float64{op.Params[0] * s.factor}
				return true
			}
			if !eachThenAll(c, s.mistake, scale, yield) {
				return
			}
		}
	}
}

func fixGateOrder(_ *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op] {
	return func(yield func(mistake, []circuit.Op) bool) {
		gates := slices.IndexFunc(c.Ops, func(op circuit.Op) bool { return op.Kind != circuit.Apply })
		if gates < 0 {
			gates = len(c.Ops)
		}
		ops := slices.Clone(c.Ops)
		slices.Reverse(ops[:gates])
		if !yield(mistake{"gate_order", "The gates are right, but in reverse order. " +
			"A program runs from the top down, while a product of matrices acts from the right."}, ops) {
			return
		}
		for i := 1; i < len(c.Ops); i++ {
			ops := slices.Clone(c.Ops)
			ops[i-1], ops[i] = ops[i], ops[i-1]
			text := fmt.Sprintf("The gates are right, but one on line %d comes a step too late. Order matters when gates share a qubit.",
				c.Ops[i].Line)
			if !yield(mistake{"gate_order", text}, ops) {
				return
			}
		}
	}
}

func fixExtraGate(_ *check, c *circuit.Circuit) iter.Seq2[mistake, []circuit.Op] {
	return func(yield func(mistake, []circuit.Op) bool) {
		for i, op := range c.Ops {
			if op.Kind != circuit.Apply {
				continue
			}
			text := fmt.Sprintf("There is one gate too many: without the `%s` on line %d, your circuit is right.", gateName(&op), op.Line)
			if !yield(mistake{"extra_gate", text}, slices.Delete(slices.Clone(c.Ops), i, i+1)) {
				return
			}
		}
	}
}
