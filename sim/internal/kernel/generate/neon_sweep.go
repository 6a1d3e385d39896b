package main

import (
	"cmp"
	"fmt"
	"slices"
)

// sweepArguments loads R0 with the base, R1 with the free bits, R2 with the number of
// cases, R3 with their offsets and R4 with their coefficients. R6 is the sweep.
func (n *neon) sweepArguments() {
	n.op("MOVD base+0(FP), R0")
	n.op("MOVD s+16(FP), R6")
	for i, field := range []string{"free", "cases", "offsets", "coefficients"} {
		n.op("MOVD sweep_%s(R6), R%d", field, 1+i)
	}
}

// place is the address of the ith amplitudes in the loop of a case.
func place(i int) string { return fmt.Sprintf("(R%d)", 12+i) }

// cases emits the loops of a sweep. The body finds its amplitudes in x.
func (n *neon) cases(x []value, coefficientBytes int, prepare, body func()) {
	n.sweepArguments()
	n.repeat("case", "R2", func() {
		for i := range x {
			n.op("MOVD.P 8(R3), R%d", 8+i)
			n.op("ADD R0, R%d", 8+i)
		}
		prepare()
		n.subsets(func() {
			for i := range x {
				n.op("ADD R5, R%d, R%d", 8+i, 12+i)
				n.load(x[i], place(i))
			}
			body()
		})
		n.op("ADD $%d, R4", coefficientBytes)
	})
}

// coefficientBytes is the size of a coefficient in memory.
func (n *neon) coefficientBytes(perLane bool) int {
	if perLane {
		return n.bytes
	}
	return n.size
}

// sweep works on all the rows at once, so that no multiplication waits for the one before.
// Coefficients that the lanes share are packed in registers, where all of them fit.
func (n *neon) sweep(name string, p pattern, perLane bool) string {
	name = n.begin(name, sweepParameters)
	x, sums, terms, size := n.values(p.order), n.values(p.order), p.terms(), n.coefficientBytes(perLane)
	turns := map[term]int{}
	for i, t := range terms {
		turns[t] = i - slices.IndexFunc(terms, func(first term) bool { return first.row == t.row })
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(turns[a], turns[b]) })

	// A chunk is a register's worth of coefficients. Those that are not held pass through spare.
	var spare string
	if perLane {
		spare = n.take()
	}
	held, caseBytes := map[int]string{}, 2*p.order*p.order*size
	fetch := func(chunk int, register string) {
		if caseBytes < n.bytes {
			n.op("FMOVD (R4), %s", whole(register))
		} else {
			n.op("FMOVQ %d(R4), %s", chunk*n.bytes, whole(register))
		}
	}
	prepare := func() {
		for _, t := range terms {
			if chunk := t.index * size / n.bytes; held[chunk] == "" && n.used < n.registers {
				held[chunk] = n.take()
				fetch(chunk, held[chunk])
			}
		}
	}
	n.cases(x, caseBytes, prepare, func() {
		for _, t := range terms {
			chunk := t.index * size / n.bytes
			factor := operand{cmp.Or(held[chunk], spare), t.index % (n.bytes / size)}
			if perLane {
				factor.lane = allLanes
			}
			if held[chunk] == "" {
				fetch(chunk, spare)
			}
			n.addTerm(sums[t.row], x[t.col], factor, t.imaginary, turns[t] == 0)
		}
		for i, sum := range sums {
			n.store(sum, place(i))
		}
	})
	n.end()
	return name
}

// addTerm adds x times a real or imaginary factor to a sum. The first term, which is real, sets it.
func (n *neon) addTerm(sum, x value, factor operand, imaginary, first bool) {
	switch {
	case imaginary:
		n.arithmetic(fmls, sum.re, x.im, factor)
		n.arithmetic(fmla, sum.im, x.re, factor)
	case first:
		n.arithmetic(fmul, sum.re, x.re, factor)
		n.arithmetic(fmul, sum.im, x.im, factor)
	default:
		n.arithmetic(fmla, sum.re, x.re, factor)
		n.arithmetic(fmla, sum.im, x.im, factor)
	}
}

