package vector

import (
	"runtime"

	"github.com/qlab/qlab/sim/internal/mask"
)

// resident returns the qubits, as callers number them, that are in memory.
func (v *Vector) resident() (qubits uint64) {
	for qubit, name := range v.names[:v.Qubits()] {
		qubits |= v.layout.Resident >> name & 1 << qubit
	}
	return qubits
}

// ones returns the qubits, as callers number them, that are known to be 1.
func (v *Vector) ones() (qubits uint64) {
	for qubit, name := range v.names[:v.Qubits()] {
		qubits |= v.basis.Ones >> name & 1 << qubit
	}
	return qubits
}

// locate returns the bits in memory of the resident ones among some qubits.
func (v *Vector) locate(qubits uint64) uint64 {
	return v.layout.Positions(v.named(qubits) & v.layout.Resident)
}

// A cursor follows an index in memory while a count runs through some qubits.
// Entry i is the bits that change when a carry reaches the ith of them.
type cursor [MaxQubits + 1]uint64

func (v *Vector) cursor(qubits uint64) (c cursor) {
	var changed uint64
	i := 0
	for qubit := range mask.Members(qubits) {
		changed |= v.locate(1 << qubit)
		c[i], i = changed, i+1
	}
	return c
}

// after returns the index that follows the one for a count.
func (c *cursor) after(index, count uint64) uint64 { return index ^ c[mask.Lowest(^count)] }

// Amplitude returns one amplitude of a flushed vector.
func (v *Vector) Amplitude(index uint64) complex128 {
	if v.listed() {
		return v.list.Amplitude(index)
	}
	if v.err != nil || v.named(index)&v.basis.Known != v.basis.Ones {
		return 0
	}
	return v.basis.Factor * v.space.set.Get(v.memory.bytes, v.locate(index))
}

// Read copies a flushed vector's amplitudes in index order. Several goroutines
// may read at once.
func (v *Vector) Read(dst []complex128, start uint64) {
	if v.listed() {
		v.list.Read(dst, start)
		return
	}
	if v.err != nil {
		return
	}
	all := mask.Below(v.Qubits())
	c, at := v.cursor(all), v.locate(start)
	known, ones := all&^v.resident(), v.ones()
	set, state, factor := v.space.set, v.amplitudes(), v.basis.Factor
	for i := range dst {
		index := start + uint64(i)
		dst[i] = 0
		if index&known == ones {
			dst[i] = factor*set.Get(state, at) + 0 // adding 0 turns −0 into 0
		}
		at = c.after(at, index)
	}
	runtime.KeepAlive(v)
}

// Settle moves the lowest qubits into the lanes, so that reading a large vector
// in order uses the whole of each cache line that it fetches.
func (v *Vector) Settle() {
	lanes := v.space.set.LaneBits
	v.Flush()
	if v.Err() != nil || v.layout.Bits <= v.space.chunkBits(MaxQubits) {
		return
	}
	wanted := v.locate(mask.Fill(0, v.resident(), lanes))
	misplaced := wanted &^ mask.Below(lanes)
	for lane := range mask.Members(mask.Below(lanes) &^ wanted) {
		v.swapBits(lane, mask.Lowest(misplaced))
		misplaced &= misplaced - 1
	}
}
