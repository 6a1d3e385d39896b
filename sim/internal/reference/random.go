package reference

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/qlab/qlab/sim/circuit"
)

// Random makes seeded inputs for tests.
type Random struct{ *rand.Rand }

// Seeded returns a generator.
func Seeded(seed int) Random { return Random{rand.New(rand.NewPCG(uint64(seed), 0))} }

// State returns a normalised state in which no amplitude is special.
func (r Random) State(qubits int) State {
	s := make(State, 1<<qubits)
	for i := range s {
		s[i] = complex(r.NormFloat64(), r.NormFloat64())
	}
	return s.Normalised()
}

// Normalised returns the state with a weight of 1.
func (s State) Normalised() State {
	return s.Apply([]complex128{complex(1/math.Sqrt(s.Weight()), 0)}, nil, 0, 0)
}

// Unitary returns a dense unitary, by Gram–Schmidt.
func (r Random) Unitary(qubits int) (m circuit.Matrix) {
	var rows []State
	for range 1 << qubits {
		row := r.State(qubits)
		for range 2 { // the second round removes the first's rounding
			for _, earlier := range rows {
				shared := earlier.Overlap(row)
				for i := range row {
					row[i] -= shared * earlier[i]
				}
			}
		}
		rows = append(rows, row.Normalised())
		m = append(m, rows[len(rows)-1]...)
	}
	return m
}

// Phase returns a number of size 1.
func (r Random) Phase() complex128 { return cmplx.Rect(1, 2*math.Pi*r.Float64()) }

// Gate returns any built-in gate that fits, or a dense one on up to three qubits.
// Some have further controls, and some angles make their matrices sparse.
func (r Random) Gate(qubits int) circuit.Op {
	gates := circuit.Gates()
	g := gates[r.IntN(len(gates))]
	if g.Qubits > qubits || r.IntN(12) == 0 {
		g = circuit.Unitary("dense", r.Unitary(1+r.IntN(min(qubits, 3))))
	}
	order := r.Perm(qubits)
	op := circuit.Op{Gate: g, Qubits: order[:g.Qubits]}
	for range g.Params {
		if r.IntN(4) == 0 {
			op.Params = append(op.Params, float64(r.IntN(8))*math.Pi/2)
		} else {
			op.Params = append(op.Params, 7*r.Float64())
		}
	}
	for rest := order[g.Qubits:]; len(rest) > 0 && r.IntN(4) == 0; rest = rest[1:] {
		if r.IntN(2) == 0 {
			op.Controls |= 1 << rest[0]
		} else {
			op.NegControls |= 1 << rest[0]
		}
	}
	return op
}

// Gates returns a list of gates. Bursts of them share two or three qubits, and some
// bursts keep to a few kinds, as in real circuits.
func (r Random) Gates(qubits, count int) (ops []circuit.Op) {
	families := [][]string{{"h", "t", "cx", "tdg"}, {"cp", "rz", "rzz", "cz"}, {"x", "cx", "ccx", "swap"}, {"ry", "cx"}, {"rx", "rzz"}}
	for len(ops) < count {
		if qubits < 3 || r.IntN(3) > 0 {
			ops = append(ops, r.Gate(qubits))
			continue
		}
		family, near := families[r.IntN(len(families))], r.Perm(qubits)[:min(2+r.IntN(2)*r.IntN(qubits), qubits)]
		for range r.IntN(10) {
			if g := circuit.Lookup(family[r.IntN(len(family))]); g.Qubits <= len(near) {
				r.Shuffle(len(near), func(i, j int) { near[i], near[j] = near[j], near[i] })
				params := []float64{7 * r.Float64()}
				ops = append(ops, circuit.Op{Gate: g, Params: params[:len(g.Params)], Qubits: append([]int(nil), near[:g.Qubits]...)})
			}
		}
	}
	return ops
}
