package method

import (
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
)

// A ChannelKey is the same for the Noise operations that share Kraus operators.
type ChannelKey struct {
	first *circuit.Matrix
	count int
}

// CacheByChannel returns what compute gives for an operation's channel. It keeps
// the values of a bounded number of channels.
func CacheByChannel[T any](cache map[ChannelKey]T, op *circuit.Op, compute func() T) T {
	const maxChannels = 1024
	key := ChannelKey{&op.Block.Kraus[0], len(op.Block.Kraus)}
	value, ok := cache[key]
	if !ok {
		if len(cache) == maxChannels {
			clear(cache)
		}
		value = compute()
		cache[key] = value
	}
	return value
}

// Effect returns an entry of K†K.
func Effect(kraus circuit.Matrix, dim, row, col int) (sum complex128) {
	for i := range dim {
		sum += cmplx.Conj(kraus[i*dim+row]) * kraus[i*dim+col]
	}
	return sum
}
