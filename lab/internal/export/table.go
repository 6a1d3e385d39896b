package export

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"
)

// A table is records flattened into rows. Its columns are known only after the
// last record, so the rows wait in a compressed temporary file: reading the
// records a second time would be slower, and they might have changed.
type table struct {
	columns []*column
	spool   *os.File
}

func newTable(records Records) (*table, error) {
	spool, err := os.CreateTemp("", "qlab-export-*")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	_ = os.Remove(spool.Name()) // where an open file can be removed, not even a kill leaves it behind
	t := &table{spool: spool}
	if err := t.fill(records); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *table) close() {
	_ = t.spool.Close()
	_ = os.Remove(t.spool.Name())
}

// fill spools each row as its length, then each cell's column, length and value.
func (t *table) fill(records Records) error {
	out := s2.NewWriter(t.spool, s2.WriterConcurrency(1))
	l := newLayout()
	var cells []cell
	var row []byte
	for r, err := range records {
		if err == nil {
			cells, err = l.appendCells(cells[:0], r)
		}
		if err != nil {
			return err
		}
		row = append(row[:0], 0, 0, 0, 0)
		for _, c := range cells {
			row = binary.LittleEndian.AppendUint16(row, uint16(c.column))
			row = binary.LittleEndian.AppendUint32(row, uint32(len(c.value)))
			row = append(row, c.value...)
		}
		binary.LittleEndian.PutUint32(row, uint32(len(row)-4))
		if _, err := out.Write(row); err != nil {
			return err
		}
	}
	t.columns = l.finish()
	return out.Close()
}

// eachRow visits the rows, with a value for each of t.columns: nil where there
// is none. The values last only until visit returns.
func (t *table) eachRow(ctx context.Context, visit func(values [][]byte) error) error {
	if _, err := t.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	place := make([]int, len(t.columns))
	for i, c := range t.columns {
		place[c.id] = i
	}
	in := bufio.NewReader(s2.NewReader(t.spool))
	values := make([][]byte, len(t.columns))
	row := make([]byte, 4)
	for ctx.Err() == nil {
		if _, err := io.ReadFull(in, row[:4]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint32(row))
		row = slices.Grow(row[:0], size)[:size]
		if _, err := io.ReadFull(in, row); err != nil {
			return err
		}
		clear(values)
		for rest := row; len(rest) > 0; {
			end := 6 + binary.LittleEndian.Uint32(rest[2:])
			values[place[binary.LittleEndian.Uint16(rest)]], rest = rest[6:end], rest[end:]
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return ctx.Err()
}
