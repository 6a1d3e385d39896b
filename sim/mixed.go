package sim

import (
	"math/bits"
	"math/cmplx"
	"sort"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/vector"
)

// mixed is a density matrix over the n touched qubits, held as a vector of 2n:
// the low half of an index is the row, and the high half the column.
type mixed struct {
	*vector.Vector
	touched uint64
	// channels keeps superoperators, by their first Kraus operator's address.
	channels map[channelKey]circuit.Matrix
}

type channelKey struct {
	first *circuit.Matrix
	count int
}

// maxChannels bounds the superoperators kept for reuse.
const maxChannels = 1024

var resetChannel = superoperator([]circuit.Matrix{{1, 0, 0, 0}, {0, 1, 0, 0}}, 2)

func (r *mixed) size() int { return bits.OnesCount64(r.touched) }

// pack renumbers a mask of the circuit's qubits as one of the touched qubits.
func (r *mixed) pack(qubits uint64) uint64 { return mask.Extract(qubits, r.touched) }

// sides returns the qubits' places in a row's index, then in a column's.
func (r *mixed) sides(qubits []int) []int {
	places := make([]int, 2*len(qubits))
	for i, q := range qubits {
		places[i] = bits.OnesCount64(r.touched & (1<<q - 1))
		places[len(qubits)+i] = places[i] + r.size()
	}
	return places
}

func (r *mixed) apply(op *circuit.Op) bool {
	switch op.Kind {
	case circuit.Apply:
		r.conjugate(op.Action())
	case circuit.Reset:
		r.Apply(resetChannel, r.sides(op.Qubits), 0, 0)
	case circuit.Noise:
		r.Apply(r.channel(op), r.sides(op.Qubits), 0, 0)
	default:
		return false
	}
	return true
}

func (r *mixed) channel(op *circuit.Op) circuit.Matrix {
	key := channelKey{&op.Block.Kraus[0], len(op.Block.Kraus)}
	m, ok := r.channels[key]
	if !ok {
		if r.channels == nil || len(r.channels) == maxChannels {
			r.channels = map[channelKey]circuit.Matrix{}
		}
		m = superoperator(op.Block.Kraus, 1<<len(op.Qubits))
		r.channels[key] = m
	}
	return m
}

// conjugate takes ρ to mρm†.
func (r *mixed) conjugate(m circuit.Matrix, targets []int, ones, zeros uint64) {
	conjugated := make(circuit.Matrix, len(m))
	for i, entry := range m {
		conjugated[i] = cmplx.Conj(entry)
	}
	places := r.sides(targets)
	ones, zeros = r.pack(ones), r.pack(zeros)
	r.Apply(m, places[:len(targets)], ones, zeros)
	r.Apply(conjugated, places[len(targets):], ones<<r.size(), zeros<<r.size())
}

func (r *mixed) entry(row, col uint64) complex128 { return r.Amplitude(row | col<<r.size()) }

func (r *mixed) weights(op *circuit.Op) []float64 {
	weights := make([]float64, 2)
	r.distribution(func(index uint64, weight float64) { weights[index>>op.Qubits[0]&1] += weight })
	return weights
}

func (r *mixed) choose(op *circuit.Op, result int, weight float64) {
	for _, side := range r.sides(op.Qubits) {
		r.Project(side, result)
	}
	r.Scale(1 / weight)
}

func (r *mixed) expect(paulis []pauli) []float64 {
	r.Flush()
	means := make([]float64, len(paulis))
	for i, p := range paulis {
		if p.x&^r.touched == 0 && r.Err() == nil {
			means[i] = r.trace(p)
		}
	}
	return means
}

// trace returns the trace of ρ times a Pauli string.
func (r *mixed) trace(p pauli) float64 {
	x, z := r.pack(p.x), r.pack(p.z)
	var sum complex128
	for i := range uint64(1) << r.size() {
		if bits.OnesCount64(i&z)%2 == 0 {
			sum += r.entry(i, i^x)
		} else {
			sum -= r.entry(i, i^x)
		}
	}
	return real(p.phase() * sum)
}

func (r *mixed) distribution(visit func(uint64, float64)) {
	r.Flush()
	for i := range uint64(1) << r.size() {
		visit(mask.Deposit(i, r.touched), max(0, real(r.entry(i, i))))
	}
}

func (r *mixed) Sample(draws []uint64) {
	cumulative := make([]float64, 0, 1<<r.size())
	total := 0.0
	r.distribution(func(_ uint64, weight float64) {
		total += weight
		cumulative = append(cumulative, total)
	})
	for shot, draw := range draws {
		target := random.Uniform(draw) * total
		i := sort.Search(len(cumulative)-1, func(i int) bool { return cumulative[i] > target })
		draws[shot] = mask.Deposit(uint64(i), r.touched)
	}
}

func (r *mixed) clone() (register, error) {
	v, err := r.Clone()
	return &mixed{Vector: v, touched: r.touched}, err
}
