package method

import "slices"

// A BitLister is a condition or a step that can list the bits that it uses.
type BitLister interface{ AppendUsed(bits []int) []int }

// UsedBits lists, in rising order, those of so many bits that a condition, a step or an operation
// uses. It asks about each in turn, unless the user can list them itself.
func UsedBits(user interface{ Uses(bit int) bool }, count int) (bits []int) {
	lister, ok := user.(BitLister)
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
