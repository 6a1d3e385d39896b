package fuse

import "github.com/qlab/qlab/sim/internal/mask"

// outline returns the qubits of the product of two gates, without its matrices.
func outline(a, b *Gate) Gate {
	g := Gate{Targets: a.Targets | b.Targets, Ones: a.Ones & b.Ones, Zeros: a.Zeros & b.Zeros}
	g.Selects = (a.reads() | b.reads()) &^ (g.Targets | g.controls())
	return g
}

// product returns the gate that does first and then second.
func (q *Queue) product(first, second *Gate) Gate {
	g := outline(first, second)
	n := g.Order()
	g.Matrices = q.entries.take(n * n << mask.Count(g.Selects))
	mark := q.entries.total
	left, right := q.widen(second, &g), q.widen(first, &g)
	for start := 0; start < len(left); start += n * n {
		multiply(g.Matrices[start:][:n*n], left[start:], right[start:], n)
	}
	q.entries.rewind(mark)
	q.tidy(&g)
	return g
}

// multiply sets out, which is zero, to the product of two matrices of order n.
func multiply(out, left, right []complex128, n int) {
	if n == 2 {
		*(*[4]complex128)(out) = multiply2((*[4]complex128)(left), (*[4]complex128)(right))
		return
	}
	for start := 0; start < len(out); start += n {
		row := out[start:][:n]
		for k, weight := range left[start:][:n] {
			if weight != 0 {
				for col, entry := range right[k*n:][:len(row)] {
					row[col] += weight * entry
				}
			}
		}
	}
}

func multiply2(a, b *[4]complex128) [4]complex128 {
	return [4]complex128{a[0]*b[0] + a[1]*b[2], a[0]*b[1] + a[1]*b[3], a[2]*b[0] + a[3]*b[2], a[2]*b[1] + a[3]*b[3]}
}

// widen returns g's matrices as they would be on the qubits of an outline.
func (q *Queue) widen(g, to *Gate) []complex128 {
	if g.Targets == to.Targets && g.Selects == to.Selects && g.controls() == to.controls() {
		return g.Matrices
	}
	n, order, inner := to.Order(), g.Order(), mask.Extract(g.Targets, to.Targets)
	entries := q.entries.take(n * n << mask.Count(to.Selects))
	rest := to.Targets &^ g.Targets
	var chosen, state uint64
	for out := entries; len(out) > 0; out, chosen = out[n*n:], mask.Next(chosen, to.Selects) {
		for range n / order {
			corner := out[int(mask.Extract(state, to.Targets))*(n+1):]
			if whole := to.Ones | chosen | state; g.Acts(whole) {
				embed(corner, g.Matrix(whole), inner, n)
			} else {
				for i, row := 0, uint64(0); i < order; i, row = i+1, mask.Next(row, inner) {
					corner[int(row)*(n+1)] = 1
				}
			}
			state = mask.Next(state, rest)
		}
	}
	return entries
}

// embed copies m into a matrix of order n, at the rows and columns that are subsets
// of inner.
func embed(out, m []complex128, inner uint64, n int) {
	var row, col uint64
	for _, entry := range m {
		out[int(row)*n+int(col)] = entry
		col = mask.Next(col, inner)
		if col == 0 {
			row = mask.Next(row, inner)
		}
	}
}
