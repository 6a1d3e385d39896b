package methodtest

import (
	"math"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/reference"
)

var cliffordNames = []string{
	"id", "x", "y", "z", "h", "h", "h", "s", "sdg", "sx", "sxdg", "rx", "ry", "rz", "r", "p", "u", "U", "u2", "gphase",
	"cx", "cx", "cx", "cy", "cz", "swap", "iswap", "dcx", "ecr", "rxx", "ryy", "rzz", "rzx", "cp", "crx", "crz", "xx_plus_yy",
}

// CliffordGates returns Clifford gates in many spellings: with angles, with further controls, as
// dense matrices, and as runs of gates that are not Clifford by themselves.
func CliffordGates(r reference.Random, qubits, count int) (ops []circuit.Op) {
	for len(ops) < count {
		order := r.Perm(qubits)
		switch kind := r.IntN(16); {
		case kind == 0:
			k := 1 + r.IntN(min(qubits, 4))
			m := circuit.Product(CliffordGates(r, k, 3), r.Perm(k))
			ops = append(ops, circuit.Op{Gate: circuit.Unitary("dense", m), Qubits: order[:k]})
		case kind == 1:
			angle := r.Float64()
			ops = append(ops, Gate("ry", []float64{angle}, order[0]), Gate("ry", []float64{math.Pi/2 - angle}, order[0]))
		case kind == 2 && qubits > 1:
			ops = append(ops, Gate("cs", nil, order[:2]...), Gate("t", nil, order[1]), Gate("cs", nil, order[1], order[0]), Gate("tdg", nil, order[1]))
		case kind == 3 && qubits > 1:
			op := Gate([]string{"x", "y", "z"}[r.IntN(3)], nil, order[0])
			op.AddControl(order[1], r.IntN(2) == 0)
			ops = append(ops, op)
		default:
			ops = append(ops, namedClifford(r, order)...)
		}
	}
	return ops
}

func namedClifford(r reference.Random, order []int) []circuit.Op {
	g := circuit.Lookup(cliffordNames[r.IntN(len(cliffordNames))])
	if g.Qubits > len(order) {
		return nil
	}
	step := math.Pi / 2
	if g.Controls > 0 || g.Name == "xx_plus_yy" {
		step = math.Pi
	}
	op := circuit.Op{Gate: g, Qubits: order[:g.Qubits]}
	for range g.Params {
		op.Params = append(op.Params, step*float64(r.IntN(9)-4))
	}
	return []circuit.Op{op}
}

// CliffordFamily returns Clifford circuits whose feedback is a Pauli gate.
func CliffordFamily(r reference.Random, qubits, bits int, noisy bool) Family {
	f := Family{Random: r, Qubits: qubits, Bits: bits}
	f.Gates = func() []circuit.Op { return CliffordGates(r, qubits, r.IntN(5*qubits)) }
	f.Feedback = func() []circuit.Op {
		return []circuit.Op{Gate([]string{"x", "y", "z"}[r.IntN(3)], nil, r.IntN(qubits))}
	}
	if noisy {
		f.Noise = func() circuit.Op { return PauliNoise(r, qubits) }
	}
	return f
}
