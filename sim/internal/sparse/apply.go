package sparse

import (
	"slices"

	"github.com/qlab/qlab/sim/internal/fuse"
	"github.com/qlab/qlab/sim/internal/mask"
)

// residue is the share of a group's weight below which an amplitude is taken to be
// what rounding has left of a cancellation.
const residue = 1e-29

// An Applier applies gates, and keeps its memory from one to the next.
type Applier struct {
	// Limit is the most entries that a gate may have to work on.
	Limit int

	// A group is the amplitudes that a gate mixes. It is known by the first index.
	numbers map[uint64]int32
	firsts  []uint64
	groups  []complex128
}

// Apply returns the state after a gate, in s's own memory if that has room. If the
// gate might pass the limit, it reports so and leaves the state as it was.
func (a *Applier) Apply(s State, g *fuse.Gate) (after State, ok bool) {
	if g.Rotates {
		return a.rotate(s, g)
	}
	if permutes(g) {
		permute(s, g)
		return s, true
	}
	if !a.group(s, g) {
		return s, false
	}
	s = slices.DeleteFunc(s, func(e Entry) bool { return g.Acts(e.Index) })
	for i, first := range a.firsts {
		s = mix(s, g, first, a.groups[i*g.Order():][:g.Order()])
	}
	return s, true
}

// permutes reports whether each of g's matrices has one entry in each row and column.
func permutes(g *fuse.Gate) bool {
	n := g.Order()
	if n > 64 {
		return false
	}
	for m := range slices.Chunk(g.Matrices, n*n) {
		var rows, cols uint64
		entries := 0
		for i, entry := range m {
			if entry != 0 {
				rows, cols, entries = rows|1<<(i/n), cols|1<<(i%n), entries+1
			}
		}
		if entries != n || rows&cols != mask.Below(n) {
			return false
		}
	}
	return true
}

func permute(s State, g *fuse.Gate) {
	n := g.Order()
	for i, e := range s {
		if !g.Acts(e.Index) {
			continue
		}
		column, row := g.Matrix(e.Index)[mask.Extract(e.Index, g.Targets):], 0
		for column[row*n] == 0 {
			row++
		}
		s[i] = Entry{e.Index&^g.Targets | mask.Deposit(uint64(row), g.Targets), column[row*n] * e.Amplitude}
	}
}

// group sorts the entries on which g acts into groups, and reports whether those
// and the rest stay within the limit.
func (a *Applier) group(s State, g *fuse.Gate) bool {
	a.clear()
	rest := 0
	for _, e := range s {
		if !g.Acts(e.Index) {
			rest++
			continue
		}
		group := a.groupAt(e.Index&^g.Targets, g.Order())
		if group == nil {
			return false
		}
		group[mask.Extract(e.Index, g.Targets)] = e.Amplitude
	}
	return rest+len(a.groups) <= a.Limit
}

func (a *Applier) clear() {
	if a.numbers == nil {
		a.numbers = map[uint64]int32{}
	}
	clear(a.numbers)
	a.firsts, a.groups = a.firsts[:0], a.groups[:0]
}

// groupAt returns the group of n with this first index, or nil if a new one would pass the limit.
func (a *Applier) groupAt(first uint64, n int) []complex128 {
	number, ok := a.numbers[first]
	if !ok {
		if len(a.groups)+n > a.Limit {
			return nil
		}
		number = int32(len(a.firsts))
		a.numbers[first], a.firsts, a.groups = number, append(a.firsts, first), append(a.groups, make([]complex128, n)...)
	}
	return a.groups[int(number)*n:][:n]
}

// mix appends what g makes of a group.
func mix(s State, g *fuse.Gate, first uint64, group []complex128) State {
	floor := 0.0
	for _, amplitude := range group {
		floor += residue * Weight(amplitude)
	}
	m := g.Matrix(first)
	for row := range mask.Subsets(g.Targets) {
		var sum complex128
		for col, amplitude := range group {
			sum += m[col] * amplitude
		}
		m = m[len(group):]
		if Weight(sum) > floor {
			s = append(s, Entry{first | row, sum})
		}
	}
	return s
}
