package expand

import (
	"fmt"
	"slices"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/sim/circuit"
)

// maxMatrixQubits is the widest gate whose matrix is worked out for a power.
const maxMatrixQubits = 7

// A derivation names a gate that was costly to work out: the matrix of a gate
// with a body, or a power of a matrix.
type derivation struct {
	body   *Gate
	base   *circuit.Gate
	params string
	power  float64
}

func (e *Expander) remember(key derivation, g *circuit.Gate) {
	if e.derived == nil {
		e.derived = map[derivation]*circuit.Gate{}
	}
	e.derived[key] = g
}

func (e *Expander) power(g *circuit.Gate, params []float64, k float64) (*circuit.Gate, []float64, error) {
	key := derivation{base: g, power: k}
	if known := e.derived[key]; known != nil {
		return known, nil, nil
	}
	raised, angles := g.Power(params, k)
	if raised.Base != g {
		return raised, angles, checkFinite(angles)
	}
	if len(params) == 0 {
		e.remember(key, raised)
	}
	if err := e.Allocate(bytesPerGate + matrixBytes(g.Qubits-g.Controls)); err != nil {
		return nil, nil, err
	}
	const workPerGate, workPerEntry = 200, 10
	return raised, angles, e.AddWork(workPerGate + len(raised.Name) + workPerEntry<<(3*(g.Qubits-g.Controls)))
}

const bytesPerGate = 400

func matrixBytes(qubits int) int64 { return 16 << (2 * qubits) }

// matrixOf multiplies a gate's body out.
func (e *Expander) matrixOf(g *Gate, params []float64) (*circuit.Gate, error) {
	if g.Qubits > maxMatrixQubits {
		return nil, fmt.Errorf("a fractional power of gate '%s' needs its matrix, and its %d qubits exceed the limit of %d for that",
			g.Name, g.Qubits, maxMatrixQubits)
	}
	key := derivation{body: g, params: fmt.Sprint(params)}
	if known := e.derived[key]; known != nil {
		return known, nil
	}
	const workPerOp = 200 // its memory is held for as long as the circuit
	work := workPerOp + 1<<(2*g.Qubits)/4
	if g.size > budget.MaxOps {
		return nil, budget.ErrOps
	}
	if err := e.Fits(int64(min(g.size, budget.MaxWork/work)) * 2 * BytesPerOp); err != nil {
		return nil, err
	}
	body, err := e.expandSeparately(g, params, budget.MaxWork/work)
	if err == nil {
		err = e.AddWork(work * len(body))
	}
	if err != nil {
		return nil, err
	}
	if err := e.Allocate(int64(len(body))*BytesPerOp + matrixBytes(g.Qubits)); err != nil {
		return nil, err
	}
	whole := circuit.Composite(g.Name, g.Qubits, body)
	e.remember(key, whole)
	return whole, nil
}

// expandSeparately expands a gate apart from the circuit, into at most maxOps operations.
func (e *Expander) expandSeparately(g *Gate, params []float64, maxOps int) ([]circuit.Op, error) {
	outer, ops, keep := e.Out, e.Ops, e.Keep
	defer func() { e.Out, e.Ops, e.Keep = outer, ops, keep }()
	e.Out, e.Ops, e.Keep = nil, 0, maxOps
	if err := e.body(g, frame{env: classical.Env{Params: params}}); err != nil {
		return nil, err
	}
	if e.Counting() {
		return nil, budget.ErrWork
	}
	return slices.DeleteFunc(e.Out, func(op circuit.Op) bool { return op.Kind != circuit.Apply }), nil
}
