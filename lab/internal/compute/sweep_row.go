package compute

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/sim"
)

// A row is what one point found. The rows of a batch travel and rest as a part.
type row struct {
	// Code and Failure are empty unless the point failed.
	Code, Failure string
	Counts        packedCounts
	Cells         []cell
	Backend       string
	Warnings      []string
}

// A cell is one point's share of an array. A single number has no Shape.
type cell struct {
	Info array.Info
	Data []byte
}

func (r *row) add(arrays ...array.Array) error {
	for _, a := range arrays {
		c := cell{a.Info, make([]byte, a.Size())}
		if _, err := io.ReadFull(a.Data, c.Data); err != nil {
			return err
		}
		r.Cells = append(r.Cells, c)
	}
	return nil
}

func failedRow(err error) row {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return row{Code: refusal.Code, Failure: refusal.Message}
	}
	return row{Code: "INTERNAL_ERROR", Failure: err.Error()}
}

// FailedPart stands for a batch of count points that could not be computed.
func FailedPart(count int, code, message string) []byte {
	return encodePart(slices.Repeat([]row{{Code: code, Failure: message}}, count))
}

func encodePart(rows []row) []byte {
	var part bytes.Buffer
	_ = gob.NewEncoder(&part).Encode(rows) // plain data, into memory
	return part.Bytes()
}

func decodePart(part []byte, count int) (rows []row, err error) {
	err = gob.NewDecoder(bytes.NewReader(part)).Decode(&rows)
	if err == nil && len(rows) != count {
		err = fmt.Errorf("it has %d rows, not %d", len(rows), count)
	}
	if err != nil {
		return nil, fmt.Errorf("a saved part of the sweep is damaged: %w", err)
	}
	return rows, nil
}

// packedCounts holds sorted outcomes of one width in a fifth of their size: each
// is the length that it shares with the one before, its other digits, and its count.
type packedCounts struct {
	Outcomes, Width int
	// Bits is set if an outcome is not text, but so many bits packed into Width bytes.
	Bits int
	Data []byte
}

func packRows(rows *sim.Rows, counts []int) packedCounts {
	outcomes, wide := make([]string, rows.Len()), rows.Width() > maxTextBits
	for i := range outcomes {
		if wide {
			outcomes[i] = string(appendPacked(nil, rows, i))
		} else {
			outcomes[i] = rows.Text(i)
		}
	}
	p := packCounts(outcomes, counts)
	if wide {
		p.Bits = rows.Width()
	}
	return p
}

func packCounts(outcomes []string, counts []int) packedCounts {
	p := packedCounts{Outcomes: len(outcomes), Data: make([]byte, 0, 6*len(outcomes))}
	previous := ""
	for i, outcome := range outcomes {
		shared := 0
		for shared < len(previous) && previous[shared] == outcome[shared] {
			shared++
		}
		p.Data = append(binary.AppendUvarint(p.Data, uint64(shared)), outcome[shared:]...)
		p.Data = binary.AppendUvarint(p.Data, uint64(counts[i]))
		previous, p.Width = outcome, len(outcome)
	}
	return p
}

// all yields each outcome, in a buffer that the next one overwrites, and its count.
func (p packedCounts) all() iter.Seq2[[]byte, uint64] {
	return func(yield func([]byte, uint64) bool) {
		outcome := make([]byte, p.Width)
		for data := p.Data; len(data) > 0; {
			shared, n := binary.Uvarint(data)
			data = data[n+copy(outcome[shared:], data[n:]):]
			count, n := binary.Uvarint(data)
			data = data[n:]
			if !yield(outcome, count) {
				return
			}
		}
	}
}
