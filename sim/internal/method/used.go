package method

import "slices"

// UsedBits lists, in rising order, those of so many bits that a condition, a step or an operation
// uses. It asks about each in turn, unless the user can list them itself.
func UsedBits(user interface{ Uses(bit int) bool }, count int) (bits []int) {
	lister, ok := user.(interface{ AppendUsed(bits []int) []int })
	if ok {
		bits = lister.AppendUsed(nil)
		slices.Sort(bits)
		return slices.Compact(bits)
	}
	for bit := range count {
		if user.Uses(bit) {
			bits = append(bits, bit)
		}
	}
	return bits
}
