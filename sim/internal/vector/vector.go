// Package vector holds a statevector and applies matrices to it.
package vector

import (
	"context"
	"math/bits"
	"math/cmplx"
	"slices"
	"sort"
)

// Config describes a vector.
type Config struct {
	Qubits, Capacity int
	Single           bool
	Threads          int
	Progress         func(done float64)
}

// A Vector is a state of qubits.
type Vector struct {
	ctx        context.Context
	amplitudes []complex128
}

// A Term selects the sum of ±conj(ψ[i^Flip])·ψ[i] over the i with i&Mask == Value.
type Term struct{ Mask, Value, Flip, Sign uint64 }

// Kernel names the arithmetic in use.
func Kernel() (string, error) { return "portable", nil }

// Bytes is the size of a vector.
func Bytes(capacity int, _ bool) int64 { return 16 << capacity }

// Overhead is the memory needed besides.
func Overhead(c Config) int64 { return 8 << c.Qubits }

// New returns |0…0⟩.
func New(ctx context.Context, c Config) (*Vector, error) {
	v := &Vector{ctx: ctx, amplitudes: make([]complex128, 1<<c.Qubits)}
	v.amplitudes[0] = 1
	return v, nil
}

// Qubits counts the qubits.
func (v *Vector) Qubits() int { return bits.Len(uint(len(v.amplitudes))) - 1 }

// Apply applies a matrix under controls.
func (v *Vector) Apply(m []complex128, targets []int, ones, zeros uint64) {
	offsets := make([]uint64, 1<<len(targets))
	for i := range offsets {
		for j, q := range targets {
			offsets[i] |= uint64(i>>j&1) << q
		}
	}
	fixed := offsets[len(offsets)-1] | ones | zeros
	in := make([]complex128, len(offsets))
	for i := uint64(0); i < uint64(len(v.amplitudes)); i = (i | fixed + 1) &^ fixed {
		for j, offset := range offsets {
			in[j] = v.amplitudes[i|ones|offset]
		}
		for row, offset := range offsets {
			var sum complex128
			for j, a := range in {
				sum += m[row*len(in)+j] * a
			}
			v.amplitudes[i|ones|offset] = sum
		}
	}
}

// Project keeps the part in which the qubit has the value.
func (v *Vector) Project(qubit, value int) {
	m := make([]complex128, 4)
	m[3*value] = 1
	v.Apply(m, []int{qubit}, 0, 0)
}

// Scale multiplies every amplitude.
func (v *Vector) Scale(factor float64) { v.Apply([]complex128{complex(factor, 0)}, nil, 0, 0) }

// Bracket sums a term.
func (v *Vector) Bracket(t Term) (sum complex128) {
	for i, a := range v.amplitudes {
		if i := uint64(i); i&t.Mask == t.Value {
			sum += cmplx.Conj(v.amplitudes[i^t.Flip]) * a * complex(float64(1-bits.OnesCount64(i&t.Sign)%2*2), 0)
		}
	}
	return sum
}

// Sampler returns a function from random bits to a basis state.
func (v *Vector) Sampler() func(uint64) uint64 {
	cumulative := make([]float64, len(v.amplitudes))
	total := 0.0
	for i, a := range v.amplitudes {
		total += real(a)*real(a) + imag(a)*imag(a)
		cumulative[i] = total
	}
	return func(random uint64) uint64 {
		target := Uniform(random) * total
		return uint64(sort.Search(len(cumulative)-1, func(i int) bool { return cumulative[i] > target }))
	}
}

// Amplitude returns one amplitude.
func (v *Vector) Amplitude(index uint64) complex128 { return v.amplitudes[index] }

// Read copies amplitudes out.
func (v *Vector) Read(dst []complex128, start uint64) { copy(dst, v.amplitudes[start:]) }

// Load copies amplitudes in.
func (v *Vector) Load(src []complex128) { copy(v.amplitudes, src) }

// Clone returns a copy.
func (v *Vector) Clone() (*Vector, error) { return &Vector{v.ctx, slices.Clone(v.amplitudes)}, nil }

// Flush finishes queued work.
func (v *Vector) Flush() {}

// Err reports cancellation.
func (v *Vector) Err() error { return v.ctx.Err() }

// Release frees the amplitudes.
func (v *Vector) Release() { v.amplitudes = nil }
