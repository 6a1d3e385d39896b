package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/qlab/qlab/sim/internal/shape"
)

func portable[T number]() *routines {
	byReal, byImag := pauliRotation[T](false), pauliRotation[T](true)
	return &routines{
		sweeps: [shape.Kinds][2]sweepFunc{
			shape.Scale: {scale[T]}, shape.Exchange: {exchange[T]}, shape.Flip: {flip[T]},
			shape.RealPair: {realPair[T]}, shape.CrossPair: {crossPair[T]}, shape.Pair: {pair[T]},
			shape.RealQuad: {realQuad[T]}, shape.CrossQuad: {crossQuad[T]}, shape.Quad: {quad[T]},
			shape.Wide: {wide[T]},
		},
		rotations: [2][2]sweepFunc{{byReal, byImag}, {byReal, byImag}},
		gather:    gather[T], scatter: scatter[T], bracket: bracket[T], weigh: weigh[T],
	}
}

// An amplitude is a vector of one lane. Go's complex64 would compute in float64.
type amplitude[T number] struct{ re, im T }

func at[T number](base unsafe.Pointer, offset uintptr) *amplitude[T] {
	return (*amplitude[T])(unsafe.Add(base, offset))
}

// casesOf returns a sweep's offsets and coefficients, as arrays of a case each.
func casesOf[Offsets, Coefficients any](s *sweep) ([]Offsets, []Coefficients) {
	return unsafe.Slice((*Offsets)(unsafe.Pointer(s.offsets)), s.cases), unsafe.Slice((*Coefficients)(s.coefficients), s.cases)
}

// next steps through the subsets of free, and reports whether there was one more.
func next(subset, free uintptr) (uintptr, bool) {
	subset = (subset - free) & free
	return subset, subset != 0
}

func scale[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, factors := casesOf[uintptr, amplitude[T]](s)
	for c, f := range factors {
		first, free := unsafe.Add(base, offsets[c]), s.free
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			x := at[T](first, i)
			x.re, x.im = f.re*x.re-f.im*x.im, f.re*x.im+f.im*x.re
		}
	}
}

func exchange[T number](base, _ unsafe.Pointer, s *sweep) {
	for _, o := range unsafe.Slice((*[2]uintptr)(unsafe.Pointer(s.offsets)), s.cases) {
		first, second, free := unsafe.Add(base, o[0]), unsafe.Add(base, o[1]), s.free
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			x, y := at[T](first, i), at[T](second, i)
			*x, *y = *y, *x
		}
	}
}

func flip[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, matrices := casesOf[[2]uintptr, [8]T](s)
	for c, o := range offsets {
		first, second, free, m := unsafe.Add(base, o[0]), unsafe.Add(base, o[1]), s.free, &matrices[c]
		a01, a10, b01, b10 := m[1], m[2], m[5], m[6]
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			px, py := at[T](first, i), at[T](second, i)
			x, y := *px, *py
			px.re, px.im = a01*y.re-b01*y.im, a01*y.im+b01*y.re
			py.re, py.im = a10*x.re-b10*x.im, a10*x.im+b10*x.re
		}
	}
}

func realPair[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, matrices := casesOf[[2]uintptr, [8]T](s)
	for c, o := range offsets {
		first, second, free, m := unsafe.Add(base, o[0]), unsafe.Add(base, o[1]), s.free, &matrices[c]
		a00, a01, a10, a11 := m[0], m[1], m[2], m[3]
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			px, py := at[T](first, i), at[T](second, i)
			x, y := *px, *py
			px.re, px.im = a00*x.re+a01*y.re, a00*x.im+a01*y.im
			py.re, py.im = a10*x.re+a11*y.re, a10*x.im+a11*y.im
		}
	}
}

func crossPair[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, matrices := casesOf[[2]uintptr, [8]T](s)
	for c, o := range offsets {
		first, second, free, m := unsafe.Add(base, o[0]), unsafe.Add(base, o[1]), s.free, &matrices[c]
		a00, a11, b01, b10 := m[0], m[3], m[5], m[6]
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			px, py := at[T](first, i), at[T](second, i)
			x, y := *px, *py
			px.re, px.im = a00*x.re-b01*y.im, a00*x.im+b01*y.re
			py.re, py.im = a11*y.re-b10*x.im, a11*y.im+b10*x.re
		}
	}
}

func pair[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, matrices := casesOf[[2]uintptr, [8]T](s)
	for c, o := range offsets {
		first, second, free, m := unsafe.Add(base, o[0]), unsafe.Add(base, o[1]), s.free, &matrices[c]
		a00, a01, a10, a11, b00, b01, b10, b11 := m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7]
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			px, py := at[T](first, i), at[T](second, i)
			x, y := *px, *py
			px.re = a00*x.re - b00*x.im + a01*y.re - b01*y.im
			px.im = a00*x.im + b00*x.re + a01*y.im + b01*y.re
			py.re = a10*x.re - b10*x.im + a11*y.re - b11*y.im
			py.im = a10*x.im + b10*x.re + a11*y.im + b11*y.re
		}
	}
}

func dot[T number](row *[4]T, w, x, y, z T) T { return row[0]*w + row[1]*x + row[2]*y + row[3]*z }

