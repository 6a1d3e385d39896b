package main

import "fmt"

// gauss emits a sweep that takes three real products for each complex one. For a
// matrix C + iD and amplitudes a + ib, its planes are D, C − D and C + D:
//
//	shared = D(a − b),  re = shared + (C − D)a,  im = shared + (C + D)b.
func (w *writer) gauss(name string, order int, perLane bool) string {
	name = w.begin(name, sweepParameters)
	c := &coefficients{writer: w, perLane: perLane, held: map[int]string{}}
	x, shared, scratch := w.values(order), w.takeMany(order), w.take()
	c.spare = w.take()
	index := func(plane, row, col int) int { return (plane*order+row)*order + col }
	prepare := func() {
		for i := range 3 * order * order {
			c.hold(i)
		}
	}
	w.cases(x, c.offset(3*order*order), prepare, func() {
		for col, in := range x {
			w.op("VSUBP# %s, %s, %s", in.im, in.re, scratch)
			for r, sum := range shared {
				if col == 0 {
					c.use("VMULP#", index(0, r, col), scratch, sum)
				} else {
					c.use("VFMADD231P#", index(0, r, col), scratch, sum)
				}
			}
		}
		for r, im := range shared {
			w.op("VMOVAP# %s, %s", im, scratch)
			for col, in := range x {
				c.use("VFMADD231P#", index(1, r, col), in.re, scratch)
				c.use("VFMADD231P#", index(2, r, col), in.im, im)
			}
			w.store(value{scratch, im}, row(r))
		}
	})
	w.end()
	return name
}

// use emits an operation on a coefficient that is needed only once.
func (c *coefficients) use(operation string, index int, in, out string) {
	factor := c.address(index)
	switch {
	case c.held[index] != "" || !c.perLane && !c.masks:
		factor = c.register(index)
	case !c.perLane:
		operation += ".BCST"
	}
	c.op("%s %s, %s, %s", operation, factor, in, out)
}

// gaussSweeps returns their table. Arm has none: there the copies and subtractions
// would take the pipes that the products free.
func gaussSweeps(e emitter) (table string) {
	w, ok := e.(*writer)
	for _, p := range patterns {
		if ok && p.even == bothParts && p.odd == bothParts {
			name := "Gauss" + p.kind
			table += fmt.Sprintf("shape.%s: {%s, %s},\n", p.kind, w.gauss(name, p.order, false), w.gauss(name+"Lanes", p.order, true))
		}
	}
	return table
}
