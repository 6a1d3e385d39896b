package expand

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/sim/circuit"
)

// An Expander appends operations to a list.
type Expander struct {
	*budget.Budget
	Out []circuit.Op
	// Line is given to every operation.
	Line int32
	// Tape is set if inputs are traced. Angles then has the traced angles of each
	// operation that has any, by the address of its first one.
	Tape   *classical.Tape
	Angles map[*float64][]classical.Value

	ints   slab[int]
	floats slab[float64]
	// stack has the qubits of the calls that are being expanded.
	stack   []int
	derived map[derivation]*circuit.Gate
}

// BytesPerOp is the memory of an operation, without its angles and qubits.
const BytesPerOp = int64(unsafe.Sizeof(circuit.Op{}))

// A frame is what a call inherits from the calls around it.
type frame struct {
	env classical.Env
	// wires has the circuit's qubit for each of a body's; nil outside a body.
	wires []int
	// ones, zeros and block are the controls, as an operation holds them.
	ones, zeros uint64
	block       *circuit.Block
	inverted    bool
}

// Emit appends an operation, which keeps its slices.
func (e *Expander) Emit(op circuit.Op) error {
	if err := e.AddOps(1); err != nil || e.Counting() {
		return err
	}
	op.Line = e.Line
	e.Out = append(e.Out, op)
	return nil
}

// Repeat adds a copy of a gate that is in Out, with other angles if any are given.
func (e *Expander) Repeat(index int, angles []float64) error {
	op := e.Out[index]
	op.Params = e.floats.copy(op.Params)
	copy(op.Params, angles)
	return e.build(op, op.Qubits)
}

// Apply appends the operations of a call whose formulas read only bits.
func (e *Expander) Apply(call *Call, bits circuit.Bits) error {
	return e.call(call, frame{env: classical.Env{Bits: bits}})
}

func (e *Expander) call(call *Call, f frame) error {
	qubits := call.Qubits
	if f.wires != nil {
		mark := len(e.stack)
		defer func() { e.stack = e.stack[:mark] }()
		for _, q := range qubits {
			e.stack = append(e.stack, f.wires[q])
		}
		qubits = e.stack[mark:]
	}
	if call.Gate == nil {
		return e.build(circuit.Op{Kind: circuit.Barrier}, qubits)
	}
	if len(call.Controls) > 0 {
		if err := e.control(&f, call.Controls, qubits); err != nil {
			return err
		}
	}
	f.wires = qubits[len(call.Controls):]
	env, err := e.evaluate(call.Params, f.env)
	if err != nil {
		return err
	}
	powers, err := e.evaluate(call.Powers, f.env)
	if err != nil {
		return err
	}
	e.untraceable(powers.Traced != nil)
	f.env = env
	if g := call.Gate.Builtin; g != nil {
		return e.apply(g, powers.Params, f)
	}
	return e.defined(call.Gate, powers.Params, f)
}

// control adds a call's controls, which are its first qubits, to a frame.
func (e *Expander) control(f *frame, values []bool, qubits []int) error {
	op := circuit.Op{Controls: f.ones, NegControls: f.zeros, Block: f.block}
	for i, value := range values {
		op.AddControl(qubits[i], value)
	}
	shared := op.Block == f.block
	f.ones, f.zeros, f.block = op.Controls, op.NegControls, op.Block
	if shared {
		return nil
	}
	// The controls from qubit 64 up are in sorted lists, which each new one copies.
	const copiesPerWork = 16
	ones, zeros := op.ControlQubits()
	count := len(ones) + len(zeros)
	if err := e.AddWork(len(values) * (1 + count/copiesPerWork)); err != nil {
		return err
	}
	return e.Allocate(int64(unsafe.Sizeof(circuit.Block{})) + 16*int64(count))
}

// evaluate computes angles, as the Env of the gate that they are given to.
func (e *Expander) evaluate(values []classical.Value, env classical.Env) (result classical.Env, err error) {
	result.Params = e.floats.take(len(values))
	for i := range values {
		v, err := values[i].Eval(env)
		if err == nil {
			err = e.AddWork(values[i].Cost())
		}
		if err != nil {
			return result, err
		}
		result.Params[i] = v.Untraced().Float()
		if v.Traced() && result.Traced == nil {
			result.Traced = make([]classical.Value, len(values))
		}
		if v.Traced() {
			result.Traced[i], _ = classical.Cast(v, classical.Type{Kind: classical.Float}) // a real number always converts
		}
	}
	for i, v := range result.Traced {
		if !v.Traced() {
			result.Traced[i] = classical.OfFloat(result.Params[i])
		}
	}
	return result, checkFinite(result.Params)
}

func checkFinite(angles []float64) error {
	if slices.ContainsFunc(angles, func(x float64) bool { return math.IsInf(x, 0) }) {
		return errors.New("an angle is not finite: it exceeds a float's limit of 1.8e308")
	}
	return nil
}

// apply appends one gate, with the frame's angles and under its controls.
func (e *Expander) apply(g *circuit.Gate, powers []float64, f frame) error {
	if f.inverted {
		powers = append(slices.Clip(powers), -1)
	}
	params, traced := f.env.Params, f.env.Traced
	for _, k := range powers {
		raised, angles, err := e.power(g, params, k)
		if err != nil {
			return err
		}
		if traced != nil {
			traced = e.tracePower(g, raised, k, traced, angles)
		}
		g, params = raised, angles
	}
	if traced != nil && !e.Counting() {
		e.noteAngles(params, traced)
	}
	return e.build(circuit.Op{Gate: g, Params: params, Controls: f.ones, NegControls: f.zeros, Block: f.block}, f.wires)
}

// build appends an operation on a copy of qubits.
func (e *Expander) build(op circuit.Op, qubits []int) error {
	if err := e.AddOps(1); err != nil || e.Counting() {
		return err
	}
	if err := e.Allocate(8 * int64(len(qubits)+len(op.Params))); err != nil {
		return err
	}
	op.Line, op.Qubits = e.Line, e.ints.copy(qubits)
	e.Out = append(e.Out, op)
	return nil
}

// defined appends powers of a gate that has a body.
func (e *Expander) defined(g *Gate, powers []float64, f frame) error {
	times, repeats := g.repeats(powers)
	switch {
	case g.size == 0:
		return nil
	case !repeats:
		e.untraceable(g.traced || f.env.Traced != nil)
		whole, err := e.matrixOf(g, f.env.Params)
		if err != nil {
			return err
		}
		f.env = classical.Env{}
		return e.apply(whole, powers, f)
	}
	if size := int(min(math.Abs(times)*float64(g.size), budget.MaxOps+1)); e.Ops+size > e.Keep {
		return e.AddOps(size)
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
	const workPerCall = 4
	if err := e.AddWork((workPerCall + g.Qubits/4) * len(g.Body)); err != nil {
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
	if budget.Exceeded(err) != nil || errors.As(err, new(bodyError)) {
		return err
	}
	return bodyError{fmt.Errorf("in the body of gate '%s': %w", g.Name, err)}
}
