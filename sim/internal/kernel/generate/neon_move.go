package main

func (n *neon) exchange() string {
	name := n.begin("Exchange", sweepParameters)
	x := n.values(2)
	n.cases(x, 0, func() {}, func() {
		n.store(x[0], place(1))
		n.store(x[1], place(0))
	})
	n.end()
	return name
}

// byteIndices turns a register of partners, which number 32-bit words, into what TBL takes.
// The multiplication also drops their sign bits.
func (n *neon) byteIndices(partners string) {
	constant := n.take()
	n.op("MOVD $0x04040404, R7")
	n.op("VDUP R7, %s.S4", constant)
	p, c := number(partners), number(constant)
	n.word(0x4ea09c00|p|p<<5|c<<16, "mul v%d.4s, v%[1]d.4s, v%d.4s", p, c)
	n.op("MOVD $0x03020100, R7")
	n.op("VDUP R7, %s.S4", constant)
	n.op("VADD %s.S4, %s.S4, %[2]s.S4", constant, partners)
}

// swap trades the upper lanes of one vector for the lower lanes of another. Its
// coefficient is each lane's partner, with the sign bit set in the upper lanes.
func (n *neon) swap() string {
	name := n.begin("Swap", sweepParameters)
	x, moved, partners, upper := n.values(2), n.values(1)[0], n.take(), n.take()
	prepare := func() {
		n.op("FMOVQ (R4), %s", whole(partners))
		n.word(0x4ea0a800|number(upper)|number(partners)<<5, "cmlt v%d.4s, v%d.4s, #0", number(upper), number(partners))
		n.byteIndices(partners)
	}
	trade := func(low, high string) {
		n.op("VTBL %s.B16, [%s.B16], %s.B16", partners, high, moved.re)
		n.op("VTBL %s.B16, [%s.B16], %s.B16", partners, low, moved.im)
		n.op("VBIT %s.B16, %s.B16, %s.B16", upper, moved.re, low)
		n.op("VBIF %s.B16, %s.B16, %s.B16", upper, moved.im, high)
	}
	n.cases(x, 0, prepare, func() {
		trade(x[0].re, x[1].re)
		trade(x[0].im, x[1].im)
		n.store(x[0], place(0))
		n.store(x[1], place(1))
	})
	n.end()
	return name
}

func (n *neon) gather() string { return n.move("Gather", "(R6)", "(R7)", "PLDL1KEEP") }

func (n *neon) scatter() string { return n.move("Scatter", "(R7)", "(R6)", "PSTL1KEEP") }

// move copies vectors between the state, at R6, and a block, at R7. R8 runs ahead of R5,
// by as many bytes as in AVX2, since the processor cannot foresee the jumps between runs.
func (n *neon) move(name, from, to, prefetch string) string {
	name = n.begin(name, moveParameters)
	x := n.values(1)[0]
	advance := func() {
		n.op("ADD R8, R2, R9")
		n.op("PRFM (R9), %s", prefetch)
		n.op("SUB R1, R8")
		n.op("AND R1, R8")
	}
	n.op("MOVD block+0(FP), R0")
	n.op("MOVD state+8(FP), R2")
	n.op("MOVD free+16(FP), R1")
	n.op("MOVD places+24(FP), R3")
	n.op("MOVD ZR, R8")
	n.op("MOVD $%d, R4", 2*lookahead)
	n.repeat("ahead", "R4", advance)
	n.subsets(func() {
		advance()
		n.op("MOVWU.P 4(R3), R7")
		n.op("ADD R0, R7")
		n.op("ADD R5, R2, R6")
		n.load(x, from)
		n.store(x, to)
	})
	n.end()
	return name
}
