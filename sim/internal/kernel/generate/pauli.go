package main

import (
	"fmt"
	"math/bits"
)

// A rotation is a form of the routine for Pauli rotations. It is paired if it mixes
// two vectors, and not only the lanes of one.
type rotation struct{ paired, imaginary bool }

func (r rotation) name() string {
	name := "PauliReal"
	if r.imaginary {
		name = "PauliCross"
	}
	if !r.paired {
		name += "Within"
	}
	return name
}

func (r rotation) vectors() int {
	if r.paired {
		return 2
	}
	return 1
}

// rotations emits each form, and returns their table.
func rotations(e emitter) (table string) {
	for _, paired := range []bool{false, true} {
		table += fmt.Sprintf("{%s, %s},\n", e.pauli(rotation{paired, false}), e.pauli(rotation{paired, true}))
	}
	return table
}

// pauli has the flipped bits in R9 and the signs in R10. CX chooses a factor by the
// parity of a vector's signs, and R11 changes that choice to its partner's.
func (w *writer) pauli(r rotation) string {
	name := w.begin(r.name(), sweepParameters)
	x, moved := w.values(r.vectors()), w.values(r.vectors())
	partners, keep, factor := w.take(), w.take(), w.take()
	parity := func(of, into string) {
		w.op("MOVQ %s, %s", of, into)
		w.op("ANDQ R10, %s", into)
		w.op("POPCNTQ %s, %[1]s", into)
		w.op("ANDL $1, %s", into)
		w.op("SHLL $%d, %s", bits.TrailingZeros(uint(w.bytes)), into)
	}
	w.sweepArguments()
	w.op("MOVQ (SI), R9")
	w.op("MOVQ 8(SI), R10")
	w.op("LEAQ ·partnerTable(SB), R8")
	w.op("ADDQ 16(SI), R8")
	w.op("VMOVUPS (R8), %s", partners)
	w.op("VMOVUPS (DX), %s", keep)
	parity("R9", "R11")
	addresses := []string{"(DI)(AX*1)", "(DI)(R8*1)"}
	w.subsets(func() {
		if r.paired {
			w.op("MOVQ AX, R8")
			w.op("XORQ R9, R8")
		}
		parity("AX", "CX")
		for i, v := range x {
			w.load(v, addresses[i])
			w.op("VPERMPS %s, %s, %s", v.re, partners, moved[i].re)
			w.op("VPERMPS %s, %s, %s", v.im, partners, moved[i].im)
		}
		for i, v := range x {
			if i > 0 {
				w.op("XORL R11, CX")
			}
			other := moved[len(x)-1-i]
			w.op("VMOVUPS %d(DX)(CX*1), %s", w.bytes, factor)
			w.op("VMULP# %s, %s, %[2]s", keep, v.re)
			w.op("VMULP# %s, %s, %[2]s", keep, v.im)
			if r.imaginary {
				w.op("VFNMADD231P# %s, %s, %s", factor, other.im, v.re)
				w.op("VFMADD231P# %s, %s, %s", factor, other.re, v.im)
			} else {
				w.op("VFMADD231P# %s, %s, %s", factor, other.re, v.re)
				w.op("VFMADD231P# %s, %s, %s", factor, other.im, v.im)
			}
			w.store(v, addresses[i])
		}
	})
	w.end()
	return name
}

// pauli has the flipped bits in R9 and the signs in R10. R8 chooses a factor by the
// parity of a vector's signs, and R11 changes that choice to its partner's.
func (n *neon) pauli(r rotation) string {
	name := n.begin(r.name(), sweepParameters)
	x, moved := n.values(r.vectors()), n.values(r.vectors())
	partners, keep, factor := n.take(), n.take(), n.take()
	parity := func(of, into string) {
		n.op("AND %s, R10, %s", of, into)
		n.parity(into)
		n.op("UBFIZ $%d, %s, $1, %[2]s", bits.TrailingZeros(uint(n.bytes)), into)
	}
	n.sweepArguments()
	n.op("LDP (R3), (R9, R10)")
	n.op("MOVD 16(R3), R7")
	n.op("MOVD $·partnerTable(SB), R8")
	n.op("ADD R7, R8")
	n.op("FMOVQ (R8), %s", whole(partners))
	n.byteIndices(partners)
	n.op("FMOVQ.P %d(R4), %s", n.bytes, whole(keep))
	parity("R9", "R11")
	n.subsets(func() {
		n.op("ADD R5, R0, R12")
		if r.paired {
			n.op("EOR R5, R9, R13")
			n.op("ADD R0, R13")
		}
		parity("R5", "R8")
		for i, v := range x {
			n.load(v, place(i))
			n.op("VTBL %s.B16, [%s.B16], %s.B16", partners, v.re, moved[i].re)
			n.op("VTBL %s.B16, [%s.B16], %s.B16", partners, v.im, moved[i].im)
		}
		for i, v := range x {
			if i > 0 {
				n.op("EOR R11, R8")
			}
			n.loadIndexed(factor, "R4", "R8")
			n.addTerm(v, v, vector(keep), false, true)
			n.addTerm(v, moved[len(x)-1-i], vector(factor), r.imaginary, false)
			n.store(v, place(i))
		}
	})
	n.end()
	return name
}
