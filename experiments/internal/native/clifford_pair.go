package native

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/qlab/qlab/sim/circuit"
)

// A pairClifford is one of the 11,520 two-qubit Cliffords, with the fewest CZs that make it.
type pairClifford struct {
	matrix circuit.Matrix
	// layers are one-qubit gates on qubits 0 and 1, with a CZ between each layer and the next.
	layers [][2]circuit.Matrix
}

// A pairKey names a two-qubit Clifford whatever its global phase.
type pairKey [32]int8

func keyOf(m circuit.Matrix) (key pairKey) {
	first := m[slices.IndexFunc(m, func(x complex128) bool { return cmplx.Abs(x) > 0.1 })]
	for i, x := range m {
		x /= first // now 0, or a power of i
		key[2*i], key[2*i+1] = int8(math.Round(real(x))), int8(math.Round(imag(x)))
	}
	return key
}

type pairGroup struct {
	elements []pairClifford
	index    map[pairKey]int
}

// pairCliffords finds the group by a breadth-first search over CZs. Each new
// element brings the 576 that differ from it by a last layer.
var pairCliffords = sync.OnceValue(func() pairGroup {
	var local []pairClifford
	for _, a := range Cliffords {
		for _, b := range Cliffords {
			local = append(local, pairClifford{tensor([]circuit.Matrix{a, b}), [][2]circuit.Matrix{{a, b}}})
		}
	}
	g := pairGroup{index: map[pairKey]int{}}
	add := func(before pairClifford) {
		for _, last := range local {
			m := Product(last.matrix, before.matrix)
			g.index[keyOf(m)] = len(g.elements)
			g.elements = append(g.elements, pairClifford{m, slices.Concat(before.layers, last.layers)})
		}
	}
	add(pairClifford{matrix: local[0].matrix})
	cz := circuit.Matrix{0: 1, 5: 1, 10: 1, 15: -1}
	for i := 0; i < len(g.elements); i++ {
		m := Product(cz, g.elements[i].matrix)
		if _, found := g.index[keyOf(m)]; !found {
			add(pairClifford{m, g.elements[i].layers})
		}
	}
	return g
})

// RandomPairIdentity draws that many two-qubit Cliffords, adds the one that undoes
// them all, and returns their gates on qubits 0 and 1.
func RandomPairIdentity(r *rand.Rand, length int) []Gate {
	g := pairCliffords()
	var gates []Gate
	whole := g.elements[0].matrix
	for n := range length + 1 {
		next := g.elements[r.IntN(len(g.elements))]
		if n == length {
			next = g.elements[g.index[keyOf(Inverse(whole))]]
		}
		whole = Product(next.matrix, whole)
		for i, layer := range next.layers {
			if i > 0 {
				gates = append(gates, Gate{A: 0, B: 1})
			}
			gates = append(gates, Gate{Matrix: layer[0], A: 0}, Gate{Matrix: layer[1], A: 1})
		}
	}
	return gates
}