func realQuad[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, matrices := casesOf[[4]uintptr, [8][4]T](s)
	for c := range offsets {
		o, m, free := &offsets[c], &matrices[c], s.free
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			group := unsafe.Add(base, i)
			w, x, y, z := *at[T](group, o[0]), *at[T](group, o[1]), *at[T](group, o[2]), *at[T](group, o[3])
			for r := range o {
				out := at[T](group, o[r])
				out.re, out.im = dot(&m[r], w.re, x.re, y.re, z.re), dot(&m[r], w.im, x.im, y.im, z.im)
			}
		}
	}
}

func crossQuad[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, matrices := casesOf[[4]uintptr, [2][4][4]T](s)
	for c := range offsets {
		o, a, b, free := &offsets[c], &matrices[c][0], &matrices[c][1], s.free
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			group := unsafe.Add(base, i)
			w, x, y, z := *at[T](group, o[0]), *at[T](group, o[1]), *at[T](group, o[2]), *at[T](group, o[3])
			for r := 0; r < 4; r += 3 {
				out := at[T](group, o[r])
				out.re = a[r][0]*w.re + a[r][3]*z.re - b[r][1]*x.im - b[r][2]*y.im
				out.im = a[r][0]*w.im + a[r][3]*z.im + b[r][1]*x.re + b[r][2]*y.re
			}
			for r := 1; r < 3; r++ {
				out := at[T](group, o[r])
				out.re = a[r][1]*x.re + a[r][2]*y.re - b[r][0]*w.im - b[r][3]*z.im
				out.im = a[r][1]*x.im + a[r][2]*y.im + b[r][0]*w.re + b[r][3]*z.re
			}
		}
	}
}

func quad[T number](base, _ unsafe.Pointer, s *sweep) {
	offsets, matrices := casesOf[[4]uintptr, [2][4][4]T](s)
	for c := range offsets {
		o, a, b, free := &offsets[c], &matrices[c][0], &matrices[c][1], s.free
		for i, more := uintptr(0), true; more; i, more = next(i, free) {
			group := unsafe.Add(base, i)
			w, x, y, z := *at[T](group, o[0]), *at[T](group, o[1]), *at[T](group, o[2]), *at[T](group, o[3])
			for r := range o {
				out := at[T](group, o[r])
				out.re = dot(&a[r], w.re, x.re, y.re, z.re) - dot(&b[r], w.im, x.im, y.im, z.im)
				out.im = dot(&a[r], w.im, x.im, y.im, z.im) + dot(&b[r], w.re, x.re, y.re, z.re)
			}
		}
	}
}

func wide[T number](base, spare unsafe.Pointer, s *sweep) {
	n := s.order
	offsets, planes := unsafe.Slice(s.offsets, s.cases*n), unsafe.Slice((*T)(s.coefficients), s.cases*2*n*n)
	in := unsafe.Slice((*amplitude[T])(spare), n)
	for ; len(offsets) > 0; offsets, planes = offsets[n:], planes[2*n*n:] {
		for i, more := uintptr(0), true; more; i, more = next(i, s.free) {
			for r := range in {
				in[r] = *at[T](base, i+offsets[r])
			}
			for r := range in {
				var sum amplitude[T]
				a, b := planes[r*n:][:len(in)], planes[(n+r)*n:][:len(in)]
				for c, x := range in {
					sum.re += a[c]*x.re - b[c]*x.im
					sum.im += a[c]*x.im + b[c]*x.re
				}
				*at[T](base, i+offsets[r]) = sum
			}
		}
	}
}

func gather[T number](block, state unsafe.Pointer, free uintptr, places *uint32) {
	var i uintptr
	for _, place := range unsafe.Slice(places, 1<<bits.OnesCount(uint(free))) {
		*at[T](block, uintptr(place)) = *at[T](state, i)
		i, _ = next(i, free)
	}
}

func scatter[T number](block, state unsafe.Pointer, free uintptr, places *uint32) {
	var i uintptr
	for _, place := range unsafe.Slice(places, 1<<bits.OnesCount(uint(free))) {
		*at[T](state, i) = *at[T](block, uintptr(place))
		i, _ = next(i, free)
	}
}

func bracket[T number](bra, ket unsafe.Pointer, free, flip, signs uintptr, _, sums unsafe.Pointer) {
	var re, im float64
	for i, more := uintptr(0), true; more; i, more = next(i, free) {
		b, k, sign := at[T](bra, i^flip), at[T](ket, i), T(1-bits.OnesCount(uint(i&signs))&1*2)
		re += float64(sign * (b.re*k.re + b.im*k.im))
		im += float64(sign * (b.re*k.im - b.im*k.re))
	}
	*at[T](sums, 0) = amplitude[T]{T(re), T(im)}
}

func weigh[T number](sums, state unsafe.Pointer, count int, places *uint32) {
	amplitudes := unsafe.Slice((*amplitude[T])(state), count)
	for i, place := range unsafe.Slice(places, count) {
		x := amplitudes[i]
		*(*T)(unsafe.Add(sums, place)) += x.re*x.re + x.im*x.im
	}
}
