package vector

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/reference"
)

// ladders writes rotations about Pauli strings as chemistry codes do: changes of basis,
// a chain or a tree of cx gates, and a phase. Other gates come between some of them.
func ladders(seed, qubits, terms int) []circuit.Op {
	r, c := rand.New(rand.NewPCG(uint64(seed), 7)), circuit.New(qubits, 0)
	type step struct {
		name, inverse string
		angle         []float64
	}
	bases := [][]step{
		{}, {}, {{"h", "h", nil}}, {{"x", "x", nil}}, {{"sdg", "s", nil}, {"h", "h", nil}},
		{{"rx", "rx", []float64{math.Pi / 2}}}, {{"ry", "ry", []float64{-math.Pi / 2}}}, {{"rx", "rx", []float64{1.5708}}},
	}
	for range terms {
		on, undo := r.Perm(qubits)[:2+r.IntN(qubits-1)], circuit.New(qubits, 0)
		for _, q := range on {
			for _, s := range bases[r.IntN(len(bases))] {
				c.Add(s.name, s.angle, q)
				back := slices.Clone(s.angle)
				for i := range back {
					back[i] *= -1
				}
				undo.Add(s.inverse, back, q)
			}
		}
		for i, q := range on[:len(on)-1] {
			target := on[i+1+r.IntN(len(on)-1-i)*(seed%2)]
			c.Add("cx", nil, q, target)
			undo.Add("cx", nil, q, target)
		}
		c.Add([]string{"rz", "p", "rz", "rx"}[r.IntN(4)], []float64{7 * r.Float64()}, on[len(on)-1])
		slices.Reverse(undo.Ops)
		c.Ops = slices.Concat(c.Ops, undo.Ops, reference.Seeded(r.Int()).Gates(qubits, r.IntN(2)))
	}
	return c.Ops
}

// spinChain is Trotter steps whose gates all commute with the field's Pauli matrix on every qubit.
func spinChain(seed, qubits int, field string) []circuit.Op {
	r, c := rand.New(rand.NewPCG(uint64(seed), 8)), circuit.New(qubits, 0)
	for layer := range 6 {
		for q := layer % 2; q+1 < qubits; q += 2 {
			for _, name := range []string{"rxx", "ryy", "rzz"} {
				c.Add(name, []float64{r.Float64()}, q, q+1)
				c.Add(field, []float64{r.Float64()}, q)
			}
		}
		c.Ops = append(c.Ops, reference.Seeded(r.Int()).Gates(qubits, 1)...)
	}
	return c.Ops
}

func TestRewrittenGatesMatchTheReference(t *testing.T) {
	const qubits = 12
	var samples []sample
	for seed := range 8 {
		ops := ladders(seed, qubits, 2+5*seed)
		if seed >= 6 {
			ops = spinChain(seed, qubits, []string{"rx", "ry"}[seed%2])
		}
		samples = append(samples, sample{fmt.Sprint("seed ", seed), qubits, ops, expect(reference.Zero(qubits), ops)})
	}
	eachSetting(t, func(t setting) {
		for _, s := range samples {
			t.check(apply(t.vector(qubits, 1, false), s.ops), s.want, s.name)
			t.check(apply(t.vector(qubits, 2, true), s.ops), s.want, s.name+" in blocks")
		}
	})
}
