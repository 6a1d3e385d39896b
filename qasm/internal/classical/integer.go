package classical

import (
	"errors"
	"fmt"
	"math/big"
)

// integers computes exactly. The result wraps around only when it is stored.
func integers(op string, a, b Value) (Value, error) {
	switch {
	case (op == "/" || op == "%") && !b.True():
		return Value{}, errDivision
	case op == "**":
		return power(a, b)
	case a.wide() != nil || b.wide() != nil || a.small != int64(int32(a.small)) || b.small != int64(int32(b.small)):
		return checked(Type{Kind: Int}, bigOperators[op](new(big.Int), a.big(), b.big()))
	}
	switch x, y := a.small, b.small; op {
	case "+":
		return OfInt(x + y), nil
	case "-":
		return OfInt(x - y), nil
	case "*":
		return OfInt(x * y), nil
	case "/":
		return OfInt(x / y), nil
	case "%":
		return OfInt(x % y), nil
	case "&":
		return OfInt(x & y), nil
	case "|":
		return OfInt(x | y), nil
	default:
		return OfInt(x ^ y), nil
	}
}

var bigOperators = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
}

// power gives a float for a negative exponent, so that 2**-1 is a half.
func power(a, b Value) (Value, error) {
	if b.negative() {
		return floats("**", a.Float(), b.Float())
	}
	base := a.big()
	if b.wide() != nil || float64(base.BitLen()-1)*b.Float() > MaxWidth {
		return Value{}, errTooWide
	}
	return checked(Type{Kind: Int}, new(big.Int).Exp(base, b.big(), nil))
}

func bitwise(op string, a, b Value) (Value, error) {
	switch {
	case op == "^" && max(a.Kind, b.Kind) > Angle:
		return Value{}, fmt.Errorf("%w: in OpenQASM 3 it is XOR, and a power is written **", mismatch(op, a, b))
	case op == "~" || max(a.Kind, b.Kind) > Angle:
		return Value{}, mismatch(op, a, b)
	case op == "<<" || op == ">>":
		return shift(op, a, b)
	}
	v, err := integers(op, a, b)
	t := a.Type
	if a.fitsRegister(b) || b.Bits() > a.Bits() && !b.fitsRegister(a) {
		t = b.Type
	}
	if t == (Type{Kind: Int}) {
		return v, err
	}
	return wrap(v, t), err
}

// fitsRegister reports whether v is a plain integer that can stand for bits of
// a register's width, as the 1 does in ~(c ^ 1).
func (v Value) fitsRegister(r Value) bool {
	return v.Type == Type{Kind: Int} && r.Kind == Bit && r.Width > 0 && !v.negative() && v.big().BitLen() <= r.Bits()
}

func shift(op string, a, b Value) (Value, error) {
	if b.negative() || !b.integral() {
		return Value{}, errors.New("a shift needs a whole number of places that is not negative")
	}
	places := uint(min(b.Float(), MaxWidth+1))
	if op == ">>" {
		return ofBig(a.Type, new(big.Int).Rsh(a.big(), places)), nil
	}
	shifted := new(big.Int).Lsh(a.big(), places)
	if a.Width == 0 && a.Kind != Angle {
		return checked(Type{Kind: Int}, shifted)
	}
	return wrap(ofBig(a.Type, shifted), a.Type), nil
}

// unsigned returns a known pattern's bits as a number that is not negative.
func (v Value) unsigned() *big.Int { return wrap(v, Type{Uint, int32(v.Bits())}).big() }

// WithBit returns a known pattern with one bit changed.
func (v Value) WithBit(i int, set bool) Value {
	v = v.read()
	return wrap(ofBig(v.Type, new(big.Int).SetBit(v.big(), i, uint(OfBool(set).small))), v.Type)
}
