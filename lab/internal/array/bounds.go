package array

// Bounds reads a slice's bounds as Python does: nil is an end of the array, and
// a negative index counts from its length.
func Bounds(start, end *int, length int) (from, to int) {
	place := func(index *int, fallback int) int {
		switch {
		case index == nil:
			return fallback
		case *index < 0:
			return max(length+*index, 0)
		}
		return min(*index, length)
	}
	from = place(start, 0)
	return from, max(from, place(end, length))
}
