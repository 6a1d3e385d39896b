package sparsewide

import (
	"math/bits"
	"slices"
)

// A list holds the nonzero amplitudes, in no order. Each entry has a key, with a bit in a
// numbered slot for each qubit that differs between entries. Free slots are 0.
type list struct {
	amplitudes []complex128
	// words[w][e] has slots 64w to 64w+63 of entry e, so a gate reads only its own qubits'
	// words, and reads them in sequence.
	words [][]uint64
	// used has the mask of the slots in use, for each word.
	used []uint64
}

// noSlot is the slot of a qubit that is 0 in every entry.
const noSlot = -1

func (l *list) len() int { return len(l.amplitudes) }

func (l *list) clone() list {
	c := list{amplitudes: slices.Clone(l.amplitudes), used: slices.Clone(l.used)}
	for _, words := range l.words {
		c.words = append(c.words, slices.Clone(words))
	}
	return c
}

// column returns the words that hold a slot, and its place in them.
func (l *list) column(slot int) (words []uint64, shift uint) {
	return l.words[slot/64], uint(slot) % 64
}

// freeSlot returns the lowest slot that is not in use. It may lie in a word still to be added.
func (l *list) freeSlot() int {
	for w, used := range l.used {
		if used != ^uint64(0) {
			return 64*w + bits.TrailingZeros64(^used)
		}
	}
	return 64 * len(l.used)
}

func (l *list) take(slot int) {
	if slot/64 == len(l.words) {
		l.words, l.used = append(l.words, make([]uint64, l.len())), append(l.used, 0)
	}
	l.used[slot/64] |= 1 << (slot % 64)
}

// release frees the slots in a mask, which are the same in every entry.
func (l *list) release(w int, mask uint64) {
	l.used[w] &^= mask
	if l.words[w][0]&mask != 0 {
		for e := range l.words[w] {
			l.words[w][e] &^= mask
		}
	}
	for last := len(l.used) - 1; last >= 0 && l.used[last] == 0; last-- {
		l.words[last] = nil
		l.words, l.used = l.words[:last], l.used[:last]
	}
}

// constant returns those of the slots in a mask that are the same in every entry.
func (l *list) constant(w int, mask uint64) uint64 {
	words := l.words[w]
	for e := len(words) - 1; e > 0 && mask != 0; e-- { // the newest entries are the likeliest to differ
		mask &^= words[e] ^ words[0]
	}
	return mask
}

// duplicate appends an entry with the same key as e, and returns it.
func (l *list) duplicate(e int) int {
	for w, words := range l.words {
		l.words[w] = push(words, words[e])
	}
	l.amplitudes = push(l.amplitudes, 0)
	return l.len() - 1
}

// push is append that doubles the capacity, which copies a long list less often.
func push[T any](s []T, v T) []T {
	if len(s) == cap(s) {
		s = append(make([]T, 0, 2*len(s)), s...)
	}
	return append(s, v)
}

// compact removes the entries whose amplitude is 0, by moving the last ones into their places.
func (l *list) compact() {
	n := l.len()
	for e := n - 1; e >= 0; e-- {
		if l.amplitudes[e] != 0 {
			continue
		}
		n--
		l.amplitudes[e] = l.amplitudes[n]
		for _, words := range l.words {
			words[e] = words[n]
		}
	}
	l.amplitudes = l.amplitudes[:n]
	for w := range l.words {
		l.words[w] = l.words[w][:n]
	}
}

// same reports whether two entries' keys agree outside the masks, of which each word has one.
func (l *list) same(a, b int, ignored []uint64) bool {
	for w, words := range l.words {
		if (words[a]^words[b])&^ignored[w] != 0 {
			return false
		}
	}
	return true
}

// A grouping sorts entries into the groups that a gate mixes: those whose keys agree
// outside the gate's slots. It keeps its memory from one use to the next.
type grouping struct {
	// members lists the entries to sort, and the other lists hold places in it.
	members []int32
	// firsts has a member of each group, and next the member that follows another, or -1.
	firsts, next []int32
	ignored      []uint64
	hashes       []uint64
	table        []int32
}

// resize returns a slice of n elements, whose values are not defined.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// all makes every entry a member.
func (g *grouping) all(l *list) {
	g.members = resize(g.members, l.len())
	for e := range g.members {
		g.members[e] = int32(e)
	}
}

func (g *grouping) ignore(l *list, slots []int) {
	g.ignored = resize(g.ignored, len(l.words))
	clear(g.ignored)
	for _, slot := range slots {
		if slot != noSlot {
			g.ignored[slot/64] |= 1 << (slot % 64)
		}
	}
}

// sort groups the members by their keys outside the ignored slots.
func (g *grouping) sort(l *list) {
	n := len(g.members)
	g.hashes, g.next, g.firsts = resize(g.hashes, n), resize(g.next, n), g.firsts[:0]
	clear(g.hashes)
	for w, words := range l.words {
		kept := ^g.ignored[w]
		for i, e := range g.members {
			h := (g.hashes[i] ^ words[e]&kept) * 0x9e3779b97f4a7c15
			g.hashes[i] = (h ^ h>>32) * 0xbf58476d1ce4e5b9
		}
	}
	tableBits := bits.Len(uint(n + n/2))
	g.table = resize(g.table, 1<<tableBits)
	clear(g.table) // a place holds a group's first member plus 1
	for i, h := range g.hashes {
		for at := int(h >> (64 - tableBits)); ; at = (at + 1) & (len(g.table) - 1) {
			first := g.table[at] - 1
			if first < 0 {
				g.table[at], g.next[i], g.firsts = int32(i+1), -1, append(g.firsts, int32(i))
				break
			}
			// The hash of one word is one to one.
			if g.hashes[first] == h && (len(l.words) == 1 || l.same(int(g.members[first]), int(g.members[i]), g.ignored)) {
				g.next[i], g.next[first] = g.next[first], int32(i)
				break
			}
		}
	}
}
