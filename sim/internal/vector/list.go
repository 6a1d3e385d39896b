package vector

import (
	"github.com/qlab/qlab/sim/internal/fuse"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/sparse"
)

// A vector of many qubits begins as a list of its nonzero amplitudes, and moves into
// memory for good when they become too many. A flushed list is the whole truth: it
// is sorted, every qubit has its own name, and the basis is not used.

// listLimit is the most entries that a list may have. An entry takes some hundreds
// of times as long as an amplitude in memory, so a list saves little on few qubits.
func listLimit(capacity int) int {
	const minQubits, ratioBits, maxBits = 16, 9, 17
	if capacity < minQubits {
		return 0
	}
	return 1 << min(capacity-ratioBits, maxBits)
}

// listed reports whether the vector is still a list.
func (v *Vector) listed() bool { return v.memory == nil }

// listBasis returns what all the entries have in common.
func (v *Vector) listBasis() fuse.Basis {
	some, all := v.list.Ones()
	return fuse.Basis{Known: mask.Below(MaxQubits) &^ (some ^ all), Ones: all, Factor: 1}
}

// flushList applies queued gates to the list. It reports whether that took them
// all; if not, the vector is now in memory.
func (v *Vector) flushList() bool {
	for i := range v.list {
		v.list[i].Index &^= v.basis.Ones // the queue answers for those
	}
	basis, done := v.work.queue.Offer(func(g *fuse.Gate) (ok bool) {
		if v.Err() == nil {
			v.list, ok = v.space.applier.Apply(v.list, g)
		}
		return ok
	})
	if !done {
		some, _ := v.list.Ones()
		v.moveIn(some, v.list)
		return false
	}
	qubits := make([]int, MaxQubits)
	for qubit, name := range v.names {
		qubits[name], v.names[qubit] = qubit, uint8(qubit)
	}
	for i, e := range v.list {
		v.list[i] = sparse.Entry{Index: mask.Spread(e.Index|basis.Ones, qubits), Amplitude: basis.Factor*e.Amplitude + 0}
	}
	v.list.Sort()
	v.report(1)
	return true
}

// moveIn makes the vector one in memory, with these resident qubits and amplitudes.
func (v *Vector) moveIn(resident uint64, entries sparse.State) {
	v.space.recycle(v.memory)
	v.memory, v.list, v.layout = nil, nil, fuse.Layout{}
	for qubit := range mask.Members(resident) {
		v.layout.Push(qubit)
	}
	v.layout.Pad(v.space.machine.Least(1))
	v.basis = fuse.Basis{Known: mask.Below(MaxQubits) &^ resident, Factor: 1}
	if v.Err() != nil {
		return
	}
	v.memory, v.err = v.space.obtain(v.layout.Bits)
	if v.err != nil {
		return
	}
	v.space.chunks(v.layout.Bits, func(_ int, start uint64, bits int) { clear(v.span(start, bits)) })
	for _, e := range entries {
		v.space.set.Put(v.memory.bytes, mask.Extract(e.Index, resident), e.Amplitude)
	}
}
