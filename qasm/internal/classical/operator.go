package classical

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
)

var errDivision = errors.New("division by zero")

// Unary applies -, +, ! or ~.
func Unary(op string, v Value) (Value, error) {
	switch {
	case op == "+":
		return v, nil
	case !v.Known():
		return deferCall(op+"%s", func(a, _ Value) (Value, error) { return Unary(op, a) }, v)
	case v.Traced() && op == "-":
		return record(func(a, _ Value) (Value, error) { return Unary(op, a) }, constantSlope(-1), v, Value{})
	case v.Traced():
		return Unary(op, v.read())
	case op == "!":
		return OfBool(!v.True()), nil
	case op == "-" && v.Kind > Angle:
		return ofNumber(v.Type, 0-v.Complex()), nil
	case op == "-":
		return Binary("*", v, OfInt(-1))
	case v.Kind > Angle:
		return Value{}, fmt.Errorf("'~' does not apply to %s", v.Type)
	}
	flipped, err := integers("-", OfInt(-1), v)
	return wrap(flipped, v.Type), err
}

// Not negates a condition.
func Not(v Value) Value {
	negated, _ := Unary("!", v) // every value has a truth
	return negated
}

// And joins two conditions.
func And(a, b Value) Value {
	switch {
	case a.True() || b.False():
		return b
	case b.True() || a.False():
		return a
	}
	return logical("&&", a, b)
}

// Binary applies an operator.
func Binary(op string, a, b Value) (Value, error) {
	switch {
	case op == "&&" || op == "||":
		return logical(op, a, b), nil
	case !a.Known() || !b.Known():
		return deferOperator(op, a, b)
	case a.Traced() || b.Traced():
		return record(func(x, y Value) (Value, error) { return Binary(op, x, y) }, slopesOf[op], a, b)
	}
	switch op {
	case "==", "!=", "<", "<=", ">", ">=":
		return compare(op, a, b)
	case "&", "|", "^", "~", "<<", ">>":
		return bitwise(op, a, b)
	}
	switch kind := max(a.Kind, b.Kind); {
	case kind <= Uint:
		return integers(op, a, b)
	case kind == Duration:
		return durations(op, a, b)
	case kind == Complex:
		return complexes(op, a, b)
	case a.Kind == Angle || b.Kind == Angle:
		return angles(op, a, b)
	}
	return floats(op, a.Float(), b.Float())
}

func mismatch(op string, a, b Value) error {
	return fmt.Errorf("'%s' does not apply to %s and %s", op, a.Type, b.Type)
}

func compare(op string, a, b Value) (Value, error) {
	equality := op == "==" || op == "!="
	var order int
	switch kind := max(a.Kind, b.Kind); {
	case kind == Duration && a.Kind != b.Kind, kind == Complex && !equality:
		return Value{}, mismatch(op, a, b)
	case kind == Complex:
		order = int(OfBool(a.Complex() != b.Complex()).small)
	case kind <= Uint || a.Kind == Angle && a.Type == b.Type:
		order = cmp.Compare(a.small, b.small)
		if a.wide() != nil || b.wide() != nil {
			order = a.big().Cmp(b.big())
		}
	case equality && (a.Kind == Angle || b.Kind == Angle):
		difference, err := angles("-", a, b)
		return OfBool(difference.True() == (op == "!=")), err
	default:
		order = cmp.Compare(a.Float(), b.Float())
	}
	if op == "!=" {
		return OfBool(order != 0), nil
	}
	return OfBool(order < 0 && op[0] == '<' || order > 0 && op[0] == '>' || order == 0 && len(op) == 2), nil
}

func floats(op string, x, y float64) (Value, error) {
	if y == 0 && (op == "/" || op == "%") {
		return Value{}, errDivision
	}
	switch op {
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "/":
		x /= y
	case "%":
		x = math.Mod(x, y)
	default:
		x = math.Pow(x, y)
	}
	return finite(OfFloat(x))
}

func complexes(op string, a, b Value) (Value, error) {
	x, y := a.Complex(), b.Complex()
	switch op {
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "/":
		if y == 0 {
			return Value{}, errDivision
		}
		x /= y
	case "**":
		if _, err := finite(OfComplex(x * y)); err != nil {
			return Value{}, err
		}
		x = cmplx.Pow(x, y)
	default:
		return Value{}, mismatch(op, a, b)
	}
	return finite(OfComplex(x))
}

func durations(op string, a, b Value) (Value, error) {
	both := a.Kind == b.Kind
	valid := both && (op == "+" || op == "-") || !both && op == "*" || op == "/" && a.Kind == Duration
	if !valid || min(a.Kind, b.Kind) == Complex {
		return Value{}, mismatch(op, a, b)
	}
	v, err := floats(op, a.Float(), b.Float())
	if !both || op != "/" {
		v.Kind = Duration
	}
	return v, err
}

// angles computes in whole parts of a turn where the language defines that,
// and otherwise in radians.
func angles(op string, a, b Value) (Value, error) {
	t := a.Type
	if a.Kind != Angle || b.Kind == Angle && b.Bits() > a.Bits() {
		t = b.Type
	}
	both := a.Kind == b.Kind
	switch {
	case op == "+" || op == "-" || op == "/" && both:
		x, errA := cast(a, t)
		y, errB := cast(b, t)
		if err := cmp.Or(errA, errB); err != nil {
			return Value{}, err
		}
		a, b = x, y
		if op == "/" {
			t.Kind = Uint
		}
	case op == "*" && (a.integral() || b.integral()), op == "/" && b.integral():
	default:
		return floats(op, a.Float(), b.Float())
	}
	v, err := integers(op, a, b)
	return wrap(v, t), err
}
