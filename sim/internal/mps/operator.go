package mps

import (
	"cmp"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/linalg"
)

// An operator is a matrix product operator: a factor for each site that it acts on, in
// order. The sites between them pass its bond through.
type operator []factor

type factor struct {
	site int
	// left and right are the dimensions of its bonds.
	left, right int
	terms       []term
}

// A term is one entry of a factor, which takes the qubit's value from in to out.
type term struct {
	left, right, out, in int
	value                complex128
}

// passing returns the factor that leaves the bond alone, and keeps these values of the qubit.
func passing(site, bond int, values ...int) factor {
	f := factor{site: site, left: bond, right: bond}
	for i := range bond {
		for _, value := range values {
			f.terms = append(f.terms, term{i, i, value, value, 1})
		}
	}
	return f
}

// operatorOf factors a matrix on some wires. It returns nil for a matrix of zeros.
func (c *chain) operatorOf(m circuit.Matrix, wires []int) (operator, error) {
	n, bits := order(m), upTo(len(wires))
	slices.SortFunc(bits, func(a, b int) int { return cmp.Compare(c.siteOf[wires[a]], c.siteOf[wires[b]]) })
	if err := c.reserve(n, n*len(wires)); err != nil {
		return nil, err
	}
	// A row of rest has two bits for each site that remains, the last site lowest.
	rest := c.space.Temp(len(m), 1)
	for entry, value := range m {
		row := 0
		for _, bit := range bits {
			row = row<<2 | entry/n>>bit&1<<1 | entry%n>>bit&1
		}
		rest.Row(row)[0] = value
	}
	op := make(operator, len(wires))
	for i := len(op) - 1; i >= 0; i-- {
		bond := rest.Cols
		own := c.space.Temp(rest.Rows/4, 4*bond)
		for row := range rest.Rows {
			copy(own.Row(row / 4)[row%4*bond:], rest.Row(row)[:bond])
		}
		if i > 0 {
			f, err := c.space.LQ(own, linalg.Noise)
			if err != nil || f.Right.Rows == 0 {
				return nil, err
			}
			rest, own = f.Left, f.Right
		}
		op[i] = factor{site: c.siteOf[wires[bits[i]]], left: own.Rows, right: bond}
		for left := range own.Rows {
			for col, value := range own.Row(left) {
				if value != 0 {
					op[i].terms = append(op[i].terms, term{left, col % bond, col / bond / 2, col / bond % 2, value})
				}
			}
		}
	}
	return op, nil
}

// controlled returns the identity plus the product of the controls' projectors and
// U-1. Its bonds are one wider than those of U-1, however many controls there are.
func (c *chain) controlled(b block) (operator, error) {
	change := slices.Clone(b.matrix)
	for i, v := range eye(order(change)) {
		change[i] -= v
	}
	op, err := c.operatorOf(change, b.targets())
	if op == nil {
		return nil, err
	}
	targets := len(op)
	for i, wire := range b.wires[targets:] {
		site, bond, value := c.siteOf[wire], 1, 0
		for _, f := range op[:targets] {
			if f.site < site {
				bond = f.right
			}
		}
		if b.controls[i] {
			value = 1
		}
		op = append(op, passing(site, bond, value))
	}
	slices.SortFunc(op, func(a, b factor) int { return cmp.Compare(a.site, b.site) })
	for i := range op {
		f := &op[i]
		if i > 0 {
			f.left++
		}
		if i+1 < len(op) {
			f.right++
		}
		f.terms = append(f.terms, term{f.left - 1, f.right - 1, 0, 0, 1}, term{f.left - 1, f.right - 1, 1, 1, 1})
	}
	return op, nil
}

// applyAsOperator applies a block of any width and range, which need not be unitary.
// One sweep multiplies it in and restores the canonical form, and a second truncates.
func (c *chain) applyAsOperator(b block) (err error) {
	var op operator
	if len(b.controls) > 0 {
		op, err = c.controlled(b)
	} else {
		op, err = c.operatorOf(b.matrix, b.wires)
	}
	if op == nil {
		return err
	}
	first, last := c.span(b.wires)
	if err := c.moveCentre(first, last); err != nil {
		return err
	}
	if err := c.multiply(op); err != nil {
		return err
	}
	c.centre = first
	return c.moveCentre(last, last)
}

// multiply leaves the product's centre on the operator's first site.
func (c *chain) multiply(op operator) error {
	// carry has a row for each value of the operator's bond and then of the state's.
	var carry linalg.Matrix
	var between factor
	for site := op[len(op)-1].site; ; site-- {
		f := between
		if site == op[len(op)-1].site {
			f, op = op[len(op)-1], op[:len(op)-1]
			between = passing(none, f.left, 0, 1)
		}
		tensor := c.sites[site]
		if err := c.reserve(max(f.left, f.right)*tensor.Rows, max(carry.Cols, tensor.Cols)); err != nil {
			return err
		}
		product := c.space.contract(f, tensor, carry)
		if len(op) == 0 {
			c.set(site, product.Clone())
			return c.normalise(site)
		}
		factors, err := c.space.LQ(product.Joined(), linalg.Noise)
		if err != nil {
			return err
		}
		if factors.Right.Rows == 0 {
			return errNotFinite
		}
		c.set(site, factors.Right.Clone().Halved(product.Cols))
		carry = factors.Left.Clone()
	}
}

// contract joins a factor, its site's tensor and what is carried from the right, if anything.
func (w *workspace) contract(f factor, tensor, carry linalg.Matrix) linalg.Matrix {
	carried := []linalg.Matrix{tensor}
	if carry.Rows > 0 {
		carried = make([]linalg.Matrix, f.right)
		for i := range carried {
			carried[i] = w.Product(tensor, carry.Slice(i*tensor.Cols, (i+1)*tensor.Cols), linalg.Plain)
		}
	}
	product := w.Temp(f.left*tensor.Rows, carried[0].Cols)
	for _, t := range f.terms {
		for row := 0; row < tensor.Rows; row += 2 {
			w.AddScaled(product.Row(t.left*tensor.Rows+row+t.out), t.value, carried[t.right].Row(row+t.in))
		}
	}
	w.Work += int64(len(f.terms)) * int64(tensor.Rows) * int64(product.Cols)
	return product
}
