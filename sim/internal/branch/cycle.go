package branch

import (
	"fmt"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	// maxCycleWork is about the nanoseconds that a loop may spend without progress.
	maxCycleWork = 2e9
	// A random reset or noise may decide a later measurement, and so end the loop. Such
	// a loop gets minRounds, or minSlowRounds if those take twice maxCycleWork.
	minRounds, minSlowRounds = 256, 24
)

// A cycle notices a loop that comes back to the same measurement with the same
// bits, while every measurement is certain. Repeat-until-success never does so,
// since each round has a chance to succeed. It follows Brent's algorithm.
type cycle struct {
	// op, bits and steps are those of the measurement that is watched for.
	op    *circuit.Op
	bits  circuit.Bits
	steps int
	// rounds counts its returns, and since the measurements after the last of those.
	// Another one is watched for once since passes span.
	rounds, since, span int
	random              bool
}

// observe is told of each event, and whether that could have gone another way.
func (c *cycle) observe(p *path, op *circuit.Op, random bool, plan *Plan) error {
	switch {
	case op.Kind != circuit.Measure:
		c.random = c.random || random
	case random:
		*c = cycle{}
	case op == c.op && slices.Equal(c.bits, p.shot.Bits):
		c.rounds, c.since = c.rounds+1, 0
		if c.endless(float64(p.steps-c.steps)*plan.OpWork, len(plan.Program.Used)) {
			return fmt.Errorf("line %d: a loop exceeds the limit of work without progress: in %d rounds every measurement "+
				"was certain and no bit changed; %w", op.Line, c.rounds, circuit.ErrEndless)
		}
	case c.since >= c.span:
		*c = cycle{op: op, bits: slices.Clone(p.shot.Bits), steps: p.steps, span: 2*c.span + 1}
	default:
		c.since++
	}
	return nil
}

func (c *cycle) endless(work float64, qubits int) bool {
	if c.random {
		return work > maxCycleWork && c.rounds >= minRounds || work > 2*maxCycleWork && c.rounds >= minSlowRounds
	}
	// A round is one linear map of a density matrix, so a chance that has stayed 0 for
	// as many rounds as that has entries stays 0 for ever.
	proven := qubits < 10 && c.rounds > max(1<<(2*qubits), minRounds)
	return proven || work > maxCycleWork && c.rounds > 1
}
