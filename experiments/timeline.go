package experiments

import (
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/native"
	"github.com/qlab/qlab/sim/circuit"
)

// A timeline schedules a circuit on the chip, each gate as early as it can go,
// and writes what really happens to the qubits.
//
// The engine's qubit i is always the circuit's qubit i. Routing changes only
// which transmon holds it, and so whose noise it suffers.
type timeline struct {
	// sites are the transmons from first on.
	sites []site
	first int
	// czs are the operations of a CZ on each site and the next.
	czs []czGate
	// scratch is the first of the timeline's own bits.
	scratch     int
	measuresAll bool

	ops     []circuit.Op
	emitted *int
	line    int32
	// swaps lists the routing so far, each by the first of its two sites.
	swaps []int
	// coupling is nil on the default model.
	coupling *coupling
}

// A site is a transmon and the qubit that it holds.
type site struct {
	*drivenQubit
	qubit int
	// used is false while the qubit is still at rest, which time does not change.
	used bool
	// It is busy until free. Decay and the drift of its phase are written up to
	// relaxed and precessed, and the rest only when next needed: one channel
	// then covers a gate and the wait after it.
	free, relaxed, precessed float64
	// leaked is the chance of leakage in the latest pulse, which is written with the decay.
	leaked float64
	// latest is the time by which the coupling sorts the site's latest operation.
	latest float64
}

type czGate struct {
	gate     *circuit.Gate
	leakage  *circuit.Block
	duration float64
}

// newTimeline puts a circuit's qubits on the transmons from first on.
func newTimeline(s Setup, c *circuit.Circuit, first int) *timeline {
	t := &timeline{first: first, scratch: c.NumBits, measuresAll: c.MeasuresAll(), emitted: new(int)}
	for i := range c.NumQubits {
		t.sites = append(t.sites, site{drivenQubit: new(s.drivenQubit(first + i)), qubit: i})
	}
	for i := range c.NumQubits - 1 {
		k := known{s.Calibration, first + i}
		unitary, leakage := s.Device.pair(k.index).Gate(k.pair(czAmplitude), k.pair(czDuration), k.pair(czPhase))
		t.czs = append(t.czs, czGate{circuit.Unitary("flux", unitary), &circuit.Block{Kraus: leakage}, k.pair(czDuration)})
	}
	if s.Device.isRealistic() {
		t.coupling = newCoupling(s.Device, first, c.NumQubits)
	}
	return t
}

// fork returns an empty timeline that goes on from this one's present.
func (t *timeline) fork(emitted *int) *timeline {
	inner := *t
	inner.sites, inner.ops, inner.swaps, inner.emitted = slices.Clone(t.sites), nil, nil, emitted
	inner.coupling = t.coupling.clone()
	return &inner
}

func (t *timeline) emit(op circuit.Op) {
	op.Line = t.line
	*t.emitted++
	if t.coupling != nil {
		t.enqueue(op)
	} else {
		t.ops = append(t.ops, op)
	}
}

func unitaryOp(m circuit.Matrix, qubit int) circuit.Op {
	return circuit.Op{Gate: circuit.Unitary("pulse", m), Qubits: []int{qubit}}
}

func (t *timeline) siteOf(qubit int) int {
	return slices.IndexFunc(t.sites, func(s site) bool { return s.qubit == qubit })
}

// reserve waits until the qubits are all free, and then keeps them for a time.
func (t *timeline) reserve(duration float64, qubits ...int) {
	start := 0.0
	for _, q := range qubits {
		start = max(start, t.sites[t.siteOf(q)].free)
	}
	for _, q := range qubits {
		i := t.siteOf(q)
		s := &t.sites[i]
		if s.used && start > s.precessed {
			t.emit(unitaryOp(native.Phase(-2*math.Pi*s.Detuning(s.known.qubit(qubitFreq))*(start-s.precessed)), q))
		}
		if s.used && start > s.relaxed {
			t.beat(i, start-s.relaxed)
			t.emit(circuit.Channel(s.Relaxation(start-s.relaxed, s.leaked), q))
		}
		s.free, s.relaxed, s.precessed, s.leaked = start+duration, start, start, 0
		if duration > 0 {
			t.wake(i)
		}
		t.couple(i, start)
	}
}

// synchronise brings every qubit up to the latest one's time.
func (t *timeline) synchronise() {
	qubits := make([]int, len(t.sites))
	for i := range qubits {
		qubits[i] = i
	}
	t.reserve(0, qubits...)
	t.flush()
}

// enterBlock prepares for a block, whose operations may or may not run.
func (t *timeline) enterBlock(op *circuit.Op) {
	t.synchronise()
	for q := range op.Operands() {
		i := t.siteOf(q)
		t.wake(i)
		t.couple(i, t.sites[i].free)
	}
	t.flush()
}

// finish ends a shot. The engine itself measures a circuit that does not.
func (t *timeline) finish() {
	t.synchronise()
	for q := 0; t.measuresAll && q < len(t.sites); q++ {
		t.misread(q)
	}
}

func (t *timeline) misread(qubit int) {
	i := t.siteOf(qubit)
	if t.coupling != nil {
		t.wake(i)
	}
	t.emit(circuit.Channel(t.sites[i].confusion().Kraus(), qubit))
}

// measure reads a qubit that is still needed. A misreading must change the bit
// but not the qubit, so the misreading is drawn on the collapsed qubit, which
// is then put back.
func (t *timeline) measure(op *circuit.Op) {
	q := op.Qubits[0]
	if t.coupling != nil {
		s := &t.sites[t.siteOf(q)]
		s.free = max(s.free, t.coupling.lastMeasured)
		t.coupling.lastMeasured = s.free
	}
	t.reserve(device.ReadoutTime, q)
	t.emit(circuit.Op{Kind: circuit.Measure, Qubits: op.Qubits, Bit: t.scratch})
	t.misread(q)
	t.emit(*op)
	restore := []circuit.Op{{Gate: circuit.Lookup("x"), Qubits: op.Qubits}}
	t.emit(circuit.Op{Kind: circuit.If, Block: &circuit.Block{Condition: misreading{op.Bit, t.scratch}, Body: restore}})
}

func (t *timeline) reset(op *circuit.Op) {
	t.reserve(device.ReadoutTime, op.Qubits[0])
	t.emit(*op)
	t.sites[t.siteOf(op.Qubits[0])].used = false
}
