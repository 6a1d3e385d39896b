package branch

import (
	"slices"
	"sync"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/shots"
)

// An ending says how a shot's final measurements fill in its bits.
type ending struct {
	// qubits lists the measured qubits in rising order.
	qubits []int
	writes []write
}

// A write puts the result for qubits[column] in a bit.
type write struct {
	column, bit int
	readout     *circuit.Readout
}

// ending is that of a shot that has passed so many final measurements.
func (p *Program) ending(passed int) *ending {
	e := &ending{}
	// Until the qubits are sorted, a write's column is its qubit.
	written := map[int]bool{}
	for _, i := range slices.Backward(p.Finals[:passed]) {
		if op := &p.Ops[i]; !written[op.Bit] {
			written[op.Bit] = true
			e.writes = append(e.writes, write{op.Qubits[0], op.Bit, op.Readout()})
		}
	}
	for q := 0; p.Implicit && q < p.NumQubits; q++ {
		e.writes = append(e.writes, write{column: q, bit: p.NumBits + q})
	}
	for _, w := range e.writes {
		e.qubits = append(e.qubits, w.column)
	}
	slices.Sort(e.qubits)
	e.qubits = slices.Compact(e.qubits)
	for i := range e.writes {
		e.writes[i].column, _ = slices.BinarySearch(e.qubits, e.writes[i].column)
	}
	return e
}

// fill sets a shot's bits from its path's and from the measured qubits.
func (e *ending) fill(row, path, measured circuit.Bits) {
	copy(row, path)
	for _, w := range e.writes {
		row.Set(w.bit, measured.Get(w.column))
	}
}

// misread applies the readout errors, with draws from a shot's own key.
func (e *ending) misread(row circuit.Bits, key uint64) {
	for i, w := range e.writes {
		if value := row.Get(w.bit); w.readout != nil && draw(key, int32(i)) < w.readout.Flip(value) {
			row.Set(w.bit, !value)
		}
	}
}

// A tally collects the bits that the shots end with.
type tally struct {
	program *Program
	usual   *ending
	inOrder bool

	mu     sync.Mutex
	table  *shots.Table
	counts []int
}

func newTally(p *Program, count int, inOrder bool) *tally {
	t := &tally{program: p, usual: p.ending(len(p.Finals)), inOrder: inOrder || p.Misreads}
	if t.inOrder {
		t.table = shots.NewTable(count, p.Width())
	} else {
		t.table, t.counts = shots.NewTable(0, p.Width()), []int{}
	}
	return t
}

// sample makes the final measurements of p's shots.
func (t *tally) sample(p *path, stream uint64) {
	end := t.usual
	if p.finals < len(t.program.Finals) {
		end = t.program.ending(p.finals)
	}
	measured := shots.NewTable(len(p.shots), 0)
	if len(end.qubits) > 0 {
		keys := make([]uint64, len(p.shots))
		for i, shot := range p.shots {
			keys[i] = random.At(stream, uint64(shot))
		}
		measured = p.state.Sample(end.qubits, keys)
	}
	switch {
	case p.state.Err() != nil:
	case t.inOrder:
		t.addInOrder(p, end, measured, ^stream)
	default:
		t.addDistinct(p, end, measured)
	}
}

// addInOrder shuffles the rows, since a method may return them sorted. Each shot
// has a row of its own, so this needs no lock.
func (t *tally) addInOrder(p *path, end *ending, measured *shots.Table, stream uint64) {
	order := make([]int32, len(p.shots))
	for i, shot := range p.shots {
		j := int(draw(stream, shot) * float64(i+1))
		order[i] = order[j]
		order[j] = int32(i)
	}
	for i, shot := range p.shots {
		row := t.table.Row(int(shot))
		end.fill(row, p.shot.Bits, measured.Row(int(order[i])))
		if t.program.Misreads {
			end.misread(row, random.At(stream, uint64(shot)))
		}
	}
}

func (t *tally) addDistinct(p *path, end *ending, measured *shots.Table) {
	distinct, counts := measured.Distinct(nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	first := t.table.Grow(distinct.Rows)
	for i := range distinct.Rows {
		end.fill(t.table.Row(first+i), p.shot.Bits, distinct.Row(i))
	}
	t.counts = append(t.counts, counts...)
}
