package sheet

import (
	"errors"
	"fmt"
	"strings"
)

// These bound the memory of a table, which is many times its text.
const (
	maxCells      = 2_500_000
	maxLineLength = 1 << 20
	// maxOtherLines leaves room for comments, and for an empty line after each row.
	maxOtherLines = 3
)

var errTooManyCells = fmt.Errorf("the data exceeds the limit of %d values; keep only the columns to fit", maxCells)

func tooManyRows(rows, limit int) error {
	return fmt.Errorf("%d rows exceeds the limit of %d; average them first", rows, limit)
}

// checkSize refuses a text that is far too large, without allocating.
func checkSize(text string, maxRows int) error {
	lines, rows := 0, 0
	for text != "" {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			end = len(text)
		}
		if end > maxLineLength {
			return fmt.Errorf("line %d exceeds the limit of %d bytes; give a row for each point", lines+1, maxLineLength)
		}
		if startsLikeNumber(strings.TrimLeft(text[:end], " \t\"")) {
			rows++
		}
		lines++
		text = strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
	}
	switch {
	case rows > maxRows+maxRows/10: // some may be settings, or lack a value
		return tooManyRows(rows, maxRows)
	case lines > (1+maxOtherLines)*maxRows:
		return tooManyRows(lines, maxRows)
	}
	return nil
}

// plainText checks a text, and rewrites a Touchstone file as a table.
func (t *Table) plainText(text string) (string, error) {
	if err := foreignFormat(text); err != nil {
		return "", err
	}
	if strings.ContainsRune(text, 0) {
		return "", errors.New("the data is not plain text; save it as CSV, in UTF-8, or pass it as a file")
	}
	if err := checkSize(text, t.options.MaxRows); err != nil {
		return "", err
	}
	if optionLine.MatchString(text[:min(len(text), maxLineLength)]) {
		return t.fromTouchstone(lineBreaks.Replace(text))
	}
	return text, nil
}
