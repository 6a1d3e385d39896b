package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/qlab/qlab/sim/internal/mask"
)

// A Rotation about a product of Pauli matrices takes ψ[i] to Keep·ψ[i] ± Mix·ψ[i^Flip].
// The sign is the parity of i&Sign. Unlike a gate, it may flip bits that choose a lane.
type Rotation struct {
	Flip, Sign uint64
	Keep       float64
	// Mix is real or imaginary.
	Mix complex128
}

// AddRotation appends a step whose tile holds the flipped bits. It leaves out the
// vectors with a bit in zeros.
//
// Its sweep has one case. The offsets are the flipped bits, the signs and the lanes'
// row in partnerTable. The coefficients are a register each of Keep, Mix and −Mix.
func (p *Program) AddRotation(r Rotation, zeros, tile uint64) {
	set, s := p.set, &p.rotations
	p.steps = append(p.steps, step{tile: tile, controls: zeros &^ tile, signs: r.Sign &^ tile, firstVariant: len(p.bounds) - 1})
	flip, mix := set.bytes(r.Flip), real(r.Mix)+imag(r.Mix)
	run := set.rotations[form(flip != 0)][form(imag(r.Mix) != 0)]
	// A pair is visited from the vector in which the highest flipped bit is 0.
	free := set.bytes(tile&^zeros) &^ (1 << bits.Len(uint(flip)) >> 1)
	for range 1 + form(r.Sign&^tile != 0) {
		p.begin(s, run, 2, free)
		s.offsets = append(s.offsets, flip, set.bytes(r.Sign&tile), uintptr(set.partners(r.Flip))-uintptr(set.partners(0)))
		buffer := s.extend(3 << (set.LaneBits + set.SizeBits - 1))
		if set.single() {
			packRotation(numbers[float32](buffer), r.Keep, mix, r.Sign)
		} else {
			packRotation(numbers[float64](buffer), r.Keep, mix, r.Sign)
		}
		p.bounds, mix = append(p.bounds, len(p.sweeps)), -mix
	}
}

func packRotation[T number](out []T, keep, mix float64, sign uint64) {
	lanes := len(out) / 3
	for lane := range lanes {
		factor := T(mix) * T(1-2*mask.Parity(uint64(lane)&sign))
		out[lane], out[lanes+lane], out[2*lanes+lane] = T(keep), factor, -factor
	}
}

// pauliRotation is the plain Go routine. Where nothing is flipped, a vector is its own partner.
func pauliRotation[T number](imaginary bool) sweepFunc {
	return func(base, _ unsafe.Pointer, s *sweep) {
		offsets, factors := (*[2]uintptr)(unsafe.Pointer(s.offsets)), (*[3]T)(s.coefficients)
		flip, signs, keep, free := offsets[0], offsets[1], factors[0], s.free
		across := mask.Parity(uint64(flip & signs))
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			px, py, parity := at[T](base, i), at[T](base, i^flip), mask.Parity(uint64(i&signs))
			x, y, toX, toY := *px, *py, factors[1+parity], factors[1+(parity^across)]
			if imaginary {
				px.re, px.im = keep*x.re-toX*y.im, keep*x.im+toX*y.re
				py.re, py.im = keep*y.re-toY*x.im, keep*y.im+toY*x.re
			} else {
				px.re, px.im = keep*x.re+toX*y.re, keep*x.im+toX*y.im
				py.re, py.im = keep*y.re+toY*x.re, keep*y.im+toY*x.im
			}
		}
	}
}
