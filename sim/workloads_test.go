package sim_test

import (
	"math"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/reference"
)

// A builder writes the circuits that tests and benchmarks share.
type builder struct {
	*circuit.Circuit
	random reference.Random
}

func build(qubits, bits int) builder { return builder{circuit.New(qubits, bits), reference.Seeded(1)} }

// gate appends a gate with random angles.
func (b builder) gate(name string, qubits ...int) builder {
	params := make([]float64, len(circuit.Lookup(name).Params))
	for i := range params {
		params[i] = 0.2 + 2.7*b.random.Float64()
	}
	b.Add(name, params, qubits...)
	return b
}

// each appends gates to every qubit.
func (b builder) each(names ...string) builder {
	for q := range b.NumQubits {
		for _, name := range names {
			b.gate(name, q)
		}
	}
	return b
}

func (b builder) op(op circuit.Op) builder {
	b.Ops = append(b.Ops, op)
	return b
}

func (b builder) reset(qubit int) builder {
	return b.op(circuit.Op{Kind: circuit.Reset, Qubits: []int{qubit}})
}

func (b builder) noise(kraus []circuit.Matrix, qubits ...int) builder {
	return b.op(circuit.Op{Kind: circuit.Noise, Qubits: qubits, Block: &circuit.Block{Kraus: kraus}})
}

// when appends an If or a While on a bit.
func (b builder) when(kind circuit.Kind, bit int, body ...circuit.Op) builder {
	return b.op(circuit.Op{Kind: kind, Block: &circuit.Block{Condition: bitIsSet(bit), Body: body}})
}

func (b builder) measured() *circuit.Circuit {
	for q := range b.NumQubits {
		b.Measure(q, q)
	}
	return b.Circuit
}

type bitIsSet int

func (c bitIsSet) Holds(bits circuit.Bits) (bool, error) { return bits.Get(int(c)), nil }
func (c bitIsSet) Uses(bit int) bool                     { return bit == int(c) }
func (c bitIsSet) String() string                        { return "a bit" }

func (b builder) ansatz(layers int) builder {
	for range layers {
		b.each("ry", "rz")
		for q := 1; q < b.NumQubits; q++ {
			b.gate("cx", q-1, q)
		}
	}
	return b
}

func ansatz(qubits, layers int) *circuit.Circuit {
	return build(qubits, qubits).ansatz(layers).measured()
}

func volume(qubits, layers int) *circuit.Circuit {
	b := build(qubits, qubits)
	for range layers {
		for order := b.random.Perm(qubits); len(order) > 1; order = order[2:] {
			for x, y, i := order[0], order[1], 0; i < 3; i++ {
				b.gate("rz", x).gate("ry", x).gate("rz", y).gate("ry", y).gate("cx", x, y)
			}
		}
	}
	return b.measured()
}

// clifford is random H, S, T and CX gates.
func clifford(qubits, gates int) *circuit.Circuit {
	b := build(qubits, qubits)
	for range gates {
		name := []string{"h", "s", "t", "cx", "cx"}[b.random.IntN(5)]
		b.gate(name, b.random.Perm(qubits)[:circuit.Lookup(name).Qubits]...)
	}
	return b.measured()
}

// feedback measures a qubit after each layer, corrects another, and resets it.
func feedback(qubits, rounds int) *circuit.Circuit {
	b := build(qubits, qubits+rounds)
	for round := range rounds {
		q := b.random.IntN(qubits - 1)
		b.ansatz(1).Measure(q, qubits+round)
		b.when(circuit.If, qubits+round, circuit.Op{Gate: circuit.Lookup("x"), Qubits: []int{q + 1}}).reset(q)
	}
	return b.ansatz(1).measured()
}

func damping(chance float64) []circuit.Matrix {
	return []circuit.Matrix{{1, 0, 0, complex(math.Sqrt(1-chance), 0)}, {0, complex(math.Sqrt(chance), 0), 0, 0}}
}

// noisy lets every qubit decay after each layer.
func noisy(qubits, layers int, chance float64) *circuit.Circuit {
	b, decay := build(qubits, qubits), damping(chance)
	for range layers {
		b.ansatz(1)
		for q := range qubits {
			b.noise(decay, q)
		}
	}
	return b.measured()
}
