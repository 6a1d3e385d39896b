package expand

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/sim/circuit"
)

// An Expander appends operations to a list.
type Expander struct {
	Budget
	Out []circuit.Op
	// Line is given to every operation.
	Line int32

	ints    slab[int]
	floats  slab[float64]
	derived map[derivation]*circuit.Gate
}

// A frame is what a call takes from the calls around it.
type frame struct {
	env classical.Env
	// wires has the circuit's qubit for each of a body's; nil outside a body.
	wires       []int
	ones, zeros uint64
	inverted    bool
}

// Emit appends an operation. It copies op's Qubits and Params.
func (e *Expander) Emit(op circuit.Op) error {
	if err := e.Add(1); err != nil || e.Counting() {
		return err
	}
	e.Out = append(e.Out, circuit.Op{
		Kind: op.Kind, Line: e.Line, Gate: op.Gate, Params: e.floats.copy(op.Params), Qubits: e.ints.copy(op.Qubits),
		Controls: op.Controls, NegControls: op.NegControls, Bit: op.Bit, Block: op.Block,
	})
	return nil
}

// Apply appends the operations of a call whose formulas read only bits.
func (e *Expander) Apply(call *Call, bits circuit.Bits) error {
	return e.call(call, frame{env: classical.Env{Bits: bits}})
}

func (e *Expander) call(call *Call, f frame) error {
	qubits := call.Qubits
	if f.wires != nil {
		qubits = e.ints.copy(qubits)
		for i, q := range qubits {
			qubits[i] = f.wires[q]
		}
	}
	if call.Gate == nil {
		return e.Emit(circuit.Op{Kind: circuit.Barrier, Qubits: qubits})
	}
	for i, one := range call.Controls {
		if one {
			f.ones |= 1 << qubits[i]
		} else {
			f.zeros |= 1 << qubits[i]
		}
	}
	f.wires = qubits[len(call.Controls):]
	params, err := e.numbers(call.Params, f.env)
	if err != nil {
		return err
	}
	powers, err := e.numbers(call.Powers, f.env)
	if err != nil {
		return err
	}
	if g := call.Gate.Builtin; g != nil {
		return e.apply(g, params, powers, f)
	}
	f.env = classical.Env{Params: params}
	return e.defined(call.Gate, powers, f)
}

func (e *Expander) numbers(values []classical.Value, env classical.Env) ([]float64, error) {
	if len(values) == 0 {
		return nil, nil
	}
	numbers := e.floats.take(len(values))
	for i := range values {
		v, err := values[i].Eval(env)
		if err == nil {
			err = e.Spend(values[i].Cost())
		}
		if err != nil {
			return nil, err
		}
		numbers[i] = v.Float()
	}
	return numbers, checkFinite(numbers)
}

func checkFinite(angles []float64) error {
	if slices.ContainsFunc(angles, func(x float64) bool { return math.IsInf(x, 0) }) {
		return errors.New("an angle is not finite: it exceeds a float's limit of 1.8e308")
	}
	return nil
}

// apply appends one gate under the frame's controls.
func (e *Expander) apply(g *circuit.Gate, params, powers []float64, f frame) (err error) {
	if f.inverted {
		powers = append(slices.Clip(powers), -1)
	}
	for _, k := range powers {
		if g, params, err = e.power(g, params, k); err != nil {
			return err
		}
	}
	if err := e.Add(1); err != nil || e.Counting() {
		return err
	}
	e.Out = append(e.Out, circuit.Op{Line: e.Line, Gate: g, Params: params, Qubits: e.ints.copy(f.wires), Controls: f.ones, NegControls: f.zeros})
	return nil
}

// defined appends powers of a gate that has a body.
func (e *Expander) defined(g *Gate, powers []float64, f frame) error {
	times, repeats := g.repeats(powers)
	switch {
	case g.size == 0:
		return nil
	case !repeats:
		whole, err := e.matrixOf(g, f.env.Params)
		if err != nil {
			return err
		}
		return e.apply(whole, nil, powers, f)
	}
	if size := int(min(math.Abs(times)*float64(g.size), MaxOps+1)); e.Ops+size > e.Keep {
		return e.Add(size)
	}
	f.inverted = f.inverted != (times < 0)
	for range int(math.Abs(times)) {
		if err := e.body(g, f); err != nil {
			return err
		}
	}
	return nil
}

func (e *Expander) body(g *Gate, f frame) error {
	const effortOfCall = 4
	if err := e.Spend((effortOfCall + g.Qubits/4) * len(g.Body)); err != nil {
		return err
	}
	for i := range g.Body {
		if f.inverted {
			i = len(g.Body) - 1 - i
		}
		if err := e.call(&g.Body[i], f); err != nil {
			return within(g, err)
		}
	}
	return nil
}

// A bodyError names the innermost gate in which an angle could not be computed.
type bodyError struct{ error }

func within(g *Gate, err error) error {
	if errors.As(err, new(LimitError)) || errors.As(err, new(bodyError)) {
		return err
	}
	return bodyError{fmt.Errorf("in the body of gate '%s': %w", g.Name, err)}
}

// A slab hands out small slices from large allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if len(s.free) < n {
		s.size = min(2*s.size+4, 1<<12)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) copy(items []T) []T {
	taken := s.take(len(items))
	copy(taken, items)
	return taken
}
