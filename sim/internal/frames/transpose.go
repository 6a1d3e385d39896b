package frames

import (
	"runtime"

	"github.com/qlab/qlab/sim/internal/kernel"
	"golang.org/x/sys/cpu"
)

// useVectors follows the choice of kernel. Both paths give the same bits.
var useVectors = func() bool {
	path, err := kernel.Choose()
	return err == nil && path.Name() != "portable" && (cpu.X86.HasAVX2 || runtime.GOARCH == "arm64")
}()

// xorTwo adds b to a, and d to c.
func xorTwo(a, b, c, d *plane) {
	if useVectors {
		xorTwoVectors(a, b, c, d)
		return
	}
	a.xor(b)
	c.xor(d)
}

// transpose transposes, for each w, the square of bits that word w of the planes makes up.
// It exchanges the off-diagonal quarters of ever smaller squares.
func transpose(planes *[64]plane) {
	mask := ^uint64(0)
	for side := uint64(32); side > 0; side /= 2 {
		mask ^= mask << side
		if useVectors {
			exchangeVectors(planes, side, mask)
			continue
		}
		for i := uint64(0); i < 64; i = (i + side + 1) &^ side {
			low, high := &planes[i], &planes[i+side]
			for w := range low {
				low[w], high[w] = exchange(low[w], high[w], side%64, mask)
			}
		}
	}
}

// exchange swaps b's bits under the mask with those of a that lie a shift higher.
func exchange(a, b, shift, mask uint64) (_, _ uint64) {
	differ := (a>>shift ^ b) & mask
	return a ^ differ<<shift, b ^ differ
}

// toRows writes one word of each of the first shots' rows, and leaves the planes transposed.
func toRows(rows []uint64, planes *[64]plane, stride, shots int) {
	transpose(planes)
	for shot := range uint(shots) {
		rows[int(shot)*stride] = planes[shot%64][shot%blockShots/64]
	}
}

// fromRows undoes toRows for a whole block.
func fromRows(planes *[64]plane, rows []uint64, stride int) {
	for shot := range blockShots {
		planes[shot%64][shot/64] = rows[shot*stride]
	}
	transpose(planes)
}
