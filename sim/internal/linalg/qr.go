package linalg

import (
	"math"
	"slices"
)

// Noise is the share of a matrix's weight that rounding can account for.
const Noise = 1e-26

const (
	// panelRows is the most rows that are made orthonormal before the others are updated.
	panelRows = 16
	// minPivot is the least weight of a pivot, as a share of the first in its panel.
	// It bounds the loss of orthogonality to earlier panels.
	minPivot = 1e-3
)

// Factors are two matrices whose product is close to a given one. They are temporary.
type Factors struct {
	// Right has orthonormal rows.
	Left, Right Matrix
	// Weight is the squared norm of the product, and Lost that of its error.
	Weight, Lost float64
}

// LQ is the QR factorization, transposed, with pivoting. It stops at the rank that
// loses at most the share cut of m's weight, which is 0 for a matrix of zeros.
//
// The method is block Gram–Schmidt, done twice for each row, so nearly all of the
// work is in matrix products.
func (w *Workspace) LQ(m Matrix, cut float64) (Factors, error) {
	w.origins, w.weights = slices.Grow(w.origins[:0], m.Rows)[:m.Rows], slices.Grow(w.weights[:0], m.Rows)[:m.Rows]
	for i := range w.origins {
		w.origins[i] = i
	}
	f := factorization{Workspace: w, rows: w.Temp(m.Rows, m.Cols), left: w.Temp(m.Rows, min(m.Rows, m.Cols))}
	copy(f.rows.data, m.data)
	whole := f.weigh(m.Rows)
	allowed, lost := max(cut, Noise)*whole, whole
	for lost > allowed && f.rank < f.left.Cols {
		if m.Rows > panelRows {
			if err := w.check(); err != nil {
				return Factors{}, err
			}
		}
		f.panel(allowed)
		lost = f.weigh(m.Rows)
	}
	// A panel may have gone past the rank.
	for f.rank > 0 {
		var last float64
		for i := range m.Rows {
			last += Abs2(f.left.Row(i)[f.rank-1])
		}
		if lost+last > allowed {
			break
		}
		lost += last
		f.rank--
	}
	left := w.Temp(m.Rows, f.rank)
	for i := range m.Rows {
		copy(left.Row(i), f.left.Row(i)[:f.rank])
	}
	return Factors{left, f.rows.Slice(0, f.rank), whole - lost, lost}, nil
}

// In a factorization, the first rank rows are orthonormal, and the others are what
// those do not span.
type factorization struct {
	*Workspace
	rows, left Matrix
	rank       int
}

// weigh finds the weights of the remaining rows up to end, and returns their sum.
func (f *factorization) weigh(end int) (sum float64) {
	f.RowWeights(f.weights[f.rank:end], f.rows.Slice(f.rank, end))
	for _, weight := range f.weights[f.rank:end] {
		sum += weight
	}
	f.countRows(end - f.rank)
	return sum
}

func (f *factorization) countRows(calls int) { f.Work += int64(calls) * int64(callWork+2*f.rows.Cols) }

// pivot moves the heaviest row from first up to end to first.
func (f *factorization) pivot(first, end int) {
	best := first
	for i := first + 1; i < end; i++ {
		if f.weights[i] > f.weights[best] {
			best = i
		}
	}
	if best == first {
		return
	}
	f.weights[first], f.weights[best] = f.weights[best], f.weights[first]
	f.origins[first], f.origins[best] = f.origins[best], f.origins[first]
	x, y := f.rows.Row(first), f.rows.Row(best)
	for i := range x {
		x[i], y[i] = y[i], x[i]
	}
}

// panel makes some of the heaviest rows orthonormal, and takes them out of the rest.
func (f *factorization) panel(allowed float64) {
	first, end := f.rank, min(f.rank+panelRows, f.rows.Rows)
	f.pivot(first, f.rows.Rows)
	for i := first + 1; i < end && end < f.rows.Rows; i++ {
		f.pivot(i, f.rows.Rows)
	}
	heaviest := f.weights[first]
	if first > 0 {
		f.project(first, end, 0, first)
		f.weigh(end)
		if f.weights[first] < heaviest/2 {
			return // it was mostly rounding error, so the pivots are chosen again
		}
	}
	floor := max(heaviest*minPivot, allowed/float64(f.rows.Rows))
	for {
		f.accept(first, end)
		if f.rank == min(end, f.left.Cols) {
			break
		}
		f.pivot(f.rank, end)
		if f.weights[f.rank] < floor {
			break
		}
	}
	f.project(end, f.rows.Rows, first, f.rank)
}

// accept makes the next row orthonormal, and takes it out of the panel's later rows.
func (f *factorization) accept(first, end int) {
	for i := first; i < f.rank; i++ {
		f.remove(f.rank, i)
	}
	row := f.rows.Row(f.rank)
	norm := math.Sqrt(f.Weight(row))
	scale(row, 1/norm)
	f.left.Row(f.origins[f.rank])[f.rank] = complex(norm, 0)
	for i := f.rank + 1; i < end; i++ {
		f.weights[i] -= Abs2(f.remove(i, f.rank))
	}
	f.countRows(2*(end-first) + copyWork)
	f.rank++
}

// remove takes an orthonormal row out of row i, and returns how much of it there was.
func (f *factorization) remove(i, basis int) complex128 {
	row, unit := f.rows.Row(i), f.rows.Row(basis)
	share := f.Dot(unit, row)
	f.AddScaled(row, -share, unit)
	f.left.Row(f.origins[i])[basis] += share
	return share
}

// project takes the orthonormal rows from firstBasis up to endBasis out of those from
// first up to end.
func (f *factorization) project(first, end, firstBasis, endBasis int) {
	if first == end {
		return
	}
	used := f.used
	rows, basis := f.rows.Slice(first, end), f.rows.Slice(firstBasis, endBasis)
	shares := f.Product(rows, basis, AdjointB)
	f.Multiply(rows, shares, basis, Subtract)
	for i := range shares.Rows {
		left := f.left.Row(f.origins[first+i])[firstBasis:endBasis]
		for j, share := range shares.Row(i)[:len(left)] {
			left[j] += share
		}
	}
	f.used = used
}
