package mps

import (
	"context"
	"math"
	"math/cmplx"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/linalg"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/reference"
)

func jobOf(c *circuit.Circuit) *method.Job {
	return &method.Job{Circuit: c, Threads: 2, MaxBytes: 1 << 30}
}

func open(ctx context.Context, t testing.TB, job *method.Job) *state {
	t.Helper()
	space, err := Method{}.Open(ctx, job)
	if err != nil {
		t.Fatal(err)
	}
	s, err := space.New()
	if err != nil {
		t.Fatal(err)
	}
	return s.(*state)
}

// try applies a circuit of gates, and leaves any failure in the state.
func try(t testing.TB, job *method.Job) *state {
	t.Helper()
	s := open(t.Context(), t, job)
	for i := range job.Circuit.Ops {
		s.Apply(&job.Circuit.Ops[i])
	}
	s.Flush()
	return s
}

func run(t testing.TB, job *method.Job) *state {
	t.Helper()
	s := try(t, job)
	if s.Err() != nil {
		t.Fatal(s.Err())
	}
	return s
}

func simulate(qubits int, ops []circuit.Op) reference.State {
	s := reference.Zero(qubits)
	for i := range ops {
		s = s.Apply(ops[i].Action())
	}
	return s
}

// statevector multiplies the chain out, for the states in which only these qubits are not 0.
func statevector(s *state, qubits []int) reference.State {
	s.Flush()
	vector := make(reference.State, 1<<len(qubits))
	bitAt := make([]int, len(s.sites))
	for i, wire := range s.queue.wires(qubits) {
		bitAt[s.siteOf[wire]] = 1 << i
	}
	var descend func(site, index int, left []complex128)
	descend = func(site, index int, left []complex128) {
		if site == len(s.sites) {
			vector[index] = left[0] * complex(math.Sqrt(s.norm), 0)
			return
		}
		for value := range 1 + min(bitAt[site], 1) {
			right := make([]complex128, s.sites[site].Cols)
			for l, factor := range left {
				for r := range right {
					right[r] += factor * s.sites[site].Row(2*l + value)[r]
				}
			}
			descend(site+1, index|value*bitAt[site], right)
		}
	}
	descend(0, 0, []complex128{1})
	return vector
}

func fidelity(a, b reference.State) float64 { return linalg.Abs2(a.Overlap(b)) }

// distance ignores a global phase.
func distance(got, want reference.State) float64 {
	phase := cmplx.Rect(1, cmplx.Phase(got.Overlap(want)))
	return got.Apply([]complex128{phase}, nil, 0, 0).Distance(want)
}

func keys(n int) []uint64 {
	list := make([]uint64, n)
	for i := range list {
		list[i] = random.At(7, uint64(i))
	}
	return list
}

func angle(r reference.Random) []float64 { return []float64{0.3 + r.Float64()} }

func rotations(c *circuit.Circuit, r reference.Random) {
	for q := range c.NumQubits {
		c.Add("ry", angle(r), q)
	}
}

// brickwork returns layers of random gates on neighbours.
func brickwork(qubits, layers int) *circuit.Circuit {
	c, r := circuit.New(qubits, 0), reference.Seeded(1)
	for layer := range layers {
		for q := layer % 2; q+1 < qubits; q += 2 {
			c.Ops = append(c.Ops, circuit.Op{Gate: circuit.Unitary("dense", r.Unitary(2)), Qubits: []int{q, q + 1}})
		}
	}
	return c
}

// swapTest compares two entangled registers, which lie one after the other.
func swapTest(size int) *circuit.Circuit {
	c, r := circuit.New(2*size+1, 0), reference.Seeded(1)
	rotations(c, r)
	for q := 1; q < 2*size; q++ {
		if q != size {
			c.Add("rzz", angle(r), q, q+1)
		}
	}
	for q := 1; q <= size; q++ {
		c.Add("cswap", nil, 0, q, q+size)
	}
	return c
}

func fourier(qubits int) *circuit.Circuit {
	c := circuit.New(qubits, 0)
	rotations(c, reference.Seeded(1))
	for q := range qubits {
		c.Add("h", nil, q)
		for other := q + 1; other < qubits; other++ {
			c.Add("cp", []float64{math.Ldexp(math.Pi, q-other)}, other, q)
		}
	}
	for q := range qubits / 2 {
		c.Add("swap", nil, q, qubits-1-q)
	}
	return c
}

// onGraph entangles each qubit from 1 up with its partners.
func onGraph(qubits int, partners func(q int) []int) *circuit.Circuit {
	c, r := circuit.New(qubits, 0), reference.Seeded(1)
	rotations(c, r)
	for q := 1; q < qubits; q++ {
		for _, other := range partners(q) {
			if other >= 0 {
				c.Add("rzz", angle(r), other, q)
			}
		}
	}
	return c
}

// renumbered returns a circuit of so many qubits in which qubit q is places[q].
func renumbered(c *circuit.Circuit, qubits int, places []int) *circuit.Circuit {
	moved := circuit.New(qubits, 0)
	for i := range c.Ops {
		moved.Ops = append(moved.Ops, c.Ops[i].Renumber(func(q int) int { return places[q] }))
	}
	return moved
}

// transpiled spells out swaps, cswaps, rzz and cp in cx and one-qubit gates.
func transpiled(c *circuit.Circuit) *circuit.Circuit {
	out := circuit.New(c.NumQubits, 0)
	add := func(name string, qubits ...int) { out.Add(name, nil, qubits...) }
	for _, op := range c.Ops {
		switch q := op.Qubits; op.Gate.Name {
		case "swap":
			add("cx", q[0], q[1])
			add("cx", q[1], q[0])
			add("cx", q[0], q[1])
		case "rzz":
			add("cx", q...)
			out.Add("rz", op.Params, q[1])
			add("cx", q...)
		case "cp":
			out.Add("p", []float64{op.Params[0] / 2}, q[0])
			for _, sign := range []float64{-1, 1} {
				add("cx", q...)
				out.Add("p", []float64{sign * op.Params[0] / 2}, q[1])
			}
		case "cswap":
			add("cx", q[2], q[1])
			add("h", q[2])
			for i, name := range []string{"tdg", "t", "tdg", "t"} {
				add("cx", q[1-i%2], q[2])
				add(name, q[2])
			}
			add("t", q[1])
			add("h", q[2])
			add("cx", q[0], q[1])
			add("t", q[0])
			add("tdg", q[1])
			add("cx", q[0], q[1])
			add("cx", q[2], q[1])
		default:
			out.Ops = append(out.Ops, op)
		}
	}
	return out
}
