package classical

import "math"

// A Tape records the arithmetic on a program's real inputs while the program is
// compiled with some values of them. Replaying it gives the gates' angles for
// other values, and reading it backwards gives their derivatives.
//
// A value that derives from an input is traced: it is known, and also names its
// node. A step whose result is not real, such as a comparison, becomes a guard:
// the tape holds for other inputs only if that result stays the same.
type Tape struct {
	// MaxNodes bounds the tape's memory. Past it the tape is incomplete.
	MaxNodes int
	// Incomplete says that a traced value was used in a way that is not recorded.
	Incomplete bool
	nodes      []node
}

// A node is an input if it has no function.
type node struct {
	apply    func(a, b Value) (Value, error)
	slopes   slopeFunc
	operands [2]Value
	value    Value
}

// A slopeFunc returns the derivatives of a result by its two operands.
type slopeFunc func(a, b, result float64) (byA, byB float64)

type trace struct {
	tape  *Tape
	node  int
	plain Value
}

// Input returns v, which is a float or an angle, as a traced input.
func (t *Tape) Input(v Value) Value { return t.add(node{value: v}) }

func (t *Tape) add(n node) Value {
	if t.Incomplete || len(t.nodes) >= t.MaxNodes {
		t.Incomplete = true
		return n.value
	}
	t.nodes = append(t.nodes, n)
	if !n.value.Real() {
		return n.value
	}
	return Value{Type: n.value.Type, extra: &extra{trace: &trace{t, len(t.nodes) - 1, n.value}}}
}

// Real reports whether the type is a float or an angle.
func (t Type) Real() bool { return t.Kind == Float || t.Kind == Angle }

func (v Value) trace() *trace {
	if v.extra == nil {
		return nil
	}
	return v.extra.trace
}

// Node returns a traced value's place on its tape.
func (v Value) Node() (node int, traced bool) {
	if t := v.trace(); t != nil {
		return t.node, true
	}
	return 0, false
}

// Traced reports whether v is traced, or is a formula with a traced operand.
func (v Value) Traced() bool { return v.trace() != nil || v.formula() != nil && v.formula().traced }

// Untraced returns v's plain value, for a caller that keeps track of its node.
func (v Value) Untraced() Value {
	if t := v.trace(); t != nil {
		return t.plain
	}
	return v
}

// read returns v's plain value for any other caller, whose use of it the tape misses.
func (v Value) read() Value {
	if v.extra == nil || v.extra.trace == nil {
		return v
	}
	v.extra.trace.tape.Incomplete = true
	return v.extra.trace.plain
}

// record applies a function to known values, at least one of which is traced.
func record(apply func(a, b Value) (Value, error), slopes slopeFunc, a, b Value) (Value, error) {
	result, err := apply(a.Untraced(), b.Untraced())
	if err != nil || result.Kind > Float || result.Real() && slopes == nil {
		return apply(a.read(), b.read())
	}
	t := a.trace()
	if t == nil {
		t = b.trace()
	}
	return t.tape.add(node{apply, slopes, [2]Value{a, b}, result}), nil
}

// Affine returns scale·v + offset for a traced float.
func Affine(v Value, scale, offset float64) (Value, error) {
	apply := func(a, _ Value) (Value, error) { return finite(OfFloat(float64(scale*a.number) + offset)) }
	return record(apply, constantSlope(scale), v, Value{})
}

// Replay computes every node from new values of the inputs, in the order in which
// those were added. It returns nil if a guard does not hold or a step fails.
func (t *Tape) Replay(inputs []Value) []Value {
	values := make([]Value, len(t.nodes))
	for i := range t.nodes {
		n := &t.nodes[i]
		if n.apply == nil {
			values[i], inputs = inputs[0], inputs[1:]
			continue
		}
		v, err := n.apply(n.operands[0].among(values), n.operands[1].among(values))
		if err != nil || !v.Real() && !v.Same(n.value) {
			return nil
		}
		values[i] = v
	}
	return values
}

func (v Value) among(values []Value) Value {
	if t := v.trace(); t != nil {
		return values[t.node]
	}
	return v
}

// Same reports whether two known values are equal, in type too.
func (v Value) Same(other Value) bool {
	if v.extra == nil || other.extra == nil {
		return v == other
	}
	return v.Type == other.Type && v.Plain() == other.Plain()
}

// Backpropagate takes the values of a replay, and a result's derivative by each
// node as far as that is used directly. It returns the derivative by each input,
// and overwrites slopes.
func (t *Tape) Backpropagate(values []Value, slopes []float64) (byInput []float64) {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		n := &t.nodes[i]
		if n.apply == nil || slopes[i] == 0 {
			continue
		}
		byA, byB := n.slopes(n.operands[0].among(values).Float(), n.operands[1].among(values).Float(), values[i].Float())
		for j, slope := range [2]float64{byA, byB} {
			if from, traced := n.operands[j].Node(); traced {
				slopes[from] += slopes[i] * slope
			}
		}
	}
	for i := range t.nodes {
		if t.nodes[i].apply == nil {
			byInput = append(byInput, slopes[i])
		}
	}
	return byInput
}

func constantSlope(slope float64) slopeFunc {
	return func(_, _, _ float64) (float64, float64) { return slope, 0 }
}

func slopeOf(derivative func(x float64) float64) slopeFunc {
	return func(x, _, _ float64) (float64, float64) { return derivative(x), 0 }
}

func powerSlopes(a, b, result float64) (byA, byB float64) {
	if b != 0 {
		byA = b * math.Pow(a, b-1)
	}
	if result != 0 {
		byB = result * math.Log(a)
	}
	return byA, byB
}

func remainderSlopes(a, b, _ float64) (float64, float64) { return 1, -math.Trunc(a / b) }

var (
	arcsinSlope = slopeOf(func(x float64) float64 { return 1 / math.Sqrt(1-x*x) })
	arccosSlope = slopeOf(func(x float64) float64 { return -1 / math.Sqrt(1-x*x) })
	arctanSlope = slopeOf(func(x float64) float64 { return 1 / (1 + x*x) })
	logSlope    = slopeOf(func(x float64) float64 { return 1 / x })
)

// slopesOf has the derivatives of the operators and the functions.
var slopesOf = map[string]slopeFunc{
	"+":  func(_, _, _ float64) (float64, float64) { return 1, 1 },
	"-":  func(_, _, _ float64) (float64, float64) { return 1, -1 },
	"*":  func(a, b, _ float64) (float64, float64) { return b, a },
	"/":  func(a, b, _ float64) (float64, float64) { return 1 / b, -a / b / b },
	"**": powerSlopes, "pow": powerSlopes, "%": remainderSlopes, "mod": remainderSlopes,

	"sin": slopeOf(math.Cos), "cos": slopeOf(func(x float64) float64 { return -math.Sin(x) }), "exp": slopeOf(math.Exp),
	"tan":    func(_, _, result float64) (float64, float64) { return 1 + result*result, 0 },
	"sqrt":   func(_, _, result float64) (float64, float64) { return 0.5 / result, 0 },
	"abs":    slopeOf(func(x float64) float64 { return math.Copysign(1, x) }),
	"arcsin": arcsinSlope, "asin": arcsinSlope, "arccos": arccosSlope, "acos": arccosSlope, "arctan": arctanSlope, "atan": arctanSlope,
	"log": logSlope, "ln": logSlope, "real": constantSlope(1), "imag": constantSlope(0), "floor": constantSlope(0), "ceiling": constantSlope(0),
}
