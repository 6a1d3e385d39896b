package compile

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// The most qubits of a matrix in a pragma.
const (
	maxUnitaryQubits = 7
	maxKrausQubits   = 2
)

func (r *resolver) pragma(s *syntax.Pragma) {
	if s.Word != "unitary" {
		r.notInGate(s.Span, s.Word)
	}
	if s.Word == "result" {
		r.onlyGlobal(s.Span, "a result pragma")
	}
	r.expressions(s.Args...)
	r.expressions(s.Operands...)
	for _, term := range s.Observable {
		for _, factor := range term.Factors {
			r.expressions(factor.Matrix)
			r.expressions(factor.Operands...)
		}
	}
}

func (c *compiler) pragma(s *syntax.Pragma) {
	if s.Word == "result" {
		c.result(s)
		return
	}
	qubits := c.targets(s.Operands)
	if qubits == nil {
		c.failf(s.Span, "this pragma needs its qubits by name, as in q[0]")
	}
	slices.Reverse(qubits) // Braket's first qubit is the highest bit of a matrix's index
	if s.Word == "noise" {
		c.emit(circuit.Channel(c.channel(s, len(qubits)), qubits...))
		return
	}
	m := c.matrix(s.Args[0], len(qubits), maxUnitaryQubits)
	if circuit.CheckKraus([]circuit.Matrix{m}, len(qubits)) != nil {
		c.failf(s.Args[0].Span, "this matrix is not unitary: check its entries, and give them to 7 digits or more")
	}
	c.apply(&expand.Call{Gate: expand.Builtin(circuit.Unitary("unitary", normalized([]circuit.Matrix{m})[0])), Qubits: qubits})
}

// targets lists the qubits of a pragma's operands, which must all differ.
func (c *compiler) targets(operands []*syntax.Expr) (qubits []int) {
	for _, e := range operands {
		p := c.qubits(e)
		if p.choice != nil {
			c.needKnown(p.choice.position, e.Span, "a pragma's qubit")
		}
		if len(p.qubits) == 0 {
			c.failf(e.Span, "'%s' is empty", c.Quote(e.Span))
		}
		qubits = append(qubits, p.qubits...)
		c.addWork(len(qubits))
		if q, twice := c.repeated(qubits); twice {
			c.failf(e.Span, "this pragma is given %s twice, but its qubits must all differ", c.qubitName(q))
		}
	}
	return qubits
}

// matrix computes a matrix on so many qubits.
func (c *compiler) matrix(e *syntax.Expr, qubits, maxQubits int) circuit.Matrix {
	if qubits > maxQubits {
		c.failf(e.Span, "a matrix on %d qubits exceeds the limit of %d for this pragma", qubits, maxQubits)
	}
	order := 1 << qubits
	if len(e.Args) != order || slices.ContainsFunc(e.Args, func(row *syntax.Expr) bool { return len(row.Args) != order }) {
		c.failf(e.Span, "the sizes differ: a matrix on %s has %d rows of %[2]d numbers", count(qubits, "qubit"), order)
	}
	c.addWork(order * order * order)
	c.reserveMemory(bytesPerBlock + 16*int64(order*order))
	m := make(circuit.Matrix, 0, order*order)
	for _, row := range e.Args {
		for _, entry := range row.Args {
			v := c.realValue(entry)
			c.needKnown(v, entry.Span, "a matrix's entry")
			if v.Kind == classical.Duration {
				c.failf(entry.Span, "a matrix's entry must be a number, not a duration")
			}
			m = append(m, v.Complex())
		}
	}
	return m
}

// normalized removes the rounding of typed digits from operators that nearly
// preserve the trace, so that many of them do not change the state's norm. It
// multiplies each by S^(−1/2) ≈ (3 − S)/2, where S is the sum of K†K.
func normalized(kraus []circuit.Matrix) []circuit.Matrix {
	const negligible = 1e-14
	order := int(math.Sqrt(float64(len(kraus[0]))))
	correction, largest := make(circuit.Matrix, order*order), 0.0
	for i := range correction {
		row, col := i/order, i%order
		for _, k := range kraus {
			for j := range order {
				entry := k[j*order+row]
				correction[i] -= complex(real(entry), -imag(entry)) * k[j*order+col] / 2
			}
		}
		if row == col {
			correction[i] += 0.5
		}
		largest = max(largest, math.Abs(real(correction[i])), math.Abs(imag(correction[i])))
	}
	if largest < negligible {
		return kraus
	}
	fixed := make([]circuit.Matrix, len(kraus))
	for n, k := range kraus {
		fixed[n] = slices.Clone(k)
		for i := range k {
			for j := range order {
				fixed[n][i] += k[i/order*order+j] * correction[j*order+i%order]
			}
		}
	}
	return fixed
}

