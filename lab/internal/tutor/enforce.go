package tutor

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qlab/qlab/sim/circuit"
)

// maxAuditOperations bounds the operations looked at over all of an answer's paths.
const maxAuditOperations = 100_000

// An audit checks an answer against the rules. It looks at the operations that would
// run, down every path that measurements could take, so neither a gate of the
// learner's own, a modifier nor a loop can hide one.
type audit struct {
	*rules
	circuit *circuit.Circuit
	budget  int
	// seen ends a path at a fork that another has reached, so that a repeat-until-success loop ends.
	seen map[fork]bool
}

// A fork is a measurement, with the bits and usage that decide what follows it.
type fork struct {
	op    *circuit.Op
	state string
}

// A usage is what one path has used so far.
type usage struct {
	used  map[string]int
	depth [maxQubits]int
}

// brokenRule returns the first rule that an answer breaks, as a sentence for the
// learner. Its final measurements are free, unless they make the result.
func (k *check) brokenRule(a attempt) error {
	if err := k.rules.audit(a.unmeasured); err != nil || k.outcomeWidth() == 0 {
		return err
	}
	return (&rules{handsOff: k.rules.handsOff}).audit(a.whole)
}

func (r *rules) audit(c *circuit.Circuit) error {
	if r.describe() == "" {
		return nil
	}
	a := audit{rules: r, circuit: c, budget: maxAuditOperations, seen: map[fork]bool{}}
	return a.follow(c.Start(), usage{used: map[string]int{}})
}

func (a *audit) follow(shot *circuit.Shot, t usage) error {
	for {
		op, err := shot.Next()
		if err != nil {
			return err
		}
		if op == nil {
			return a.withinQuotas(t)
		}
		a.budget--
		if a.budget < 0 {
			return errors.New("it has too many paths through its measurements to check them all against the rules")
		}
		if err := a.allows(op); err != nil {
			return fmt.Errorf("line %d %w", op.Line, err)
		}
		a.count(op, &t)
		if op.Kind == circuit.Measure {
			if err := a.withinQuotas(t); err != nil || a.hasSeen(op, shot, t) {
				return err
			}
			other := shot.Clone()
			other.Bits.Set(op.Bit, true)
			shot.Bits.Set(op.Bit, false)
			if err := a.follow(other, usage{maps.Clone(t.used), t.depth}); err != nil {
				return err
			}
		}
	}
}

func (a *audit) hasSeen(op *circuit.Op, shot *circuit.Shot, t usage) bool {
	here := fork{op, fmt.Sprint(shot.Bits)}
	for _, q := range a.quotas {
		here.state += fmt.Sprint(" ", t.used[q.of])
		if q.of == layers {
			here.state += fmt.Sprint(t.depth)
		}
	}
	seen := a.seen[here]
	a.seen[here] = true
	return seen
}

func (a *audit) allows(op *circuit.Op) error {
	qubits := operands(op)
	touched := maskOf(qubits)
	within := func(party []int) bool { return touched&^maskOf(party) == 0 }
	names := func() string { return listed(qubitNames(a.circuit, qubits)) }
	switch {
	case op.Kind == circuit.Barrier || touched == 0 || isQuery(op):
	case touched&maskOf(a.handsOff) != 0:
		return fmt.Errorf("acts on %s, and you may not touch %s", names(), listed(qubitNames(a.circuit, a.handsOff)))
	case op.Kind == circuit.Measure && a.noMeasure:
		return fmt.Errorf("measures %s before the end, which would collapse the state that you are given", names())
	case op.Kind == circuit.Reset && a.noReset:
		return fmt.Errorf("resets %s, which would throw away the state that you are given", names())
	case op.Kind != circuit.Apply:
	case a.parties != nil && len(qubits) > 1 && !slices.ContainsFunc(a.parties, within):
		return fmt.Errorf("joins %s, which are far apart: only measured bits may pass between them", names())
	case a.gates != nil && !slices.ContainsFunc(a.gates, func(g *circuit.Gate) bool { return actsAs(op, g) }):
		return fmt.Errorf("comes to `%s`, and you may use only %s", gateName(op), a.gateNames())
	case a.links != nil && len(qubits) > 1 && (len(qubits) > 2 || !slices.Contains(a.links, [2]int(qubits))):
		return fmt.Errorf("acts on %s, and a gate on two qubits may act only on %s", names(), a.linkNames())
	}
	return nil
}

func (a *audit) count(op *circuit.Op, t *usage) {
	qubits := operands(op)
	if op.Kind != circuit.Apply || len(qubits) == 0 {
		return
	}
	if isQuery(op) {
		t.used[queries]++
		return
	}
	t.used[allGates]++
	for _, q := range a.quotas {
		gate := circuit.Lookup(q.of)
		if gate != nil && actsAs(op, gate) {
			t.used[q.of]++
		}
	}
	layer := 0
	for _, q := range qubits {
		layer = max(layer, t.depth[q]+1)
	}
	for _, q := range qubits {
		t.depth[q] = layer
	}
	t.used[layers] = max(t.used[layers], layer)
}

func (a *audit) withinQuotas(t usage) error {
	for _, q := range a.quotas {
		if t.used[q.of] > q.limit {
			return fmt.Errorf("it takes %s, and the limit is %d", q.count(t.used[q.of]), q.limit)
		}
	}
	return nil
}

// actsAs reports whether op is the gate under any spelling, as ctrl @ x and CX
// are cx, and ctrl @ s is a cp. A phase on the whole gate counts only under a control.
func actsAs(op *circuit.Op, gate *circuit.Gate) bool {
	m, targets, _, zeros := op.Split()
	qubits := len(operands(op))
	if len(zeros) > 0 || qubits != gate.Qubits || qubits-len(targets) != gate.Controls {
		return false
	}
	matches := func(params ...float64) bool {
		want := vector(gate.Matrix(params))
		if gate.Controls == 0 {
			want = want.scaled(cmplx.Rect(1, cmplx.Phase(cmplxs.Dot(want, m))))
		}
		return cmplxs.EqualApprox(want, m, 1e-9)
	}
	if (len(gate.Params) == 0 || len(gate.Params) == len(op.Params)) && matches(op.Params...) {
		return true
	}
	if len(gate.Params) != 1 || len(targets) != 1 {
		return false
	}
	// The angle of a turn about z, or about x or y. Under a control, a further 2π changes the sign.
	phase, turn := cmplx.Phase(m[3])-cmplx.Phase(m[0]), 2*math.Atan2(cmplx.Abs(m[2]), cmplx.Abs(m[0]))
	return slices.ContainsFunc([]float64{phase, turn, -turn}, func(angle float64) bool {
		return matches(angle) || matches(angle+2*math.Pi)
	})
}
