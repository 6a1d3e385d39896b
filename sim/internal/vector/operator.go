package vector

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/qlab/qlab/sim/internal/mask"
)

// A Product is Weight times a Z on the qubits of Sign, followed by an X on those of Flip.
type Product struct {
	Weight     complex128
	Flip, Sign uint64
}

// Fill replaces a new vector's amplitudes. Several goroutines call amplitude at once.
func (v *Vector) Fill(amplitude func(index uint64) complex128) {
	v.moveIn(mask.Below(v.Qubits()), nil)
	if v.err != nil {
		return
	}
	v.space.chunks(v.Qubits(), func(_ int, start uint64, bits int) {
		for i := start; i < start+1<<bits; i++ {
			v.space.set.Put(v.memory.bytes, i, amplitude(i))
		}
	})
}

// Attach turns a state ψ, in which a spare qubit is 0, into ψ·|0⟩ + (Hψ)·|1⟩ for
// the sum H of the products. Gates then act on both halves at once, and a bracket
// that flips the spare qubit is one between them.
func (v *Vector) Attach(spare int, products []Product) {
	var flipped uint64
	for _, p := range products {
		flipped |= p.Flip
	}
	v.split(spare, flipped)
	if v.Err() != nil {
		return
	}
	top := v.layout.Bits - 1
	v.swapBits(v.layout.Position(int(v.names[spare])), top)
	located := make([]Product, len(products))
	for i, p := range products {
		if mask.Count(v.named(p.Sign)&v.basis.Ones)%2 == 1 {
			p.Weight = -p.Weight
		}
		located[i] = Product{p.Weight, v.locate(p.Flip), v.locate(p.Sign)}
	}
	slices.SortStableFunc(located, func(a, b Product) int { return cmp.Compare(a.Flip, b.Flip) })
	v.space.chunks(top, func(_ int, start uint64, bits int) {
		clear(v.span(1<<top|start, bits))
		if v.space.Single {
			addProducts[float32](v, located, start, bits)
		} else {
			addProducts[float64](v, located, start, bits)
		}
	})
}

// split copies the state to where the spare qubit is 1, and brings some other
// qubits into memory, by a pair of Hadamards with a flush between them.
func (v *Vector) split(spare int, qubits uint64) {
	const root = 1 / math.Sqrt2
	hadamards := func(qubits uint64) {
		for q := range mask.Members(qubits) {
			v.Apply([]complex128{root, root, root, -root}, []int{q}, 0, 0)
		}
		v.Flush()
	}
	v.Flush()
	if v.listed() {
		some, _ := v.list.Ones()
		v.moveIn(some, v.list)
	}
	qubits &^= v.resident()
	v.Scale(math.Sqrt2)
	hadamards(qubits | 1<<spare)
	hadamards(qubits)
}

// addProducts adds the products of the lower half of memory to a chunk of the
// upper half. They are sorted by Flip, and those with one Flip share a reading.
func addProducts[T float32 | float64](v *Vector, products []Product, start uint64, bits int) {
	const maxRunBits = 9
	state, lanes := v.amplitudes(), uint64(1)<<v.space.set.LaneBits
	parts := unsafe.Slice((*T)(unsafe.Pointer(&state[0])), uintptr(len(state))/unsafe.Sizeof(T(0)))
	run := uint64(1) << min(bits, maxRunBits)
	weights := make([]complex128, run)
	for to := start; to < start+1<<bits && !v.space.stopped(); to += run {
		out := parts[uint64(len(parts))/2+2*to:][:2*run]
		for rest := products; len(rest) > 0; {
			flip := rest[0].Flip
			from := to ^ flip&^(run-1)
			rest = rest[sumSigns(weights, rest, from):]
			in := parts[2*from:][:2*run]
			for i, weight := range weights {
				// A register's worth of real parts comes before as many imaginary parts.
				source, target := uint64(i), uint64(i)^flip&(run-1)
				source, target = source+source&^(lanes-1), target+target&^(lanes-1)
				re, im, a, b := in[source], in[source+lanes], T(real(weight)), T(imag(weight))
				out[target] += a*re - b*im
				out[target+lanes] += a*im + b*re
			}
		}
	}
}

// sumSigns sets the weight of each amplitude in a run, for the leading products
// that have one Flip, and returns how many those are. The weights are the
// Walsh–Hadamard transform of the products', by their signs within the run.
func sumSigns(weights []complex128, products []Product, start uint64) (count int) {
	within := uint64(len(weights) - 1)
	var varying uint64
	for count < len(products) && products[count].Flip == products[0].Flip {
		varying |= products[count].Sign & within
		count++
	}
	// The weights repeat beyond the highest sign.
	period := 1
	for uint64(period) <= varying {
		period *= 2
	}
	clear(weights[:period])
	for _, p := range products[:count] {
		if mask.Count(start&p.Sign)%2 == 1 {
			p.Weight = -p.Weight
		}
		weights[p.Sign&within] += p.Weight
	}
	for half := 1; half < period; half *= 2 {
		for base := 0; base < period; base += 2 * half {
			low, high := weights[base:][:half], weights[base+half:][:half]
			for i, a := range low {
				low[i], high[i] = a+high[i], a-high[i]
			}
		}
	}
	for ; period < len(weights); period *= 2 {
		copy(weights[period:], weights[:period])
	}
	return count
}
