// Package noise adds noise channels and readout error to any circuit, by rules.
package noise

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

// Apply returns the circuit with the rules' noise, in the rules' order: after each
// gate or reset that a rule matches, and before each measurement. The outcomes keep
// their form. There is a warning for each rule that matches nothing.
func Apply(c *circuit.Circuit, rules []Rule) (noisy *circuit.Circuit, warnings []string, err error) {
	return ApplyWithin(c, rules, math.MaxInt)
}

// ErrTooLong reports that the rules add more channels than [ApplyWithin] allows.
var ErrTooLong = errors.New("the rules add too many channels")

// ApplyWithin is [Apply] with a limit on the channels that the rules add.
func ApplyWithin(c *circuit.Circuit, rules []Rule, maxChannels int) (noisy *circuit.Circuit, warnings []string, err error) {
	p := &pass{maxChannels: maxChannels}
	for i, rule := range rules {
		m, err := newMatcher(rule, c)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", label(i, rule), err)
		}
		p.rules = append(p.rules, m)
		if m.names[measure] {
			c = c.WithMeasurements()
		}
	}
	noisy = new(*c)
	if noisy.Ops, err = p.apply(c.Ops, lastMeasurements(c)); err != nil {
		return nil, nil, err
	}
	for i, m := range p.rules {
		if !m.matched.Load() && !p.deferred {
			warnings = append(warnings, label(i, m.Rule)+" matches no operation, and so adds no noise")
		}
	}
	return noisy, warnings, nil
}

func label(i int, r Rule) string { return fmt.Sprintf("noise[%d] (%.40s)", i, r.Channel) }

// lastMeasurements marks the final measurements after which their qubit is not
// measured again.
func lastMeasurements(c *circuit.Circuit) map[int]bool {
	last, seen := map[int]bool{}, map[int]bool{}
	for _, i := range slices.Backward(c.FinalMeasurements()) {
		if q := c.Ops[i].Qubits[0]; !seen[q] {
			last[i], seen[q] = true, true
		}
	}
	return last
}

type pass struct {
	rules []*matcher
	// deferred says that a step yields gates, which get their noise while it runs.
	deferred bool
	// channels counts those that have been added.
	channels, maxChannels int
}

func (p *pass) apply(ops []circuit.Op, last map[int]bool) (noisy []circuit.Op, err error) {
	noisy = make([]circuit.Op, 0, 2*len(ops))
	for i := range ops {
		switch op := ops[i]; op.Kind {
		case circuit.Apply, circuit.Reset:
			noisy, err = p.after(append(noisy, op), &ops[i])
		case circuit.Measure:
			noisy = p.measurement(noisy, op, last[i])
		case circuit.If, circuit.While:
			op.Block = new(*op.Block)
			if op.Block.Body, err = p.apply(op.Block.Body, nil); err == nil {
				op.Block.Else, err = p.apply(op.Block.Else, nil)
			}
			noisy = append(noisy, op)
		case circuit.Compute:
			if op.HasOperands() {
				op.Block, p.deferred = new(*op.Block), true
				op.Block.Step = &noisyStep{op.Block.Step, slices.Collect(ops[i].Operands()), p.rules, p.maxChannels}
			}
			fallthrough
		default:
			noisy = append(noisy, op)
		}
		if err != nil {
			return nil, err
		}
		if p.channels > p.maxChannels {
			return nil, ErrTooLong
		}
	}
	return noisy, nil
}

// after appends the noise that follows a gate or a reset.
func (p *pass) after(noisy []circuit.Op, op *circuit.Op) ([]circuit.Op, error) {
	qubits := op.Qubits
	if ones, zeros := op.ControlQubits(); len(ones)+len(zeros) > 0 {
		qubits = slices.Concat(ones, zeros, qubits)
	}
	for i, m := range p.rules {
		if len(qubits) == 0 || !m.matches(op, qubits) {
			continue
		}
		m.matched.Store(true)
		switch {
		case !m.together():
			for j := range qubits {
				noisy = p.appendChannel(noisy, op.Line, qubits[j:j+1], m.blocks[1]())
			}
		case len(qubits) > maxChannelQubits:
			return nil, fmt.Errorf("%s: the gate on line %d has %d qubits, which exceeds the limit of %d for this channel; "+
				"name the gates that it is for", label(i, m.Rule), op.Line, len(qubits), maxChannelQubits)
		default:
			noisy = p.appendChannel(noisy, op.Line, qubits, m.blocks[len(qubits)]())
		}
	}
	return noisy, nil
}

func (p *pass) appendChannel(ops []circuit.Op, line int32, qubits []int, block *circuit.Block) []circuit.Op {
	p.channels++
	return append(ops, circuit.Op{Kind: circuit.Noise, Line: line, Qubits: qubits, Block: block})
}

// measurement appends a measurement with its noise. On a qubit's last one, a channel
// that only moves population is the same as a readout error, which costs far less.
func (p *pass) measurement(noisy []circuit.Op, op circuit.Op, last bool) []circuit.Op {
	var blocks []*circuit.Block
	var confusion circuit.Readout
	if own := op.Readout(); own != nil {
		confusion = *own
	}
	for _, m := range p.rules {
		if !m.matches(&op, op.Qubits) {
			continue
		}
		m.matched.Store(true)
		if m.Channel == readout {
			confusion = compose(confusion, m.readout())
		} else {
			blocks = append(blocks, m.onMeasurement())
		}
	}
	for last && len(blocks) > 0 {
		flips, classical := asReadout(blocks[len(blocks)-1].Kraus)
		if !classical {
			break
		}
		blocks, confusion = blocks[:len(blocks)-1], compose(flips, confusion)
	}
	for _, block := range blocks {
		noisy = p.appendChannel(noisy, op.Line, op.Qubits, block)
	}
	if confusion != (circuit.Readout{}) {
		op.Block = &circuit.Block{Readout: &confusion}
	}
	return append(noisy, op)
}

// compose returns the error of one readout followed by another.
func compose(first, then circuit.Readout) circuit.Readout {
	return circuit.Readout{
		OneGivenZero: first.OneGivenZero*(1-then.ZeroGivenOne) + (1-first.OneGivenZero)*then.OneGivenZero,
		ZeroGivenOne: first.ZeroGivenOne*(1-then.OneGivenZero) + (1-first.ZeroGivenOne)*then.ZeroGivenOne,
	}
}

// asReadout reports whether the chance of measuring 1 after a channel depends on
// the populations before it alone, and returns how it moves those.
func asReadout(channel []circuit.Matrix) (flips circuit.Readout, classical bool) {
	var coherence complex128
	for _, k := range channel {
		flips.OneGivenZero += real(k[2] * cmplx.Conj(k[2]))
		flips.ZeroGivenOne += real(k[1] * cmplx.Conj(k[1]))
		coherence += cmplx.Conj(k[2]) * k[3]
	}
	return flips, coherence == 0
}

// A noisyStep adds noise to the operations that a step yields during a shot.
type noisyStep struct {
	circuit.Step
	qubits      []int
	rules       []*matcher
	maxChannels int
}

func (s *noisyStep) Qubits() []int { return s.qubits }

func (s *noisyStep) Run(bits circuit.Bits) ([]circuit.Op, error) {
	ops, err := s.Step.Run(bits)
	if err != nil {
		return nil, err
	}
	return (&pass{rules: s.rules, maxChannels: s.maxChannels}).apply(ops, nil)
}
