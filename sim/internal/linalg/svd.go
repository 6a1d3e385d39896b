package linalg

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
)

const (
	// maxSweeps is far more than Jacobi's method takes after a pivoted QR.
	maxSweeps = 40
	// blockRows is the rows of a block. Two blocks are rotated together, in cache.
	blockRows = 8
	// truncationCosine is how far from orthogonal a truncation leaves its singular
	// vectors. The weight lost exceeds the least possible by about its square.
	truncationCosine = 1e-2
)

// Truncate factors m with a rank of at most maxRank. If it can lose no more than the
// share cut of the weight, that takes only LQ. Otherwise it keeps the largest
// singular values.
func (w *Workspace) Truncate(m Matrix, cut float64, maxRank int) (Factors, error) {
	exact, err := w.LQ(m, cut)
	if err != nil || exact.Right.Rows <= maxRank {
		return exact, err
	}
	_, vectors, err := w.singular(exact.Left, truncationCosine)
	if err != nil {
		return Factors{}, err
	}
	// Projecting m makes the factors and the loss exact, however rough the vectors are.
	kept, err := w.LQ(w.Product(vectors.Slice(0, maxRank), m, Plain), Noise)
	if err != nil {
		return Factors{}, err
	}
	left := w.Product(m, kept.Right, AdjointB)
	weight := w.Weight(left.data)
	return Factors{left, kept.Right, weight, max(exact.Weight-weight, 0) + exact.Lost}, nil
}

// singular returns the singular values of the left factor from LQ, largest first, and
// the adjoints of its left singular vectors as rows. It rotates pairs of columns
// until no two have a larger cosine than the one given (one-sided Jacobi).
func (w *Workspace) singular(left Matrix, cosine float64) (values []float64, vectors Matrix, err error) {
	j := jacobi{Workspace: w, rows: w.Adjoint(left), weights: make([]float64, left.Cols), limit: cosine * cosine}
	for sweep, done := 0, false; ; sweep++ {
		w.RowWeights(j.weights, j.rows)
		if done || sweep == maxSweeps {
			break
		}
		if err := w.check(); err != nil {
			return nil, Matrix{}, err
		}
		done = j.sweep() == 0
	}
	order := make([]int, left.Cols)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(j.weights[b], j.weights[a]) })
	values, vectors = make([]float64, left.Cols), w.Temp(left.Cols, left.Rows)
	for i, from := range order {
		values[i] = math.Sqrt(j.weights[from])
		w.AddScaled(vectors.Row(i), complex(1/values[i], 0), j.rows.Row(from))
	}
	return values, vectors, nil
}

type jacobi struct {
	*Workspace
	rows    Matrix
	weights []float64
	// limit is the squared cosine above which two rows are rotated.
	limit float64
}

// sweep visits every pair of rows, and returns how many it rotated. A job pairs one
// block with each later one, a step behind the job before it, so threads do not
// change the order in which any row is rotated.
func (j *jacobi) sweep() int64 {
	n := j.rows.Rows
	blocks, pairWork := (n+blockRows-1)/blockRows, int64(callWork+2*j.rows.Cols)
	work := int64(n*n/2) * pairWork
	// reached has the last block that each job has finished with.
	reached := make([]atomic.Int64, blocks)
	var rotations atomic.Int64
	j.Share(work, blocks, func(_, block int) {
		var count int64
		for other := block; other < blocks; other++ {
			if block > 0 {
				await(&reached[block-1], int64(other))
			}
			count += j.rotateBlocks(block*blockRows, other*blockRows)
			reached[block].Store(int64(other))
		}
		rotations.Add(count)
	})
	j.Work += work + 3*pairWork*rotations.Load()
	return rotations.Load()
}

func (j *jacobi) rotateBlocks(first, second int) (rotations int64) {
	for p := first; p < min(first+blockRows, j.rows.Rows); p++ {
		x := j.rows.Row(p)
		for q := max(second, p+1); q < min(second+blockRows, j.rows.Rows); q++ {
			y := j.rows.Row(q)
			overlap := j.Dot(y, x)
			size := Abs2(overlap)
			if size <= j.limit*j.weights[p]*j.weights[q] {
				continue
			}
			// The angle's tangent is t·|overlap|.
			gap := (j.weights[p] - j.weights[q]) / 2
			t := 1 / (gap + math.Copysign(math.Sqrt(gap*gap+size), gap))
			c := 1 / math.Sqrt(1+t*t*size)
			j.algebra.Rotate(&x[0], &y[0], len(x), c*t*real(overlap), c*t*imag(overlap), c)
			j.weights[p] += t * size
			j.weights[q] = max(j.weights[q]-t*size, 0)
			rotations++
		}
	}
	return rotations
}