// wide copies a case's amplitudes to the spare memory, and works out four rows at a time
// and then one. R6 is the order, R7 and R8 the bytes in a plane and in a row of coefficients,
// R9 the spare memory, R10 the rows that remain, R11 their offsets and R12 their coefficients.
func (n *neon) wide(name string, perLane bool) string {
	name = n.begin(name, sweepParameters)
	x, factors, sums := n.values(1)[0], n.values(4), n.values(8)
	n.sweepArguments()
	n.op("MOVD sweep_order(R6), R6")
	n.op("MOVD spare+8(FP), R9")
	n.op("MOVD $%d, R8", n.coefficientBytes(perLane))
	n.op("MUL R6, R8")
	n.op("MUL R6, R8, R7")
	n.repeat("case", "R2", func() {
		n.subsets(func() {
			n.op("MOVD R6, R10")
			n.op("MOVD R3, R11")
			n.op("MOVD R9, R13")
			n.repeat("copy", "R10", func() {
				n.load(x, n.nextRow())
				n.op("FSTPQ.P (%s, %s), 32(R13)", whole(x.re), whole(x.im))
			})
			n.op("MOVD R6, R10")
			n.op("MOVD R3, R11")
			n.op("MOVD R4, R12")
			n.wideRows(x, factors, sums, perLane)
			n.wideRows(x, factors[:1], sums[:2], perLane)
		})
		n.op("ADD R6<<3, R3")
		n.op("ADD R7<<1, R4")
	})
	n.end()
	return name
}

// nextRow returns the address of the amplitudes whose offset R11 points to, and moves R11 on.
func (n *neon) nextRow() string {
	n.op("MOVD.P 8(R11), R14")
	n.op("ADD R0, R14")
	n.op("ADD R5, R14")
	return "(R14)"
}

// wideRows works out as many rows at a time as there are factors, while so many remain.
// R14 counts up to zero, from the start of each row of coefficients to its end.
func (n *neon) wideRows(x value, factors, sums []value, perLane bool) {
	ends := []value{{"R15", "R16"}, {"R17", "R19"}, {"R20", "R21"}, {"R22", "R23"}}[:len(factors)]
	fetch := func(register, end string) operand {
		switch {
		case perLane:
			n.loadIndexed(register, end, "R14")
			return vector(register)
		case n.single():
			n.op("FMOVS (%s)(R14), %s", end, whole(register))
		default:
			n.op("FMOVD (%s)(R14), %s", end, whole(register))
		}
		return operand{register, 0}
	}
	label := fmt.Sprint("rows", len(factors))
	n.label(label)
	n.op("CMP $%d, R10", len(factors))
	n.op("BLT %sDone", label)
	for _, end := range ends {
		n.op("ADD R8, R12")
		n.op("MOVD R12, %s", end.re)
		n.op("ADD R7, R12, %s", end.im)
	}
	n.zero(sums...)
	n.op("MOVD R9, R13")
	n.op("NEG R8, R14")
	n.label(label + "Column")
	n.op("FLDPQ.P 32(R13), (%s, %s)", whole(x.re), whole(x.im))
	for i, f := range factors {
		n.addTerm(sums[2*i], x, fetch(f.re, ends[i].re), false, false)
		n.addTerm(sums[2*i+1], x, fetch(f.im, ends[i].im), true, false)
	}
	n.op("ADDS $%d, R14", n.coefficientBytes(perLane))
	n.op("BNE %sColumn", label)
	for i := range factors {
		n.add(sums[2*i+1], sums[2*i])
		n.store(sums[2*i], n.nextRow())
	}
	n.op("SUB $%d, R10", len(factors))
	n.op("B %s", label)
	n.label(label + "Done")
}
