// Package branch runs a circuit on any method. Shots share one state until a
// measurement, a reset or a noise channel gives them different results, and each
// group of shots then goes on as a branch.
package branch

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/sim/circuit"
)

// pollEvery is the number of cheap steps between checks of the context.
const pollEvery = 1 << 10

// A Program is a circuit with what can be known about it before it runs.
type Program struct {
	*circuit.Circuit
	// Finals indexes the final measurements. They are sampled when a shot ends, and
	// do not collapse the state.
	Finals []int
	// Used lists the qubits that some operation acts on.
	Used []int
	// Splits counts, as written, the operations at which shots may branch. Measures
	// counts the mid-circuit measurements among them, and Channels the noise.
	Splits, Measures, Channels int
	// WidestChannel is the most qubits that one noise channel acts on.
	WidestChannel int
	// Loops says that an operation may run more often than it is written.
	Loops bool
	// Misreads says that some measurement has a readout error.
	Misreads bool
	// Implicit says that every qubit is measured at the end, though the circuit does
	// not say so. Those results follow the circuit's own bits.
	Implicit bool
}

// Analyse checks a circuit's qubits and channels, and surveys it.
func Analyse(ctx context.Context, c *circuit.Circuit) (*Program, error) {
	s := survey{Program: &Program{Circuit: c, Finals: c.FinalMeasurements(), Implicit: true}, used: make([]bool, c.NumQubits)}
	finals := s.Finals
	for i := range c.Ops {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		final := len(finals) > 0 && finals[0] == i
		if final {
			finals = finals[1:]
		}
		s.add(&c.Ops[i], final)
	}
	for q, used := range s.used {
		if used {
			s.Used = append(s.Used, q)
		}
	}
	s.Implicit = s.Implicit || len(c.BitRegisters) == 0
	return s.Program, s.err
}

// Branches reports whether shots may have different states when they end.
func (p *Program) Branches() bool { return p.Splits > 0 }

// Noisy reports whether the circuit has a noise channel or a readout error.
func (p *Program) Noisy() bool { return p.Channels > 0 || p.Misreads }

// Width is the number of bits that a shot ends with.
func (p *Program) Width() int {
	if p.Implicit {
		return p.NumBits + p.NumQubits
	}
	return p.NumBits
}

type survey struct {
	*Program
	used []bool
	err  error
}

func (s *survey) add(op *circuit.Op, final bool) {
	switch op.Kind {
	case circuit.Barrier:
		return
	case circuit.Measure:
		s.Implicit, s.Misreads = false, s.Misreads || op.Readout() != nil
		if !final {
			s.Splits++
			s.Measures++
		}
	case circuit.Reset:
		if q := op.Qubits[0]; s.Loops || uint(q) < uint(len(s.used)) && s.used[q] {
			s.Splits++
		}
	case circuit.Noise:
		s.Splits++
		s.Channels++
		s.WidestChannel = max(s.WidestChannel, len(op.Qubits))
		if err := checkChannel(op); err != nil {
			s.err = err
		}
	case circuit.Compute:
		if op.HasOperands() {
			s.Splits++
			s.Loops = true
		}
		s.Implicit = s.Implicit && !op.Block.Step.Measures()
	case circuit.If, circuit.While:
		s.Loops = s.Loops || op.Kind == circuit.While
		for _, ops := range [][]circuit.Op{op.Block.Body, op.Block.Else} {
			for i := range ops {
				s.add(&ops[i], false)
			}
		}
		return
	default:
	}
	for q := range op.Operands() {
		if uint(q) >= uint(len(s.used)) {
			s.err = fmt.Errorf("qubit %d is out of range for %d qubits", q, s.NumQubits)
			return
		}
		s.used[q] = true
	}
}
