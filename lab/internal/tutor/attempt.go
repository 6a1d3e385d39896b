package tutor

import (
	"context"
	"slices"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// An attempt is an answer in the two forms that trials run.
type attempt struct {
	whole      *circuit.Circuit // for its outcomes
	unmeasured *circuit.Circuit // without its final measurements, for its state
	source     string           // the learner's whole program; empty for a repair
}

func (k *check) newAttempt(c *circuit.Circuit) attempt {
	return attempt{whole: withoutSpareBits(c, k.outcomeWidth()), unmeasured: withoutFinalMeasurements(c)}
}

// withoutSpareBits chooses the outcome of a program that declares more bits than
// are asked for. Learners add scratch bits beside the starter's c, and exporters
// leave c unused and measure into a register of their own.
func withoutSpareBits(c *circuit.Circuit, width int) *circuit.Circuit {
	const maxBits = 1024
	if width == 0 || c.NumBits > maxBits || len(c.Outcome(c.Start().Bits)) == width {
		return c
	}
	var used, fitting []circuit.Register
	for _, r := range c.BitRegisters {
		before := len(used)
		for bit := r.Offset; bit < r.Offset+r.Size; bit++ {
			if slices.ContainsFunc(c.Ops, func(op circuit.Op) bool { return op.Uses(bit) }) {
				used = append(used, circuit.Register{Offset: bit, Size: 1})
			}
		}
		if r.Size == width && len(used) > before {
			fitting = append(fitting, r)
		}
	}
	trimmed := withOps(c, c.Ops)
	trimmed.BitRegisters = used
	named := slices.IndexFunc(fitting, func(r circuit.Register) bool { return r.Name == "c" })
	if named >= 0 {
		trimmed.BitRegisters = fitting[named : named+1]
	} else if len(fitting) == 1 {
		trimmed.BitRegisters = fitting
	}
	return trimmed
}

// A failure is a trial that went wrong, in its outcomes or else in its state.
type failure struct {
	*trial
	score    float64
	got      distribution
	branches []sim.Branch // the worst first
}

func (k *check) firstFailure(ctx context.Context, a attempt) (*failure, error) {
	for i := range k.trials {
		f, err := k.trials[i].run(ctx, a)
		if f != nil || err != nil {
			return f, err
		}
	}
	return nil, nil
}

// run returns nil when the attempt gets the trial right.
func (t *trial) run(ctx context.Context, a attempt) (*failure, error) {
	c := a.unmeasured
	if t.outcomes != nil {
		// A state that must outlast a reading has to survive those measurements too.
		c = a.whole
		got, err := outcomesOf(ctx, withOracle(c, t.oracle), t.start)
		score := t.outcomes.score(got)
		if err != nil || score < 1-tolerance {
			return &failure{trial: t, score: score, got: got}, err
		}
	}
	if t.state == nil {
		return nil, nil
	}
	branches, err := sim.Branches(ctx, withOracle(c, t.oracle), t.start)
	if err != nil {
		return nil, err
	}
	f, worst, least := &failure{trial: t, branches: branches}, 0, 2.0
	for i, b := range branches {
		fidelity := vector(b.State).fidelity(t.state, t.outputs)
		f.score += b.Probability * fidelity
		if fidelity < least-tolerance {
			worst, least = i, fidelity
		}
	}
	if f.score >= 1-tolerance {
		return nil, nil
	}
	branches[0], branches[worst] = branches[worst], branches[0]
	return f, nil
}

// withOtherMeasurements gives a failure again with the final measurements of the qubits that
// do not count. They cannot change the verdict, but without them the outputs
// would be shown as entangled with qubits that the learner has measured.
func (f *failure) withOtherMeasurements(ctx context.Context, a attempt) *failure {
	seen, kept := withOps(a.unmeasured, slices.Clip(a.unmeasured.Ops)), stateOps(a.whole)
	for i, op := range a.whole.Ops {
		if op.Kind == circuit.Measure && !slices.Contains(kept, i) && !slices.Contains(f.outputs, op.Qubits[0]) {
			seen.Ops = append(seen.Ops, op)
		}
	}
	again, err := f.run(ctx, attempt{whole: a.whole, unmeasured: seen})
	if again != nil && err == nil {
		return again
	}
	return f
}

// passes reports whether c would be a right answer. Trying the hardest trial
// first, if there is one, rules most circuits out in a single run.
func (k *check) passes(ctx context.Context, c *circuit.Circuit, hardest *trial) bool {
	a := k.newAttempt(c)
	if k.lacksMeasurement(a) {
		return false
	}
	if hardest != nil {
		f, err := hardest.run(ctx, a)
		if f != nil || err != nil {
			return false
		}
	}
	f, err := k.firstFailure(ctx, a)
	return f == nil && err == nil && k.brokenRule(a) == nil
}
