package mask

import (
	"slices"
	"testing"
)

func TestMovingBits(t *testing.T) {
	const set = 1<<63 | 0b11010
	places := []int{4, 63, 1}
	for i, test := range []struct{ got, want uint64 }{
		{Deposit(0b1101, set), 1<<63 | 0b10010},
		{Extract(1<<63|0b10111, set), 0b1101},
		{Spread(0b011, places), 1<<63 | 0b10000},
		{Collect(1<<63|0b00111, places), 0b110},
		{Fill(0b1001, set, 4), 0b11011},
		{Fill(0b1001, set, 1), 0b1001},
		{Below(64), 1<<64 - 1},
	} {
		if test.got != test.want {
			t.Errorf("case %d is %b, want %b", i, test.got, test.want)
		}
	}
}

func TestListing(t *testing.T) {
	if got := slices.Collect(Members(Of(63, 0, 5))); !slices.Equal(got, []int{0, 5, 63}) {
		t.Errorf("the members are %v", got)
	}
	if got := slices.Collect(Subsets(0b1010)); !slices.Equal(got, []uint64{0, 2, 8, 10}) {
		t.Errorf("the subsets are %v", got)
	}
	if got := slices.Collect(Subsets(0)); !slices.Equal(got, []uint64{0}) {
		t.Errorf("the empty set's subsets are %v", got)
	}
}
