package circuit

import (
	"math"
	"slices"
	"strconv"
	"sync"
)

// A Gate is a named unitary.
type Gate struct {
	Name string
	// Aliases are other names that [Lookup] knows it by.
	Aliases []string
	// Qubits counts the operands. The first Controls of them are controls.
	Qubits, Controls int
	// Params names the angles.
	Params []string
	Help   string
	// Definition is the gate's body in terms of stdgates.inc, on operands named
	// a, b, c and so on. It is empty for a gate that OpenQASM 3 has already.
	Definition string
	// Version3 is what the name means in OpenQASM 3, where that differs from
	// Qiskit's gate by a phase.
	Version3 *Gate
	// Base is the gate that this one is a power of. Name then starts with the
	// modifier, as in "pow(0.5) @ h".
	Base *Gate
	// Body is what a gate from [Composite] is made of.
	Body []Op

	matrix func(p []float64) Matrix
	// inverse names the gate that undoes this one, if the table has one.
	inverse string
	// undo gives the angles with which the gate undoes itself.
	undo func(p []float64) []float64
	// rotation marks a gate whose first angle adds up when it is repeated.
	rotation bool
}

// Matrix returns what the gate does to its operands after the controls, when
// those are all 1. The caller must not change it.
func (g *Gate) Matrix(params []float64) Matrix { return g.matrix(params) }

// Inverse returns the gate and the angles that undo g with these angles, phase
// included.
func (g *Gate) Inverse(params []float64) (*Gate, []float64) {
	switch {
	case g.rotation:
		return g.Power(params, -1)
	case g.undo != nil:
		return g, g.undo(params)
	case g.inverse != "":
		return Lookup(g.inverse), params
	case g.Base != nil && g.Name == "inv @ "+g.Base.Name:
		return g.Base, params
	}
	return g.derive("inv", g.Matrix(params).adjoint()), params
}

// Power returns the gate and the angles that make g to the power k. A
// fractional power takes each eigenvalue's phase in (-π, π]. A gate outside the
// table that comes back is good for the returned angles only.
func (g *Gate) Power(params []float64, k float64) (*Gate, []float64) {
	whole := k == math.Trunc(k)
	switch {
	case k == 1:
		return g, params
	case g.rotation && (whole || math.Abs(params[0]) < math.Pi):
		scaled := slices.Clone(params)
		scaled[0] *= k
		return g, scaled
	case k == -1:
		return g.Inverse(params)
	case whole && g.inverse == g.Name && math.Mod(k, 2) != 0:
		return g, params
	}
	modifier := "pow(" + strconv.FormatFloat(k, 'g', -1, 64) + ")"
	return g.derive(modifier, g.Matrix(params).power(k)), params
}

func (g *Gate) derive(modifier string, m Matrix) *Gate {
	return &Gate{
		Name: modifier + " @ " + g.Name, Base: g,
		Qubits: g.Qubits, Controls: g.Controls, Params: g.Params, matrix: fixed(m...),
	}
}

// Unitary returns a gate of the caller's own.
func Unitary(name string, m Matrix) *Gate {
	qubits := 0
	for 1<<(2*qubits) < len(m) {
		qubits++
	}
	return &Gate{Name: name, Qubits: qubits, matrix: fixed(m...)}
}

// Composite returns the gate that does a list of Apply operations, which act on
// its operands as the qubits 0, 1 and so on.
func Composite(name string, qubits int, body []Op) *Gate {
	operands := make([]int, qubits)
	for i := range operands {
		operands[i] = i
	}
	return &Gate{Name: name, Qubits: qubits, Body: body, matrix: fixed(Product(body, operands)...)}
}

// Action splits an Apply into a matrix, the qubits that it acts on, and masks
// of the qubits that must be 1 and 0 for it to act. A global phase has no
// targets and a matrix of one entry. Past 64 qubits, use [Op.Split].
func (op *Op) Action() (m Matrix, targets []int, ones, zeros uint64) {
	ones = op.Controls
	for _, q := range op.Qubits[:op.Gate.Controls] {
		ones |= 1 << q
	}
	return op.Gate.Matrix(op.Params), op.Qubits[op.Gate.Controls:], ones, op.NegControls
}

var gatesByName = sync.OnceValue(func() map[string]*Gate {
	byName := make(map[string]*Gate, 2*len(gates))
	for _, g := range gates {
		byName[g.Name] = g
		for _, alias := range g.Aliases {
			byName[alias] = g
		}
	}
	return byName
})

// Lookup returns the built-in gate with that name or alias, or nil.
func Lookup(name string) *Gate { return gatesByName()[name] }

// Gates lists the built-in gates.
func Gates() []*Gate { return slices.Clone(gates) }
