package kernel

import (
	"unsafe"

	"github.com/qlab/qlab/sim/internal/shape"
)

// A stream holds the cases of all the sweeps that use one routine.
type stream struct {
	offsets      []uintptr
	coefficients []byte
	// latest is the number of sweeps up to and including the last that uses it.
	latest int
}

func (s *stream) reset() { *s = stream{offsets: s.offsets[:0], coefficients: s.coefficients[:0]} }

// pack appends the coefficients of a part of each lane's matrix.
func (s *stream) pack(set *Set, part shape.Part, targets int, matrices [][]complex128) {
	if part.Kind == shape.Exchange {
		return
	}
	plane := len(part.Rows) * len(part.Rows) * len(matrices) << (set.SizeBits - 1)
	switch gauss := set.gauss[part.Kind][0] != nil; {
	case gauss && set.single():
		packGauss(numbers[float32](s.extend(3*plane)), part, targets, matrices)
	case gauss:
		packGauss(numbers[float64](s.extend(3*plane)), part, targets, matrices)
	case set.single():
		pack(numbers[float32](s.extend(2*plane)), part, targets, matrices)
	default:
		pack(numbers[float64](s.extend(2*plane)), part, targets, matrices)
	}
}

func (s *stream) extend(size int) []byte {
	used := len(s.coefficients)
	if used+size > cap(s.coefficients) {
		s.coefficients = append(Aligned(2*used + size)[:0], s.coefficients...)
	}
	s.coefficients = s.coefficients[:used+size]
	return s.coefficients[used:]
}

// pack lays out a plane of real parts, and then one of imaginary parts.
func pack[T number](out []T, part shape.Part, targets int, matrices [][]complex128) {
	i, plane := 0, len(part.Rows)*len(part.Rows)*len(matrices)
	for _, row := range part.Rows {
		for _, col := range part.Rows {
			entry := row<<targets | col
			for _, m := range matrices {
				out[i], out[plane+i] = T(real(m[entry])), T(imag(m[entry]))
				i++
			}
		}
	}
}

// packGauss lays out, for a matrix C + iD, the planes D, C − D and C + D.
func packGauss[T number](out []T, part shape.Part, targets int, matrices [][]complex128) {
	i, plane := 0, len(out)/3
	for _, row := range part.Rows {
		for _, col := range part.Rows {
			entry := row<<targets | col
			for _, m := range matrices {
				c, d := real(m[entry]), imag(m[entry])
				out[i], out[plane+i], out[2*plane+i] = T(d), T(c-d), T(c+d)
				i++
			}
		}
	}
}

// partnerTable holds, for each x, the permutation that takes 32-bit word i from
// word i^x. The sign bit marks the words in which i&x is not 0.
var partnerTable = func() (table [maxLanes][maxLanes]uint32) {
	for x := range uint32(maxLanes) {
		for i := range uint32(maxLanes) {
			table[x][i] = i ^ x | min(i&x, 1)<<31
		}
	}
	return table
}()

// partners returns the permutation that flips these bits of a lane's number.
func (s *Set) partners(flip uint64) unsafe.Pointer {
	return unsafe.Pointer(&partnerTable[flip&s.laneMask()<<(s.SizeBits-3)])
}
