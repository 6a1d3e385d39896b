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

// Grow adds rows of zeros, and returns the first of them.
func (t *Table) Grow(rows int) (first int) {
	first = t.Rows
	t.Rows += rows
	t.Words = append(t.Words, make([]uint64, rows*t.Stride())...)
	return first
}

// A Span is a run of columns.
type Span struct{ Offset, Size int }

// Select returns the table of some columns, which is t itself if they are all of them.
func (t *Table) Select(spans []Span) *Table {
	bits, whole := 0, true
	for _, s := range spans {
		whole = whole && s.Offset == bits
		bits += s.Size
	}
	if whole && bits == t.Bits {
		return t
	}
	out := NewTable(t.Rows, bits)
	for row := range t.Rows {
		at := 0
		for _, s := range spans {
			OrBits(out.Row(row), at, t.Row(row), s)
			at += s.Size
		}
	}
	return out
}

// OrBits sets bits of dst, from one on, where those of a span of src are set.
func OrBits(dst []uint64, at int, src []uint64, s Span) {
	for s.Size > 0 {
		n := min(s.Size, 64-s.Offset%64, 64-at%64)
		dst[at/64] |= src[s.Offset/64] >> (s.Offset % 64) & (1<<n - 1) << (at % 64)
		at, s = at+n, Span{s.Offset + n, s.Size - n}
	}
}

// Text writes a row as 0s and 1s, with bit 0 rightmost.
func (t *Table) Text(row int) string {
	words, text := t.Row(row), make([]byte, t.Bits)
	for bit := range text {
		text[len(text)-1-bit] = '0' + byte(words[bit/64]>>(bit%64)&1)
	}
	return string(text)
}
