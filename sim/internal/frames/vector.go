//go:build amd64 || arm64

package frames

// The assembly takes a plane to have 128 bytes.
var _ [16]uint64 = plane{}

// xorTwoVectors adds b to a, and d to c.
//
//go:noescape
func xorTwoVectors(a, b, c, d *plane)

// exchangeVectors does [exchange] on each plane whose number lacks the side's bit, and the one that has it.
//
//go:noescape
func exchangeVectors(planes *[64]plane, side, mask uint64)
