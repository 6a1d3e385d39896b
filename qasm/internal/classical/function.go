package classical

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/cmplx"
)

// A Function is one of the language's built-in functions.
type Function struct {
	Arity int
	apply func(a, b Value) (Value, error)
}

// Functions has the built-in functions by name, with version 2's names too.
var Functions = map[string]Function{
	"sin": analytic(math.Sin, cmplx.Sin), "cos": analytic(math.Cos, cmplx.Cos), "tan": analytic(math.Tan, nil),
	"arcsin": analytic(math.Asin, nil), "arccos": analytic(math.Acos, nil), "arctan": analytic(math.Atan, nil),
	"asin": analytic(math.Asin, nil), "acos": analytic(math.Acos, nil), "atan": analytic(math.Atan, nil),
	"exp": analytic(math.Exp, cmplx.Exp), "log": analytic(math.Log, cmplx.Log), "ln": analytic(math.Log, cmplx.Log),
	"sqrt": analytic(math.Sqrt, cmplx.Sqrt), "floor": analytic(math.Floor, nil), "ceiling": analytic(math.Ceil, nil),
	"real":     {1, func(a, _ Value) (Value, error) { return finite(OfFloat(real(a.Complex()))) }},
	"imag":     {1, func(a, _ Value) (Value, error) { return finite(OfFloat(imag(a.Complex()))) }},
	"abs":      {1, magnitude},
	"popcount": {1, popcount},
	"mod":      {2, func(a, b Value) (Value, error) { return Binary("%", a, b) }},
	"pow":      {2, func(a, b Value) (Value, error) { return Binary("**", a, b) }},
	"rotl":     {2, func(a, b Value) (Value, error) { return rotate(a, b, 1) }},
	"rotr":     {2, func(a, b Value) (Value, error) { return rotate(a, b, -1) }},
}

// Call applies a built-in function to as many arguments as it takes.
func Call(name string, args ...Value) (Value, error) {
	f, first, last := Functions[name], args[0], args[len(args)-1]
	switch {
	case first.Known() && last.Known() && (first.Traced() || last.Traced()):
		return record(f.apply, slopesOf[name], first, last)
	case first.Known() && last.Known():
		return f.apply(first, last)
	case f.Arity == 1:
		return deferCall(name+"(%s)", func(a, _ Value) (Value, error) { return Call(name, a) }, first)
	}
	return deferCall(name+"(%s, %s)", func(a, b Value) (Value, error) { return Call(name, a, b) }, first, last)
}

func analytic(onReal func(float64) float64, onComplex func(complex128) complex128) Function {
	return Function{1, func(a, _ Value) (Value, error) {
		switch {
		case a.Kind < Complex:
			return finite(OfFloat(onReal(a.Float())))
		case a.Kind == Complex && onComplex != nil:
			return finite(OfComplex(onComplex(a.Complex())))
		}
		return Value{}, fmt.Errorf("this function takes a real number, not %s", a.Type)
	}}
}

func magnitude(a, _ Value) (Value, error) {
	if a.integral() {
		return ofBig(Type{Kind: Int}, new(big.Int).Abs(a.big())), nil
	}
	return finite(OfFloat(cmplx.Abs(a.Complex())))
}

func popcount(a, _ Value) (Value, error) {
	if a.Kind > Angle {
		return Value{}, fmt.Errorf("popcount takes bits or an integer, not %s", a.Type)
	}
	count := Value{Type: Type{Kind: Uint}}
	for _, word := range a.unsigned().Bits() {
		count.small += int64(bits.OnesCount(uint(word)))
	}
	return count, nil
}

func rotate(a, b Value, direction int64) (Value, error) {
	places, whole := b.Int()
	if a.Kind > Angle || !whole {
		return Value{}, fmt.Errorf("a rotation takes bits and a whole number, not %s and %s", a.Type, b.Type)
	}
	width, n := int64(a.Bits()), a.unsigned()
	left := (places%width*direction + width) % width
	high, low := new(big.Int).Lsh(n, uint(left)), new(big.Int).Rsh(n, uint(width-left))
	return wrap(ofBig(a.Type, high.Or(high, low)), a.Type), nil
}
