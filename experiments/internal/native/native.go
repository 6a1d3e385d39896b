// Package native rewrites any gate as those that the chip has: one-qubit gates
// and CZ. The result is exact up to a global phase.
package native

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

// MaxOperands bounds a gate's qubits, controls included, because k of them can
// take 2^k CZs.
const MaxOperands = 10

// A Gate is Matrix on the qubit A or, if Matrix is nil, a CZ on A and B.
type Gate struct {
	Matrix circuit.Matrix
	A, B   int
}

// Decompose rewrites one gate of a circuit.
func Decompose(op *circuit.Op) ([]Gate, error) {
	m, targets, ones, zeros := op.Split()
	n := len(targets) + len(ones) + len(zeros)
	if n > MaxOperands {
		return nil, fmt.Errorf("a gate on %d qubits exceeds the device's limit of %d", n, MaxOperands)
	}
	controls := controls{}
	for _, q := range slices.Concat(ones, zeros) {
		controls[q] = slices.Contains(ones, q)
	}
	b := builder{pending: map[int]circuit.Matrix{}}
	b.controlled(m, targets, controls)
	b.flush(slices.Sorted(maps.Keys(b.pending))...)
	return b.gates, nil
}

// controls gives the value that each control qubit must have.
type controls map[int]bool

// A builder joins the one-qubit gates between CZs, so each run takes one pulse.
type builder struct {
	gates   []Gate
	pending map[int]circuit.Matrix
}

func (b *builder) one(m circuit.Matrix, q int) {
	if b.pending[q] != nil {
		m = Product(m, b.pending[q])
	}
	b.pending[q] = m
}

func (b *builder) flush(qubits ...int) {
	for _, q := range qubits {
		if b.pending[q] != nil {
			b.gates = append(b.gates, Gate{Matrix: b.pending[q], A: q})
			delete(b.pending, q)
		}
	}
}

func (b *builder) cz(p, q int) {
	b.flush(p, q)
	b.gates = append(b.gates, Gate{A: p, B: q})
}

// cx flips target once for each of the qubits that mask picks and that is 1.
func (b *builder) cx(qubits []int, mask, target int) {
	for i, control := range qubits {
		if mask>>i&1 == 1 {
			b.one(hadamard, target)
			b.cz(control, target)
			b.one(hadamard, target)
		}
	}
}

// controlled applies m to targets where the controls hold. Most gates are
// diagonal in some basis of each target, and only the diagonal needs the controls.
func (b *builder) controlled(m circuit.Matrix, targets []int, when controls) {
	if len(targets) == 1 && len(when) == 0 {
		b.one(m, targets[0])
		return
	}
	bases, phases, ok := diagonalise(m, len(targets))
	if !ok {
		b.byTwoLevels(m, targets, when)
		return
	}
	qubits, active := slices.Clone(targets), 0
	for _, q := range slices.Sorted(maps.Keys(when)) {
		if when[q] {
			active |= 1 << len(qubits)
		}
		qubits = append(qubits, q)
	}
	all := make([]float64, 1<<len(qubits))
	copy(all[active:], phases)
	for i, q := range targets {
		b.one(Inverse(bases[i]), q)
	}
	b.diagonal(all, qubits)
	for i, q := range targets {
		b.one(bases[i], q)
	}
}

// diagonalise looks for a basis of each qubit in which m is diagonal: the
// eigenbasis for one qubit, and those of Z, X and Y for a few.
func diagonalise(m circuit.Matrix, qubits int) (bases []circuit.Matrix, phases []float64, ok bool) {
	choices := []circuit.Matrix{identity}
	if qubits == 1 {
		choices[0] = eigenbasis(m)
	} else if qubits <= 3 {
		choices = append(choices, hadamard, Product(Phase(math.Pi/2), hadamard))
	}
	bases = make([]circuit.Matrix, qubits)
	for choice := range int(math.Pow(float64(len(choices)), float64(qubits))) {
		for i := range bases {
			bases[i], choice = choices[choice%len(choices)], choice/len(choices)
		}
		basis := tensor(bases)
		phases, ok = diagonalOf(Product(Inverse(basis), Product(m, basis)))
		if ok {
			break
		}
	}
	return bases, phases, ok
}

