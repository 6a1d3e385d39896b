package statevector

import (
	"math/bits"
	"math/cmplx"
	"sort"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/shots"
	"github.com/qlab/qlab/sim/internal/vector"
)

// density is a density matrix over the n used qubits, held as a vector of 2n:
// the low half of an index is the row, and the high half the column.
type density struct {
	*vector.Vector
	used           uint64
	superoperators superoperators
}

var resetChannel = superoperator([]circuit.Matrix{{1, 0, 0, 0}, {0, 1, 0, 0}}, 2)

func (d *density) size() int { return bits.OnesCount64(d.used) }

// pack renumbers a mask of the circuit's qubits as one of the used qubits.
func (d *density) pack(qubits uint64) uint64 { return mask.Extract(qubits, d.used) }

// sides returns the qubits' places in a row's index, then in a column's.
func (d *density) sides(qubits []int) []int {
	places := make([]int, 2*len(qubits))
	for i, q := range qubits {
		places[i] = bits.OnesCount64(d.used & (1<<q - 1))
		places[len(qubits)+i] = places[i] + d.size()
	}
	return places
}

func (d *density) Apply(op *circuit.Op) bool {
	switch op.Kind {
	case circuit.Apply:
		d.conjugate(op.Action())
	case circuit.Reset:
		d.Vector.Apply(resetChannel, d.sides(op.Qubits), 0, 0)
	case circuit.Noise:
		d.Vector.Apply(d.superoperators.of(op), d.sides(op.Qubits), 0, 0)
	default:
		return false
	}
	return true
}

// conjugate takes ρ to mρm†.
func (d *density) conjugate(m circuit.Matrix, targets []int, ones, zeros uint64) {
	conjugated := make(circuit.Matrix, len(m))
	for i, entry := range m {
		conjugated[i] = cmplx.Conj(entry)
	}
	places := d.sides(targets)
	ones, zeros = d.pack(ones), d.pack(zeros)
	d.Vector.Apply(m, places[:len(targets)], ones, zeros)
	d.Vector.Apply(conjugated, places[len(targets):], ones<<d.size(), zeros<<d.size())
}

func (d *density) entry(row, col uint64) complex128 { return d.Amplitude(row | col<<d.size()) }

func (d *density) Weights(op *circuit.Op) []float64 {
	weights := make([]float64, 2)
	d.Distribution(func(index uint64, weight float64) { weights[index>>op.Qubits[0]&1] += weight })
	return weights
}

func (d *density) Choose(op *circuit.Op, result int, weight float64) {
	for _, side := range d.sides(op.Qubits) {
		d.Project(side, result)
	}
	d.Scale(1 / weight)
}

func (d *density) Expect(paulis []pauli.String) []float64 {
	d.Flush()
	means := make([]float64, len(paulis))
	for i, p := range paulis {
		if x, _ := p.Masks(); x&^d.used == 0 && d.Err() == nil {
			means[i] = d.trace(p)
		}
	}
	return means
}

// trace returns the trace of ρ times a Pauli string.
func (d *density) trace(p pauli.String) float64 {
	x, z := p.Masks()
	x, z = d.pack(x), d.pack(z)
	var sum complex128
	for i := range uint64(1) << d.size() {
		if bits.OnesCount64(i&z)%2 == 0 {
			sum += d.entry(i, i^x)
		} else {
			sum -= d.entry(i, i^x)
		}
	}
	return real(p.Phase() * sum)
}

func (d *density) Distribution(visit func(uint64, float64)) {
	d.Flush()
	for i := range uint64(1) << d.size() {
		visit(mask.Deposit(i, d.used), max(0, real(d.entry(i, i))))
	}
}

func (d *density) Sample(qubits []int, keys []uint64) *shots.Table {
	return sampleTable(qubits, keys, d.draw)
}

func (d *density) draw(draws []uint64) {
	cumulative := make([]float64, 0, 1<<d.size())
	total := 0.0
	d.Distribution(func(_ uint64, weight float64) {
		total += weight
		cumulative = append(cumulative, total)
	})
	for shot, draw := range draws {
		target := random.Uniform(draw) * total
		i := sort.Search(len(cumulative)-1, func(i int) bool { return cumulative[i] > target })
		draws[shot] = mask.Deposit(uint64(i), d.used)
	}
}

func (d *density) Clone() (method.State, error) {
	v, err := d.Vector.Clone()
	return &density{Vector: v, used: d.used, superoperators: d.superoperators}, err
}

// Mix implements method.Mixer.
func (d *density) Mix(other method.State, share float64) {
	sum, part := make([]complex128, 1<<d.Qubits()), make([]complex128, min(1<<d.Qubits(), 1<<12))
	d.Flush()
	other.Flush()
	d.Read(sum, 0)
	for start := 0; start < len(sum); start += len(part) {
		other.(*density).Read(part, uint64(start))
		for i, entry := range part {
			sum[start+i] += complex(share, 0) * (entry - sum[start+i])
		}
	}
	d.Load(sum)
}
