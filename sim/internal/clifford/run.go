package clifford

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"github.com/qlab/qlab/sim/circuit"
)

// A run is the product of gates on one or two qubits that is not Clifford so far. It is
// never changed, so translators may share it.
type run struct {
	qubits []int
	matrix circuit.Matrix
	// first is the gate that began it.
	first *circuit.Op
}

func (r *run) op() circuit.Op {
	return circuit.Op{Gate: circuit.Unitary("run", r.matrix), Qubits: r.qubits}
}

// An entangler is a Clifford gate on the qubits 0 and 1.
type entangler struct {
	gates []Gate
	undo  circuit.Op
}

// entanglers lists the 20 two-qubit Clifford gates that make up all the others when
// one-qubit gates follow them.
var entanglers = sync.OnceValue(func() (all []entangler) {
	axes := func(q int32) [][]Gate { return [][]Gate{nil, {{H, q, q}}, {{SX, q, q}}} }
	lists := [][]Gate{nil}
	for _, a := range axes(0) {
		for _, b := range axes(1) {
			lists = append(lists, slices.Concat(a, b, []Gate{{CZ, 0, 1}}))
		}
	}
	for _, gates := range lists {
		lists = append(lists, slices.Concat(gates, []Gate{{Swap, 0, 1}}))
	}
	for _, gates := range lists {
		var undo []circuit.Op
		for _, g := range slices.Backward(gates) {
			undo = append(undo, g.Inverse().Op())
		}
		all = append(all, entangler{gates, circuit.Op{Gate: circuit.Composite("undo", 2, undo), Qubits: []int{0, 1}}})
	}
	return all
})

// split writes a run on two qubits as Clifford gates followed by a matrix on each qubit.
// Transpilers merge such matrices with the gates that follow, so a Clifford circuit's
// two-qubit blocks are often Clifford only up to them.
func split(m circuit.Matrix) (gates []Gate, locals [2]circuit.Matrix, distance float64, ok bool) {
	both := []int{0, 1}
	whole := circuit.Op{Gate: circuit.Unitary("run", m), Qubits: both}
	for _, e := range entanglers() {
		locals, distance = factor(circuit.Product([]circuit.Op{e.undo, whole}, both))
		if distance <= tolerance {
			return e.gates, locals, distance, true
		}
	}
	return nil, locals, 0, false
}

// factor returns the matrices on each of two qubits whose product is m, if there are any,
// and the size of the largest entry by which their product is not m.
func factor(m circuit.Matrix) (locals [2]circuit.Matrix, distance float64) {
	// An index of m has these bits: the column's two qubits, then the row's.
	at := func(q, entry int) int { return (entry&1 | entry&2<<1) << q }
	largest := 0
	for i := range m {
		if size(m[i]) > size(m[largest]) {
			largest = i
		}
	}
	for q := range locals {
		weight := 0.0
		for entry := range 4 {
			value := m[largest&^at(q, 3)|at(q, entry)]
			locals[q], weight = append(locals[q], value), weight+real(value*cmplx.Conj(value))
		}
		for entry := range 4 {
			locals[q][entry] *= complex(math.Sqrt(2/weight), 0)
		}
	}
	// Both factors now have the phase of the largest entry, which the product must have once.
	surplus := m[largest] / complex(cmplx.Abs(m[largest]), 0)
	for i, a := range locals[0] {
		for j, b := range locals[1] {
			distance = max(distance, size(a*b-surplus*m[at(0, i)|at(1, j)]))
		}
	}
	return locals, distance
}
