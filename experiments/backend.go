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
	t, final, err := s.schedule(c)
	if err != nil {
		return nil, err
	}
	return t.circuit(c, final), nil
}

// CircuitSeconds is how long that many shots of a circuit take on a realistic
// device, without its conditional blocks. On any other device it is 0.
func (s Setup) CircuitSeconds(c *circuit.Circuit, shots int) (float64, error) {
	if !s.Device.isRealistic() {
		return 0, nil
	}
	t, _, err := s.schedule(c)
	if err != nil {
		return 0, err
	}
	length := 0.0
	for _, site := range t.sites {
		length = max(length, site.free)
	}
	return s.Device.seconds(shotsOf(float64(shots), length)), nil
}

// schedule plays a circuit up to its final measurements.
func (s Setup) schedule(c *circuit.Circuit) (t *timeline, final []circuit.Op, err error) {
	if err := s.Device.check(); err != nil {
		return nil, nil, err
	}
	if c.NumQubits > s.Device.Qubits {
		return nil, nil, fmt.Errorf("a circuit of %d qubits exceeds the device's %d; "+
			"use fewer qubits, or the backend local_simulator", c.NumQubits, s.Device.Qubits)
	}
	t = newTimeline(s, c, 0)
	body, final := splitFinalMeasurements(c)
	return t, final, t.play(body)
}

// circuit ends the timeline with the final measurements, and returns c with its operations.
func (t *timeline) circuit(c *circuit.Circuit, final []circuit.Op) *circuit.Circuit {
	t.finish()
	for _, op := range final {
		t.misread(op.Qubits[0])
	}
	t.flush()
	noisy := *c
	noisy.Ops, noisy.NumBits = append(t.ops, final...), t.scratch+1
	if t.coupling != nil {
		noisy.NumBits = t.parityBit(len(t.sites))
	}
	return &noisy
}

// splitFinalMeasurements takes out the final measurements. They are made together
// at the end, where routing cannot disturb them and the engine can sample them
// without branching. One whose qubit is read again stays, because the qubit may
// decay in between.
func splitFinalMeasurements(c *circuit.Circuit) (body, final []circuit.Op) {
	mayEndEarly := false
	c.Walk(func(op *circuit.Op) { mayEndEarly = mayEndEarly || op.Kind == circuit.End })
	if mayEndEarly || c.MeasuresAll() {
		return c.Ops, nil
	}
	finals := c.FinalMeasurements()
	readAgain, writtenLater := map[int]bool{}, map[int]bool{}
	for i, op := range slices.Backward(c.Ops) {
		_, isFinal := slices.BinarySearch(finals, i)
		isFinal = isFinal && !readAgain[op.Qubits[0]] && !writtenLater[op.Bit]
		if op.Kind == circuit.Measure {
			readAgain[op.Qubits[0]] = true
			writtenLater[op.Bit] = writtenLater[op.Bit] || !isFinal
		}
		if isFinal {
			final = append(final, op)
		} else {
			body = append(body, op)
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
	t.enterBlock(op)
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
	if op.HasOperands() {
		t.enterBlock(op)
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

func (s noisyStep) Uses(bit int) bool { return bit >= s.start.scratch || s.Step.Uses(bit) }

// Touches is every qubit, since those that wait also decay.
func (s noisyStep) Touches() uint64 { return 1<<len(s.start.sites) - 1 }

// misreading is the condition that a reported bit differs from the true one.
type misreading struct{ reported, actual int }

func (m misreading) Holds(bits circuit.Bits) (bool, error) {
	return bits.Get(m.reported) != bits.Get(m.actual), nil
}
func (m misreading) Uses(bit int) bool { return bit == m.reported || bit == m.actual }
func (m misreading) String() string    { return fmt.Sprintf("bit%d != bit%d", m.reported, m.actual) }
