package main

import (
	"fmt"
	"strings"
)

// An isa is a family of vector instructions.
type isa struct {
	name, prefix     string
	bytes, registers int
	// masks says that it has mask registers.
	masks bool
	// tileRows and tileColumns are the part of a matrix product that fits in its registers.
	tileRows, tileColumns int
}

// A writer emits routines for one instruction set.
type writer struct {
	isa
	// size is the bytes in a real number, or 0 where that does not matter.
	size         int
	code         strings.Builder
	declarations *strings.Builder
	// used counts the vector registers that the routine has taken.
	used int
}

// begin starts a routine whose parameters are all one word and whose results are
// float64, and returns its name.
func (w *writer) begin(name, parameters string, results ...string) string {
	if w.size != 0 {
		name += fmt.Sprintf("F%d", 8*w.size)
	}
	name, w.used = w.name+name, 0
	signature := "(" + parameters + ")"
	if len(results) > 0 {
		signature += " (" + strings.Join(results, ", ") + " float64)"
	}
	fmt.Fprintf(w.declarations, "\n//go:noescape\nfunc %s%s\n", name, signature)
	fmt.Fprintf(&w.code, "\nTEXT ·%s(SB), NOSPLIT, $8-%d\n", name, 8*(1+strings.Count(parameters, ",")+len(results)))
	if w.size == 4 {
		// Single precision reaches subnormal numbers in ordinary circuits, and many
		// processors take a hundred times as long over them. Flush them to zero.
		w.op("STMXCSR (SP)")
		w.op("MOVL (SP), AX")
		w.op("ORL $0x8040, AX")
		w.op("MOVL AX, 4(SP)")
		w.op("LDMXCSR 4(SP)")
	}
	return name
}

func (w *writer) end() {
	if w.size == 4 {
		w.op("LDMXCSR (SP)")
	}
	w.op("VZEROUPPER")
	w.op("RET")
}

// op emits an instruction. A # in it stands for the precision's letter.
func (w *writer) op(format string, args ...any) {
	letter := "S"
	if w.size == 8 {
		letter = "D"
	}
	w.code.WriteString("\t" + strings.ReplaceAll(fmt.Sprintf(format, args...), "#", letter) + "\n")
}

func (w *writer) label(name string) { w.code.WriteString(name + ":\n") }

// take returns a vector register that the routine has not used.
func (w *writer) take() string {
	if w.used++; w.used > w.registers {
		panic("out of vector registers")
	}
	return fmt.Sprint(w.prefix, w.used-1)
}

// A value is the two registers that hold a vector of complex numbers.
type value struct{ re, im string }

func (w *writer) values(n int) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = value{w.take(), w.take()}
	}
	return values
}

func (w *writer) load(v value, address string) {
	w.op("VMOVUP# %s, %s", address, v.re)
	w.op("VMOVUP# %d%s, %s", w.bytes, address, v.im)
}

func (w *writer) store(v value, address string) {
	w.op("VMOVUP# %s, %s", v.re, address)
	w.op("VMOVUP# %s, %d%s", v.im, w.bytes, address)
}

func (w *writer) zero(registers ...string) {
	for _, r := range registers {
		w.op("VXORP# %s, %[1]s, %[1]s", r)
	}
}

// subsets emits a loop in which AX takes every subset of the bits in BX.
func (w *writer) subsets(body func()) {
	w.op("XORL AX, AX")
	w.op("PCALIGN $32")
	w.label("subset")
	body()
	w.op("SUBQ BX, AX")
	w.op("ANDQ BX, AX")
	w.op("JNZ subset")
}

// repeat emits a loop that counts a register down to zero.
func (w *writer) repeat(label, counter string, body func()) {
	w.label(label)
	body()
	w.op("DECQ %s", counter)
	w.op("JNZ %s", label)
}
