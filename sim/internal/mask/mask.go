// Package mask treats a uint64 as a set of qubits, or of the bits of an index.
package mask

import (
	"iter"
	"math/bits"
)

// Of returns the set with these members.
func Of(members ...int) (set uint64) {
	for _, m := range members {
		set |= 1 << m
	}
	return set
}

// Below returns the set of the n lowest bits.
func Below(n int) uint64 { return 1<<n - 1 }

// Count returns the number of members.
func Count(set uint64) int { return bits.OnesCount64(set) }

// Parity is 1 if the number of members is odd, and otherwise 0.
func Parity(set uint64) int { return Count(set) & 1 }

// Lowest returns the lowest member, or 64 if there is none.
func Lowest(set uint64) int { return bits.TrailingZeros64(set) }

// Members yields the members in rising order.
func Members(set uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0 && yield(Lowest(set)); set &= set - 1 {
		}
	}
}

// Next returns the subset that follows another in rising order, and 0 after the
// last.
func Next(subset, set uint64) uint64 { return (subset - set) & set }

// Subsets yields every subset in rising order, beginning with the empty one.
func Subsets(set uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for subset := uint64(0); yield(subset) && subset != set; subset = Next(subset, set) {
		}
	}
}

// Fill adds the lowest members of from to a set, until it has so many.
func Fill(set, from uint64, count int) uint64 {
	for from &^= set; from != 0 && Count(set) < count; from &= from - 1 {
		set |= from & -from
	}
	return set
}

// Deposit spreads value's low bits over the members of a set.
func Deposit(value, set uint64) (spread uint64) {
	for ; set != 0 && value != 0; set, value = set&(set-1), value>>1 {
		spread |= set & -set & -(value & 1)
	}
	return spread
}

// Extract packs the bits of value that are in a set. It undoes Deposit.
func Extract(value, set uint64) (packed uint64) {
	for value &= set; value != 0; value &= value - 1 {
		packed |= 1 << Count(set&(value&-value-1))
	}
	return packed
}

// Spread moves bit i of value to bit places[i].
func Spread(value uint64, places []int) (spread uint64) {
	for ; value != 0; value &= value - 1 {
		spread |= 1 << places[Lowest(value)]
	}
	return spread
}

// Collect moves bit places[i] of value to bit i. It undoes Spread.
func Collect(value uint64, places []int) (packed uint64) {
	for i, place := range places {
		packed |= value >> place & 1 << i
	}
	return packed
}
