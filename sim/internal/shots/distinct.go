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
	var firsts []int
	for _, k := range t.sortedKeys() {
		if len(firsts) == 0 || !slices.Equal(t.Row(k.row), t.Row(firsts[len(firsts)-1])) {
			firsts, counts = append(firsts, k.row), append(counts, 0)
		}
		if weights == nil {
			counts[len(counts)-1]++
		} else {
			counts[len(counts)-1] += weights[k.row]
		}
	}
	out.Grow(len(firsts))
	for i, row := range firsts {
		copy(out.Row(i), t.Row(row))
	}
	return out, counts
}

// A key holds one word of a row, so that sorting seldom reads the table.
type key struct {
	word uint64
	row  int
}

func (t *Table) sortedKeys() []key {
	keys := make([]key, t.Rows)
	for i := range keys {
		keys[i].row = i
	}
	t.sortFrom(keys, t.Stride()-1)
	return keys
}

// sortFrom sorts rows that agree above a word.
func (t *Table) sortFrom(keys []key, word int) {
	if word < 0 {
		return
	}
	stride := t.Stride()
	for i := range keys {
		keys[i].word = t.Words[keys[i].row*stride+word]
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Compare(a.word, b.word) })
	for len(keys) > 0 {
		n := 1
		for n < len(keys) && keys[n].word == keys[0].word {
			n++
		}
		if n > 1 {
			t.sortFrom(keys[:n], word-1)
		}
		keys = keys[n:]
	}
}
