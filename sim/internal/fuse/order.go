package fuse

import "github.com/qlab/qlab/sim/internal/mask"

// An orderer turns a pass's gates into steps on a buffer's bits.
type orderer struct {
	*planner
	layout *Layout
	// block is the qubits in the buffer, and empty those of them that are still |0⟩.
	block, empty uint64
	// diagonals wait here until a gate acts on one of their qubits.
	diagonals []*Gate
	steps     []Step
}

// order does all the gates it can before each swap that frees a pinned qubit.
func (o *orderer) order(gates []Step, layout Layout, wanted uint64) {
	o.layout = &layout
	// On a single tile a swap costs less than a long search for ways round it.
	patience := 128
	if layout.Bits <= o.Tile {
		patience = 8
	}
	for {
		pinned := o.layout.lowest(o.Pinned)
		gates = o.sift(gates, patience, func(s *Step) bool {
			switch {
			case s.Gate.Rotates: // it can act on any bit
				o.flushDiagonals(s.writes)
				o.emit(s.Gate)
			case s.writes&pinned != 0:
				return false
			case s.writes == 0:
				o.diagonals = append(o.diagonals, s.Gate)
			default:
				o.flushDiagonals(s.writes)
				o.emit(s.Gate)
			}
			return true
		})
		if len(gates) == 0 {
			o.flushDiagonals(^uint64(0))
			return
		}
		for qubit := range mask.Members(gates[0].writes & pinned) {
			o.swap(qubit, o.idlest(gates, wanted))
		}
	}
}

func (o *orderer) emit(g *Gate) {
	o.empty &^= g.qubits()
	empty := o.layout.Positions(o.empty)
	o.steps = append(o.steps, Step{
		Gate: g, Layout: o.layout, Empty: empty,
		writes: o.layout.Positions(g.Targets), reads: o.layout.Positions(g.reads()) | empty,
	})
}

// swap makes a pinned qubit change places with another.
func (o *orderer) swap(pinned, other int) {
	o.empty &^= mask.Of(pinned, other)
	layout, empty := *o.layout, o.layout.Positions(o.empty)
	low, high := layout.Position(pinned), layout.Position(other)
	o.steps = append(o.steps, Step{Low: low, High: high, Empty: empty, writes: mask.Of(low, high), reads: empty})
	layout.Swap(low, high)
	o.layout = &layout
}

// idlest returns the free qubit that the gates act on last, if at all. Of several
// it takes one that is not empty, and then one that the next pass wants.
func (o *orderer) idlest(gates []Step, wanted uint64) int {
	const lookahead = 256
	idle := o.block &^ o.layout.lowest(o.Pinned) &^ gates[0].writes
	prefer := func(qubits uint64) {
		if idle&qubits != 0 {
			idle &= qubits
		}
	}
	prefer(^o.empty)
	for i := 1; i < min(len(gates), lookahead) && mask.Count(idle) > 1; i++ {
		prefer(^gates[i].writes)
	}
	prefer(wanted)
	return o.layout.Qubit(mask.Lowest(o.layout.Positions(idle)))
}

// handOver returns the next pass's qubits, with enough of this block's to fill the
// state's lowest bits. The pinned qubits are made to be among them.
func (o *orderer) handOver(next choice) uint64 {
	if len(o.pending) == 0 {
		return 0
	}
	qubits := mask.Fill(next.qubits, o.layout.lowest(o.Pinned), next.size)
	for qubit := range mask.Members(o.layout.lowest(o.Pinned) &^ qubits) {
		o.swap(qubit, mask.Lowest(qubits&o.block&^o.layout.lowest(o.Pinned)))
	}
	return qubits | mask.Fill(qubits&o.block, o.block, o.Run)
}
