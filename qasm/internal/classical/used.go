package classical

// AppendUsed appends the bits for which Uses holds, in any order and some more than once. The
// engine prefers it to asking about every bit of a large circuit.
func (v Value) AppendUsed(bits []int) []int {
	f := v.formula()
	if f == nil {
		return bits
	}
	bits = appendRange(bits, f.offset, f.end)
	for _, operand := range f.operands {
		bits = operand.AppendUsed(bits)
	}
	return bits
}

// AppendUsed is as [Value.AppendUsed].
func (a *Assignment) AppendUsed(bits []int) []int {
	return a.Value.AppendUsed(appendRange(bits, a.To.Offset, a.To.Offset+a.To.Bits()))
}

func appendRange(bits []int, from, end int) []int {
	for bit := from; bit < end; bit++ {
		bits = append(bits, bit)
	}
	return bits
}
