//go:build !amd64 && !arm64

package frames

// These are never called, since only amd64 and arm64 have vector kernels.

func xorTwoVectors(_, _, _, _ *plane) { panic("frames: no vector kernels") }

func exchangeVectors(*[64]plane, uint64, uint64) { panic("frames: no vector kernels") }
