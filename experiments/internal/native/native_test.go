package native

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
)

func sameUpToPhase(a, b circuit.Matrix) bool {
	var overlap complex128
	for i := range a {
		overlap += cmplx.Conj(a[i]) * b[i]
	}
	return cmplx.Abs(overlap) > float64(side(a))-1e-7
}

func TestEveryGateDecomposesExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, gate := range circuit.Gates() {
		for _, controls := range []struct{ ones, zeros uint64 }{{0, 0}, {1, 0}, {0, 1}} {
			if gate.Qubits > 4 {
				continue
			}
			qubits := r.Perm(gate.Qubits + 1)
			extra := qubits[gate.Qubits]
			op := circuit.Op{Gate: gate, Qubits: qubits[:gate.Qubits], Controls: controls.ones << extra, NegControls: controls.zeros << extra}
			for range gate.Params {
				op.Params = append(op.Params, 6*r.Float64()-3)
			}
			gates, err := Decompose(&op)
			if err != nil {
				t.Fatal(err)
			}
			c := circuit.New(len(qubits), 0)
			for _, g := range gates {
				if g.Matrix == nil {
					c.Add("cz", nil, g.A, g.B)
				} else {
					c.Ops = append(c.Ops, circuit.Op{Gate: circuit.Unitary("pulse", g.Matrix), Qubits: []int{g.A}})
				}
			}
			if !sameUpToPhase(circuit.Product(c.Ops, qubits), circuit.Product([]circuit.Op{op}, qubits)) {
				t.Errorf("%s under the controls %+v is not what it was", gate.Name, controls)
			}
		}
	}
}

func TestRandomCliffordsUndoThemselves(t *testing.T) {
	whole, seen := identity, map[int]bool{}
	for _, i := range RandomIdentity(rand.New(rand.NewPCG(1, 1)), 500) {
		whole, seen[i] = Product(Cliffords[i], whole), true
	}
	if len(Cliffords) != 24 || len(seen) != 24 || !sameUpToPhase(whole, identity) {
		t.Errorf("%d of %d Cliffords made %v", len(seen), len(Cliffords), whole)
	}
}
