package main

// bracket sums ±conj(bra)·ket in each lane. The bra's lanes are permuted, and the
// sign is the parity of the offset's bits that are in signs.
func (w *writer) bracket() string {
	name := w.begin("Bracket", bracketParameters)
	v := w.values(4)
	bra, ket, byReal, byImag := v[0], v[1], v[2], v[3]
	partners, sign := w.take(), w.take()
	w.op("MOVQ bra+0(FP), DI")
	w.op("MOVQ ket+8(FP), SI")
	w.op("MOVQ free+16(FP), BX")
	w.op("MOVQ flip+24(FP), R9")
	w.op("MOVQ signs+32(FP), R10")
	w.op("MOVQ partners+40(FP), DX")
	w.op("VMOVUPS (DX), %s", partners)
	w.op("LEAQ ·signBitsF%d(SB), R11", 8*w.size)
	w.zero(byReal.re, byReal.im, byImag.re, byImag.im)
	w.subsets(func() {
		w.op("MOVQ AX, R8")
		w.op("XORQ R9, R8")
		w.op("VPERMPS (DI)(R8*1), %s, %s", partners, bra.re)
		w.op("VPERMPS %d(DI)(R8*1), %s, %s", w.bytes, partners, bra.im)
		w.op("MOVQ AX, CX")
		w.op("ANDQ R10, CX")
		w.op("POPCNTQ CX, CX")
		w.op("ANDL $1, CX")
		w.op("VBROADCASTS# (R11)(CX*%d), %s", w.size, sign)
		w.op("VXORP# (SI)(AX*1), %s, %s", sign, ket.re)
		w.op("VXORP# %d(SI)(AX*1), %s, %s", w.bytes, sign, ket.im)
		w.op("VFMADD231P# %s, %s, %s", bra.re, ket.re, byReal.re)
		w.op("VFMADD231P# %s, %s, %s", bra.re, ket.im, byReal.im)
		w.op("VFMADD231P# %s, %s, %s", bra.im, ket.im, byImag.re)
		w.op("VFNMADD231P# %s, %s, %s", bra.im, ket.re, byImag.im)
	})
	w.op("VADDP# %s, %s, %[2]s", byImag.re, byReal.re)
	w.op("VADDP# %s, %s, %[2]s", byImag.im, byReal.im)
	w.op("MOVQ sums+48(FP), DX")
	w.store(byReal, "(DX)")
	w.end()
	return name
}

// weigh adds each vector's squared sizes to the sums at its place.
func (w *writer) weigh() string {
	name := w.begin("Weigh", weighParameters)
	x, sum := w.values(1)[0], w.take()
	w.op("MOVQ sums+0(FP), DI")
	w.op("MOVQ state+8(FP), SI")
	w.op("MOVQ count+16(FP), CX")
	w.op("MOVQ places+24(FP), DX")
	w.repeat("vector", "CX", func() {
		w.op("MOVL (DX), R8")
		w.load(x, "(SI)")
		w.op("VMOVUP# (DI)(R8*1), %s", sum)
		w.op("VFMADD231P# %s, %[1]s, %s", x.re, sum)
		w.op("VFMADD231P# %s, %[1]s, %s", x.im, sum)
		w.op("VMOVUP# %s, (DI)(R8*1)", sum)
		w.op("ADDQ $4, DX")
		w.op("ADDQ $%d, SI", 2*w.bytes)
	})
	w.end()
	return name
}

// peak does nothing but multiply and add, 12 registers a round. Benchmarks use it
// to learn what the processor can do.
func (w *writer) peak() string {
	name := w.begin("Peak", "rounds int")
	zero := w.take()
	var sums []string
	for range 12 {
		sums = append(sums, w.take())
	}
	w.zero(append(sums, zero)...)
	w.op("MOVQ rounds+0(FP), CX")
	w.repeat("round", "CX", func() {
		for _, sum := range sums {
			w.op("VFMADD231P# %s, %[1]s, %s", zero, sum)
		}
	})
	w.end()
	return name
}
