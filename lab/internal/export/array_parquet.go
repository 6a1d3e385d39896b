package export

import (
	"io"
	"slices"

	"github.com/qlab/qlab/lab/internal/array"
)

// ArraysParquet writes the same table as [ArraysCSV], with typed columns.
func ArraysParquet(w io.Writer, arrays []array.Array, labels ColumnLabels) error {
	cursors, rows, names := openTable(arrays, labels)
	var columns []*column
	for _, c := range cursors {
		typ := float
		switch c.DType {
		case array.String:
			typ = text
		case array.Int64:
			typ = integer
		}
		for range breadth(c.Info) * len(parts(c.Info)) {
			columns = append(columns, &column{name: names[len(columns)], typ: typ})
		}
	}
	out := newParquetWriter(w, columns)
	values := make([][]byte, 0, len(columns))
	for row := range rows {
		values = values[:0]
		for _, c := range cursors {
			values = c.appendRow(values, row < height(c.Info))
			if c.err != nil {
				return c.err
			}
		}
		if err := out.add(values); err != nil {
			return err
		}
	}
	return out.finish()
}

// appendRow appends the text of each value in the next row, or nil for each.
func (c *cursor) appendRow(values [][]byte, present bool) [][]byte {
	for range breadth(c.Info) {
		if present {
			c.next()
		}
		for part := range parts(c.Info) {
			switch {
			case !present:
				values = append(values, nil)
			case c.DType == array.String:
				values = append(values, slices.Clone(c.text()))
			default:
				values = append(values, c.appendNumber(nil, part, false))
			}
		}
	}
	return values
}
