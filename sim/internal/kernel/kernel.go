// Package kernel is the arithmetic of the engine, in AVX-512, AVX2, NEON and plain
// Go. It sees only bit positions, matrices and memory.
//
// Amplitudes lie in vectors: a register's worth of real parts, then as many
// imaginary parts. The lowest bits of an index therefore choose a lane. A gate
// may depend on those bits but not act on them, which leaves its arithmetic
// free of shuffles; to act on one, swap it with a higher bit first. Plain Go has
// one lane, and so no such bits.
package kernel

//go:generate go run -C generate .

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"github.com/qlab/qlab/sim/internal/shape"
)

// Variable is the environment variable that forces a path.
const Variable = "QLAB_KERNEL"

// maxLanes is the most that any set has.
const maxLanes = 16

// A Set is the routines of one path in one precision.
type Set struct {
	Name string
	// LaneBits is the number of index bits that choose a lane.
	LaneBits int
	// SizeBits is the base-2 logarithm of the bytes in an amplitude.
	SizeBits int
	Caches
	*routines
	withoutGauss *Set
}

// Caches says how much of a state stays in the first and second levels of cache
// on the processors that take a path, as base-2 logarithms of bytes.
type Caches struct{ First, Second int }

type sweepFunc func(base, spare unsafe.Pointer, s *sweep)

// routines take offsets and masks in bytes. The portable ones define what the
// others do.
type routines struct {
	// sweeps has, for each kind, a routine whose lanes share their coefficients
	// and one in which each has its own.
	sweeps [shape.Kinds][2]sweepFunc
	// gauss has, for some kinds, routines that take three real products for each
	// complex one. Their coefficients are the three planes that packGauss lays out.
	gauss [shape.Kinds][2]sweepFunc
	// rotations has the routines within one vector and between two, each for a real
	// factor and an imaginary one.
	rotations       [2][2]sweepFunc
	swap            sweepFunc
	gather, scatter func(block, state unsafe.Pointer, free uintptr, places *uint32)
	bracket         func(bra, ket unsafe.Pointer, free, flip, signs uintptr, partners, sums unsafe.Pointer)
	weigh           func(sums, state unsafe.Pointer, count int, places *uint32)
	// peak, which plain Go lacks, does 12 multiply-adds a round and nothing else.
	peak func(rounds int)
}

// A Path is a way to do the arithmetic.
type Path struct {
	F64, F32 *Set
	Algebra  *Algebra
}

// Name is what Variable calls the path.
func (p Path) Name() string { return p.F64.Name }

// newPath describes routines that have so many lane bits in each precision.
func newPath(name string, caches Caches, f64 *routines, lanes64 int, f32 *routines, lanes32 int, algebra *Algebra) Path {
	set := func(laneBits, sizeBits int, r *routines) *Set {
		plain := *r
		plain.gauss = [shape.Kinds][2]sweepFunc{}
		return &Set{name, laneBits, sizeBits, caches, r, &Set{name, laneBits, sizeBits, caches, &plain, nil}}
	}
	return Path{set(lanes64, 4, f64), set(lanes32, 3, f32), algebra}
}

var paths = append(vectorPaths(), newPath("portable", Caches{15, 19}, portable[float64](), 0, portable[float32](), 0, &portableAlgebra))

// Paths lists those that this processor can take, the fastest first.
func Paths() []Path { return paths }

// Choose returns the path that Variable names, or else the fastest.
func Choose() (Path, error) {
	want := strings.TrimSpace(os.Getenv(Variable))
	var names []string
	for _, p := range paths {
		if want == "" || strings.EqualFold(want, p.Name()) {
			return p, nil
		}
		names = append(names, p.Name())
	}
	return Path{}, fmt.Errorf("%s is %q, which this processor does not have; unset it or use one of: %s",
		Variable, want, strings.Join(names, ", "))
}

// WithoutGauss returns a set that takes four real products for each complex one.
func (s *Set) WithoutGauss() *Set { return s.withoutGauss }

func (s *Set) single() bool { return s.SizeBits == 3 }

func (s *Set) lanes() int { return 1 << s.LaneBits }

func (s *Set) laneMask() uint64 { return 1<<s.LaneBits - 1 }

// bytes turns an index, or a mask of its bits, into a vector's offset.
func (s *Set) bytes(index uint64) uintptr { return uintptr(index&^s.laneMask()) << s.SizeBits }

// reach returns the address of memory's vector at start, having checked that the
// vector at last, counted from there, lies within it too.
func (s *Set) reach(memory []byte, start, last uint64) unsafe.Pointer {
	_ = memory[s.bytes(start+last)+s.bytes(1<<s.LaneBits)-1]
	return unsafe.Pointer(&memory[s.bytes(start)])
}

// Aligned returns zeroed memory that begins on a cache line.
func Aligned(size int) []byte {
	const line = 64
	memory := make([]byte, size+line)
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % line)
	return memory[skip : skip+size : skip+size]
}

type number interface{ float32 | float64 }

// numbers views memory as real numbers.
func numbers[T number](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory))/unsafe.Sizeof(T(0)))
}
