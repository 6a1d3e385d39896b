package main

import "fmt"

// sweepArguments loads DI with the base, BX with the free bits, CX with the
// number of cases, SI with their offsets and DX with their coefficients.
func (w *writer) sweepArguments() {
	w.op("MOVQ base+0(FP), DI")
	w.op("MOVQ s+16(FP), R13")
	w.op("MOVQ sweep_free(R13), BX")
	w.op("MOVQ sweep_cases(R13), CX")
	w.op("MOVQ sweep_offsets(R13), SI")
	w.op("MOVQ sweep_coefficients(R13), DX")
}

// row is the address of a case's ith amplitudes.
func row(i int) string { return fmt.Sprintf("(R%d)(AX*1)", 8+i) }

// cases emits the loops of a sweep. The body finds its amplitudes in x.
func (w *writer) cases(x []value, coefficientBytes int, prepare, body func()) {
	w.sweepArguments()
	w.repeat("case", "CX", func() {
		for i := range x {
			w.op("MOVQ %d(SI), R%d", 8*i, 8+i)
			w.op("ADDQ DI, R%d", 8+i)
		}
		prepare()
		w.subsets(func() {
			for i := range x {
				w.load(x[i], row(i))
			}
			body()
		})
		w.op("ADDQ $%d, SI", 8*len(x))
		w.op("ADDQ $%d, DX", coefficientBytes)
	})
}

func (w *writer) sweep(name string, p pattern, perLane bool) string {
	name = w.begin(name, sweepParameters)
	p.emit(&coefficients{writer: w, perLane: perLane, held: map[int]string{}})
	w.end()
	return name
}

func (w *writer) wide(name string, perLane bool) string {
	name = w.begin(name, sweepParameters)
	emitWide(&coefficients{writer: w, perLane: perLane})
	w.end()
	return name
}

func (p pattern) emit(c *coefficients) {
	x, sum, terms := c.values(p.order), c.values(1)[0], p.terms()
	c.spare = c.take()
	prepare := func() {
		for _, t := range terms {
			c.hold(t.index)
		}
	}
	c.cases(x, c.offset(2*p.order*p.order), prepare, func() {
		for i, t := range terms {
			in, factor := x[t.col], c.register(t.index)
			switch {
			case t.imaginary:
				c.op("VFNMADD231P# %s, %s, %s", factor, in.im, sum.re)
				c.op("VFMADD231P# %s, %s, %s", factor, in.re, sum.im)
			case i == 0 || terms[i-1].row != t.row:
				c.op("VMULP# %s, %s, %s", factor, in.re, sum.re)
				c.op("VMULP# %s, %s, %s", factor, in.im, sum.im)
			default:
				c.op("VFMADD231P# %s, %s, %s", factor, in.re, sum.re)
				c.op("VFMADD231P# %s, %s, %s", factor, in.im, sum.im)
			}
			if i+1 == len(terms) || terms[i+1].row != t.row {
				c.store(sum, row(t.row))
			}
		}
	})
}

// emitWide copies a case's amplitudes to the spare memory, and works out a row at a
// time. R8 is the order, and R9 the bytes in a plane of coefficients.
func emitWide(c *coefficients) {
	v := c.values(4)
	x, factor, byReal, byImag := v[0], v[1], v[2], v[3]
	eachRow := func(label string, body func(address string)) {
		c.op("XORL R10, R10")
		c.label(label)
		c.op("MOVQ (SI)(R10*8), R11")
		c.op("ADDQ AX, R11")
		body("(DI)(R11*1)")
		c.op("INCQ R10")
		c.op("CMPQ R10, R8")
		c.op("JNE %s", label)
	}
	product := func(address string) {
		c.zero(byReal.re, byReal.im, byImag.re, byImag.im)
		c.op("MOVQ spare+8(FP), R12")
		c.op("MOVQ R8, R15")
		c.repeat("column", "R15", func() {
			c.load(x, "(R12)")
			c.fetch("(R13)", factor.re)
			c.fetch("(R13)(R9*1)", factor.im)
			c.op("VFMADD231P# %s, %s, %s", factor.re, x.re, byReal.re)
			c.op("VFMADD231P# %s, %s, %s", factor.re, x.im, byReal.im)
			c.op("VFNMADD231P# %s, %s, %s", factor.im, x.im, byImag.re)
			c.op("VFMADD231P# %s, %s, %s", factor.im, x.re, byImag.im)
			c.op("ADDQ $%d, R12", 2*c.bytes)
			c.op("ADDQ $%d, R13", c.offset(1))
		})
		c.op("VADDP# %s, %s, %[2]s", byImag.re, byReal.re)
		c.op("VADDP# %s, %s, %[2]s", byImag.im, byReal.im)
		c.store(byReal, address)
	}
	c.sweepArguments()
	c.op("MOVQ sweep_order(R13), R8")
	c.op("IMUL3Q $%d, R8, R9", c.offset(1))
	c.op("IMULQ R8, R9")
	c.repeat("case", "CX", func() {
		c.subsets(func() {
			c.op("MOVQ spare+8(FP), R12")
			eachRow("copy", func(address string) {
				c.load(x, address)
				c.store(x, "(R12)")
				c.op("ADDQ $%d, R12", 2*c.bytes)
			})
			c.op("MOVQ DX, R13")
			eachRow("row", product)
		})
		c.op("LEAQ (SI)(R8*8), SI")
		c.op("LEAQ (DX)(R9*2), DX")
	})
}
