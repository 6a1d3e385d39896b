// Package linalg is dense complex linear algebra on the vector kernels: products, a
// QR factorization that finds the rank, and the SVD. No result depends on the number
// of threads.
package linalg

import (
	"math/cmplx"

	"github.com/qlab/qlab/sim/internal/kernel"
)

// EntryBytes is the size of one entry.
const EntryBytes = 16

// A Matrix is stored by rows, each padded with zeros to a length that the kernels take.
type Matrix struct {
	Rows, Cols int
	data       []complex128
}

func padded(cols int) int { return (cols + kernel.Group - 1) &^ (kernel.Group - 1) }

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return Matrix{rows, cols, make([]complex128, rows*padded(cols))} }

// Bytes returns the memory that a matrix of this shape takes.
func Bytes(rows, cols int) int64 { return int64(rows) * int64(padded(cols)) * EntryBytes }

// Row returns a row with its padding, which must stay zero.
func (m Matrix) Row(i int) []complex128 {
	stride := padded(m.Cols)
	return m.data[i*stride:][:stride]
}

// Slice returns the rows from first up to end, in the same memory.
func (m Matrix) Slice(first, end int) Matrix {
	stride := padded(m.Cols)
	return Matrix{end - first, m.Cols, m.data[first*stride : end*stride]}
}

// Joined returns the matrix, in the same memory, whose rows are pairs of m's rows.
// The padding between the two counts as columns.
func (m Matrix) Joined() Matrix { return Matrix{m.Rows / 2, 2 * padded(m.Cols), m.data} }

// Halved undoes Joined, given the columns of the result.
func (m Matrix) Halved(cols int) Matrix { return Matrix{2 * m.Rows, cols, m.data} }

// Clone returns a copy that no workspace owns.
func (m Matrix) Clone() Matrix {
	data := make([]complex128, len(m.data))
	copy(data, m.data)
	return Matrix{m.Rows, m.Cols, data}
}

// Scale multiplies every entry by a factor.
func (m Matrix) Scale(factor float64) { scale(m.data, factor) }

func scale(row []complex128, factor float64) {
	for i, v := range row {
		row[i] = complex(factor*real(v), factor*imag(v))
	}
}

// SetAdjoint makes m the conjugate transpose of another matrix.
func (m Matrix) SetAdjoint(of Matrix) {
	const strip = 8 // rows read together, so that whole cache lines are written
	to, from := padded(m.Cols), padded(of.Cols)
	for first := 0; first < of.Rows; first += strip {
		count := min(strip, of.Rows-first)
		for j := range of.Cols {
			out, in := m.data[j*to+first:][:count], of.data[first*from+j:]
			for i := range out {
				out[i] = cmplx.Conj(in[i*from])
			}
		}
	}
}

// Abs2 returns the squared size of a number.
func Abs2(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }
