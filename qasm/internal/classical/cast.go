package classical

import (
	"fmt"
	"math"
	"math/big"
)

// Cast converts v to a type. Integers wrap around, and floats lose their
// fraction.
func Cast(v Value, to Type) (Value, error) {
	switch {
	case v.trace() != nil && v.Type == to:
		return v, nil
	case v.trace() != nil:
		return record(func(a, _ Value) (Value, error) { return cast(a, to) }, constantSlope(1), v, Value{})
	case v.Known():
		return cast(v, to)
	}
	if v.Type == to && v.formula().stored {
		return v, nil
	}
	return deferCall(to.String()+"(%s)", func(a, _ Value) (Value, error) { return Cast(a, to) }, v)
}

// Convert is the cast that an assignment implies. It refuses one that is
// likely a mistake.
func Convert(v Value, to Type) (Value, error) {
	if to.Kind == Bit {
		if v.Kind == Bit && v.Bits() != to.Bits() {
			return Value{}, fmt.Errorf("the sizes differ: a %s value does not fit %s", v.Type, to)
		}
		if v.Known() && (v.Kind == Int || v.Kind == Uint) && v.big().BitLen() > to.Bits() {
			return Value{}, fmt.Errorf("the value is out of range for %s", to)
		}
	}
	return Cast(v, to)
}

func cast(v Value, to Type) (Value, error) {
	switch {
	case (v.Kind == Duration) != (to.Kind == Duration):
		return Value{}, fmt.Errorf("cannot convert %s to %s; a duration has a unit, as in 100ns", v.Type, to)
	case v.Kind == Complex && to.Kind != Complex:
		return Value{}, fmt.Errorf("cannot convert a complex number to %s: take real() or imag() of it", to)
	case to.Kind > Angle:
		z := v.Complex()
		if to.Width > 0 && to.Width <= 32 {
			z = complex128(complex64(z))
		}
		return finite(ofNumber(to, z))
	case to.single():
		return Value{Type: to, small: OfBool(v.True()).small}, nil
	case to.Kind == Angle:
		return toAngle(v, to)
	case v.Kind == Float && to.Kind == Bit:
		return Value{}, fmt.Errorf("cannot convert %s to %s: cast it to an integer first", v.Type, to)
	case v.Kind == Float:
		whole, _ := big.NewFloat(v.Float()).Int(nil)
		return wrap(ofBig(to, whole), to), nil
	}
	return wrap(v, to), nil
}

func toAngle(v Value, to Type) (Value, error) {
	switch v.Kind {
	case Bit:
		return wrap(v, to), nil
	case Angle:
		scaled := new(big.Int).Lsh(v.big(), uint(to.Bits()))
		return ofBig(to, scaled.Rsh(scaled, uint(v.Bits()))), nil
	}
	radians, err := finite(OfFloat(v.Float()))
	if err != nil {
		return Value{}, err
	}
	turns := math.Mod(radians.Float()/(2*math.Pi), 1)
	exact := min(to.Bits(), 512) // a float has no more digits than this
	parts, _ := big.NewFloat(math.RoundToEven(math.Ldexp(turns, exact))).Int(nil)
	return wrap(ofBig(to, parts.Lsh(parts, uint(to.Bits()-exact))), to), nil
}

// wrap keeps the low bits of a known pattern that fit a type.
func wrap(v Value, to Type) Value {
	width := to.Bits()
	if v.wide() == nil {
		switch spare := max(64-width, 0); {
		case to.Kind == Int:
			return Value{Type: to, small: v.small << spare >> spare}
		case spare > 0 || v.small >= 0:
			return Value{Type: to, small: int64(uint64(v.small) << spare >> spare)}
		}
	}
	if n := v.wide(); n != nil && n.Sign() > 0 && (n.BitLen() < width || n.BitLen() == width && to.Kind != Int) {
		return Value{Type: to, extra: v.extra}
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(width))
	n := new(big.Int).Mod(v.big(), modulus)
	if to.Kind == Int && n.Bit(width-1) == 1 {
		n.Sub(n, modulus)
	}
	return ofBig(to, n)
}
