//go:build !amd64

package frames

// These are never called, since only amd64 has vector kernels.

func xorTwoAVX2(_, _, _, _ *plane) { panic("frames: no AVX2") }

func exchangeAVX2(*[64]plane, uint64, uint64) { panic("frames: no AVX2") }
