// Package pauli holds Pauli strings of any width, and weighted sums of them.
package pauli

// A Letter is a one-qubit Pauli operator. Bit 0 says that it flips the qubit,
// and bit 1 that it flips the phase.
type Letter uint8

// The letters other than I.
const (
	X Letter = 1
	Z Letter = 2
	Y Letter = X | Z
)

// A Factor is a letter on a qubit.
type Factor struct {
	Qubit  int
	Letter Letter
}

// A String lists its factors by rising qubit. The empty one is the identity.
type String []Factor

// Masks returns the qubits that s flips, and those whose phase it flips. They
// must all be below 64.
func (s String) Masks() (x, z uint64) {
	for _, f := range s {
		x |= uint64(f.Letter&1) << f.Qubit
		z |= uint64(f.Letter>>1) << f.Qubit
	}
	return x, z
}

// Phase is the factor by which s differs from all its Zs followed by all its Xs:
// Y is iXZ.
func (s String) Phase() complex128 {
	ys := 0
	for _, f := range s {
		if f.Letter == Y {
			ys++
		}
	}
	return [4]complex128{1, 1i, -1, -1i}[ys%4]
}

// A Term is a string with a weight.
type Term struct {
	Weight float64
	String String
}

// A Sum is an observable.
type Sum []Term

// Range bounds the expectation: it is within radius of centre.
func (s Sum) Range() (centre, radius float64) {
	for _, term := range s {
		if len(term.String) == 0 {
			centre += term.Weight
		} else {
			radius += max(term.Weight, -term.Weight)
		}
	}
	return centre, radius
}

// Qubits lists the qubits that s acts on, some perhaps more than once.
func (s Sum) Qubits() (qubits []int) {
	for _, term := range s {
		for _, f := range term.String {
			qubits = append(qubits, f.Qubit)
		}
	}
	return qubits
}

// Renumber returns s on other qubits, which must keep their order.
func (s Sum) Renumber(to func(qubit int) int) Sum {
	moved := make(Sum, len(s))
	for i, term := range s {
		moved[i] = Term{term.Weight, make(String, len(term.String))}
		for j, f := range term.String {
			moved[i].String[j] = Factor{to(f.Qubit), f.Letter}
		}
	}
	return moved
}
