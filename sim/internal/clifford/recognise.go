package clifford

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	// maxGateQubits limits the gates whose matrices are examined.
	maxGateQubits = 8
	// tolerance is the error in a matrix's entry that is put down to rounding. It admits
	// angles written with 15 digits, and does not admit a rotation by 1e-12.
	tolerance = 2e-13
)

// images holds what a Clifford gate makes of the Paulis that generate all others, laid
// out for [Gate.Conjugate]. String 2q is the image of X on qubit q, and 2q+1 that of Z.
type images struct {
	x, z     [maxGateQubits]uint64
	negative uint64
}

// recognise returns the elementary gates that make up a unitary on the qubits 0, 1 and so
// on, and how far its entries are from theirs. It reports whether there are any such gates.
func recognise(m circuit.Matrix, qubits int) (gates []Gate, distance float64, ok bool) {
	var all images
	for i := range 2 * qubits {
		p := smallString{x: 1 << (i / 2), factor: 1}
		if i%2 == 1 {
			p.x, p.z = 0, p.x
		}
		image := guessImage(m, qubits, p)
		distance = max(distance, mismatch(m, 1<<qubits, p, image))
		if !(distance <= tolerance) {
			return nil, 0, false
		}
		for q := range qubits {
			all.x[q] |= uint64(image.x>>q&1) << i
			all.z[q] |= uint64(image.z>>q&1) << i
		}
		if image.factor != powersOfI[bits.OnesCount(uint(image.x&image.z))%4] {
			all.negative |= 1 << i
		}
	}
	return all.synthesize(int32(qubits)), distance, true
}

var powersOfI = [4]complex128{1, 1i, -1, -1i}

// A smallString is factor·X^x·Z^z on a few qubits.
type smallString struct {
	x, z   int
	factor complex128
}

// entry returns the one nonzero entry in a column. Its row is col^p.x.
func (p smallString) entry(col int) complex128 {
	if bits.OnesCount(uint(col&p.z))%2 == 1 {
		return -p.factor
	}
	return p.factor
}

// guessImage returns m·p·m† if that is a Pauli string, and otherwise any string.
func guessImage(m circuit.Matrix, qubits int, p smallString) (image smallString) {
	n := 1 << qubits
	entry := func(row, col int) (sum complex128) {
		for k := range n {
			sum += m[row*n+(k^p.x)] * p.entry(k) * cmplx.Conj(m[col*n+k])
		}
		return sum
	}
	image.factor = 1
	for row := range n {
		value := entry(row, 0)
		if size(value) > 0.5 {
			image.x, image.factor = row, complex(math.Round(real(value)), math.Round(imag(value)))
			break
		}
	}
	for q := range qubits {
		if real(entry(image.x^1<<q, 1<<q)*cmplx.Conj(image.factor)) < 0 {
			image.z |= 1 << q
		}
	}
	return image
}

// mismatch returns the size of the largest entry of m·p − image·m.
func mismatch(m circuit.Matrix, n int, p, image smallString) (largest float64) {
	for row := range n {
		from := row ^ image.x
		for col := range n {
			largest = max(largest, size(m[row*n+(col^p.x)]*p.entry(col)-image.entry(from)*m[from*n+col]))
		}
	}
	return largest
}

// size is within a factor of √2 of the absolute value, and quicker.
func size(z complex128) float64 { return max(math.Abs(real(z)), math.Abs(imag(z))) }

// synthesize applies gates until every image is its own generator, a qubit at a time, and
// returns the inverse of what it applied.
func (im *images) synthesize(qubits int32) (gates []Gate) {
	apply := func(kind Kind, a, b int32) {
		g := Gate{kind, a, b}
		im.negative ^= g.Conjugate(im.x[:], im.z[:])
		gates = append(gates, g.Inverse())
	}
	letter := func(image, q int32) byte { return "IXZY"[im.x[q]>>image&1|im.z[q]>>image&1<<1] }
	negative := func(image int32) bool { return im.negative>>image&1 == 1 }
	// turn changes an image's letter on a qubit to X or Z. From Y, it keeps the other of those two.
	turn := func(image, q int32, to byte) {
		switch from := letter(image, q); {
		case from == to || from == 'I':
		case from != 'Y':
			apply(H, q, q)
		case to == 'X' && negative(image):
			apply(S, q, q)
		case to == 'X':
			apply(Sdg, q, q)
		case negative(image):
			apply(SXdg, q, q)
		default:
			apply(SX, q, q)
		}
	}
	for q := range qubits {
		ofX, ofZ := 2*q, 2*q+1
		for other := q + 1; letter(ofX, q) == 'I'; other++ {
			if letter(ofX, other) != 'I' {
				apply(Swap, q, other)
			}
		}
		turn(ofX, q, 'X')
		for other := q + 1; other < qubits; other++ {
			switch letter(ofX, other) {
			case 'Z':
				apply(CZ, q, other)
			case 'X', 'Y':
				turn(ofX, other, 'X')
				apply(CX, q, other)
			}
		}
		turn(ofZ, q, 'Z')
		for other := q + 1; other < qubits; other++ {
			if letter(ofZ, other) != 'I' {
				turn(ofZ, other, 'Z')
				apply(CX, other, q)
			}
		}
		switch {
		case negative(ofX) && negative(ofZ):
			apply(Y, q, q)
		case negative(ofX):
			apply(Z, q, q)
		case negative(ofZ):
			apply(X, q, q)
		}
	}
	slices.Reverse(gates)
	return gates
}
