package main

import "fmt"

// The algebra routines work on complex128, so a register holds real and imaginary
// parts in turn.
const (
	complexBytes = 16
	// group is kernel.Group.
	group = 4
)

// crossed exchanges the real and imaginary parts.
func (w *writer) crossed(from, to string) { w.op("VPERMILPD $0x55, %s, %s", from, to) }

// tile sums the products by A's real parts and by its imaginary parts separately,
// which leaves the inner loop free of shuffles.
func (w *writer) tile(rows, columns int) string {
	name := w.begin(fmt.Sprintf("Tile%dx%d", rows, columns), "p *Product")
	width := columns * complexBytes / w.bytes
	sums, b, a := w.values(rows*width), w.takeMany(width), w.values(1)[0]
	w.op("MOVQ p+0(FP), DX")
	for _, load := range []string{"A(DX), SI", "C(DX), DI", "ARow(DX), R8", "AStep(DX), R10", "BRow(DX), R11", "Count(DX), R12"} {
		w.op("MOVQ Product_%s", load)
	}
	w.op("LEAQ (R8)(R8*2), R9")
	w.repeat("tile", "R12", func() {
		for _, sum := range sums {
			w.zero(sum.re, sum.im)
		}
		w.op("MOVQ SI, AX")
		w.op("MOVQ Product_B(DX), BX")
		w.op("MOVQ Product_Depth(DX), CX")
		w.op("PCALIGN $32")
		w.repeat("term", "CX", func() {
			for j := range b {
				w.op("VMOVUPD %d(BX), %s", j*w.bytes, b[j])
			}
			for i, address := range []string{"(AX)", "(AX)(R8*1)", "(AX)(R8*2)", "(AX)(R9*1)"}[:rows] {
				w.op("VBROADCASTSD %s, %s", address, a.re)
				w.op("VBROADCASTSD 8%s, %s", address, a.im)
				for j := range b {
					w.op("VFMADD231PD %s, %s, %s", a.re, b[j], sums[i*width+j].re)
					w.op("VFMADD231PD %s, %s, %s", a.im, b[j], sums[i*width+j].im)
				}
			}
			w.op("ADDQ R10, AX")
			w.op("ADDQ R11, BX")
		})
		w.storeTile(sums, width, a)
	})
	w.end()
	return name
}

// storeTile joins the two halves of each sum, and moves SI and DI to the next tile.
func (w *writer) storeTile(sums []value, width int, signs value) {
	broadcast := "VBROADCASTF128"
	if w.masks {
		broadcast = "VBROADCASTF64X2"
	}
	w.op("%s Product_Signs(DX), %s", broadcast, signs.re)
	w.op("%s Product_Signs+16(DX), %s", broadcast, signs.im)
	for ; len(sums) > 0; sums = sums[width:] {
		for _, sum := range sums[:width] {
			w.crossed(sum.im, sum.im)
			w.op("VMULPD %s, %s, %[2]s", signs.re, sum.re)
			w.op("VFMADD231PD %s, %s, %s", signs.im, sum.im, sum.re)
		}
		w.op("CMPB Product_Add(DX), $0")
		w.op("JEQ store%d", len(sums))
		for j, sum := range sums[:width] {
			w.op("VADDPD %d(DI), %s, %[2]s", j*w.bytes, sum.re)
		}
		w.label(fmt.Sprint("store", len(sums)))
		for j, sum := range sums[:width] {
			w.op("VMOVUPD %s, %d(DI)", sum.re, j*w.bytes)
		}
		w.op("ADDQ R8, SI")
		w.op("ADDQ Product_CRow(DX), DI")
	}
}

// rowArguments loads SI with x, DI with y and CX with the number of vectors in each.
func (w *writer) rowArguments() {
	w.op("MOVQ x+0(FP), SI")
	w.op("MOVQ y+8(FP), DI")
	w.op("MOVQ n+16(FP), CX")
	w.op("SHRQ $%d, CX", w.bytes/32)
}

func (w *writer) advanceRows(vectors int) {
	w.op("ADDQ $%d, SI", vectors*w.bytes)
	w.op("ADDQ $%d, DI", vectors*w.bytes)
}

