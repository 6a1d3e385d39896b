package compute

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/sim"
)

const (
	// ShotsArray has each shot's outcome, in order.
	ShotsArray = "shots"
	// Outcomes of more than maxTextBits are stored packed.
	maxTextBits = 64
	// Results have all the counts of packed outcomes if those take at most
	// maxCountsBytes as text, and otherwise the most frequent within topCountsBytes.
	maxCountsBytes, topCountsBytes = 1 << 20, 32 << 10
)

func outcomesArray(rows *sim.Rows) array.Array {
	packed := packedArray("outcomes", rows)
	switch {
	case rows.Len() == 0 || rows.Width() == 0:
		return array.Strings("outcomes", make([]string, rows.Len()))
	case rows.Width() <= maxTextBits:
		return packed.Unpacked()
	}
	return packed
}

func packedArray(name string, rows *sim.Rows) array.Array {
	var buffer []byte
	return array.Rows(array.BitsInfo(name, rows.Len(), rows.Width()), func(i int, value []byte) error {
		buffer = appendPacked(buffer[:0], rows, i)
		copy(value, buffer)
		return nil
	})
}

func appendPacked(b []byte, rows *sim.Rows, i int) []byte {
	end := len(b) + (rows.Width()+7)/8
	for _, word := range rows.Row(i) {
		b = binary.LittleEndian.AppendUint64(b, word)
	}
	return b[:end]
}

// MostFrequent returns the indices of the largest counts, in rising order. Of equal
// counts the first are taken.
func MostFrequent(counts []int, limit int) []int {
	order := make([]int, len(counts))
	for i := range order {
		order[i] = i
	}
	if limit < len(order) {
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(counts[b]-counts[a], a-b) })
		order = order[:limit]
		slices.Sort(order)
	}
	return order
}

// encodeCounts writes the object directly: the outcomes are sorted already, and
// there may be 100,000 of them.
func encodeCounts(rows *sim.Rows, counts []int) (text json.RawMessage, whole bool) {
	limit := len(counts)
	if rows.Width() > maxTextBits && limit*rows.Width() > maxCountsBytes {
		limit = max(topCountsBytes/rows.Width(), 1)
	}
	text = append(make([]byte, 0, limit*(rows.Width()+8)), '{')
	for n, i := range MostFrequent(counts, limit) {
		if n > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, '"'), rows.Text(i)...), '"', ':')
		text = strconv.AppendInt(text, int64(counts[i]), 10)
	}
	return append(text, '}'), limit == len(counts)
}
