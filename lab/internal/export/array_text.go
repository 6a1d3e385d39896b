package export

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/qlab/qlab/lab/internal/array"
)

// A cursor reads an array's values in order. The first error is kept for the
// caller to check, and values after it are meaningless.
type cursor struct {
	array.Info
	in    *bufio.Reader
	value []byte
	err   error
}

func newCursor(a array.Array) *cursor {
	a = a.Unpacked()
	return &cursor{Info: a.Info, in: bufio.NewReader(a.Data), value: make([]byte, a.Width)}
}

func (c *cursor) next() {
	if c.err == nil {
		if _, err := io.ReadFull(c.in, c.value); err != nil {
			c.err = fmt.Errorf("reading the array %s: %w", c.Name, err)
		}
	}
}

func (c *cursor) text() []byte { return bytes.TrimRight(c.value, "\x00") }

// appendNumber writes the current value, or one part of a complex one, with
// every digit needed to read it back exactly. JSON has no words for numbers
// that are not finite.
func (c *cursor) appendNumber(b []byte, part int, forJSON bool) []byte {
	var x float64
	switch c.DType {
	case array.Int64:
		return strconv.AppendInt(b, int64(binary.LittleEndian.Uint64(c.value)), 10)
	case array.Complex64:
		x = float64(math.Float32frombits(binary.LittleEndian.Uint32(c.value[4*part:])))
	default:
		x = math.Float64frombits(binary.LittleEndian.Uint64(c.value[8*part:]))
	}
	switch {
	case forJSON && (math.IsNaN(x) || math.IsInf(x, 0)):
		return append(b, "null"...)
	case math.IsInf(x, 1):
		return append(b, "Inf"...) // "+Inf" would begin a formula
	}
	return strconv.AppendFloat(b, x, 'g', -1, 64)
}

// isComplex reports whether an array holds complex numbers.
func isComplex(info array.Info) bool {
	return info.DType == array.Complex128 || info.DType == array.Complex64
}

// JSON writes a record with its arrays as nested lists.
func JSON(w io.Writer, r *Record, arrays []array.Array) error {
	// A bufio.Writer keeps its first error for every later call.
	out := bufio.NewWriterSize(w, bufferSize)
	units := []byte(`,"units":{`)
	_, _ = out.Write(append(appendMembers(nil, r), `,"arrays":{`...))
	for i, a := range arrays {
		name := append(appendString([]byte(",")[:min(i, 1)], a.Name), ':')
		units = appendString(append(units, name...), a.Unit)
		_, _ = out.Write(name)
		if err := writeNested(out, newCursor(a), a.Shape); err != nil {
			return err
		}
	}
	_, _ = fmt.Fprintf(out, "}%s}}\n", units)
	return out.Flush()
}

func writeNested(out *bufio.Writer, c *cursor, shape []int) error {
	if len(shape) > 0 {
		_ = out.WriteByte('[')
		for i := range shape[0] {
			if i > 0 {
				_ = out.WriteByte(',')
			}
			if err := writeNested(out, c, shape[1:]); err != nil {
				return err
			}
		}
		return out.WriteByte(']')
	}
	c.next()
	if c.err != nil {
		return c.err
	}
	b := out.AvailableBuffer()
	switch {
	case c.DType == array.String:
		b = appendString(b, string(c.text()))
	case isComplex(c.Info):
		b = append(c.appendNumber(append(c.appendNumber(append(b, '['), 0, true), ','), 1, true), ']')
	default:
		b = c.appendNumber(b, 0, true)
	}
	_, err := out.Write(b)
	return err
}

// ArraysCSV writes arrays side by side, a row for each index of their first
// axis. An array with more axes takes a column for each value in a row, a
// complex one takes two, and a short one leaves its last cells empty.
func ArraysCSV(w io.Writer, arrays []array.Array, labels ColumnLabels) error {
	out := newCSVWriter(w)
	cursors, rows, names := openTable(arrays, labels)
	for _, name := range names {
		out.text([]byte(name))
	}
	if len(out.row) == 0 {
		return nil
	}
	for row := range rows {
		if err := out.endRow(); err != nil {
			return err
		}
		for _, c := range cursors {
			out.addRowOf(c, row < height(c.Info))
			if c.err != nil {
				return c.err
			}
		}
	}
	if err := out.endRow(); err != nil {
		return err
	}
	return out.Flush()
}

// ColumnLabels has, by an array's name, the names of its columns. Others are numbered.
type ColumnLabels map[string][]string

// openTable returns a cursor for each array, the number of rows, and the columns'
// names, which all differ.
func openTable(arrays []array.Array, labels ColumnLabels) (cursors []*cursor, rows int, names []string) {
	taken := map[string]bool{}
	for _, a := range arrays {
		cursors, rows = append(cursors, newCursor(a)), max(rows, height(a.Info))
		for _, name := range columnNames(a.Info, labels[a.Name]) {
			for taken[name] {
				name += "_"
			}
			names, taken[name] = append(names, name), true
		}
	}
	return cursors, rows, names
}

func height(info array.Info) int {
	if len(info.Shape) == 0 {
		return 1
	}
	return info.Shape[0]
}

func breadth(info array.Info) int {
	return array.Info{Shape: info.Shape[min(1, len(info.Shape)):]}.Len()
}

// parts are the endings of the names of the columns that one value takes.
func parts(info array.Info) []string {
	if isComplex(info) {
		return []string{".re", ".im"}
	}
	return []string{""}
}

func columnNames(info array.Info, labels []string) []string {
	var names []string
	for i := range breadth(info) {
		name := info.Name
		if i < len(labels) {
			name = labels[i]
		} else if len(info.Shape) > 1 {
			name += "." + strconv.Itoa(i)
		}
		for _, part := range parts(info) {
			names = append(names, name+part)
		}
	}
	return names
}

func (w *csvWriter) addRowOf(c *cursor, present bool) {
	for range breadth(c.Info) {
		if present {
			c.next()
		}
		for part := range parts(c.Info) {
			switch {
			case !present:
				w.plain(nil)
			case c.DType == array.String:
				w.text(c.text())
			default:
				w.row = append(c.appendNumber(w.row, part, false), ',')
			}
		}
	}
}
