package sparsewide

import (
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/internal/sparse"
)

// residue is the share of a weight below which an amplitude is taken to be what rounding
// has left of a cancellation.
const residue = 1e-26

func weight(z complex128) float64 { return sparse.Weight(z) }

func negligible(z complex128) bool { return weight(z) <= residue }

// A local is a matrix on one qubit.
type local [4]complex128

var (
	identity = local{1, 0, 0, 1}
	flip     = local{0, 1, 1, 0}
)

func (a local) times(b local) local {
	return local{a[0]*b[0] + a[1]*b[2], a[0]*b[1] + a[1]*b[3], a[2]*b[0] + a[3]*b[2], a[2]*b[1] + a[3]*b[3]}
}

func (a local) adjoint() local {
	return local{cmplx.Conj(a[0]), cmplx.Conj(a[2]), cmplx.Conj(a[1]), cmplx.Conj(a[3])}
}

// permutes reports whether a unitary takes basis states to basis states, and whether it
// exchanges them.
func (a local) permutes() (flips, ok bool) {
	flips = negligible(a[0])
	return flips, flips || negligible(a[2])
}

// towards returns a unitary that takes |0⟩ to a multiple of zero·|0⟩ + one·|1⟩.
func towards(zero, one complex128) local {
	scale := complex(1/math.Sqrt(weight(zero)+weight(one)), 0)
	zero, one = zero*scale, one*scale
	return local{zero, -cmplx.Conj(one), one, cmplx.Conj(zero)}
}

// A matrix acts on a few qubits, the first of which is the lowest bit of an index. It is
// stored by columns, since each is the image of one basis state.
type matrix struct {
	order   int
	entries []complex128
}

func (m *matrix) column(col int) []complex128 { return m.entries[col*m.order:][:m.order] }

func (m *matrix) set(other *matrix) {
	m.order, m.entries = other.order, append(m.entries[:0], other.entries...)
}

// reset makes m the matrix on no qubits.
func (m *matrix) reset() { m.order, m.entries = 1, append(m.entries[:0], 1) }

// widen adds a last qubit, on which m acts as a.
func (m *matrix) widen(a local) {
	n := m.order
	m.order, m.entries = 2*n, append(m.entries, make([]complex128, 3*n*n)...)
	for i := n*n - 1; i >= 0; i-- { // backwards, so that no entry is overwritten before it is read
		v, at := m.entries[i], i/n*2*n+i%n
		m.entries[at], m.entries[at+n], m.entries[at+2*n*n], m.entries[at+2*n*n+n] = v*a[0], v*a[2], v*a[1], v*a[3]
	}
}

// turn multiplies m from the left by a on the qubit with this bit, in the rows that have the
// bits in ones and none of those in zeros.
func (m *matrix) turn(a local, bit, ones, zeros int) {
	for i := range m.entries {
		if i&(bit|ones|zeros) == ones {
			u, v := m.entries[i], m.entries[i|bit]
			m.entries[i], m.entries[i|bit] = a[0]*u+a[1]*v, a[2]*u+a[3]*v
		}
	}
}

// multiply is turn for a row-major matrix on any number of qubits.
func (m *matrix) multiply(a []complex128, bits []int, ones, zeros int) {
	if len(bits) == 1 {
		m.turn(local(a), bits[0], ones, zeros)
		return
	}
	offsets := make([]int, 1, 8)
	for _, bit := range bits {
		for _, offset := range offsets {
			offsets = append(offsets, offset|bit)
		}
	}
	n, fixed := len(offsets), offsets[len(offsets)-1]|ones|zeros
	in := make([]complex128, 0, 8)
	for i := range m.entries {
		if i&fixed != ones {
			continue
		}
		in = in[:0]
		for _, offset := range offsets {
			in = append(in, m.entries[i|offset])
			m.entries[i|offset] = 0
		}
		for col, v := range in {
			for row := 0; v != 0 && row < n; row++ {
				m.entries[i|offsets[row]] += a[row*n+col] * v
			}
		}
	}
}

// spread counts a column's nonzero entries.
func (m *matrix) spread(col int) (count int) {
	for _, v := range m.column(col) {
		if !negligible(v) {
			count++
		}
	}
	return count
}
