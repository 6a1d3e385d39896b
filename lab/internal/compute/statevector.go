package compute

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/sim"
)

// statevector streams a state, so that storing it needs no second copy.
func statevector(state *sim.State, precision sim.Precision) array.Array {
	info := array.Info{Name: "statevector", DType: array.Complex128, Width: 16, Shape: []int{state.Len()}}
	if precision == sim.F32 {
		info.DType, info.Width = array.Complex64, 8
	}
	batch := min(state.Len(), 1<<14)
	return array.Array{Info: info, Data: &stateReader{
		state: state, single: precision == sim.F32,
		amplitudes: make([]complex128, batch), encoded: make([]byte, batch*info.Width),
	}}
}

type stateReader struct {
	state         *sim.State
	single        bool
	next          int
	amplitudes    []complex128
	encoded, rest []byte
}

func (r *stateReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		if r.next == r.state.Len() {
			return 0, io.EOF
		}
		r.next += r.state.Read(r.amplitudes, r.next)
		r.encode()
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// encode adds 0 to each part, which turns −0 into 0: the zeros of a sparse
// state are then all alike, and take no space.
func (r *stateReader) encode() {
	r.rest = r.encoded
	for i, z := range r.amplitudes {
		re, im := real(z)+0, imag(z)+0
		if r.single {
			binary.LittleEndian.PutUint64(r.encoded[8*i:], uint64(math.Float32bits(float32(re)))|uint64(math.Float32bits(float32(im)))<<32)
		} else {
			binary.LittleEndian.PutUint64(r.encoded[16*i:], math.Float64bits(re))
			binary.LittleEndian.PutUint64(r.encoded[16*i+8:], math.Float64bits(im))
		}
	}
}
