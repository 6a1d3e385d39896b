package fuse

import "github.com/qlab/qlab/sim/internal/mask"

// MaxQubits is the most that a state may have. Higher numbers name spares: idle
// qubits in |0⟩, which fill out a state too small for the kernels.
const MaxQubits = 48

const spares uint64 = 1<<64 - 1<<MaxQubits

// A Machine is what the planner knows of a processor, in bits of an index.
type Machine struct {
	// Pinned counts the lowest bits, which cannot be a gate's targets.
	Pinned int
	// Run is the least stretch that is worth reading from memory.
	Run int
	// Tile fits the first-level cache, if its lowest Way bits are the index's own.
	Way, Tile int
	// Block fits the second-level cache.
	Block int
	// Alone is the largest state that is not worth dividing among threads.
	Alone int
}

// Least returns the fewest bits on which a gate of so many targets can act.
func (m Machine) Least(targets int) int { return m.Pinned + max(targets, 1) }

// A Layout says which bit of an index in memory each resident qubit is.
type Layout struct {
	Bits     int
	Resident uint64
	qubit    [64]uint8
	position [64]uint8
}

// Position returns a resident qubit's bit.
func (l *Layout) Position(qubit int) int { return int(l.position[qubit]) }

// Positions returns the bits of a set of resident qubits.
func (l *Layout) Positions(qubits uint64) (positions uint64) {
	for qubit := range mask.Members(qubits) {
		positions |= 1 << l.position[qubit]
	}
	return positions
}

// Qubit returns the qubit at a bit.
func (l *Layout) Qubit(position int) int { return int(l.qubit[position]) }

// lowest returns the qubits at the n lowest bits.
func (l *Layout) lowest(n int) (qubits uint64) {
	for _, qubit := range l.qubit[:min(n, l.Bits)] {
		qubits |= 1 << qubit
	}
	return qubits
}

// agrees reports whether two layouts have these qubits at the same bits.
func (l *Layout) agrees(other *Layout, qubits uint64) bool {
	for qubit := range mask.Members(qubits) {
		if l.position[qubit] != other.position[qubit] {
			return false
		}
	}
	return true
}

func (l *Layout) put(qubit, position int) {
	l.qubit[position], l.position[qubit] = uint8(qubit), uint8(position)
}

// Push gives a qubit a new highest bit.
func (l *Layout) Push(qubit int) {
	l.put(qubit, l.Bits)
	l.Bits, l.Resident = l.Bits+1, l.Resident|1<<qubit
}

// Pop gives up the highest bit.
func (l *Layout) Pop() {
	l.Bits--
	l.Resident &^= 1 << l.qubit[l.Bits]
}

// Swap exchanges the qubits at two bits.
func (l *Layout) Swap(a, b int) {
	first, second := l.Qubit(a), l.Qubit(b)
	l.put(first, b)
	l.put(second, a)
}

// Pad adds spares until there are so many bits.
func (l *Layout) Pad(bits int) {
	for l.Bits < bits {
		l.Push(mask.Lowest(spares &^ l.Resident))
	}
}

// replaceSpares gives the spares' bits to qubits that are about to join, for as
// long as there are both.
func (l *Layout) replaceSpares(joining uint64) {
	for qubit := range mask.Members(joining &^ l.Resident) {
		if l.Resident&spares == 0 {
			return
		}
		spare := mask.Lowest(l.Resident & spares)
		l.put(qubit, l.Position(spare))
		l.Resident ^= mask.Of(qubit, spare)
	}
}
