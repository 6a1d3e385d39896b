package mps

import (
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/linalg"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/method"
)

// negligible is the squared size of a difference that rounding can explain.
const negligible = 1e-24

// A single is a matrix on one qubit.
type single = [4]complex128

var (
	identity   = single{1, 0, 0, 1}
	swapMatrix = circuit.Matrix{1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1}
)

func times(a, b *single) single {
	return single{a[0]*b[0] + a[1]*b[2], a[0]*b[1] + a[1]*b[3], a[2]*b[0] + a[3]*b[2], a[2]*b[1] + a[3]*b[3]}
}

func order(m circuit.Matrix) int { return int(math.Sqrt(float64(len(m)))) }

func eye(n int) circuit.Matrix {
	m := make(circuit.Matrix, n*n)
	for i := range n {
		m[i*n+i] = 1
	}
	return m
}

// follow makes m, on at most maxFused qubits, end with a gate. The gate acts on some
// bits of a row's number, where the bits in controls have the values in ones.
func follow(m, gate circuit.Matrix, bits []int, controls, ones uint64) {
	var offsets [1 << maxFused]int
	var column [1 << maxFused]complex128
	n, size, fixed := order(m), 1<<len(bits), controls|mask.Of(bits...)
	for i := range size {
		offsets[i] = int(mask.Spread(uint64(i), bits)) * n
	}
	for row := range n {
		if uint64(row)&fixed != ones {
			continue
		}
		for entry := row * n; entry < (row+1)*n; entry++ {
			for i, offset := range offsets[:size] {
				column[i] = m[entry+offset]
			}
			for i, offset := range offsets[:size] {
				var sum complex128
				for j, factor := range gate[i*size:][:size] {
					sum += factor * column[j]
				}
				m[entry+offset] = sum
			}
		}
	}
}

// reversed returns a two-qubit matrix with its operands in the other order.
func reversed(m circuit.Matrix) circuit.Matrix {
	out, other := make(circuit.Matrix, len(m)), [4]int{0, 2, 1, 3}
	for i, v := range m {
		out[4*other[i/4]+other[i%4]] = v
	}
	return out
}

// quarters returns, in buffer, the four parts of m that have each value of one qubit in
// the row and in the column. They lie end to end, in the order of a single's entries.
func quarters(buffer, m circuit.Matrix, bit int) circuit.Matrix {
	half, low := order(m)/2, 1<<bit-1
	buffer = buffer[:0]
	for part := range 4 {
		for i := range half {
			row := m[(i&low|i&^low<<1|part/2<<bit)*2*half:]
			for j := range half {
				buffer = append(buffer, row[j&low|j&^low<<1|part%2<<bit])
			}
		}
	}
	return buffer
}

// commonFactor looks for a unitary of which some matrices, end to end, are all multiples.
// It returns nil if there is none.
func commonFactor(parts circuit.Matrix, count int) (unitary circuit.Matrix, multiples single) {
	size := len(parts) / count
	var heaviest circuit.Matrix
	var weight float64
	for i := range count {
		part := parts[i*size:][:size]
		if w := real(overlap(part, part)); w > weight {
			heaviest, weight = part, w
		}
	}
	if heaviest == nil {
		return nil, multiples
	}
	for i := range count {
		part := parts[i*size:][:size]
		multiples[i] = overlap(heaviest, part) * complex(1/weight, 0)
		for j, v := range part {
			if linalg.Abs2(v-multiples[i]*heaviest[j]) > negligible {
				return nil, multiples
			}
		}
	}
	norm := math.Sqrt(weight / float64(order(heaviest)))
	for i := range multiples {
		multiples[i] *= complex(norm, 0)
	}
	return scaled(heaviest, 1/norm), multiples
}

// separate looks for a way to write a unitary as one on a single qubit times one on the
// rest, which is nil if there is none.
func separate(m circuit.Matrix, bit int) (rest circuit.Matrix, own single) {
	var buffer [1 << (2 * maxFused)]complex128
	return commonFactor(quarters(buffer[:], m, bit), 4)
}

// separateState is separate for a qubit whose state is known. It returns the qubit's
// new state in place of a matrix.
func separateState(m circuit.Matrix, bit int, state [2]complex128) (circuit.Matrix, [2]complex128) {
	var buffer [1 << (2 * maxFused)]complex128
	parts, size := quarters(buffer[:], m, bit), len(m)/4
	for row := range 2 {
		for i := range size {
			parts[row*size+i] = parts[2*row*size+i]*state[0] + parts[(2*row+1)*size+i]*state[1]
		}
	}
	rest, after := commonFactor(parts[:2*size], 2)
	return rest, [2]complex128(after[:2])
}

func overlap(a, b circuit.Matrix) (sum complex128) {
	for i, v := range a {
		sum += cmplx.Conj(v) * b[i]
	}
	return sum
}

func scaled(m circuit.Matrix, factor float64) circuit.Matrix {
	out := make(circuit.Matrix, len(m))
	for i, v := range m {
		out[i] = v * complex(factor, 0)
	}
	return out
}

// effect returns K†K for a Kraus operator K.
func effect(k circuit.Matrix) circuit.Matrix {
	n, out := order(k), make(circuit.Matrix, len(k))
	for i := range out {
		out[i] = method.Effect(k, n, i/n, i%n)
	}
	return out
}

// isScalar reports whether m is a multiple of the identity.
func isScalar(m circuit.Matrix) bool {
	n := order(m)
	for i, v := range m {
		if i%(n+1) == 0 {
			v -= m[0]
		}
		if linalg.Abs2(v) > negligible*linalg.Abs2(m[0]) {
			return false
		}
	}
	return true
}
