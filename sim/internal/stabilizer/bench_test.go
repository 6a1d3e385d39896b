package stabilizer

import (
	"fmt"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/reference"
)

func benchmarkSample(b *testing.B, c *circuit.Circuit, shots int) {
	b.ReportAllocs()
	job := methodtest.Job(c, shots)
	for b.Loop() {
		samples, err := Method{}.Sample(b.Context(), job)
		if samples == nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkGHZ(b *testing.B) {
	for _, qubits := range []int{10_000, MaxQubits} {
		b.Run(fmt.Sprint(qubits), func(b *testing.B) { benchmarkSample(b, ghz(qubits), 1024) })
	}
}

// BenchmarkRandom has layers of gates on random pairs, which fill the tableau.
func BenchmarkRandom(b *testing.B) {
	const qubits, layers = 2000, 30
	r, c := reference.Seeded(1), circuit.New(qubits, 0)
	for range layers {
		for pair := range slices.Chunk(r.Perm(qubits), 2) {
			c.Add([]string{"h", "s", "sx"}[r.IntN(3)], nil, pair[0])
			c.Add("cx", nil, pair...)
		}
	}
	benchmarkSample(b, c.WithMeasurements(), 1024)
}

// BenchmarkTeleport passes a qubit along a chain, with measurements and feedback at each link.
func BenchmarkTeleport(b *testing.B) {
	const qubits = 4001
	c := circuit.New(qubits, qubits)
	ifOne := func(bit int, gate string, q int) circuit.Op {
		return methodtest.If(methodtest.Rule{Bits: []int{bit}, Truth: []bool{false, true}}, methodtest.Gate(gate, nil, q))
	}
	for q := 0; q+2 < qubits; q += 2 {
		c.Add("h", nil, q+1)
		c.Add("cx", nil, q+1, q+2)
		c.Add("cx", nil, q, q+1)
		c.Add("h", nil, q)
		c.Measure(q, q)
		c.Measure(q+1, q+1)
		c.Ops = append(c.Ops, ifOne(q+1, "x", q+2), ifOne(q, "z", q+2))
	}
	c.Measure(qubits-1, qubits-1)
	benchmarkSample(b, c, 1024)
}

// surfaceCode returns a memory experiment on a rotated surface code, with as many rounds as its
// distance. Each gate and measurement fails with the chance p.
func surfaceCode(distance int, p float64) *circuit.Circuit {
	data, checks := distance*distance, distance*distance-1
	c := circuit.New(data+checks, distance*checks+data)
	noise := [][]circuit.Matrix{circuit.PauliChannel([]float64{1 - p, p, 0, 0})}
	for _, errors := range []int{3, 15} {
		noise = append(noise, circuit.PauliChannel(append([]float64{1 - p}, slices.Repeat([]float64{p / float64(errors)}, errors)...)))
	}
	add := func(name string, qubits ...int) {
		c.Ops = append(c.Ops, methodtest.Gate(name, nil, qubits...), circuit.Channel(noise[len(qubits)], qubits...))
	}
	bit := 0
	measure := func(q int) {
		c.Ops = append(c.Ops, circuit.Channel(noise[0], q))
		c.Measure(q, bit)
		bit++
	}
	for range distance {
		ancilla := data
		for corner := range (distance + 1) * (distance + 1) {
			row, col := corner/(distance+1), corner%(distance+1)
			ofX := (row+col)%2 == 0
			if ofX && col%distance == 0 || !ofX && row%distance == 0 {
				continue
			}
			if ofX {
				add("h", ancilla)
			}
			for _, at := range [][2]int{{row - 1, col - 1}, {row - 1, col}, {row, col - 1}, {row, col}} {
				switch q := at[0]*distance + at[1]; {
				case min(at[0], at[1]) < 0 || max(at[0], at[1]) == distance:
				case ofX:
					add("cx", ancilla, q)
				default:
					add("cx", q, ancilla)
				}
			}
			if ofX {
				add("h", ancilla)
			}
			measure(ancilla)
			c.Ops = append(c.Ops, circuit.Op{Kind: circuit.Reset, Qubits: []int{ancilla}})
			ancilla++
		}
	}
	for q := range data {
		measure(q)
	}
	return c
}

func BenchmarkSurfaceCode(b *testing.B) { benchmarkSample(b, surfaceCode(11, 0.001), 100_000) }
