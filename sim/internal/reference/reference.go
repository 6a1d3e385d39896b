// Package reference is a naive simulator, against which the engine is tested. It
// shares no arithmetic with the engine, and is meant to be plainly right.
package reference

import (
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
)

// A State is a statevector.
type State []complex128

// Zero returns |0…0⟩.
func Zero(qubits int) State {
	s := make(State, 1<<qubits)
	s[0] = 1
	return s
}

// Apply returns the state after a matrix on the targets, where the qubits in ones
// are 1 and those in zeros are 0.
func (s State) Apply(m []complex128, targets []int, ones, zeros uint64) State {
	out, order := make(State, len(s)), 1<<len(targets)
	for from, amplitude := range s {
		if uint64(from)&(ones|zeros) != ones {
			out[from] += amplitude
			continue
		}
		col, rest := 0, from
		for i, q := range targets {
			col, rest = col|from>>q&1<<i, rest&^(1<<q)
		}
		for row := range order {
			to := rest
			for i, q := range targets {
				to |= row >> i & 1 << q
			}
			out[to] += m[row*order+col] * amplitude
		}
	}
	return out
}

// Overlap returns ⟨s|t⟩.
func (s State) Overlap(t State) (sum complex128) {
	for i := range s {
		sum += cmplx.Conj(s[i]) * t[i]
	}
	return sum
}

// Weight returns the squared norm.
func (s State) Weight() float64 { return real(s.Overlap(s)) }

// Distance returns the largest difference in an amplitude, or NaN if one is.
func (s State) Distance(t State) (distance float64) {
	for i := range s {
		distance = max(distance, cmplx.Abs(s[i]-t[i]))
	}
	return distance
}

// Pauli returns ⟨s|P|s⟩ for a string with a letter for each qubit, qubit 0 last.
func (s State) Pauli(letters string) float64 {
	matrices := map[rune][]complex128{'I': {1, 0, 0, 1}, 'X': {0, 1, 1, 0}, 'Y': {0, -1i, 1i, 0}, 'Z': {1, 0, 0, -1}}
	turned := s
	for i, letter := range letters {
		turned = turned.Apply(matrices[letter], []int{len(letters) - 1 - i}, 0, 0)
	}
	return real(s.Overlap(turned))
}

// Projectors are the operators of a measurement's two results.
var Projectors = []circuit.Matrix{{1, 0, 0, 0}, {0, 0, 0, 1}}

// Walk follows every branch of a circuit, and visits the bits and the state with
// which each ends. The state's weight is the branch's probability.
func Walk(c *circuit.Circuit, visit func(circuit.Bits, State)) error {
	return walk(c.Start(), Zero(c.NumQubits), visit)
}

func walk(shot *circuit.Shot, s State, visit func(circuit.Bits, State)) error {
	for {
		op, err := shot.Next()
		switch {
		case err != nil:
			return err
		case op == nil:
			visit(shot.Bits, s)
			return nil
		case op.Kind == circuit.Apply:
			s = s.Apply(op.Action())
		case op.Kind != circuit.Barrier:
			return branch(shot, s, op, visit)
		}
	}
}

func branch(shot *circuit.Shot, s State, op *circuit.Op, visit func(circuit.Bits, State)) error {
	operators := Projectors
	switch op.Kind {
	case circuit.Reset:
		operators = []circuit.Matrix{{1, 0, 0, 0}, {0, 1, 0, 0}}
	case circuit.Noise:
		operators = op.Block.Kraus
	default:
	}
	for result, m := range operators {
		after, rest := s.Apply(m, op.Qubits, 0, 0), shot.Clone()
		if op.Kind == circuit.Measure {
			rest.Bits.Set(op.Bit, result == 1)
		}
		if after.Weight() < math.Ldexp(1, -60) {
			continue
		}
		if err := walk(rest, after, visit); err != nil {
			return err
		}
	}
	return nil
}

// Probabilities returns the distribution of the outcomes of a circuit that measures.
func Probabilities(c *circuit.Circuit) (map[string]float64, error) {
	probabilities := map[string]float64{}
	err := Walk(c, func(bits circuit.Bits, s State) { probabilities[c.Outcome(bits)] += s.Weight() })
	return probabilities, err
}
