package shots

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDistinctRowsAreSortedAndCounted(t *testing.T) {
	for seed := range 60 {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		table, want := NewTable(r.IntN(1500), 1+r.IntN(200)), map[string]int{}
		var weights []int
		for row := range table.Rows {
			for range r.IntN(1 + seed%12) {
				table.Flip(row, r.IntN(table.Bits))
			}
			weight := 1
			if seed%2 == 0 {
				weight = 1 + r.IntN(5)
				weights = append(weights, weight)
			}
			want[table.Text(row)] += weight
		}
		texts := slices.Sorted(maps.Keys(want))
		got, counts := table.Distinct(weights)
		if got.Rows != len(texts) || len(counts) != len(texts) {
			t.Fatalf("seed %d: %d rows, want %d", seed, got.Rows, len(texts))
		}
		for i, text := range texts {
			if got.Text(i) != text || counts[i] != want[text] {
				t.Fatalf("seed %d: row %d is %s, %d times", seed, i, got.Text(i), counts[i])
			}
		}
	}
}
