package main

import "fmt"

// A register holds one complex128, so a product with it is two multiplications by an
// element, and needs no shuffle.

// loadGroup loads a group of numbers, and returns their registers.
func (n *neon) loadGroup(pairs []value, base string) (registers []string) {
	for i, pair := range pairs {
		n.load(pair, fmt.Sprintf("%d(%s)", 2*i*n.bytes, base))
		registers = append(registers, pair.re, pair.im)
	}
	return registers
}

func (n *neon) storeGroup(registers []string, base string) {
	for i := 0; i < len(registers); i += 2 {
		n.store(value{registers[i], registers[i+1]}, fmt.Sprintf("%d(%s)", i*n.bytes, base))
	}
}

// addByParts adds x times the real part of a to one sum, and times the imaginary part to the other.
func (n *neon) addByParts(sum value, x, a string) {
	n.arithmetic(fmla, sum.re, x, operand{a, 0})
	n.arithmetic(fmla, sum.im, x, operand{a, 1})
}

// tile has the product in R0, the rows of A from R12 up, the offset in them in R10, and B in R11.
func (n *neon) tile(rows, columns int) string {
	name := n.begin(fmt.Sprintf("Tile%dx%d", rows, columns), "p *Product")
	sums, b, a := n.values(rows*columns), n.values(columns/2), n.takeMany(max(rows, 2))
	n.op("MOVD p+0(FP), R0")
	for i, field := range []string{"A", "C", "ARow", "AStep", "BRow", "CRow", "Count"} {
		n.op("MOVD Product_%s(R0), R%d", field, 1+i)
	}
	n.op("MOVBU Product_Add(R0), R8")
	n.repeat("tile", "R7", func() {
		n.zero(sums...)
		for i := range rows {
			n.op("MOVD R1, R%d", 12+i)
			n.op("ADD R3, R1")
		}
		n.op("MOVD Product_Depth(R0), R9")
		n.op("MOVD ZR, R10")
		n.op("MOVD Product_B(R0), R11")
		n.op("PCALIGN $16")
		n.repeat("term", "R9", func() {
			row := n.loadGroup(b, "R11")
			for i := range rows {
				n.loadIndexed(a[i], fmt.Sprint("R", 12+i), "R10")
			}
			for i, sum := range sums {
				n.addByParts(sum, row[i%columns], a[i/columns])
			}
			n.op("ADD R4, R10")
			n.op("ADD R5, R11")
		})
		n.op("ADD $Product_Signs, R0, R9")
		n.load(value{a[0], a[1]}, "(R9)")
		for i := range rows {
			n.storeTileRow(sums[i*columns:][:columns], value{a[0], a[1]}, b, fmt.Sprint("store", i))
		}
	})
	n.end()
	return name
}

// storeTileRow joins the two halves of each sum, and moves R2 to the next row of C.
func (n *neon) storeTileRow(sums []value, signs value, spare []value, label string) {
	var row []string
	for _, sum := range sums {
		n.op("VEXT $8, %s.B16, %[1]s.B16, %[1]s.B16", sum.im)
		n.arithmetic(fmul, sum.re, sum.re, vector(signs.re))
		n.arithmetic(fmla, sum.re, sum.im, vector(signs.im))
		row = append(row, sum.re)
	}
	n.op("CBZ R8, %s", label)
	for i, old := range n.loadGroup(spare, "R2") {
		n.arithmetic(fadd, row[i], row[i], vector(old))
	}
	n.label(label)
	n.storeGroup(row, "R2")
	n.op("ADD R6, R2")
}

// groups emits a loop over the rows x, at R0, and y, at R1.
func (n *neon) groups(body func(x, y []string)) {
	x, y := n.values(group/2), n.values(group/2)
	n.op("MOVD x+0(FP), R0")
	n.op("MOVD y+8(FP), R1")
	n.op("MOVD n+16(FP), R2")
	n.label("group")
	body(n.loadGroup(x, "R0"), n.loadGroup(y, "R1"))
	n.op("ADD $%d, R0", group*complexBytes)
	n.op("ADD $%d, R1", group*complexBytes)
	n.op("SUBS $%d, R2", group)
	n.op("BNE group")
}

func (n *neon) dot() string {
	name := n.begin("Dot", rowParameters, "re", "im")
	sums := n.values(group)
	n.zero(sums...)
	n.groups(func(x, y []string) {
		for i, sum := range sums {
			n.addByParts(sum, y[i], x[i])
		}
	})
	n.add(sums[1], sums[0])
	n.add(sums[3], sums[2])
	n.add(sums[2], sums[0])
	low, high := sums[0], sums[1]
	n.op("VDUP %s.D[1], %s.D2", low.re, high.re)
	n.op("VDUP %s.D[1], %s.D2", low.im, high.im)
	n.op("FADDD %s, %s", whole(high.im), whole(low.re))
	n.op("FSUBD %s, %s", whole(low.im), whole(high.re))
	n.op("FMOVD %s, re+24(FP)", whole(low.re))
	n.op("FMOVD %s, im+32(FP)", whole(high.re))
	n.end()
	return name
}

// factor returns registers of re+i·im and of i times it. With mirrored, re is negated.
func (n *neon) factor(mirrored bool) value {
	f := n.values(1)[0]
	n.op("MOVD re+24(FP), R3")
	n.op("MOVD im+32(FP), R4")
	if mirrored {
		n.op("EOR $(1<<63), R3")
	}
	n.op("EOR $(1<<63), R4, R5")
	n.op("VMOV R3, %s.D[0]", f.re)
	n.op("VMOV R4, %s.D[1]", f.re)
	n.op("VMOV R5, %s.D[0]", f.im)
	n.op("VMOV R3, %s.D[1]", f.im)
	return f
}

// addProducts adds a factor times each number of x to the same one of sums.
func (n *neon) addProducts(sums []string, f value, x []string) {
	for lane, part := range []string{f.re, f.im} {
		for i, sum := range sums {
			n.arithmetic(fmla, sum, part, operand{x[i], lane})
		}
	}
}

func (n *neon) addScaled() string {
	name := n.begin("AddScaled", rowParameters+", re, im float64")
	f := n.factor(false)
	n.groups(func(x, y []string) {
		n.addProducts(y, f, x)
		n.storeGroup(y, "R1")
	})
	n.end()
	return name
}

func (n *neon) rotate() string {
	name := n.begin("Rotate", rowParameters+", re, im, c float64")
	s, mirrored, c, newX, newY := n.factor(false), n.factor(true), n.take(), n.takeMany(group), n.takeMany(group)
	n.op("FMOVD c+40(FP), %s", whole(c))
	n.groups(func(x, y []string) {
		for i := range group {
			n.arithmetic(fmul, newX[i], x[i], operand{c, 0})
			n.arithmetic(fmul, newY[i], y[i], operand{c, 0})
		}
		n.addProducts(newX, s, y)
		n.addProducts(newY, mirrored, x)
		n.storeGroup(newX, "R0")
		n.storeGroup(newY, "R1")
	})
	n.end()
	return name
}
