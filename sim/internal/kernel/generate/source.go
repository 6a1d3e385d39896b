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

// A source is the assembly of one instruction set, as it is written.
type source struct {
	isa
	// size is the bytes in a real number, or 0 where that does not matter.
	size         int
	code         strings.Builder
	declarations *strings.Builder
	// used counts the vector registers that the routine has taken.
	used int
}

// declare starts a routine whose parameters are all one word and whose results are
// float64, and returns its full name.
func (s *source) declare(name string, frame int, parameters string, results ...string) string {
	if s.size != 0 {
		name += fmt.Sprintf("F%d", 8*s.size)
	}
	name, s.used = s.name+name, 0
	signature := "(" + parameters + ")"
	if len(results) > 0 {
		signature += " (" + strings.Join(results, ", ") + " float64)"
	}
	fmt.Fprintf(s.declarations, "\n//go:noescape\nfunc %s%s\n", name, signature)
	fmt.Fprintf(&s.code, "\nTEXT ·%s(SB), NOSPLIT, $%d-%d\n", name, frame, 8*(1+strings.Count(parameters, ",")+len(results)))
	return name
}

func (s *source) label(name string) { s.code.WriteString(name + ":\n") }

// take returns a vector register that the routine has not used.
func (s *source) take() string {
	s.used++
	if s.used > s.registers {
		panic("out of vector registers")
	}
	return fmt.Sprint(s.prefix, s.used-1)
}

func (s *source) takeMany(n int) []string {
	registers := make([]string, n)
	for i := range registers {
		registers[i] = s.take()
	}
	return registers
}

// A value is the two registers that hold a vector of complex numbers.
type value struct{ re, im string }

func (s *source) values(n int) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = value{s.take(), s.take()}
	}
	return values
}
