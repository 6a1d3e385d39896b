package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A neon emits routines for 64-bit Arm. Its cores take no longer over subnormal
// numbers, so those are not flushed to zero.
type neon struct{ *source }

func (n *neon) begin(name, parameters string, results ...string) string {
	return n.declare(name, 0, parameters, results...)
}

func (n *neon) end() { n.op("RET") }

// single reports whether numbers are float32. The algebra has size 0, and is float64.
func (n *neon) single() bool { return n.size == 4 }

// op emits an instruction. A # in it stands for the precision's arrangement of lanes.
func (n *neon) op(format string, args ...any) {
	arrangement := "D2"
	if n.single() {
		arrangement = "S4"
	}
	n.code.WriteString("\t" + strings.ReplaceAll(fmt.Sprintf(format, args...), "#", arrangement) + "\n")
}

// word emits an instruction that Go's assembler lacks. The comment is the instruction in
// Arm's syntax, which scripts/check_neon.py compares with a disassembler's.
func (n *neon) word(bits uint32, format string, args ...any) {
	fmt.Fprintf(&n.code, "\tWORD $0x%08x // %s\n", bits, fmt.Sprintf(format, args...))
}

func number(register string) uint32 {
	n, err := strconv.ParseUint(register[1:], 10, 5)
	if err != nil {
		panic(err)
	}
	return uint32(n)
}

// whole is what loads and stores call a vector register.
func whole(register string) string { return "F" + register[1:] }

// An operation has one encoding for two vectors, and one for a vector and an element.
type operation struct {
	name              string
	vector, byElement uint32
}

var (
	fadd = operation{name: "fadd", vector: 0x4e20d400}
	fmul = operation{"fmul", 0x6e20dc00, 0x4f809000}
	fmla = operation{"fmla", 0x4e20cc00, 0x4f801000}
	fmls = operation{"fmls", 0x4ea0cc00, 0x4f805000}
)

// An operand is one lane of a register, or all of them.
type operand struct {
	register string
	lane     int
}

const allLanes = -1

func vector(register string) operand { return operand{register, allLanes} }

// arithmetic emits an operation on a and b, whose result goes to, or is added to, out.
func (n *neon) arithmetic(o operation, out, a string, b operand) {
	d, x, y := number(out), number(a), number(b.register)
	bits, lanes, letter, index := d|x<<5|y<<16|1<<22, "2d", "d", uint32(b.lane)<<11
	if n.single() {
		bits, lanes, letter, index = bits&^(1<<22), "4s", "s", uint32(b.lane)>>1<<11|uint32(b.lane)&1<<21
	}
	if b.lane == allLanes {
		n.word(o.vector|bits, "%s v%d.%s, v%d.%[3]s, v%[5]d.%[3]s", o.name, d, lanes, x, y)
	} else {
		n.word(o.byElement|bits|index, "%s v%d.%s, v%d.%[3]s, v%[5]d.%s[%d]", o.name, d, lanes, x, y, letter, b.lane)
	}
}

// loadIndexed loads a whole register from the sum of two addresses.
func (n *neon) loadIndexed(register, base, index string) {
	t, x, y := number(register), number(base), number(index)
	n.word(0x3ce06800|t|x<<5|y<<16, "ldr q%d, [x%d, x%d]", t, x, y)
}

func (n *neon) load(v value, address string) {
	n.op("FLDPQ %s, (%s, %s)", address, whole(v.re), whole(v.im))
}

func (n *neon) store(v value, address string) {
	n.op("FSTPQ (%s, %s), %s", whole(v.re), whole(v.im), address)
}

func (n *neon) zero(values ...value) {
	for _, v := range values {
		n.op("VMOVI $0, %s.B16", v.re)
		n.op("VMOVI $0, %s.B16", v.im)
	}
}

func (n *neon) add(from, to value) {
	n.arithmetic(fadd, to.re, to.re, vector(from.re))
	n.arithmetic(fadd, to.im, to.im, vector(from.im))
}

// parity leaves the parity of a register in its lowest bit.
func (n *neon) parity(register string) {
	for shift := 32; shift > 0; shift /= 2 {
		n.op("EOR %s>>%d, %[1]s", register, shift)
	}
}

// subsets emits a loop in which R5 takes every subset of the bits in R1.
func (n *neon) subsets(body func()) {
	n.op("MOVD ZR, R5")
	n.op("PCALIGN $16")
	n.label("subset")
	body()
	n.op("SUB R1, R5")
	n.op("ANDS R1, R5")
	n.op("BNE subset")
}

// repeat emits a loop that counts a register down to zero.
func (n *neon) repeat(label, counter string, body func()) {
	n.label(label)
	body()
	n.op("SUBS $1, %s", counter)
	n.op("BNE %s", label)
}