// dot keeps four pairs of sums, so that each addition need not wait for the last.
func (w *writer) dot() string {
	name := w.begin("Dot", rowParameters, "re", "im")
	sums, x, y := w.values(4), w.take(), w.take()
	step := func(label string, vectors int) {
		w.label(label)
		w.op("CMPQ CX, $%d", vectors)
		w.op("JLT %sDone", label)
		for i, sum := range sums[:vectors] {
			w.op("VMOVUPD %d(SI), %s", i*w.bytes, x)
			w.op("VMOVUPD %d(DI), %s", i*w.bytes, y)
			w.op("VFMADD231PD %s, %s, %s", x, y, sum.re)
			w.crossed(y, y)
			w.op("VFMADD231PD %s, %s, %s", x, y, sum.im)
		}
		w.advanceRows(vectors)
		w.op("SUBQ $%d, CX", vectors)
		w.op("JMP %s", label)
		w.label(label + "Done")
	}
	add := func(from, to value) {
		w.op("VADDPD %s, %s, %[2]s", from.re, to.re)
		w.op("VADDPD %s, %s, %[2]s", from.im, to.im)
	}
	w.rowArguments()
	for _, sum := range sums {
		w.zero(sum.re, sum.im)
	}
	step("four", 4)
	add(sums[1], sums[0])
	add(sums[3], sums[2])
	add(sums[2], sums[0])
	step("one", 1)
	if w.masks {
		w.op("VEXTRACTF64X4 $1, Z0, Y2")
		w.op("VEXTRACTF64X4 $1, Z1, Y3")
		add(value{"Y2", "Y3"}, value{"Y0", "Y1"})
	}
	w.op("VEXTRACTF128 $1, Y0, X2")
	w.op("VEXTRACTF128 $1, Y1, X3")
	add(value{"X2", "X3"}, value{"X0", "X1"})
	w.op("VHADDPD X0, X0, X0")
	w.op("VHSUBPD X1, X1, X1")
	w.op("VMOVSD X0, re+24(FP)")
	w.op("VMOVSD X1, im+32(FP)")
	w.end()
	return name
}

// factor returns registers of the argument re, and of -im and im in turn.
func (w *writer) factor() value {
	f, zero := w.values(1)[0], w.take()
	w.op("VBROADCASTSD re+24(FP), %s", f.re)
	w.op("VBROADCASTSD im+32(FP), %s", f.im)
	w.zero(zero)
	w.op("VFMADDSUB231PD %s, %[1]s, %s", zero, f.im)
	return f
}

func (w *writer) addScaled() string {
	name := w.begin("AddScaled", rowParameters+", re, im float64")
	f, x, y := w.factor(), w.take(), w.take()
	w.rowArguments()
	w.repeat("vector", "CX", func() {
		w.op("VMOVUPD (SI), %s", x)
		w.op("VMOVUPD (DI), %s", y)
		w.op("VFMADD231PD %s, %s, %s", f.re, x, y)
		w.crossed(x, x)
		w.op("VFMADD231PD %s, %s, %s", f.im, x, y)
		w.op("VMOVUPD %s, (DI)", y)
		w.advanceRows(1)
	})
	w.end()
	return name
}

func (w *writer) rotate() string {
	name := w.begin("Rotate", rowParameters+", re, im, c float64")
	s, c, x, y, newX, newY := w.factor(), w.take(), w.take(), w.take(), w.take(), w.take()
	w.op("VBROADCASTSD c+40(FP), %s", c)
	w.rowArguments()
	w.repeat("vector", "CX", func() {
		w.op("VMOVUPD (SI), %s", x)
		w.op("VMOVUPD (DI), %s", y)
		w.op("VMULPD %s, %s, %s", c, x, newX)
		w.op("VMULPD %s, %s, %s", c, y, newY)
		w.op("VFMADD231PD %s, %s, %s", s.re, y, newX)
		w.op("VFNMADD231PD %s, %s, %s", s.re, x, newY)
		w.crossed(x, x)
		w.crossed(y, y)
		w.op("VFMADD231PD %s, %s, %s", s.im, y, newX)
		w.op("VFMADD231PD %s, %s, %s", s.im, x, newY)
		w.op("VMOVUPD %s, (SI)", newX)
		w.op("VMOVUPD %s, (DI)", newY)
		w.advanceRows(1)
	})
	w.end()
	return name
}
