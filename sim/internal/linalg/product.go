package linalg

import (
	"math/cmplx"
	"unsafe"

	"github.com/qlab/qlab/sim/internal/kernel"
)

// A Form is a set of changes to the plain product C = A·B.
type Form uint8

// The changes.
const (
	Plain    Form = 0
	AdjointA Form = 1 << iota // A's conjugate transpose in place of A
	AdjointB                  // the same for B
	Subtract                  // C -= A·B
)

const (
	// maxDepth is the rows of B that are used together, which stay in the first level of cache.
	maxDepth = 128
	// maxHeight is the rows of A that are used together, which stay in the second.
	maxHeight = 192
	// minPackedRows is the fewest rows of C that repay copying B's columns together.
	minPackedRows = 48
)

// Product returns A·B as a temporary matrix.
func (w *Workspace) Product(a, b Matrix, form Form) Matrix {
	rows, cols := a.Rows, b.Cols
	if form&AdjointA != 0 {
		rows = a.Cols
	}
	if form&AdjointB != 0 {
		cols = b.Rows
	}
	c := w.Temp(rows, cols)
	w.Multiply(c, a, b, form)
	return c
}

// Multiply sets C to A·B. It shares no memory with them.
func (w *Workspace) Multiply(c, a, b Matrix, form Form) {
	m := multiplication{w.algebra, c, a, b, form}
	rows, depth, inner, cols := a.Rows, a.Cols, b.Rows, b.Cols
	if form&AdjointA != 0 {
		rows, depth = depth, rows
	}
	if form&AdjointB != 0 {
		inner, cols = cols, inner
	}
	if rows != c.Rows || cols != c.Cols || depth != inner {
		panic("linalg: the shapes of a product do not agree")
	}
	work := int64(rows) * int64(padded(cols)) * int64(depth)
	w.Work += work + 2*callWork
	if !w.shares(work) {
		for first := 0; first < rows; first += maxHeight {
			m.part(&w.workers[0], first, min(first+maxHeight, rows), 0, cols)
		}
		return
	}
	w.multiplyShared(m, work)
}

func (w *Workspace) multiplyShared(m multiplication, work int64) {
	const width = 32
	rows, cols := m.c.Rows, m.c.Cols
	across, down := (cols+width-1)/width, (rows+maxHeight-1)/maxHeight
	down = min(rows, max(down, (len(w.workers)+across-1)/across))
	w.Share(work, across*down, func(thread, job int) {
		i, left := job/across, job%across*width
		m.part(&w.workers[thread], i*rows/down, (i+1)*rows/down, left, min(left+width, cols))
	})
}

type multiplication struct {
	algebra *kernel.Algebra
	c, a, b Matrix
	form    Form
}

// part works out the rows of C from top up to bottom, in the columns from left up to right.
func (m *multiplication) part(w *worker, top, bottom, left, right int) {
	p, depth := &w.product, m.a.Cols
	aRow, aStep, cRow := padded(m.a.Cols), 1, padded(m.c.Cols)
	byReal, byImag := 1.0, 1.0
	if m.form&Subtract != 0 {
		byReal, byImag = -1, -1
	}
	if m.form&AdjointA != 0 {
		aRow, aStep, depth, byImag = aStep, aRow, m.a.Rows, -byImag
	}
	p.ARow, p.AStep, p.CRow = uintptr(aRow)*EntryBytes, uintptr(aStep)*EntryBytes, uintptr(cRow)*EntryBytes
	p.Signs = [4]float64{byReal, byReal, -byImag, byImag}
	tall := (bottom - top) / m.algebra.TileRows
	rest := top + tall*m.algebra.TileRows
	for k := 0; k < depth; k += maxDepth {
		p.Depth, p.Add = min(maxDepth, depth-k), k > 0 || m.form&Subtract != 0
		for col := left; col < right; {
			wide, width := 1, m.algebra.TileColumns
			if col+width > padded(right) {
				wide, width = 0, kernel.Group
			}
			m.columns(w, k, col, width, bottom-top)
			for height, tiles := range [2]struct{ row, count int }{{rest, bottom - rest}, {top, tall}} {
				if tiles.count > 0 {
					p.A, p.C = unsafe.Pointer(&m.a.data[tiles.row*aRow+k*aStep]), unsafe.Pointer(&m.c.data[tiles.row*cRow+col])
					p.Count = tiles.count
					m.algebra.Tiles[height][wide](p)
				}
			}
			col += width
		}
	}
}

// columns points the worker's product at some columns of B, from row k on.
func (m *multiplication) columns(w *worker, k, col, width, uses int) {
	p, stride := &w.product, padded(m.b.Cols)
	if m.form&AdjointB == 0 && (uses < minPackedRows || p.Depth < minPackedRows) {
		p.B, p.BRow = unsafe.Pointer(&m.b.data[k*stride+col]), uintptr(stride)*EntryBytes
		return
	}
	if len(w.packed) < p.Depth*width {
		w.packed = make([]complex128, maxDepth*m.algebra.TileColumns)
	}
	packed := w.packed[:p.Depth*width]
	p.B, p.BRow = unsafe.Pointer(&packed[0]), uintptr(width)*EntryBytes
	if m.form&AdjointB == 0 {
		for i := range p.Depth {
			copy(packed[i*width:][:width], m.b.data[(k+i)*stride+col:])
		}
		return
	}
	if col+width > m.b.Rows {
		clear(packed)
	}
	for j := range min(width, m.b.Rows-col) {
		for i, v := range m.b.Row(col + j)[k:][:p.Depth] {
			packed[i*width+j] = cmplx.Conj(v)
		}
	}
}
