package frames

// The assembly takes a plane to have 128 bytes.
var _ [16]uint64 = plane{}

// xorTwoAVX2 adds b to a, and d to c.
//
//go:noescape
func xorTwoAVX2(a, b, c, d *plane)

// exchangeAVX2 does [exchange] on each plane whose number lacks the side's bit, and the one that has it.
//
//go:noescape
func exchangeAVX2(planes *[64]plane, side, mask uint64)
