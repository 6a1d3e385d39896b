// Package methodtest checks a simulation method against the reference simulator, on random
// circuits whose qubits are scattered over a wide register.
package methodtest

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/reference"
)

// A Rule is a condition on a few bits.
type Rule struct {
	Bits []int
	// Truth has the result for each value of the bits, the first of which is the lowest.
	Truth []bool
}

// Holds looks the bits up.
func (r Rule) Holds(bits circuit.Bits) (bool, error) {
	value := 0
	for i, bit := range r.Bits {
		if bits.Get(bit) {
			value |= 1 << i
		}
	}
	return r.Truth[value], nil
}

// Uses reports whether the bit is listed.
func (r Rule) Uses(bit int) bool { return slices.Contains(r.Bits, bit) }

func (r Rule) String() string { return fmt.Sprint(r.Bits, r.Truth) }

// An assignment is the step that stores a rule's result in a bit.
type assignment struct {
	Rule
	to int
}

func (a assignment) Run(bits circuit.Bits) ([]circuit.Op, error) {
	holds, err := a.Holds(bits)
	bits.Set(a.to, holds)
	return nil, err
}

func (a assignment) Uses(bit int) bool { return bit == a.to || a.Rule.Uses(bit) }
func (assignment) Touches() uint64     { return 0 }
func (assignment) Measures() bool      { return false }

// If returns the operation that runs a body when a condition holds.
func If(condition circuit.Condition, body ...circuit.Op) circuit.Op {
	return circuit.Op{Kind: circuit.If, Block: &circuit.Block{Condition: condition, Body: body}}
}

// Gate returns a built-in gate.
func Gate(name string, params []float64, qubits ...int) circuit.Op {
	return circuit.Op{Gate: circuit.Lookup(name), Params: params, Qubits: qubits}
}

// A Family makes random circuits of one kind.
type Family struct {
	reference.Random
	Qubits, Bits int
	// Gates and Feedback return a few gates, for outside and inside an If.
	Gates, Feedback func() []circuit.Op
	// Noise returns a channel, unless it is nil.
	Noise func() circuit.Op
}

// Circuit returns gates with so many measurements, resets and channels between them, each
// followed by feedback or a classical step. Final measurements come last.
func (f Family) Circuit(events int) *circuit.Circuit {
	c := circuit.New(f.Qubits, f.Bits)
	c.Ops = f.Gates()
	for range events {
		switch kind := f.IntN(5); {
		case kind == 0:
			c.Ops = append(c.Ops, circuit.Op{Kind: circuit.Reset, Qubits: []int{f.IntN(f.Qubits)}})
		case kind <= 2 && f.Noise != nil:
			c.Ops = append(c.Ops, f.Noise())
		default:
			c.Measure(f.IntN(f.Qubits), f.IntN(f.Bits))
		}
		c.Ops = slices.Concat(c.Ops, f.control(2), f.Gates())
	}
	for _, q := range f.Perm(f.Qubits)[f.IntN(2):] {
		c.Measure(q, f.IntN(f.Bits))
	}
	return c
}

func (f Family) control(depth int) []circuit.Op {
	rule := Rule{Bits: f.Perm(f.Bits)[:1+f.IntN(1+f.IntN(f.Bits))]}
	for range 1 << len(rule.Bits) {
		rule.Truth = append(rule.Truth, f.IntN(2) == 0)
	}
	switch kind := f.IntN(6); {
	case depth == 0 || kind == 0:
		return nil
	case kind == 1:
		return []circuit.Op{{Kind: circuit.Compute, Block: &circuit.Block{Step: assignment{rule, f.IntN(f.Bits)}}}}
	}
	op := If(rule, f.Feedback()...)
	switch f.IntN(6) {
	case 0:
		op.Block.Body = append(op.Block.Body, f.control(depth-1)...)
	case 1:
		op.Block.Else = append(f.control(depth-1), f.Feedback()...)
	case 2:
		if f.Noise != nil {
			op.Block.Body = append(op.Block.Body, f.Noise())
		}
	}
	return []circuit.Op{op}
}

// PauliNoise returns a depolarizing channel, phase damping or a few Pauli errors.
func PauliNoise(r reference.Random, qubits int) circuit.Op {
	on := r.Perm(qubits)[:1+r.IntN(min(qubits, 2))]
	chances := make([]float64, 1<<(2*len(on)))
	chances[0] = 1
	switch kind := r.IntN(4); {
	case kind == 0 && len(on) == 1:
		return circuit.Channel(circuit.Relaxation(1, r.Float64()), on...)
	case kind == 1 && len(on) == 1:
		p := r.Float64() / 4
		chances = []float64{1 - 3*p, p, p, p}
	default:
		for range 2 {
			p := chances[0] * math.Pow(r.Float64(), 2)
			chances[0] -= p
			chances[1+r.IntN(len(chances)-1)] += p
		}
	}
	return circuit.Channel(circuit.PauliChannel(chances), on...)
}

// A Case is a narrow circuit, and the same on some qubits of a wide register.
type Case struct {
	Narrow, Wide *circuit.Circuit
	// Places has each narrow qubit's wide one.
	Places []int
}

// Scatter spreads a circuit's qubits over a register of some width.
func Scatter(r reference.Random, c *circuit.Circuit, width int) Case {
	wide, places := circuit.New(width, c.NumBits), r.Perm(width)[:c.NumQubits]
	wide.Ops = renumber(c.Ops, places)
	return Case{c, wide, places}
}

func renumber(ops []circuit.Op, places []int) (moved []circuit.Op) {
	for i := range ops {
		op := ops[i].Renumber(func(q int) int { return places[q] })
		if op.Kind == circuit.If || op.Kind == circuit.While {
			op.Block = &circuit.Block{
				Condition: op.Block.Condition, Body: renumber(op.Block.Body, places), Else: renumber(op.Block.Else, places),
			}
		}
		moved = append(moved, op)
	}
	return moved
}

// Strings returns Pauli strings on the wide qubits, with their letters for the reference. On up to
// three qubits they are all that there are.
func (c Case) Strings(r reference.Random) (strings []pauli.String, letters []string) {
	n := len(c.Places)
	for i := range min(1<<(2*n), 64) {
		if n > 3 {
			i = r.IntN(1<<(2*n)) & (r.IntN(1<<(2*n)) | r.IntN(1<<(2*n)))
		}
		s, text := pauli.String{}, make([]byte, n)
		for q, place := range c.Places {
			letter := pauli.Letter(i >> (2 * q) & 3)
			text[n-1-q] = "IXZY"[letter]
			if letter != 0 {
				s = append(s, pauli.Factor{Qubit: place, Letter: letter})
			}
		}
		slices.SortFunc(s, func(a, b pauli.Factor) int { return a.Qubit - b.Qubit })
		strings, letters = append(strings, s), append(letters, string(text))
	}
	return strings, letters
}
