package tutor

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
)

// tolerance is the loss of fidelity that still passes. It lets through an
// angle rounded to four decimals, and not one rounded to two.
const tolerance = 1e-8

// A vector is the amplitudes of some qubits, the first of them the lowest bit
// of an index.
type vector []complex128

func basis(qubits, index int) vector {
	v := make(vector, 1<<qubits)
	v[index] = 1
	return v
}

func weight(a complex128) float64 { return real(a)*real(a) + imag(a)*imag(a) }

func (v vector) qubits() int { return bits.Len(uint(len(v))) - 1 }

func (v vector) norm() float64 { return cmplxs.Norm(v, 2) }

func (v vector) scaled(by complex128) vector { return cmplxs.ScaleTo(make(vector, len(v)), by, v) }

func (v vector) normalised() vector { return v.scaled(complex(1/v.norm(), 0)) }

// largest returns the index of the first of the largest amplitudes.
func (v vector) largest() int {
	best, top := 0, 0.0
	for i, a := range v {
		w := weight(a)
		if w > top*(1+1e-9) {
			best, top = i, w
		}
	}
	return best
}

// firstQubits lists qubits 0 to n-1.
func firstQubits(n int) []int {
	qubits := make([]int, n)
	for q := range qubits {
		qubits[q] = q
	}
	return qubits
}

// scatter spreads the bits of index over the given qubits; gather undoes it.
func scatter(index int, qubits []int) (spread int) {
	for i, q := range qubits {
		spread |= index >> i & 1 << q
	}
	return spread
}

func gather(spread int, qubits []int) (index int) {
	for i, q := range qubits {
		index |= spread >> q & 1 << i
	}
	return index
}

func maskOf(qubits []int) int { return scatter(-1, qubits) }

func qubitsOf(mask uint64) []int {
	var qubits []int
	for ; mask != 0; mask &= mask - 1 {
		qubits = append(qubits, bits.TrailingZeros64(mask))
	}
	return qubits
}

// placed returns a state of width qubits with v on those given and |0⟩ on the rest.
func (v vector) placed(on []int, width int) vector {
	whole := make(vector, 1<<width)
	for i, a := range v {
		whole[scatter(i, on)] = a
	}
	return whole
}

// fidelity is the chance that the given qubits of v pass a test for want.
func (v vector) fidelity(want vector, on []int) (total float64) {
	overlaps, mask := make(vector, len(v)), maskOf(on)
	for i, a := range v {
		overlaps[i&^mask] += cmplx.Conj(want[gather(i, on)]) * a
	}
	for _, overlap := range overlaps {
		total += weight(overlap)
	}
	return total
}

// part returns the state of the given qubits, or nil when they are entangled
// with the others and so have none.
func (v vector) part(on []int) vector {
	others := v.largest() &^ maskOf(on)
	part := make(vector, 1<<len(on))
	for i := range part {
		part[i] = v[others|scatter(i, on)]
	}
	part = part.normalised()
	if v.fidelity(part, on) < 1-tolerance {
		return nil
	}
	return part
}

// alignedTo returns v under the global phase that makes it easiest to compare
// with want: their first shared amplitudes point the same way.
func (v vector) alignedTo(want vector) vector {
	for i, a := range v {
		if weight(a) > tolerance && weight(want[i]) > tolerance {
			return v.scaled(cmplx.Rect(1, cmplx.Phase(want[i]/a)))
		}
	}
	return v
}

// sameSizes reports whether two states differ in phases alone.
func (v vector) sameSizes(w vector) bool {
	overlap := 0.0
	for i, a := range v {
		overlap += math.Sqrt(weight(a) * weight(w[i]))
	}
	return overlap > 1-tolerance
}

// bloch returns a qubit's Bloch vector, which is shorter than 1 when the qubit
// is entangled.
func (v vector) bloch(qubit int) [3]float64 {
	var coherence complex128
	var z float64
	for i, zero := range v {
		if i>>qubit&1 == 0 {
			one := v[i|1<<qubit]
			coherence += cmplx.Conj(zero) * one
			z += weight(zero) - weight(one)
		}
	}
	return [3]float64{2 * real(coherence), 2 * imag(coherence), z}
}

// factors splits the qubits into the smallest groups that each have a state of
// their own, as masks. Looking at pairs would not do: in a code state no two
// qubits are correlated, yet all are entangled.
//
// Qubits are freed one at a time, the rest held as in the largest amplitude. A
// group that stops being a factor is entangled with the qubit just freed.
func (v vector) factors() []int {
	anchor := v.largest()
	var groups []int
	for q := range v.qubits() {
		joined, apart := 1<<q, groups[:0]
		for _, group := range groups {
			if v.separates(group, 2<<q, anchor) {
				apart = append(apart, group)
			} else {
				joined |= group
			}
		}
		groups = append(apart, joined)
	}
	return groups
}

// separates reports whether a group is a factor of the size amplitudes around
// anchor, which is when they form a matrix of rank one.
func (v vector) separates(group, size, anchor int) bool {
	first, excess := anchor&^(size-1), 0.0
	limit := 1e-12 * weight(v[anchor])
	for i := first; i < first+size && excess <= limit; i++ {
		excess += weight(v[i]*v[anchor] - v[i&group|anchor&^group]*v[anchor&group|i&^group])
	}
	return excess <= limit
}
