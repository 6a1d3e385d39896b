package shots

import (
	"cmp"
	"slices"
)

// Distinct returns the different rows, in rising order as numbers, and how often
// each occurs. Row i counts weights[i] times, or once if weights is nil.
func (t *Table) Distinct(weights []int) (*Table, []int) {
	out, counts := &Table{Bits: t.Bits}, []int{}
	if t.Stride() == 1 && weights == nil {
		words := slices.Clone(t.Words)
		slices.Sort(words)
		for i, word := range words {
			if i == 0 || word != words[i-1] {
				counts = append(counts, 0)
			}
			counts[len(counts)-1]++
		}
		out.Rows, out.Words = len(counts), slices.Compact(words)
		return out, counts
	}
	rows, counts := t.DistinctRows(weights)
	out.Grow(len(rows))
	for i, row := range rows {
		copy(out.Row(i), t.Row(row))
	}
	return out, counts
}

// DistinctRows returns one row with each value, in rising order, and the value's count.
func (t *Table) DistinctRows(weights []int) (rows, counts []int) {
	keys := make([]key, t.Rows)
	for i := range keys {
		keys[i].row = i
	}
	s := sorter{table: t, visit: func(equal []key) {
		count := len(equal)
		if weights != nil {
			count = 0
			for _, k := range equal {
				count += weights[k.row]
			}
		}
		rows, counts = append(rows, equal[0].row), append(counts, count)
	}}
	counts = []int{}
	s.sortFrom(keys, t.Stride()-1)
	return rows, counts
}

// A key holds one word of a row, so that sorting seldom reads the table.
type key struct {
	word uint64
	row  int
}

// A sorter visits each set of equal rows, in rising order.
type sorter struct {
	table *Table
	visit func(equal []key)
	spare []key
}

// sortFrom sorts rows that agree above a word.
func (s *sorter) sortFrom(keys []key, word int) {
	if len(keys) == 1 || len(keys) > 0 && word < 0 {
		s.visit(keys)
		return
	}
	stride := s.table.Stride()
	for i := range keys {
		keys[i].word = s.table.Words[keys[i].row*stride+word]
	}
	s.sort(keys)
	for len(keys) > 0 {
		n := 1
		for n < len(keys) && keys[n].word == keys[0].word {
			n++
		}
		s.sortFrom(keys[:n], word-1)
		keys = keys[n:]
	}
}

// sort is a radix sort, on those bytes in which the words differ.
func (s *sorter) sort(keys []key) {
	const minRadixKeys = 128
	if len(keys) < minRadixKeys {
		slices.SortFunc(keys, func(a, b key) int { return cmp.Compare(a.word, b.word) })
		return
	}
	var differing uint64
	for _, k := range keys {
		differing |= k.word ^ keys[0].word
	}
	s.spare = slices.Grow(s.spare[:0], len(keys))
	from, to := keys, s.spare[:len(keys)]
	for shift := uint(0); shift < 64; shift += 8 {
		if uint8(differing>>shift) == 0 {
			continue
		}
		var starts [256]int
		for _, k := range from {
			starts[uint8(k.word>>shift)]++
		}
		total := 0
		for digit, count := range &starts {
			starts[digit], total = total, total+count
		}
		for _, k := range from {
			start := &starts[uint8(k.word>>shift)]
			to[*start] = k
			*start++
		}
		from, to = to, from
	}
	copy(keys, from)
}