// diagonal gives each basis state its phase. Any such phase is a sum over the
// parities of sets of qubits; each parity is gathered on the set's last qubit,
// in Gray code order, so that most take one more CX.
func (b *builder) diagonal(phases []float64, qubits []int) {
	if len(qubits) == 2 && b.asOneCZ(phases, qubits) {
		return
	}
	weights := walsh(phases)
	for last, target := range qubits {
		gathered := 0
		for i := range 1 << last {
			set := i ^ i>>1
			angle := -2 * weights[set|1<<last]
			if math.Abs(angle) > tiny {
				b.cx(qubits, set^gathered, target)
				b.one(Phase(angle), target)
				gathered = set
			}
		}
		b.cx(qubits, gathered, target)
	}
}

// asOneCZ handles the two-qubit diagonals that need one CZ or none.
func (b *builder) asOneCZ(phases []float64, qubits []int) bool {
	joint := phases[3] - phases[2] - phases[1] + phases[0]
	if math.Abs(math.Sin(joint)) > tiny {
		return false
	}
	if math.Cos(joint) < 0 {
		b.cz(qubits[0], qubits[1])
	}
	b.one(Phase(phases[1]-phases[0]), qubits[0])
	b.one(Phase(phases[2]-phases[0]), qubits[1])
	return true
}

// walsh returns w such that values[x] = Σ w[set]·(−1)^(parity of x in set).
func walsh(values []float64) []float64 {
	w := slices.Clone(values)
	for bit := 1; bit < len(w); bit *= 2 {
		for i := range w {
			if i&bit == 0 {
				w[i], w[i|bit] = (w[i]+w[i|bit])/2, (w[i]-w[i|bit])/2
			}
		}
	}
	return w
}

// byTwoLevels reduces any unitary to a diagonal by reflections that each mix
// two basis states, and plays that backwards. A SWAP comes out as three CZs.
func (b *builder) byTwoLevels(m circuit.Matrix, targets []int, when controls) {
	type reflection struct {
		m         circuit.Matrix
		low, high int
	}
	var reflections []reflection
	m, n := slices.Clone(m), side(m)
	for low := range n {
		for high := low + 1; high < n; high++ {
			x, y := m[low*n+low], m[high*n+low]
			if cmplx.Abs(y) < tiny/100 {
				continue
			}
			norm := complex(math.Hypot(cmplx.Abs(x), cmplx.Abs(y)), 0)
			r := circuit.Matrix{cmplx.Conj(x) / norm, cmplx.Conj(y) / norm, y / norm, -x / norm}
			for k := range n {
				upper, lower := m[low*n+k], m[high*n+k]
				m[low*n+k], m[high*n+k] = r[0]*upper+r[1]*lower, r[2]*upper+r[3]*lower
			}
			reflections = append(reflections, reflection{Inverse(r), low, high})
		}
	}
	b.controlled(m, targets, when)
	for _, r := range slices.Backward(reflections) {
		b.twoLevels(r.m, r.low, r.high, targets, when)
	}
}

// twoLevels applies m to two basis states of the targets, after CXs that leave
// them differing in one qubit.
func (b *builder) twoLevels(m circuit.Matrix, low, high int, targets []int, when controls) {
	pivot := bits.Len(uint(low^high)) - 1
	align := func() {
		for i, q := range targets {
			if i != pivot && (low^high)>>i&1 == 1 {
				b.cx(targets, 1<<pivot, q)
			}
		}
	}
	when = maps.Clone(when)
	for i, q := range targets {
		if i != pivot {
			when[q] = low>>i&1 == 1
		}
	}
	align()
	b.controlled(m, targets[pivot:pivot+1], when)
	align()
}
