package mps

import (
	"math"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/linalg"
)

// mix sets out to a small matrix times each group of as many rows of in.
func (w *workspace) mix(out linalg.Matrix, m circuit.Matrix, in linalg.Matrix) {
	n := order(m)
	factor := w.Temp(n, n)
	for i := range n {
		copy(factor.Row(i), m[i*n:][:n])
	}
	for row := 0; row < in.Rows; row += n {
		w.Multiply(out.Slice(row, row+n), factor, in.Slice(row, row+n), linalg.Plain)
	}
}

// applySingle applies a matrix to one site, which must be the centre unless it is unitary.
func (c *chain) applySingle(site int, m circuit.Matrix) {
	c.space.Reset()
	tensor := c.sites[site]
	c.sites[site] = linalg.New(tensor.Rows, tensor.Cols)
	c.space.mix(c.sites[site], m, tensor)
}

// applyPair applies a unitary whose first operand is site+1, and whose second is site.
func (c *chain) applyPair(site int, m circuit.Matrix, centre side) error {
	if err := c.moveCentre(site, site+1); err != nil {
		return err
	}
	first, second := c.sites[site], c.sites[site+1]
	if err := c.reserve(first.Rows, 2*second.Cols); err != nil {
		return err
	}
	before := c.space.Product(first, second.Joined(), linalg.Plain).Halved(second.Cols)
	after := c.space.Temp(before.Rows, before.Cols)
	c.space.mix(after, m, before)
	left, right, err := c.split(after.Joined(), centre)
	if err != nil {
		return err
	}
	c.set(site, left.Clone())
	c.set(site+1, right.Clone().Halved(second.Cols))
	c.centre = site
	if centre == rightSide {
		c.centre++
	}
	return nil
}

// moveWire takes a wire to another site, by swaps of neighbours.
func (c *chain) moveWire(wire, to int) error {
	for c.siteOf[wire] != to {
		site, direction := c.siteOf[wire], rightSide
		if to < site {
			site, direction = site-1, leftSide
		}
		if err := c.applyPair(site, swapMatrix, direction); err != nil {
			return err
		}
		a, b := c.wireAt[site], c.wireAt[site+1]
		c.wireAt[site], c.wireAt[site+1], c.siteOf[a], c.siteOf[b] = b, a, site+1, site
	}
	return nil
}

// span returns the first and last sites of some wires.
func (c *chain) span(wires []int) (first, last int) {
	first, last = math.MaxInt, 0
	for _, wire := range wires {
		first, last = min(first, c.siteOf[wire]), max(last, c.siteOf[wire])
	}
	return first, last
}

// applyBlock applies a block on two or more wires where they are.
func (c *chain) applyBlock(b block, centre side) error {
	first, last := c.span(b.wires)
	if last > first+1 || len(b.controls) > 0 {
		return c.applyAsOperator(b)
	}
	if c.siteOf[b.wires[0]] == first {
		return c.applyPair(first, reversed(b.matrix), centre)
	}
	return c.applyPair(first, b.matrix, centre)
}

// reduce does the parts of a block that entangle nothing, which cost the same at any
// distance. It returns the rest, on two or more wires, or a removed block.
func (c *chain) reduce(b block) block {
	b = c.withoutKnownControls(b)
	if b.removed() || len(b.controls) > 0 || len(b.wires) > maxFused {
		return b
	}
	for bit := 0; bit < len(b.wires) && len(b.wires) > 1; bit++ {
		rest := c.applyPart(b.matrix, bit, c.siteOf[b.wires[bit]])
		if rest != nil {
			b = block{matrix: rest, wires: slices.Concat(b.wires[:bit], b.wires[bit+1:])}
			bit = -1
		}
	}
	if len(b.wires) > 1 {
		return b
	}
	c.applySingle(c.siteOf[b.wires[0]], b.matrix)
	return block{}
}

// applyPart does what a unitary does to one of its operands, and returns what it does to
// the others. It returns nil if the two cannot be done apart.
func (c *chain) applyPart(m circuit.Matrix, bit, site int) circuit.Matrix {
	if !c.alone(site) {
		rest, own := separate(m, bit)
		if rest != nil {
			c.applySingle(site, own[:])
		}
		return rest
	}
	rest, state := separateState(m, bit, c.amplitudes(site))
	if rest != nil {
		tensor := linalg.New(2, 1)
		tensor.Row(0)[0], tensor.Row(1)[0] = state[0], state[1]
		c.sites[site] = tensor
	}
	return rest
}

// amplitudes returns the state of a site that is alone.
func (c *chain) amplitudes(site int) [2]complex128 {
	return [2]complex128{c.sites[site].Row(0)[0], c.sites[site].Row(1)[0]}
}

func (c *chain) withoutKnownControls(b block) block {
	if len(b.controls) == 0 {
		return b
	}
	rest := block{matrix: b.matrix, wires: slices.Clone(b.targets())}
	for i, wire := range b.wires[len(rest.wires):] {
		if site := c.siteOf[wire]; c.alone(site) {
			state := c.amplitudes(site)
			isZero, isOne := linalg.Abs2(state[1]) < negligible, linalg.Abs2(state[0]) < negligible
			if isZero || isOne {
				if isOne != b.controls[i] {
					return block{}
				}
				continue
			}
		}
		rest.wires, rest.controls = append(rest.wires, wire), append(rest.controls, b.controls[i])
	}
	return rest
}
