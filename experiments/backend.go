package experiments

import (
	"fmt"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

// maxNoisyOps bounds a circuit once it is native, routed and noisy. The chip
// has lost all coherence long before.
const maxNoisyOps = 500_000

// Noisy returns the circuit as the device would run it today: as native gates
// made from the calibration, routed along the line, with relaxation and readout
// error. Qubits and outcome keys keep their numbering.
func (s Setup) Noisy(c *circuit.Circuit) (*circuit.Circuit, error) {
	if c.NumQubits > s.Device.Qubits {
		return nil, fmt.Errorf("a circuit of %d qubits exceeds the device's %d; "+
			"use the backend local_simulator, or reset the device with more qubits", c.NumQubits, s.Device.Qubits)
	}
	t := newTimeline(s, c)
	body, final := splitFinalMeasurements(c)
	if err := t.play(body); err != nil {
		return nil, err
	}
	t.finish()
	for _, op := range final {
		t.misread(op.Qubits[0])
	}
	noisy := *c
	noisy.Ops, noisy.NumBits = append(t.ops, final...), t.scratch+1
	return &noisy, nil
}

// splitFinalMeasurements takes out the measurements on which nothing depends.
// They are made together at the end, where routing cannot disturb them and the
// engine can sample them without branching.
func splitFinalMeasurements(c *circuit.Circuit) (body, final []circuit.Op) {
	mayEndEarly := false
	c.Walk(func(op *circuit.Op) { mayEndEarly = mayEndEarly || op.Kind == circuit.End })
	if mayEndEarly || c.MeasuresAll() {
		return c.Ops, nil
	}
	var touched uint64
	for _, op := range slices.Backward(c.Ops) {
		if op.Kind == circuit.Measure && touched&op.Touches() == 0 &&
			!slices.ContainsFunc(body, func(later circuit.Op) bool { return later.Kind != circuit.Apply && later.Uses(op.Bit) }) {
			final = append(final, op)
		} else {
			body = append(body, op)
		}
		if op.Kind != circuit.Barrier {
			touched |= op.Touches()
		}
	}
	slices.Reverse(body)
	slices.Reverse(final)
	return body, final
}

// play adds operations to the timeline.
func (t *timeline) play(ops []circuit.Op) error {
	for i := range ops {
		op := &ops[i]
		t.line = op.Line
		var err error
		switch op.Kind {
		case circuit.Apply:
			err = t.gate(op)
		case circuit.Measure:
			t.measure(op)
		case circuit.Reset:
			t.reset(op)
		case circuit.Barrier:
			t.reserve(delayOf(op), op.Qubits...)
		case circuit.If, circuit.While:
			err = t.branch(op)
		case circuit.Compute:
			t.compute(op)
		case circuit.End:
			t.finish()
			t.emit(*op)
		default:
			t.emit(*op)
		}
		if err == nil && *t.emitted > maxNoisyOps {
			err = fmt.Errorf("with its routing and noise the circuit exceeds the device's limit of %d operations", maxNoisyOps)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// delayOf is how long a barrier waits, in µs. Nothing is left to decay after a second.
func delayOf(op *circuit.Op) float64 {
	if len(op.Params) == 0 {
		return 0
	}
	return 1e6 * min(op.Params[0], 1)
}

func (t *timeline) branch(op *circuit.Op) error {
	t.enterBlock(op.Touches())
	body, err := t.block(op.Block.Body, t.emitted)
	if err != nil {
		return err
	}
	otherwise, err := t.block(op.Block.Else, t.emitted)
	t.emit(circuit.Op{Kind: op.Kind, Block: &circuit.Block{Condition: op.Block.Condition, Body: body, Else: otherwise}})
	return err
}

// block plays operations that a shot may skip or repeat. It ends by swapping
// every qubit back, so that what follows finds them in place either way.
func (t *timeline) block(ops []circuit.Op, emitted *int) ([]circuit.Op, error) {
	if len(ops) == 0 {
		return nil, nil
	}
	inner := t.fork(emitted)
	if err := inner.play(ops); err != nil {
		return nil, err
	}
	for _, site := range slices.Backward(inner.swaps) {
		inner.swap(site)
	}
	inner.synchronise()
	return inner.ops, nil
}

func (t *timeline) compute(op *circuit.Op) {
	step := op.Block.Step
	if step.Touches() != 0 {
		t.enterBlock(step.Touches())
		step = noisyStep{step, t.fork(nil)}
	}
	t.emit(circuit.Op{Kind: circuit.Compute, Block: &circuit.Block{Step: step}})
}

// A noisyStep plays the operations that a step yields during a shot.
type noisyStep struct {
	circuit.Step
	start *timeline
}

func (s noisyStep) Run(bits circuit.Bits) ([]circuit.Op, error) {
	ops, err := s.Step.Run(bits)
	if err != nil {
		return nil, err
	}
	return s.start.block(ops, new(int))
}

func (s noisyStep) Uses(bit int) bool { return bit == s.start.scratch || s.Step.Uses(bit) }

// Touches is every qubit, since those that wait also decay.
func (s noisyStep) Touches() uint64 { return 1<<len(s.start.sites) - 1 }

// misreading is the condition that a reported bit differs from the true one.
type misreading struct{ reported, actual int }

func (m misreading) Holds(bits circuit.Bits) (bool, error) {
	return bits.Get(m.reported) != bits.Get(m.actual), nil
}
func (m misreading) Uses(bit int) bool { return bit == m.reported || bit == m.actual }
func (m misreading) String() string    { return fmt.Sprintf("bit%d != bit%d", m.reported, m.actual) }
