package classical

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
)

// An Env holds what formulas read.
type Env struct {
	Bits   circuit.Bits
	Params []float64
	// Traced, unless nil, has the Params as values, some of which are traced.
	Traced []Value
}

// A formula is a computation that waits for an Env.
type formula struct {
	eval     func(Env) (Value, error)
	operands []Value
	// format has a %s for each operand, and op is its operator if it is one.
	format, op string
	size       int
	// traced says that some operand, at any depth, is traced.
	traced bool
	// stored marks a read of the storage from offset up to end.
	stored      bool
	offset, end int
}

func pending(t Type, format string, eval func(Env) (Value, error), operands ...Value) Value {
	f := &formula{eval: eval, operands: operands, format: format, size: 1 + t.Bits()/64}
	for _, v := range operands {
		f.size += v.Cost()
		f.traced = f.traced || v.Traced()
	}
	return Value{Type: t, extra: &extra{formula: f}}
}

// Eval returns v's known value.
func (v Value) Eval(env Env) (Value, error) {
	if v.formula() == nil {
		return v, nil
	}
	return v.formula().eval(env)
}

// Holds evaluates v as a condition.
func (v Value) Holds(bits circuit.Bits) (bool, error) {
	known, err := v.Eval(Env{Bits: bits})
	return known.True(), err
}

// Uses reports whether v may read a bit of storage.
func (v Value) Uses(bit int) bool {
	f := v.formula()
	return f != nil && (f.offset <= bit && bit < f.end || slices.ContainsFunc(f.operands, func(o Value) bool { return o.Uses(bit) }))
}

func (f *formula) String() string {
	if len(f.operands) == 0 {
		return f.format
	}
	isOperator := f.op != "" || !strings.ContainsAny(f.format, "({")
	texts := make([]any, len(f.operands))
	for i, v := range f.operands {
		text := v.String()
		compound := v.Known() && (v.Kind == Complex || text[0] == '-')
		if inner := v.formula(); inner != nil && inner.op != "" {
			compound = i > 0 || inner.op != f.op || f.op == "**"
		} else if inner != nil {
			compound = f.op == "**" && strings.ContainsAny(text[:1], "-+~!")
		}
		if isOperator && compound {
			text = "(" + text + ")"
		}
		texts[i] = text
	}
	return fmt.Sprintf(f.format, texts...)
}

// Param returns a gate's parameter.
func Param(i int, name string) Value {
	return pending(Type{Kind: Float}, name, func(env Env) (Value, error) {
		if env.Traced != nil {
			return env.Traced[i], nil
		}
		return OfFloat(env.Params[i]), nil
	})
}

// deferCall makes a formula of a function of one or two values. Trying the
// function on placeholders finds its type, and any error in the operands' types.
func deferCall(format string, apply func(a, b Value) (Value, error), operands ...Value) (Value, error) {
	a, b := operands[0], Value{}
	if len(operands) > 1 {
		b = operands[1]
	}
	trial, err := apply(a.placeholder(), b.placeholder())
	if err != nil {
		return Value{}, err
	}
	return pending(trial.Type, format, func(env Env) (Value, error) {
		x, err := a.Eval(env)
		if err != nil {
			return x, err
		}
		y, err := b.Eval(env)
		if err != nil {
			return y, err
		}
		return apply(x, y)
	}, operands...), nil
}

func (v Value) placeholder() Value {
	switch {
	case v.Known():
		return v.Untraced()
	case v.Kind > Angle:
		return Value{Type: v.Type, number: 1}
	case v.Kind == Angle: // half a turn is not zero at any width
		return Value{Type: v.Type}.WithBit(v.Bits()-1, true)
	}
	return Value{Type: v.Type, small: 1}
}

func deferOperator(op string, a, b Value) (Value, error) {
	format := "%s " + strings.ReplaceAll(op, "%", "%%") + " %s"
	v, err := deferCall(format, func(x, y Value) (Value, error) { return Binary(op, x, y) }, a, b)
	if err == nil {
		v.formula().op = op
	}
	return v, err
}

// logical applies && or ||, which evaluates b only if a leaves the answer open.
func logical(op string, a, b Value) Value {
	eval := func(env Env) (Value, error) {
		v, err := a.Eval(env)
		if err == nil && v.True() == (op == "&&") {
			v, err = b.Eval(env)
		}
		return OfBool(v.True()), err
	}
	if a.Known() && b.Known() {
		v, _ := eval(Env{}) // known values cannot fail
		return v
	}
	v := pending(Type{Kind: Bool}, "%s "+op+" %s", eval, a, b)
	v.formula().op = op
	return v
}

// Position turns an index, which may count from the end, into a position in
// something of that size. The name is for the error.
func Position(index Value, size int, name string) Value {
	format := "int(%s)"
	if index.Kind == Int || index.Kind == Float {
		format = fmt.Sprintf("mod(int(%%s) + %d, %[1]d)", size)
	}
	return pending(Type{Kind: Uint}, format, func(env Env) (Value, error) {
		v, err := index.Eval(env)
		if err != nil {
			return v, err
		}
		i, ok := v.Int()
		if !ok || i < -int64(size) || i >= int64(size) {
			return v, fmt.Errorf("index %s is out of range for '%s', whose size is %d", v.Plain(), name, size)
		}
		return OfInt((i + int64(size)) % int64(size)), nil
	}, index)
}

// Pick returns the option at a [Position].
func Pick(position Value, options []Value) Value {
	format := "{" + strings.Repeat("%s, ", len(options)-1) + "%s}[%s]"
	return pending(options[0].Type, format, func(env Env) (Value, error) {
		i, err := position.Eval(env)
		if err != nil {
			return i, err
		}
		return options[i.small].Eval(env)
	}, append(slices.Clip(options), position)...)
}

// BitAt returns the bit of a pattern at a known position or a [Position].
func BitAt(v, position Value) Value {
	if v.Known() && position.Known() {
		return Value{Type: Type{Kind: Bit}, small: OfBool(v.bit(int(position.small))).small}
	}
	bit, _ := deferCall("%s[%s]", func(x, i Value) (Value, error) { return BitAt(x, i), nil }, v, position) // cannot fail
	return bit
}

// Join makes a register of single bits, the lowest first.
func Join(bits []Value) Value {
	t := Type{Bit, int32(len(bits))}
	eval := func(env Env) (Value, error) {
		n := new(big.Int)
		for i, bit := range slices.Backward(bits) {
			v, err := bit.Eval(env)
			if err != nil {
				return v, err
			}
			n.SetBit(n, i, uint(v.small))
		}
		return ofBig(t, n), nil
	}
	if !slices.ContainsFunc(bits, func(v Value) bool { return !v.Known() }) {
		v, _ := eval(Env{}) // known values cannot fail
		return v
	}
	terms := make([]string, len(bits))
	for i := range terms {
		terms[i] = fmt.Sprintf("uint[%d](%%s) << %d", len(bits), i)
	}
	return pending(t, t.String()+"("+strings.Join(terms, " | ")+")", eval, bits...)
}
