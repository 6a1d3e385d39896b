package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/native"
	"github.com/qlab/qlab/sim/circuit"
)

// What the realistic model adds to a timeline: a qubit's state at rest, its
// charge parity, and ZZ between neighbours.

// wake brings a site's qubit into use. The engine has held it in |0⟩ until now.
func (t *timeline) wake(index int) {
	s := &t.sites[index]
	if s.used {
		return
	}
	s.used = true
	if s.ChargeSplitting != 0 { // the qubit itself serves to draw its parity for this shot
		t.emit(bitFlip(0.5, s.qubit))
		t.emit(circuit.Op{Kind: circuit.Measure, Qubits: []int{s.qubit}, Bit: t.parityBit(index)})
		t.emit(circuit.Op{Kind: circuit.Reset, Qubits: []int{s.qubit}})
	}
	if s.Thermal > 0 {
		t.emit(bitFlip(s.Thermal, s.qubit))
	}
}

func bitFlip(chance float64, qubit int) circuit.Op {
	return circuit.Channel(circuit.PauliChannel([]float64{1 - chance, chance, 0, 0}), qubit)
}

func (t *timeline) parityBit(site int) int { return t.scratch + 1 + site }

// beat turns a site's qubit for a time, one way or the other by its charge parity.
func (t *timeline) beat(index int, time float64) {
	s := &t.sites[index]
	if s.ChargeSplitting == 0 {
		return
	}
	angle := 2 * math.Pi * s.ChargeSplitting * time
	t.emit(circuit.Op{Kind: circuit.If, Block: &circuit.Block{
		Condition: bitIsSet(t.parityBit(index)),
		Body:      []circuit.Op{unitaryOp(native.Phase(angle), s.qubit)},
		Else:      []circuit.Op{unitaryOp(native.Phase(-angle), s.qubit)},
	}})
}

type bitIsSet int

func (b bitIsSet) Holds(bits circuit.Bits) (bool, error) { return bits.Get(int(b)), nil }
func (b bitIsSet) Uses(bit int) bool                     { return bit == int(b) }
func (b bitIsSet) String() string                        { return fmt.Sprintf("bit%d", int(b)) }

// A coupling adds ZZ between neighbours. What that does depends on the order of
// their pulses in time, which is not the program's order, so operations wait
// here to be sorted.
type coupling struct {
	events []event
	// rates and until are for each site and the next: ZZ in MHz, and the time up to which it is written.
	rates, until []float64
	// qubits and used describe the sites after the events that have been written.
	qubits []int
	used   []bool
	// lastMeasured is when the latest measurement began. None may begin earlier,
	// or sorting could change which of two writes a bit last.
	lastMeasured float64
}

// An event is an operation, or else a change to the coupling.
type event struct {
	time   float64
	op     circuit.Op
	change func(c *coupling) []circuit.Op
}

func newCoupling(d Device, first, sites int) *coupling {
	c := &coupling{used: make([]bool, sites)}
	for i := range sites {
		c.qubits = append(c.qubits, i)
		if i > 0 {
			c.rates, c.until = append(c.rates, d.pair(first+i-1).ZZ()), append(c.until, 0)
		}
	}
	return c
}

// clone is for a coupling with no events waiting.
func (c *coupling) clone() *coupling {
	if c == nil {
		return nil
	}
	return &coupling{rates: c.rates, until: slices.Clone(c.until), qubits: slices.Clone(c.qubits), used: slices.Clone(c.used)}
}

// enqueue gives an operation the time of the latest one on its qubits. One
// without qubits keeps its place in the program.
func (t *timeline) enqueue(op circuit.Op) {
	if !op.HasOperands() {
		t.flush()
		t.ops = append(t.ops, op)
		return
	}
	time := 0.0
	for q := range op.Operands() {
		time = max(time, t.sites[t.siteOf(q)].latest)
	}
	for q := range op.Operands() {
		t.sites[t.siteOf(q)].latest = time
	}
	t.coupling.events = append(t.coupling.events, event{time: time, op: op})
}

// changeCoupling schedules a change after a site's latest operation.
func (t *timeline) changeCoupling(site int, change func(c *coupling) []circuit.Op) {
	if t.coupling != nil {
		t.coupling.events = append(t.coupling.events, event{time: t.sites[site].latest, change: change})
	}
}

// couple schedules the ZZ that a site gathers with its neighbours up to a time.
func (t *timeline) couple(site int, time float64) {
	if t.coupling == nil {
		return
	}
	t.sites[site].latest = max(t.sites[site].latest, time)
	used := t.sites[site].used
	t.changeCoupling(site, func(c *coupling) (ops []circuit.Op) {
		for pair := max(site-1, 0); pair <= site && pair < len(c.rates); pair++ {
			angle := -2 * math.Pi * c.rates[pair] * max(time-c.until[pair], 0)
			if angle != 0 && c.used[pair] && c.used[pair+1] {
				ops = append(ops, circuit.Op{Gate: circuit.Lookup("cp"), Params: []float64{angle}, Qubits: slices.Clone(c.qubits[pair : pair+2])})
			}
			c.until[pair] = max(c.until[pair], time)
		}
		c.used[site] = used
		return ops
	})
}

// flush writes the waiting operations in the order of their times.
func (t *timeline) flush() {
	c := t.coupling
	if c == nil {
		return
	}
	order := make([]int, len(c.events))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(c.events[a].time, c.events[b].time), a-b) })
	for _, i := range order {
		e := &c.events[i]
		if e.change == nil {
			t.ops = append(t.ops, e.op)
		} else {
			t.ops = append(t.ops, e.change(c)...)
		}
	}
	c.events = nil
}
