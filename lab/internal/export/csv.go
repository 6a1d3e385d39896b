package export

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CSV writes a row for each record, with a column for each parameter and result.
func CSV(ctx context.Context, w io.Writer, records Records) error {
	t, err := newTable(records)
	if err != nil {
		return err
	}
	defer t.close()
	out := newCSVWriter(w)
	for _, c := range t.columns {
		out.text([]byte(c.name))
	}
	if err := out.endRow(); err != nil {
		return err
	}
	err = t.eachRow(ctx, func(values [][]byte) error {
		for i, value := range values {
			if typ := t.columns[i].typ; len(value) > 0 && (typ == text || typ == textList) {
				out.text(value)
			} else {
				out.plain(value)
			}
		}
		return out.endRow()
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// csvWriter differs from encoding/csv in knowing text from numbers, which
// decides what is quoted and what is guarded.
type csvWriter struct {
	*bufio.Writer
	row []byte // each cell with a comma after it
}

func newCSVWriter(w io.Writer) *csvWriter {
	return &csvWriter{Writer: bufio.NewWriterSize(w, bufferSize)}
}

// plain adds a cell that needs no quotes, such as a number.
func (w *csvWriter) plain(value []byte) { w.row = append(append(w.row, value...), ',') }

// text adds a cell that is to stay text. One that begins with a digit is quoted,
// which tells readers that heed quotes to keep a bitstring's leading zeros.
func (w *csvWriter) text(value []byte) {
	formula := looksLikeFormula(value)
	if len(value) == 0 || !formula && !unicode.IsDigit(rune(value[0])) && !bytes.ContainsAny(value, ",;\"\t\r\n") {
		w.plain(value)
		return
	}
	w.row = append(w.row, '"')
	if formula {
		w.row = append(w.row, '\'')
	}
	for {
		before, after, found := bytes.Cut(value, []byte{'"'})
		w.row = append(append(w.row, before...), '"')
		if !found {
			break
		}
		w.row, value = append(w.row, '"'), after
	}
	w.row = append(w.row, ',')
}

// looksLikeFormula reports whether a spreadsheet might evaluate the text. It
// looks past apostrophes so that the guard can be told from the user's own.
func looksLikeFormula(value []byte) bool {
	rest := bytes.TrimLeft(value, "' \n")
	first, _ := utf8.DecodeRune(rest)
	if first == '-' && len(rest) == len(value) && len(bytes.Trim(rest, "-.0123456789eE")) == 0 {
		_, err := strconv.ParseFloat(string(rest), 64)
		return err != nil // a negative number is no formula
	}
	return strings.ContainsRune("=+-@\t\r＝＋－＠", first)
}

func (w *csvWriter) endRow() error {
	w.row[len(w.row)-1] = '\n'
	_, err := w.Write(w.row)
	w.row = w.row[:0]
	return err
}
