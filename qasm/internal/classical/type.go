// Package classical is OpenQASM's classical arithmetic: its types, casts,
// operators and functions.
//
// A [Value] is either known, or a formula over bits that a shot has yet to
// measure or over a gate's parameters. Every operation takes both, so the same
// code folds constants before a run and computes during it.
package classical

import "strconv"

// MaxWidth is the most bits that one value may have.
const MaxWidth = 1 << 16

// A Kind is a type without its width.
type Kind uint8

// The kinds from Bool to Angle are patterns of bits.
const (
	Bool Kind = iota
	Bit
	Int
	Uint
	Angle
	Float
	Complex
	Duration
)

var kindNames = [...]string{"bool", "bit", "int", "uint", "angle", "float", "complex", "duration"}

// KindNamed returns the kind that a keyword names.
func KindNamed(name string) (Kind, bool) {
	for kind, known := range kindNames {
		if name == known {
			return Kind(kind), true
		}
	}
	return Duration, name == "stretch"
}

// A Type is a scalar type. A Width of 0 means that none was written.
type Type struct {
	Kind  Kind
	Width int32
}

// Bits returns the size of a value in storage.
func (t Type) Bits() int {
	switch {
	case t.Kind == Complex:
		return 128
	case t.Kind > Angle:
		return 64
	case t.Width > 0:
		return int(t.Width)
	case t.Kind <= Bit:
		return 1
	}
	return 64
}

// Indexable reports whether a value's bits can be picked out by index.
func (t Type) Indexable() bool { return t.Kind <= Angle && !t.single() }

func (t Type) single() bool   { return t.Kind <= Bit && t.Width == 0 }
func (t Type) integral() bool { return t.Kind <= Uint }

func (t Type) String() string {
	name, width := kindNames[t.Kind], strconv.Itoa(int(t.Width))
	switch {
	case t.Width == 0:
		return name
	case t.Kind == Complex:
		return "complex[float[" + width + "]]"
	}
	return name + "[" + width + "]"
}
