package linalg

import (
	"sync/atomic"

	"github.com/qlab/qlab/sim/internal/kernel"
)

// A Workspace does arithmetic for one goroutine, and holds its temporary matrices.
type Workspace struct {
	// Work counts what has been done, in complex multiply-adds of a large product.
	// Slower steps count for more.
	Work int64
	// Check, if set, is called during long factorizations. An error ends them.
	Check func() error

	algebra *kernel.Algebra
	workers []worker
	// shared is the batch that the other threads may take jobs from, or nil.
	shared atomic.Pointer[batch]
	// memory is handed out in order, and used says how much of it.
	memory []complex128
	used   int
	// origins and weights describe the rows of a factorization.
	origins []int
	weights []float64
}

// NewWorkspace returns a workspace that uses so many threads for large matrices.
func NewWorkspace(algebra *kernel.Algebra, threads int) *Workspace {
	return &Workspace{algebra: algebra, workers: make([]worker, max(threads, 1))}
}

// Temp returns a matrix of zeros that is good until Reset.
func (w *Workspace) Temp(rows, cols int) Matrix {
	size := rows * padded(cols)
	if w.used+size > len(w.memory) {
		// Earlier matrices keep the old memory.
		w.memory = make([]complex128, (w.used+size)*3/2)
	}
	data := w.memory[w.used:][:size]
	w.used += size
	w.Work += int64(size) * copyWork
	clear(data)
	return Matrix{rows, cols, data}
}

// Reset frees every temporary matrix.
func (w *Workspace) Reset() { w.used = 0 }

// Adjoint returns the conjugate transpose, as a temporary matrix.
func (w *Workspace) Adjoint(m Matrix) Matrix {
	out := w.Temp(m.Cols, m.Rows)
	out.SetAdjoint(m)
	return out
}

// Dot returns the sum of conj(x)·y over two rows.
func (w *Workspace) Dot(x, y []complex128) complex128 {
	return complex(w.algebra.Dot(&x[0], &y[:len(x)][0], len(x)))
}

// Overlap returns the sum of conj(a)·b over two matrices of one shape.
func (w *Workspace) Overlap(a, b Matrix) complex128 { return w.Dot(a.data, b.data) }

// Weight returns the sum of the squared sizes of a row's entries.
func (w *Workspace) Weight(row []complex128) float64 { return real(w.Dot(row, row)) }

// RowWeights sets each weight to that of a row.
func (w *Workspace) RowWeights(weights []float64, m Matrix) {
	if m.Cols > kernel.Group {
		for i := range weights {
			weights[i] = w.Weight(m.Row(i))
		}
		return
	}
	// Rows this short do not repay a call.
	for i := range weights {
		row := (*[kernel.Group]complex128)(m.data[i*kernel.Group:])
		weights[i] = Abs2(row[0]) + Abs2(row[1]) + (Abs2(row[2]) + Abs2(row[3]))
	}
}

// AddScaled adds factor·x to the row y.
func (w *Workspace) AddScaled(y []complex128, factor complex128, x []complex128) {
	w.algebra.AddScaled(&x[0], &y[:len(x)][0], len(x), real(factor), imag(factor))
}

// What Work counts for an entry that is copied, and for a call of a kernel.
const (
	copyWork = 16
	callWork = 100
)

func (w *Workspace) check() error {
	if w.Check == nil {
		return nil
	}
	return w.Check()
}
