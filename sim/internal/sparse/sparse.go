// Package sparse holds a state as a list of its nonzero amplitudes. Circuits that
// do arithmetic, or prepare GHZ and W states, have few on many qubits.
package sparse

import (
	"cmp"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
)

// An Entry is one amplitude.
type Entry struct {
	Index     uint64
	Amplitude complex128
}

// Weight returns an amplitude's squared size.
func Weight(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// A State has each index at most once. Gates leave it in no order, and it must be
// sorted before it is read.
type State []Entry

// Sort puts the entries in index order.
func (s State) Sort() {
	slices.SortFunc(s, func(a, b Entry) int { return cmp.Compare(a.Index, b.Index) })
}

// Ones returns the qubits that are 1 in some entry, and those that are in all.
func (s State) Ones() (some, all uint64) {
	all = ^uint64(0)
	for _, e := range s {
		some, all = some|e.Index, all&e.Index
	}
	return some, all & some
}

// Read copies amplitudes out, zeros included, beginning at an index.
func (s State) Read(dst []complex128, start uint64) {
	clear(dst)
	first, _ := slices.BinarySearchFunc(s, start, func(e Entry, index uint64) int { return cmp.Compare(e.Index, index) })
	for _, e := range s[first:] {
		if e.Index-start >= uint64(len(dst)) {
			return
		}
		dst[e.Index-start] = e.Amplitude
	}
}

// Amplitude returns one amplitude.
func (s State) Amplitude(index uint64) complex128 {
	var one [1]complex128
	s.Read(one[:], index)
	return one[0]
}

// Project returns the part in which a qubit has a value, in s's own memory.
func (s State) Project(qubit, value int) State {
	return slices.DeleteFunc(s, func(e Entry) bool { return int(e.Index>>qubit&1) != value })
}

// Bracket sums ±conj(ψ[i^flip])·ψ[i] over the i whose qubits in fixed are as in
// value. The sign is the parity of i&sign.
func (s State) Bracket(fixed, value, flip, sign uint64) (sum complex128) {
	for _, e := range s {
		if e.Index&fixed != value {
			continue
		}
		partner := e.Amplitude
		if flip != 0 {
			partner = s.Amplitude(e.Index ^ flip)
		}
		if mask.Count(e.Index&sign)%2 == 1 {
			partner = -partner
		}
		sum += cmplx.Conj(partner) * e.Amplitude
	}
	return sum
}

// Picker returns a function that lays the entries end to end on the unit interval,
// and gives the index at a point. The points must rise from call to call.
func (s State) Picker() func(point float64) uint64 {
	total, before, i := real(s.Bracket(0, 0, 0, 0)), 0.0, 0
	return func(point float64) uint64 {
		if len(s) == 0 {
			return 0
		}
		for ; i+1 < len(s) && before+Weight(s[i].Amplitude) <= point*total; i++ {
			before += Weight(s[i].Amplitude)
		}
		return s[i].Index
	}
}
