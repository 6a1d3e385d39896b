// Package shots holds the bits of many shots, packed.
package shots

// A Table has a row of bits for each shot. Bit i of a row is bit i%64 of its word
// i/64, and the unused bits of the last word are 0.
type Table struct {
	Rows, Bits int
	// Words holds the rows one after another.
	Words []uint64
}

// NewTable returns a table of zeros.
func NewTable(rows, bits int) *Table {
	return &Table{Rows: rows, Bits: bits, Words: make([]uint64, rows*wordsFor(bits))}
}

// Bytes returns the size of such a table.
func Bytes(rows, bits int) int64 { return 8 * int64(rows) * int64(wordsFor(bits)) }

func wordsFor(bits int) int { return (bits + 63) / 64 }

// Stride is the number of words in a row.
func (t *Table) Stride() int { return wordsFor(t.Bits) }

// Row returns a row's words, in the table's own memory.
func (t *Table) Row(i int) []uint64 {
	n := t.Stride()
	return t.Words[i*n : (i+1)*n : (i+1)*n]
}

// Get reads a bit.
func (t *Table) Get(row, bit int) bool { return t.Words[row*t.Stride()+bit/64]>>(bit%64)&1 == 1 }

// Flip inverts a bit.
func (t *Table) Flip(row, bit int) { t.Words[row*t.Stride()+bit/64] ^= 1 << (bit % 64) }
