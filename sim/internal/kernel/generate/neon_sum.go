package main

// bracket sums ±conj(bra)·ket in each lane. The bra's lanes are permuted, and the
// sign is the parity of the offset's bits that are in signs.
func (n *neon) bracket() string {
	name := n.begin("Bracket", bracketParameters)
	v := n.values(4)
	bra, ket, byReal, byImag := v[0], v[1], v[2], v[3]
	partners, sign := n.take(), n.take()
	n.op("MOVD bra+0(FP), R0")
	n.op("MOVD ket+8(FP), R2")
	n.op("MOVD free+16(FP), R1")
	n.op("MOVD flip+24(FP), R3")
	n.op("MOVD signs+32(FP), R4")
	n.op("MOVD partners+40(FP), R6")
	n.op("FMOVQ (R6), %s", whole(partners))
	n.byteIndices(partners)
	n.zero(byReal, byImag)
	n.subsets(func() {
		n.op("EOR R5, R3, R6")
		n.op("ADD R0, R6")
		n.load(bra, "(R6)")
		n.op("ADD R5, R2, R6")
		n.load(ket, "(R6)")
		n.op("AND R5, R4, R7")
		n.parity("R7")
		n.op("LSL $%d, R7", 8*n.size-1)
		n.op("VDUP R7, %s.#", sign)
		for _, part := range [][2]string{{bra.re, ket.re}, {bra.im, ket.im}} {
			n.op("VTBL %s.B16, [%s.B16], %[2]s.B16", partners, part[0])
			n.op("VEOR %s.B16, %s.B16, %[2]s.B16", sign, part[1])
		}
		n.addTerm(byReal, ket, vector(bra.re), false, false)
		n.arithmetic(fmla, byImag.re, ket.im, vector(bra.im))
		n.arithmetic(fmls, byImag.im, ket.re, vector(bra.im))
	})
	n.add(byImag, byReal)
	n.op("MOVD sums+48(FP), R6")
	n.store(byReal, "(R6)")
	n.end()
	return name
}

// weigh adds each vector's squared sizes to the sums at its place. Only the last addition
// waits for the vector before, which often has the same place.
func (n *neon) weigh() string {
	name := n.begin("Weigh", weighParameters)
	x, sum := n.values(1)[0], n.take()
	n.op("MOVD sums+0(FP), R0")
	n.op("MOVD state+8(FP), R1")
	n.op("MOVD count+16(FP), R2")
	n.op("MOVD places+24(FP), R3")
	n.repeat("vector", "R2", func() {
		n.op("MOVWU.P 4(R3), R4")
		n.op("ADD R0, R4")
		n.op("FLDPQ.P 32(R1), (%s, %s)", whole(x.re), whole(x.im))
		n.op("FMOVQ (R4), %s", whole(sum))
		n.arithmetic(fmul, x.re, x.re, vector(x.re))
		n.arithmetic(fmla, x.re, x.im, vector(x.im))
		n.arithmetic(fadd, sum, sum, vector(x.re))
		n.op("FMOVQ %s, (R4)", whole(sum))
	})
	n.end()
	return name
}

// peak does 12 multiply-adds a round. Four pipes with a latency of four cycles need 16
// sums to stay busy, so the rounds use two sets in turn, and their number must be even.
func (n *neon) peak() string {
	name := n.begin("Peak", "rounds int")
	v := n.values(13)
	n.zero(v...)
	n.op("MOVD rounds+0(FP), R0")
	n.op("LSR $1, R0")
	n.repeat("round", "R0", func() {
		for _, sum := range v[1:] {
			n.addTerm(sum, v[0], vector(v[0].re), false, false)
		}
	})
	n.end()
	return name
}
