package circuit

import (
	"math"
	"math/cmplx"
)

const root = 1 / math.Sqrt2

var (
	identity = fixed(1, 0, 0, 1)
	pauliX   = fixed(0, 1, 1, 0)
	pauliY   = fixed(0, -1i, 1i, 0)
	pauliZ   = fixed(1, 0, 0, -1)
	hadamard = fixed(root, root, root, -root)
	rootZ    = fixed(1, 0, 0, 1i)
	rootZInv = fixed(1, 0, 0, -1i)
	rootX    = fixed(0.5+0.5i, 0.5-0.5i, 0.5-0.5i, 0.5+0.5i)
	exchange = fixed(1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1)
)

func fixed(m ...complex128) func([]float64) Matrix { return func([]float64) Matrix { return m } }

func phase(angle float64) complex128 { return cmplx.Rect(1, angle) }

func half(angle float64) (cos, sin complex128) {
	s, c := math.Sincos(angle / 2)
	return complex(c, 0), complex(s, 0)
}

// euler is Qiskit's U(θ, φ, λ) times e^(iγ).
func euler(theta, phi, lambda, gamma float64) Matrix {
	c, s := half(theta)
	f, l, g := phase(phi), phase(lambda), phase(gamma)
	return Matrix{g * c, -g * l * s, g * f * s, g * f * l * c}
}

func u2(p []float64) Matrix       { return euler(math.Pi/2, p[0], p[1], 0) }
func u3(p []float64) Matrix       { return euler(p[0], p[1], p[2], 0) }
func u4(p []float64) Matrix       { return euler(p[0], p[1], p[2], p[3]) }
func u2Phased(p []float64) Matrix { return euler(math.Pi/2, p[0], p[1], -p[0]/2-p[1]/2) }
func u3Phased(p []float64) Matrix { return euler(p[0], p[1], p[2], -p[1]/2-p[2]/2) }
func builtinU(p []float64) Matrix { return euler(p[0], p[1], p[2], p[0]/2) }

func undoU2(p []float64) []float64 { return []float64{-p[1] - math.Pi, math.Pi - p[0]} }
func undoU3(p []float64) []float64 { return []float64{-p[0], -p[2], -p[1]} }
func undoU4(p []float64) []float64 { return append(undoU3(p), -p[3]) }

func rx(p []float64) Matrix     { c, s := half(p[0]); return Matrix{c, -1i * s, -1i * s, c} }
func ry(p []float64) Matrix     { c, s := half(p[0]); return Matrix{c, -s, s, c} }
func rz(p []float64) Matrix     { c, s := half(p[0]); return Matrix{c - 1i*s, 0, 0, c + 1i*s} }
func shift(p []float64) Matrix  { return Matrix{1, 0, 0, phase(p[0])} }
func global(p []float64) Matrix { return Matrix{phase(p[0])} }

// equatorial rotates about the axis at angle p[1] from X towards Y.
func equatorial(p []float64) Matrix {
	c, s := half(p[0])
	return Matrix{c, -1i * phase(-p[1]) * s, -1i * phase(p[1]) * s, c}
}

// interaction returns exp(-iθ/2 · second⊗first) as a function of θ.
func interaction(first, second func([]float64) Matrix) func([]float64) Matrix {
	return func(p []float64) Matrix {
		c, s := half(p[0])
		low, high, m := first(nil), second(nil), make(Matrix, 16)
		for row := range 4 {
			for col := range 4 {
				m[4*row+col] = -1i * s * low[row&1*2+col&1] * high[row&2+col>>1]
			}
			m[5*row] += c
		}
		return m
	}
}

// mixing returns an equatorial rotation between two basis states of a pair.
func mixing(i, j int) func([]float64) Matrix {
	return func(p []float64) Matrix {
		r, m := equatorial(p), eye(4)
		m[4*i+i], m[4*i+j], m[4*j+i], m[4*j+j] = r[0], r[1], r[2], r[3]
		return m
	}
}
