package native

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

// Cliffords are the 24 one-qubit gates that H and S generate, the identity first.
var Cliffords = func() []circuit.Matrix {
	group := []circuit.Matrix{identity}
	for i := 0; i < len(group); i++ {
		for _, generator := range []circuit.Matrix{hadamard, Phase(math.Pi / 2)} {
			next := Product(generator, group[i])
			if indexIn(group, next) < 0 {
				group = append(group, next)
			}
		}
	}
	return group
}()

// products[a][b] is the Clifford that b and then a make.
var products = func() (table [24][24]int) {
	for a := range table {
		for b := range table[a] {
			table[a][b] = indexIn(Cliffords, Product(Cliffords[a], Cliffords[b]))
		}
	}
	return table
}()

// indexIn finds a gate whatever its global phase.
func indexIn(gates []circuit.Matrix, m circuit.Matrix) int {
	return slices.IndexFunc(gates, func(g circuit.Matrix) bool {
		var overlap complex128
		for i := range g {
			overlap += cmplx.Conj(g[i]) * m[i]
		}
		return cmplx.Abs(overlap) > 2-tiny
	})
}

// RandomIdentity draws that many of the [Cliffords], and adds the one that
// undoes them all.
func RandomIdentity(r *rand.Rand, length int) []int {
	sequence, whole := make([]int, length, length+1), 0
	for i := range sequence {
		sequence[i] = r.IntN(len(Cliffords))
		whole = products[sequence[i]][whole]
	}
	return append(sequence, slices.Index(products[whole][:], 0))
}
