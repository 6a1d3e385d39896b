package circuit

import (
	"math"
	"math/cmplx"
	"slices"
)

// A Matrix is a square matrix in row-major order. The first qubit that it acts
// on is the lowest bit of a row's or a column's index.
type Matrix []complex128

func eye(n int) Matrix {
	m := make(Matrix, n*n)
	for i := range n {
		m[i*n+i] = 1
	}
	return m
}

func (m Matrix) order() int { return int(math.Sqrt(float64(len(m)))) }

func (m Matrix) adjoint() Matrix {
	n, out := m.order(), make(Matrix, len(m))
	for i, v := range m {
		out[i%n*n+i/n] = cmplx.Conj(v)
	}
	return out
}

// Product returns the matrix of a list of Apply operations. Their qubits must
// all be in qubits, whose first is the lowest bit of the matrix's index.
func Product(ops []Op, qubits []int) Matrix {
	n := 1 << len(qubits)
	local := func(some ...int) (index int) {
		for _, q := range some {
			if i := slices.Index(qubits, q); i >= 0 {
				index |= 1 << i
			}
		}
		return index
	}
	product, next := eye(n), make(Matrix, n*n)
	for i := range ops {
		m, targets, ones, zeros := ops[i].Split()
		// rows[k] has the bits of k at the targets' places.
		rows := []int{0}
		for _, q := range targets {
			for _, row := range rows {
				rows = append(rows, row|local(q))
			}
		}
		copy(next, product)
		set := local(ones...)
		checked := rows[len(rows)-1] | set | local(zeros...)
		for base := range n {
			if base&checked == set {
				mixRows(next[base*n:], product[base*n:], m, rows, n)
			}
		}
		product, next = next, product
	}
	return product
}

// mixRows sets the listed rows of dst to m times those of src.
func mixRows(dst, src, m Matrix, rows []int, n int) {
	for i, to := range rows {
		out := dst[to*n:][:n]
		clear(out)
		for j, from := range rows {
			if weight := m[i*len(rows)+j]; weight != 0 {
				for col, v := range src[from*n:][:n] {
					out[col] += weight * v
				}
			}
		}
	}
}

// power raises a unitary through its eigenvalues, so that the result is unitary
// whatever k is.
func (m Matrix) power(k float64) Matrix {
	n := m.order()
	diagonal, basis := m.diagonalize()
	out := make(Matrix, len(m))
	for e := range n {
		angle := cmplx.Phase(diagonal[e*n+e])
		if angle < -math.Pi+1e-10 { // rounding must not carry -1 across the branch cut
			angle = math.Pi
		}
		// Whole turns drop out exactly, so that pow(2^60) @ x is the identity.
		value := phase(2 * math.Pi * math.Remainder(angle/(2*math.Pi)*k, 1))
		vector := basis[e*n:][:n]
		for i, a := range vector {
			weight := value * cmplx.Conj(a)
			for j, b := range vector {
				out[i*n+j] += weight * b
			}
		}
	}
	return out
}

// diagonalize finds basis, such that basis·m·basis† is diagonal, by Jacobi
// rotations. They first diagonalize one Hermitian part of m, which always
// converges but may leave two eigenvalues mixed; then each rotation takes the
// part that separates its pair best.
func (m Matrix) diagonalize() (diagonal, basis Matrix) {
	const maxSweeps, negligible = 40, 1e-15
	n := m.order()
	a, basis := slices.Clone(m), eye(n)
	for _, adaptive := range []bool{false, true} {
		for sweep, turned := 0, true; turned && sweep < maxSweeps; sweep++ {
			turned = false
			for p := range n {
				for q := p + 1; q < n; q++ {
					gap, upper, lower := a[p*n+p]-a[q*n+q], a[p*n+q], a[q*n+p]
					part := complex(0.8, 0.6)
					if adaptive {
						part = phase(-cmplx.Phase(gap*gap+4*upper*lower) / 2)
					}
					if off := part*upper + cmplx.Conj(part*lower); cmplx.Abs(off) > negligible*float64(n) {
						c, s := half(math.Atan(cmplx.Abs(off) / real(part*gap)))
						rotate(a, basis, p, q, c, s*phase(cmplx.Phase(off)))
						turned = true
					}
				}
			}
		}
	}
	return a, basis
}

// rotate turns a into G·a·G† and basis into G·basis, where G is the rotation
// [c s; -s* c] of rows p and q.
func rotate(a, basis Matrix, p, q int, c, s complex128) {
	n, conj := a.order(), cmplx.Conj(s)
	for _, m := range [...]Matrix{a, basis} {
		top, bottom := m[p*n:][:n], m[q*n:][:n]
		for i, x := range top {
			top[i], bottom[i] = c*x+s*bottom[i], c*bottom[i]-conj*x
		}
	}
	for row := 0; row < len(a); row += n {
		x, y := a[row+p], a[row+q]
		a[row+p], a[row+q] = c*x+conj*y, c*y-s*x
	}
}
