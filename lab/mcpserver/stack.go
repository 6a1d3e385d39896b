package mcpserver

// growStack enlarges a new goroutine's stack in one step, while it is empty. A call
// would otherwise copy it several times, which takes a few percent of a small run.
//
//go:noinline
func growStack(index int) byte {
	var frame [16 << 10]byte
	return frame[index]
}
