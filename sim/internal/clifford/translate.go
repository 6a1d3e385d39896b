package clifford

import (
	"maps"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	// maxRounding limits the sum of the differences that are put down to rounding, so that
	// many rotations below the tolerance cannot add up to one that matters.
	maxRounding = 1e-8
	// maxKnown limits the memory for gates that were examined before.
	maxKnown = 1 << 16
)

// A Translator turns a circuit's gates, in order, into elementary ones. It holds back a gate
// that is not Clifford for as long as later gates may make the product so. The zero value is
// ready for use. A list that a method returns is valid until the next call.
type Translator struct {
	// runs has what is held back on each qubit.
	runs     map[int]*run
	known    map[spelling]meaning
	channels map[krausList]*Channel
	rounding float64
	out      []Gate
	qubits   []int
}

// A spelling identifies a gate's matrix.
type spelling struct {
	gate        *circuit.Gate
	params      [4]float64
	ones, zeros int
}

// A meaning is what [recognise] made of a matrix.
type meaning struct {
	gates    []Gate
	distance float64
	ok       bool
}

// Clone returns a translator that goes on by itself from the same point. The two share
// their memory of earlier operations, and so belong to one goroutine until [Translator.Unshare].
func (t *Translator) Clone() Translator {
	return Translator{runs: maps.Clone(t.runs), known: t.known, channels: t.channels, rounding: t.rounding}
}

// Unshare lets another goroutine use t.
func (t *Translator) Unshare() { t.known, t.channels = maps.Clone(t.known), maps.Clone(t.channels) }

// Restart returns a translator for the start of a circuit, which shares as a clone does.
func (t *Translator) Restart() Translator { return Translator{known: t.known, channels: t.channels} }

// Gate takes an Apply operation, and returns the gates that are now ready.
func (t *Translator) Gate(op *circuit.Op) ([]Gate, error) {
	t.out = t.out[:0]
	ones, zeros := op.ControlQubits()
	t.qubits = append(append(append(t.qubits[:0], op.Qubits...), ones...), zeros...)
	m := t.lookup(op, len(ones), len(zeros))
	var err error
	switch {
	case m.ok && !t.holds(t.qubits):
		t.emit(m, t.qubits)
	case len(t.qubits) <= 2:
		err = t.extend(op, op, t.qubits)
	case !m.ok:
		err = notClifford(op)
	default:
		t.rounding += m.distance
		for i := 0; i < len(m.gates) && err == nil; i++ {
			part := m.gates[i].on(t.qubits).Op()
			err = t.extend(&part, op, part.Qubits)
		}
	}
	if err == nil && t.rounding > maxRounding {
		err = notClifford(op)
	}
	return t.out, err
}

// Finish returns the gates held back on some qubits, before these are measured or meet noise.
func (t *Translator) Finish(qubits []int) ([]Gate, error) {
	t.out = t.out[:0]
	for _, q := range qubits {
		if err := t.separate(q); err != nil {
			return nil, err
		}
		if t.runs[q] != nil {
			return nil, notClifford(t.runs[q].first)
		}
	}
	return t.out, nil
}

// FinishAll returns an error if a gate is still held back.
func (t *Translator) FinishAll() error {
	if len(t.runs) == 0 {
		return nil
	}
	return notClifford(t.runs[slices.Min(slices.Collect(maps.Keys(t.runs)))].first)
}

func (t *Translator) holds(qubits []int) bool {
	return len(t.runs) > 0 && slices.ContainsFunc(qubits, func(q int) bool { return t.runs[q] != nil })
}

// lookup recognises a gate on t.qubits.
func (t *Translator) lookup(op *circuit.Op, ones, zeros int) meaning {
	key := spelling{gate: op.Gate, ones: ones, zeros: zeros}
	keep := copy(key.params[:], op.Params) == len(op.Params)
	m, found := t.known[key]
	if found && keep {
		return m
	}
	if len(t.qubits) <= maxGateQubits {
		m.gates, m.distance, m.ok = recognise(circuit.Product([]circuit.Op{*op}, t.qubits), len(t.qubits))
	}
	if t.known == nil || len(t.known) >= maxKnown {
		t.known = map[spelling]meaning{}
	}
	if keep {
		t.known[key] = m
	}
	return m
}

func (t *Translator) emit(m meaning, qubits []int) {
	t.rounding += m.distance
	for _, g := range m.gates {
		t.out = append(t.out, g.on(qubits))
	}
}

// on moves a gate from the qubits 0, 1 and so on to those listed.
func (g Gate) on(qubits []int) Gate { return Gate{g.Kind, int32(qubits[g.A]), int32(qubits[g.B])} }

// extend multiplies a gate on one or two qubits into their runs. A new run is blamed on source.
func (t *Translator) extend(op, source *circuit.Op, qubits []int) error {
	if len(qubits) == 2 && t.runs[qubits[0]] != t.runs[qubits[1]] {
		for _, q := range qubits {
			if err := t.separate(q); err != nil {
				return err
			}
		}
	}
	next := &run{qubits: slices.Clone(qubits), first: source}
	var ops []circuit.Op
	for _, q := range qubits {
		r := t.runs[q]
		if r == nil {
			continue
		}
		t.remove(r)
		ops, next.first = append(ops, r.op()), r.first
		if len(r.qubits) == 2 {
			next.qubits = r.qubits
		}
	}
	next.matrix = circuit.Product(append(ops, *op), next.qubits)
	t.add(next)
	return nil
}

// separate leaves the qubit in no run with another.
func (t *Translator) separate(qubit int) error {
	r := t.runs[qubit]
	if r == nil || len(r.qubits) == 1 {
		return nil
	}
	gates, locals, distance, ok := split(r.matrix)
	if !ok {
		return notClifford(r.first)
	}
	t.remove(r)
	t.emit(meaning{gates: gates, distance: distance}, r.qubits)
	for i, m := range locals {
		t.add(&run{qubits: r.qubits[i : i+1], matrix: m, first: r.first})
	}
	return nil
}

// add emits a run that is Clifford, and holds back any other.
func (t *Translator) add(r *run) {
	gates, distance, ok := recognise(r.matrix, len(r.qubits))
	if ok {
		t.emit(meaning{gates: gates, distance: distance}, r.qubits)
		return
	}
	if t.runs == nil {
		t.runs = map[int]*run{}
	}
	for _, q := range r.qubits {
		t.runs[q] = r
	}
}

func (t *Translator) remove(r *run) {
	for _, q := range r.qubits {
		delete(t.runs, q)
	}
}