// A channel is one of Braket's named kinds of noise.
type channel struct {
	qubits, params int
	kraus          func(p []float64) []circuit.Matrix
}

var channels = map[string]channel{
	"bit_flip":     {1, 1, func(p []float64) []circuit.Matrix { return pauliErrors(1, p[0], 1) }},
	"phase_flip":   {1, 1, func(p []float64) []circuit.Matrix { return pauliErrors(1, p[0], 3) }},
	"depolarizing": {1, 1, func(p []float64) []circuit.Matrix { return pauliErrors(1, p[0], 1, 2, 3) }},
	"pauli_channel": {1, 3, func(p []float64) []circuit.Matrix {
		return circuit.PauliChannel([]float64{1 - p[0] - p[1] - p[2], p[0], p[1], p[2]})
	}},
	"two_qubit_depolarizing": {2, 1, func(p []float64) []circuit.Matrix {
		return pauliErrors(2, p[0], 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
	}},
	"two_qubit_dephasing":           {2, 1, func(p []float64) []circuit.Matrix { return pauliErrors(2, p[0], 3, 12, 15) }},
	"amplitude_damping":             {1, 1, func(p []float64) []circuit.Matrix { return damping(p[0], 1)[:2] }},
	"generalized_amplitude_damping": {1, 2, func(p []float64) []circuit.Matrix { return damping(p[0], p[1]) }},
	"phase_damping":                 {1, 1, func(p []float64) []circuit.Matrix { return pauliErrors(1, (1-math.Sqrt(1-p[0]))/2, 3) }},
}

// pauliErrors shares a chance equally among Pauli strings, which are numbered as
// for [circuit.PauliChannel].
func pauliErrors(qubits int, chance float64, paulis ...int) []circuit.Matrix {
	chances := make([]float64, 1<<(2*qubits))
	chances[0] = 1 - chance
	for _, index := range paulis {
		chances[index] = chance / float64(len(paulis))
	}
	return circuit.PauliChannel(chances)
}

// damping relaxes a qubit by gamma, towards a state that is |0⟩ with that chance.
func damping(gamma, chance float64) []circuit.Matrix {
	root := func(x float64) complex128 { return complex(math.Sqrt(x), 0) }
	down, up, stay, jump := root(chance), root(1-chance), root(1-gamma), root(gamma)
	return []circuit.Matrix{{down, 0, 0, down * stay}, {0, down * jump, 0, 0}, {up * stay, 0, 0, up}, {0, 0, up * jump, 0}}
}

func (c *compiler) channel(s *syntax.Pragma, qubits int) []circuit.Matrix {
	name := s.Name.Text
	if name == "kraus" {
		var kraus []circuit.Matrix
		for _, e := range s.Args {
			kraus = append(kraus, c.matrix(e, qubits, maxKrausQubits))
		}
		c.check(s.Name.Span, circuit.CheckKraus(kraus, qubits))
		return normalized(kraus)
	}
	known, ok := channels[name]
	if !ok {
		c.failf(s.Name.Span, "the channel '%s' is not supported; the channels are kraus, %s", syntax.Clip(name), strings.Join(slices.Sorted(maps.Keys(channels)), ", "))
	}
	if len(s.Args) != known.params || qubits != known.qubits {
		c.failf(s.Name.Span, "the channel '%s' takes %s and %s", name, count(known.params, "parameter"), count(known.qubits, "qubit"))
	}
	params, total := make([]float64, len(s.Args)), 0.0
	for i, e := range s.Args {
		v := c.angle(e)
		c.needKnown(v, e.Span, "a channel's parameter")
		params[i], total = v.Float(), total+v.Float()
		if params[i] < 0 || params[i] > 1 || name == "pauli_channel" && total > 1+1e-12 {
			c.failf(e.Span, "this is out of range: a channel's probabilities, and the sum of a pauli_channel's, are from 0 to 1")
		}
	}
	kraus := known.kraus(params)
	c.reserveMemory(bytesPerBlock + int64(len(kraus)*(24+16*len(kraus[0]))))
	return kraus
}
