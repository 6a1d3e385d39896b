package main

// lookahead is how many vectors ahead of a copy its memory is asked for.
const lookahead = 24

func (w *writer) exchange() string {
	name := w.begin("Exchange", sweepParameters)
	x := w.values(2)
	w.cases(x, 0, func() {}, func() {
		w.store(x[0], row(1))
		w.store(x[1], row(0))
	})
	w.end()
	return name
}

// swap trades the upper lanes of one vector for the lower lanes of another. Its
// coefficient is each lane's partner, with the sign bit set in the upper lanes.
func (w *writer) swap() string {
	name := w.begin("Swap", sweepParameters)
	x, out, partners := w.values(2), w.values(2), w.take()
	prepare := func() {
		w.op("VMOVUPS (DX), %s", partners)
		if w.masks {
			w.op("VPMOVD2M %s, K1", partners)
			w.op("KNOTW K1, K2")
		}
	}
	trade := func(low, high, newLow, newHigh string) {
		if w.masks {
			w.op("VMOVAPS %s, %s", low, newLow)
			w.op("VMOVAPS %s, %s", high, newHigh)
			w.op("VPERMPS %s, %s, K1, %s", high, partners, newLow)
			w.op("VPERMPS %s, %s, K2, %s", low, partners, newHigh)
			return
		}
		w.op("VPERMPS %s, %s, %s", high, partners, newLow)
		w.op("VPERMPS %s, %s, %s", low, partners, newHigh)
		w.op("VBLENDVPS %s, %s, %s, %[2]s", partners, newLow, low)
		w.op("VBLENDVPS %s, %s, %s, %[3]s", partners, high, newHigh)
	}
	w.cases(x, 0, prepare, func() {
		trade(x[0].re, x[1].re, out[0].re, out[1].re)
		trade(x[0].im, x[1].im, out[0].im, out[1].im)
		w.store(out[0], row(0))
		w.store(out[1], row(1))
	})
	w.end()
	return name
}

const inState, inBlock = "(SI)(AX*1)", "(DI)(R8*1)"

func (w *writer) gather() string { return w.move("Gather", inState, inBlock) }

func (w *writer) scatter() string { return w.move("Scatter", inBlock, inState) }

// move copies vectors between the state and a block. R9 runs ahead of AX, since
// the processor cannot foresee the jumps between runs.
func (w *writer) move(name, from, to string) string {
	name = w.begin(name, moveParameters)
	x := w.values(1)[0]
	advance := func() {
		for line := 0; line < 2*w.bytes; line += 64 {
			w.op("PREFETCHT0 %d(SI)(R9*1)", line)
		}
		w.op("SUBQ BX, R9")
		w.op("ANDQ BX, R9")
	}
	w.op("MOVQ block+0(FP), DI")
	w.op("MOVQ state+8(FP), SI")
	w.op("MOVQ free+16(FP), BX")
	w.op("MOVQ places+24(FP), DX")
	w.op("XORL R9, R9")
	w.op("MOVL $%d, CX", lookahead)
	w.repeat("ahead", "CX", advance)
	w.subsets(func() {
		advance()
		w.op("MOVL (DX), R8")
		w.op("ADDQ $4, DX")
		w.load(x, from)
		w.store(x, to)
	})
	w.end()
	return name
}
