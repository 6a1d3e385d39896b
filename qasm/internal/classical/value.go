package classical

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A Value is a scalar. The zero Value of any Type is that type's zero.
type Value struct {
	Type
	// small is a pattern of bits, as an integer. An angle counts parts of a turn.
	small int64
	// number is a float, a real part or a duration in seconds.
	number float64
	// extra keeps a Value to four words, which Go passes in registers.
	extra *extra
}

// extra is one of: a formula, a pattern that does not fit small, an imaginary
// part that is not 0, or a trace, which then holds the whole value.
type extra struct {
	formula   *formula
	wide      *big.Int
	imaginary float64
	trace     *trace
}

func (v Value) formula() *formula {
	if v.extra == nil {
		return nil
	}
	return v.extra.formula
}

func (v Value) wide() *big.Int {
	if v.extra == nil {
		return nil
	}
	return v.extra.wide
}

// OfInt returns an int.
func OfInt(n int64) Value { return Value{Type: Type{Kind: Int}, small: n} }

// OfFloat returns a float.
func OfFloat(x float64) Value { return Value{Type: Type{Kind: Float}, number: x} }

// OfComplex returns a complex number.
func OfComplex(z complex128) Value { return ofNumber(Type{Kind: Complex}, z) }

func ofNumber(t Type, z complex128) Value {
	v := Value{Type: t, number: real(z)}
	if imag(z) != 0 {
		v.extra = &extra{imaginary: imag(z)}
	}
	return v
}

// OfBool returns a bool.
func OfBool(b bool) Value {
	if b {
		return Value{small: 1}
	}
	return Value{}
}

func ofBig(t Type, n *big.Int) Value {
	if n.IsInt64() {
		return Value{Type: t, small: n.Int64()}
	}
	return Value{Type: t, extra: &extra{wide: n}}
}

// Known reports whether v is a value and not a formula.
func (v Value) Known() bool { return v.formula() == nil }

// True reports whether v is known and is not zero.
func (v Value) True() bool {
	v = v.read()
	return v.small != 0 || v.number != 0 || v.extra != nil && v.extra.formula == nil
}

// False reports whether v is known and is zero.
func (v Value) False() bool {
	v = v.read()
	return v.small == 0 && v.number == 0 && v.extra == nil
}

// Int returns a known whole number that fits in 64 bits.
func (v Value) Int() (int64, bool) {
	v = v.read()
	if x := v.number; v.Kind == Float {
		return int64(x), v.Known() && x == math.Trunc(x) && math.Abs(x) < 1<<63
	}
	return v.small, v.Known() && v.integral() && v.wide() == nil
}

// Float returns a known value as a real number, and an angle in radians.
func (v Value) Float() float64 {
	v = v.read()
	switch {
	case v.Kind > Angle:
		return v.number
	case v.Kind == Angle:
		exact := new(big.Float).SetInt(v.big())
		turns, _ := exact.SetMantExp(exact, -v.Bits()).Float64()
		return 2 * math.Pi * turns
	case v.wide() != nil:
		x, _ := v.wide().Float64()
		return x
	}
	return float64(v.small)
}

// Complex returns a known value as a complex number.
func (v Value) Complex() complex128 {
	v = v.read()
	if v.Kind == Complex && v.extra != nil {
		return complex(v.number, v.extra.imaginary)
	}
	return complex(v.Float(), 0)
}

// big returns v's integer, which the caller must not change.
func (v Value) big() *big.Int {
	if v.wide() != nil {
		return v.wide()
	}
	return big.NewInt(v.small)
}

func (v Value) negative() bool { return v.small < 0 || v.wide() != nil && v.wide().Sign() < 0 }

// bit reads a known pattern in two's complement.
func (v Value) bit(i int) bool {
	v = v.read()
	if v.wide() != nil {
		return v.wide().Bit(i) == 1
	}
	return v.small>>min(i, 63)&1 == 1
}

// Cost estimates the work of computing with v, in plain operations.
func (v Value) Cost() int {
	if v.extra == nil {
		return 1
	}
	return v.extra.cost()
}

func (r *extra) cost() int {
	if r.formula != nil {
		return r.formula.size
	}
	words := 0
	if r.wide != nil {
		words = len(r.wide.Bits())
	}
	return 8 + words + words*words/32
}

// Plain writes a known value for a reader: bits without quotes, and an angle
// in radians.
func (v Value) Plain() string {
	v = v.read()
	switch v.Kind {
	case Bool:
		return strconv.FormatBool(v.True())
	case Bit:
		digits := v.big().Text(2)
		return strings.Repeat("0", max(v.Bits()-len(digits), 0)) + digits
	case Int, Uint:
		return v.big().String()
	case Complex:
		return fmt.Sprintf("%g%+gim", v.number, imag(v.Complex()))
	case Duration:
		return fmt.Sprintf("%gs", v.Float())
	}
	return strconv.FormatFloat(v.Float(), 'g', -1, 64)
}

// String writes v as an OpenQASM 3 expression.
func (v Value) String() string {
	v = v.read()
	if v.formula() != nil {
		return v.formula().String()
	}
	text := v.Plain()
	switch {
	case v.Kind == Bit && v.Width > 0:
		return `"` + text + `"`
	case v.Kind == Angle:
		return fmt.Sprintf(`%s("%s")`, v.Type, Value{Type: Type{Bit, int32(v.Bits())}, small: v.small, extra: v.extra}.Plain())
	case v.Kind == Float && !strings.ContainsAny(text, ".e"):
		return text + ".0"
	}
	return text
}
