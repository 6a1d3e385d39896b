package clifford

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/pauli"
)

// A Channel is noise that applies one Pauli string at random.
type Channel struct {
	// Chances is indexed as for [circuit.PauliChannel].
	Chances []float64
	// Depolarizing says that all strings but the identity are equally likely.
	Depolarizing bool
	// Strings has the index of the string that each Kraus operator is a multiple of, and Weights
	// each one's chance. They are nil if the channel is written with other operators.
	Strings []int
	Weights []float64
}

// A krausList identifies a list of Kraus operators by its memory.
type krausList struct {
	first *circuit.Matrix
	count int
}

// Letter returns the letter on a channel's ith qubit of the string with this index.
func Letter(index, i int) pauli.Letter {
	digit := index >> (2 * i) & 3
	return pauli.Letter(digit ^ digit>>1)
}

// Noise takes a Noise operation, and returns its channel with the gates that must come before it.
func (t *Translator) Noise(op *circuit.Op) ([]Gate, *Channel, error) {
	channel, err := t.Channel(op)
	if err != nil {
		return nil, nil, err
	}
	// Depolarizing commutes with every gate on its own qubits.
	if len(t.runs) == 0 || channel.Depolarizing && t.within(op.Qubits) {
		return nil, channel, nil
	}
	gates, err := t.Finish(op.Qubits)
	return gates, channel, err
}

// within reports whether all that is held back on the qubits acts on those alone.
func (t *Translator) within(qubits []int) bool {
	for _, q := range qubits {
		r := t.runs[q]
		if r != nil && slices.ContainsFunc(r.qubits, func(other int) bool { return !slices.Contains(qubits, other) }) {
			return false
		}
	}
	return true
}

// Channel recognises the channel of a Noise operation.
func (t *Translator) Channel(op *circuit.Op) (*Channel, error) {
	if op.Block == nil || len(op.Block.Kraus) == 0 {
		return nil, fmt.Errorf("noise on qubits %v has no Kraus operators", op.Qubits)
	}
	kraus := op.Block.Kraus
	key := krausList{&kraus[0], len(kraus)}
	channel := t.channels[key]
	if channel != nil && len(channel.Chances) == 1<<(2*len(op.Qubits)) {
		return channel, nil
	}
	if err := circuit.CheckKraus(kraus, len(op.Qubits)); err != nil {
		return nil, fmt.Errorf("noise on qubits %v: %w", op.Qubits, err)
	}
	chances := circuit.PauliChances(kraus)
	if chances == nil {
		return nil, refuse(op, fmt.Sprintf("the noise on qubits %v is not a Pauli channel", op.Qubits))
	}
	channel = &Channel{Chances: chances}
	channel.Depolarizing = len(chances) > 1 && slices.Min(chances[1:]) >= slices.Max(chances[1:])*(1-tolerance)
	channel.Strings, channel.Weights = pauliOperators(kraus, len(op.Qubits))
	if t.channels == nil || len(t.channels) >= maxKnown {
		t.channels = map[krausList]*Channel{}
	}
	t.channels[key] = channel
	return channel, nil
}

// pauliOperators returns the string and the squared factor of each operator, or nil if one
// is not a multiple of a string.
func pauliOperators(kraus []circuit.Matrix, qubits int) (indices []int, weights []float64) {
	n := 1 << qubits
	for _, k := range kraus {
		p := smallString{}
		for row := range n {
			if size(k[row*n]) > size(p.factor) {
				p.x, p.factor = row, k[row*n]
			}
		}
		index := 0
		for q := range qubits {
			x, z := p.x>>q&1, 0
			if real(k[(p.x^1<<q)*n+1<<q]*cmplx.Conj(p.factor)) < 0 {
				z = 1
			}
			p.z |= z << q
			index |= (x ^ z | z<<1) << (2 * q)
		}
		for i, entry := range k {
			if i/n == i%n^p.x {
				entry -= p.entry(i % n)
			}
			if size(entry) > tolerance*size(p.factor) {
				return nil, nil
			}
		}
		indices, weights = append(indices, index), append(weights, math.Pow(cmplx.Abs(p.factor), 2))
	}
	return indices, weights
}
