package main

import (
	"fmt"
	"strings"
)

// A writer emits routines for an x86 instruction set.
type writer struct{ *source }

// begin starts a routine, and returns its name.
func (w *writer) begin(name, parameters string, results ...string) string {
	name = w.declare(name, 8, parameters, results...)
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
