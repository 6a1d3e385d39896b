package experiments

import (
	"fmt"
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
	sites []site
	// czs are the operations of a CZ on each site and the next.
	czs []czGate
	// scratch is a bit of the timeline's own.
	scratch     int
	measuresAll bool

	ops     []circuit.Op
	emitted *int
	line    int32
	// swaps lists the routing so far, each by the first of its two sites.
	swaps []int
}

// A site is a transmon and the qubit that it holds.
type site struct {
	*drivenQubit
	qubit int
	// used is false while the qubit is still |0⟩, which time does not change.
	used bool
	// It is busy until free. Decay and the drift of its phase are written up to
	// relaxed and precessed, and the rest only when next needed: one channel
	// then covers a gate and the wait after it.
	free, relaxed, precessed float64
}

type czGate struct {
	gate     *circuit.Gate
	leakage  *circuit.Block
	duration float64
}

func newTimeline(s Setup, c *circuit.Circuit) *timeline {
	t := &timeline{scratch: c.NumBits, measuresAll: c.MeasuresAll(), emitted: new(int)}
	for i := range c.NumQubits {
		t.sites = append(t.sites, site{drivenQubit: new(s.drivenQubit(i)), qubit: i})
	}
	for i := range c.NumQubits - 1 {
		k := known{s.Calibration, i}
		unitary, leakage := s.Device.pair(i).Gate(k.pair(czAmplitude), k.pair(czDuration), k.pair(czPhase))
		t.czs = append(t.czs, czGate{circuit.Unitary("flux", unitary), &circuit.Block{Kraus: leakage}, k.pair(czDuration)})
	}
	return t
}

// fork returns an empty timeline that goes on from this one's present.
func (t *timeline) fork(emitted *int) *timeline {
	inner := *t
	inner.sites, inner.ops, inner.swaps, inner.emitted = slices.Clone(t.sites), nil, nil, emitted
	return &inner
}

func (t *timeline) emit(op circuit.Op) {
	op.Line = t.line
	t.ops = append(t.ops, op)
	*t.emitted++
}

func unitaryOp(m circuit.Matrix, qubit int) circuit.Op {
	return circuit.Op{Gate: circuit.Unitary("pulse", m), Qubits: []int{qubit}}
}

func noiseOp(kraus []circuit.Matrix, qubit int) circuit.Op {
	return circuit.Op{Kind: circuit.Noise, Qubits: []int{qubit}, Block: &circuit.Block{Kraus: kraus}}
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
		s := &t.sites[t.siteOf(q)]
		if s.used && start > s.precessed {
			t.emit(unitaryOp(native.Phase(-2*math.Pi*s.Detuning(s.known.qubit(qubitFreq))*(start-s.precessed)), q))
		}
		if s.used && start > s.relaxed {
			t.emit(noiseOp(s.Relaxation(start-s.relaxed), q))
		}
		s.free, s.relaxed, s.precessed = start+duration, start, start
		s.used = s.used || duration > 0
	}
}

// synchronise brings every qubit up to the latest one's time.
func (t *timeline) synchronise() {
	qubits := make([]int, len(t.sites))
	for i := range qubits {
		qubits[i] = i
	}
	t.reserve(0, qubits...)
}

// enterBlock prepares for operations on those qubits that may or may not run.
func (t *timeline) enterBlock(touches uint64) {
	t.synchronise()
	for i, s := range t.sites {
		t.sites[i].used = s.used || touches>>s.qubit&1 == 1
	}
}

// finish ends a shot. The engine itself measures a circuit that does not.
func (t *timeline) finish() {
	t.synchronise()
	for q := 0; t.measuresAll && q < len(t.sites); q++ {
		t.misread(q)
	}
}

func (t *timeline) misread(qubit int) {
	t.emit(noiseOp(t.sites[t.siteOf(qubit)].confusion().Kraus(), qubit))
}

// measure reads a qubit that is still needed. A misreading must change the bit
// but not the qubit, so the collapsed qubit lends itself for the draw, and is
// then put back.
func (t *timeline) measure(op *circuit.Op) {
	q := op.Qubits[0]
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

func (t *timeline) gate(op *circuit.Op) error {
	if op.Gate.Name == "id" {
		t.reserve(device.PulseWidth, op.Qubits[0])
		return nil
	}
	gates, err := native.Decompose(op)
	if err != nil {
		return fmt.Errorf("line %d: %w", op.Line, err)
	}
	for _, g := range gates {
		if g.Matrix != nil {
			t.pulse(g.Matrix, g.A)
		} else {
			t.route(g.A, g.B)
			t.cz(min(t.siteOf(g.A), t.siteOf(g.B)))
		}
	}
	return nil
}

// play returns what the qubit's calibrated pulse makes of a one-qubit gate, and
// whether it took one: a turn about z only changes the phase of later pulses.
func (w drivenQubit) play(m circuit.Matrix) (actual circuit.Matrix, pulsed bool) {
	before, turn, after := native.Euler(m)
	if turn == 0 {
		return m, false
	}
	return native.Product(native.Phase(after), native.Product(w.Unitary(w.pulse(turn/math.Pi, math.Pi/2)), native.Phase(before))), true
}

func (t *timeline) pulse(m circuit.Matrix, qubit int) {
	s := &t.sites[t.siteOf(qubit)]
	actual, pulsed := s.play(m)
	if pulsed {
		t.reserve(device.PulseWidth, qubit)
		s.precessed = s.free // the pulse's matrix holds its detuning
	}
	t.emit(unitaryOp(actual, qubit))
}

// cz acts on a site and the next.
func (t *timeline) cz(first int) {
	high, low := highAndLow(first)
	qubits, cz := []int{t.sites[high].qubit, t.sites[low].qubit}, t.czs[first]
	t.reserve(cz.duration, qubits...)
	t.emit(circuit.Op{Gate: cz.gate, Qubits: qubits})
	t.emit(circuit.Op{Kind: circuit.Noise, Qubits: qubits, Block: cz.leakage})
}

// route moves one qubit along the line until it is beside another.
func (t *timeline) route(moving, fixed int) {
	for {
		from, to := t.siteOf(moving), t.siteOf(fixed)
		if from-to == 1 || to-from == 1 {
			return
		}
		if to < from {
			from--
		}
		t.swap(from)
		t.swaps = append(t.swaps, from)
	}
}

// swap exchanges the qubits of a site and the next by three noisy CXs. A
// perfect swap then gives each its own number back.
func (t *timeline) swap(first int) {
	a, b := &t.sites[first], &t.sites[first+1]
	hadamard := circuit.Lookup("h").Matrix(nil)
	for _, target := range []int{a.qubit, b.qubit, a.qubit} {
		t.pulse(hadamard, target)
		t.cz(first)
		t.pulse(hadamard, target)
	}
	t.emit(circuit.Op{Gate: circuit.Lookup("swap"), Qubits: []int{a.qubit, b.qubit}})
	a.qubit, b.qubit = b.qubit, a.qubit
}
