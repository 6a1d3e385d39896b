package linalg

import (
	"math"
	"math/cmplx"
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
	// stripRows is the rows that are updated together, a multiple of every tile's.
	stripRows = 24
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
	f.weigh(m.Rows)
	whole := f.remaining()
	allowed, lost := max(cut, Noise)*whole, whole
	for lost > allowed && f.rank < f.left.Cols {
		if m.Rows > panelRows {
			if err := w.check(); err != nil {
				return Factors{}, err
			}
		}
		f.panel(allowed)
		lost = f.remaining()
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

// weigh finds the weights of the remaining rows up to end.
func (f *factorization) weigh(end int) {
	f.RowWeights(f.weights[f.rank:end], f.rows.Slice(f.rank, end))
	f.countRows(end - f.rank)
}

func (f *factorization) remaining() (sum float64) {
	for _, weight := range f.weights[f.rank:] {
		sum += weight
	}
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
		f.reproject(end)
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
	f.weigh(end)
	f.project(first, end)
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

// reproject takes the earlier panels out of the rows up to end, for the second time.
func (f *factorization) reproject(end int) {
	used := f.used
	rows, basis := f.rows.Slice(f.rank, end), f.rows.Slice(0, f.rank)
	shares := f.Product(basis, rows, AdjointB)
	f.Multiply(rows, shares, basis, AdjointA|Subtract)
	for i := range rows.Rows {
		left := f.left.Row(f.origins[f.rank+i])
		for j := range basis.Rows {
			left[j] += cmplx.Conj(shares.Row(j)[i])
		}
	}
	f.used = used
}

// project takes the panel that began at first out of the rows from end on, and weighs them.
// It finishes a strip of rows while that is in cache.
func (f *factorization) project(first, end int) {
	if end == f.rows.Rows {
		return
	}
	used := f.used
	rows, basis := f.rows.Slice(end, f.rows.Rows), f.rows.Slice(first, f.rank)
	shares := f.Temp(rows.Rows, basis.Rows)
	find := multiplication{f.algebra, shares, rows, f.Adjoint(basis), Plain}
	subtract := multiplication{f.algebra, rows, shares, basis, Subtract}
	work := 2 * int64(rows.Rows) * int64(rows.Cols) * int64(padded(basis.Rows))
	w, left := f.Workspace, f.left
	w.Share(work, (rows.Rows+stripRows-1)/stripRows, func(thread, strip int) {
		top, bottom := strip*stripRows, min((strip+1)*stripRows, rows.Rows)
		find.part(&w.workers[thread], top, bottom, 0, basis.Rows)
		subtract.part(&w.workers[thread], top, bottom, 0, rows.Cols)
		w.RowWeights(w.weights[end+top:end+bottom], rows.Slice(top, bottom))
		for i := top; i < bottom; i++ {
			copy(left.Row(w.origins[end+i])[first:], shares.Row(i)[:basis.Rows])
		}
	})
	f.Work += work
	f.countRows(rows.Rows)
	f.used = used
}
