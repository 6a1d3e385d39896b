package sparsewide

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/methodtest"
)

// wState has one 1, shared equally among its qubits.
func wState(qubits int) *circuit.Circuit {
	c := circuit.New(qubits, 0)
	c.Add("x", nil, 0)
	for q := 1; q < qubits; q++ {
		angle := math.Acos(math.Sqrt(1 / float64(qubits-q+1)))
		c.Add("ry", []float64{-angle}, q)
		c.Add("cz", nil, q-1, q)
		c.Add("ry", []float64{angle}, q)
	}
	for q := 1; q < qubits; q++ {
		c.Add("cx", nil, q, q-1)
	}
	return c
}

// adder adds the register a, on the qubits from 0, to all ones, and writes the sum's bits from 2·bits
// on, with a carry for each bit after those. So many of a's bits, spread evenly, are in superposition.
func adder(bits, superposed int) *circuit.Circuit {
	c := circuit.New(4*bits, 0)
	for i := range superposed {
		c.Add("h", nil, i*bits/superposed)
	}
	for i := range bits {
		a, b, sum, carry := i, bits+i, 2*bits+i, 3*bits+i
		c.Add("x", nil, b)
		c.Add("cx", nil, a, sum)
		c.Add("cx", nil, b, sum)
		c.Add("ccx", nil, a, b, carry)
		if i > 0 {
			c.Add("ccx", nil, sum, carry-1, carry)
			c.Add("cx", nil, carry-1, sum)
		}
	}
	return c
}

// transpile takes Toffoli gates apart, makes cz or cx the only two-qubit gate, merges the gates between
// those into rz and sx, and sorts everything into layers.
func transpile(c *circuit.Circuit, entangler string) *circuit.Circuit {
	out := circuit.New(c.NumQubits, 0)
	held := make([][]circuit.Op, c.NumQubits)
	release := func(q int) {
		if held[q] == nil {
			return
		}
		m := circuit.Product(held[q], []int{q})
		root := cmplx.Sqrt(m[0]*m[3] - m[1]*m[2])
		sum, difference := cmplx.Phase(m[3]/root), cmplx.Phase(m[2]/root)
		for i, angle := range []float64{sum - difference, 2*math.Atan2(cmplx.Abs(m[2]), cmplx.Abs(m[0])) + math.Pi, sum + difference + math.Pi} {
			if i > 0 {
				out.Add("sx", nil, q)
			}
			out.Add("rz", []float64{angle}, q)
		}
		held[q] = nil
	}
	for _, op := range withoutToffolis(c.Ops) {
		last := op.Qubits[len(op.Qubits)-1]
		if len(op.Qubits) == 1 {
			held[last] = append(held[last], op)
			continue
		}
		var turn []circuit.Op
		if op.Gate.Name != entangler {
			turn = []circuit.Op{methodtest.Gate("h", nil, last)}
		}
		held[last] = append(held[last], turn...)
		release(op.Qubits[0])
		release(last)
		out.Add(entangler, nil, op.Qubits...)
		held[last] = turn
	}
	for q := range held {
		release(q)
	}
	return inLayers(out)
}

func withoutToffolis(ops []circuit.Op) (parts []circuit.Op) {
	for _, op := range ops {
		if op.Gate.Name != "ccx" {
			parts = append(parts, op)
			continue
		}
		add := func(name string, qubits ...int) { parts = append(parts, methodtest.Gate(name, nil, qubits...)) }
		a, b, target := op.Qubits[0], op.Qubits[1], op.Qubits[2]
		add("h", target)
		for range 2 {
			add("cx", b, target)
			add("tdg", target)
			add("cx", a, target)
			add("t", target)
		}
		add("h", target)
		add("t", b)
		add("cx", a, b)
		add("t", a)
		add("tdg", b)
		add("cx", a, b)
	}
	return parts
}

// inLayers moves every gate as early as it can go.
func inLayers(c *circuit.Circuit) *circuit.Circuit {
	depths := make([]int32, c.NumQubits)
	for i := range c.Ops {
		op := &c.Ops[i]
		for _, q := range op.Qubits {
			op.Line = max(op.Line, depths[q]+1)
		}
		for _, q := range op.Qubits {
			depths[q] = op.Line
		}
	}
	slices.SortStableFunc(c.Ops, func(a, b circuit.Op) int { return cmp.Compare(a.Line, b.Line) })
	return c
}
