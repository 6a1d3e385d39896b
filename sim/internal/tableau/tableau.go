// Package tableau holds a Clifford unitary, or a stabilizer state, as packed bits.
package tableau

import (
	"unsafe"

	"github.com/qlab/qlab/sim/internal/clifford"
)

// A Tableau is a Clifford unitary U, up to a phase, and so also the state U|0…0⟩. It holds
// the inverse: U†·P·U for the X and the Z of each qubit. A gate then multiplies rows, and a
// measurement whose result is certain reads one row.
type Tableau struct {
	// rows has qubit q's X at 2q, and its Z at 2q+1.
	rows []row
	// mask is scratch memory for Collapse.
	mask []part
}

// New returns the identity.
func New(qubits int) *Tableau {
	t := blank(qubits)
	for q := range qubits {
		x, z, at := t.x(q), t.z(q), int32(q/64)
		x.lo, x.hi, x.words[at].x = at, at+1, 1<<(q%64)
		z.lo, z.hi, z.words[at].z = at, at+1, 1<<(q%64)
	}
	return t
}

func blank(qubits int) *Tableau {
	width := wordsFor(qubits)
	t, words := &Tableau{rows: make([]row, 2*qubits)}, make([]word, 2*qubits*width)
	for i := range t.rows {
		t.rows[i].words = words[i*width:][:width]
	}
	return t
}

func wordsFor(bits int) int { return (bits + 63) / 64 }

// Bytes returns the size of a tableau.
func Bytes(qubits int) int64 {
	return 2 * int64(qubits) * (int64(wordsFor(qubits))*int64(unsafe.Sizeof(word{})) + int64(unsafe.Sizeof(row{})))
}

func (t *Tableau) qubits() int      { return len(t.rows) / 2 }
func (t *Tableau) x(qubit int) *row { return &t.rows[2*qubit] }
func (t *Tableau) z(qubit int) *row { return &t.rows[2*qubit+1] }

func (t *Tableau) newRow() *row { return &row{words: make([]word, wordsFor(t.qubits()))} }

// CopyTo makes c, which has the same width or is nil, a copy of t and returns it.
func (t *Tableau) CopyTo(c *Tableau) *Tableau {
	if c == nil {
		c = blank(t.qubits())
	}
	for i := range t.rows {
		c.rows[i].set(&t.rows[i])
	}
	return c
}

// Apply applies a gate.
func (t *Tableau) Apply(g clifford.Gate) {
	xa, za, xb, zb := t.x(int(g.A)), t.z(int(g.A)), t.x(int(g.B)), t.z(int(g.B))
	switch g.Kind {
	case clifford.X:
		za.phase += 2
	case clifford.Y:
		xa.phase += 2
		za.phase += 2
	case clifford.Z:
		xa.phase += 2
	case clifford.H:
		*xa, *za = *za, *xa
	case clifford.S:
		xa.multiply(za)
		xa.phase--
	case clifford.Sdg:
		xa.multiply(za)
		xa.phase++
	case clifford.SX:
		za.multiply(xa)
		za.phase--
	case clifford.SXdg:
		za.multiply(xa)
		za.phase++
	case clifford.CX:
		xa.multiply(xb)
		zb.multiply(za)
	case clifford.CZ:
		xa.multiply(zb)
		xb.multiply(za)
	case clifford.Swap:
		*xa, *za, *xb, *zb = *xb, *zb, *xa, *za
	}
}
