// Package sheet finds the table of numbers in a text file as labs save it: any
// usual separator, decimal points or commas, and titles, comments, empty rows
// and footers around it. Where the file could mean two things, it says so.
// Touchstone and NumPy files are turned into such a text first.
package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Options tell the reader what it cannot know by itself.
type Options struct {
	// Decimal is "." or ",", or empty to work it out.
	Decimal string
	// Dataset picks the S-parameter of a Touchstone file.
	Dataset string
	// MaxRows bounds the rows of numbers. A file far beyond it is refused unread.
	MaxRows int
	// IsUnit recognises a unit, whether after a number or in a row of its own.
	IsUnit func(text string) bool
	// IsHeading recognises the name of a column. It tells a header from a title
	// where their shapes do not.
	IsHeading func(text string) bool
}

// A Table is the numeric columns of a file.
type Table struct {
	Columns []Column
	// Labels are the columns of text that have a heading.
	Labels []Column
	// Notes say what was left out, where that might matter.
	Notes []string

	rows    []row
	options Options
	// allMarks are the decimal marks of the whole table, which each column may ask for.
	allMarks func() string
}

// A Column is read by [Table.Numbers].
type Column struct {
	// Heading is empty if there is none.
	Heading string
	// Position counts from 1, columns of text included.
	Position int
}

// String names the column in a message.
func (c Column) String() string {
	if c.Heading == "" {
		return fmt.Sprintf("column %d", c.Position)
	}
	return fmt.Sprintf("column %d (%.40q)", c.Position, c.Heading)
}

// Read finds the table in a file's text.
func Read(text string, options Options) (*Table, error) {
	t := &Table{options: options}
	t.allMarks = sync.OnceValue(func() string { return t.marks(t.Columns...) })
	text, err := t.plainText(text)
	if err != nil {
		return nil, err
	}
	rows, separator, err := t.split(text)
	if err != nil {
		return nil, err
	}
	t.findColumns(rows)
	if len(t.Columns) < 2 {
		return nil, errors.New("found no two columns of numbers; " +
			"give a row for each point, with its cells separated by commas, semicolons, tabs or spaces")
	}
	first, last := t.findBody(rows)
	header := t.findHeader(rows[:first], separator)
	for first > 0 && header.line > 0 && rows[first-1].line > header.line && !rows[first-1].comment && t.hasNumber(rows[first-1]) {
		first-- // a first row with a typing error
	}
	t.name(header)
	above := map[string]bool{}
	for _, r := range rows[:first] {
		above[r.text] = true
	}
	for _, r := range rows[first : last+1] {
		switch {
		case r.comment:
		case above[r.text] && !t.isNumber(r.cell(t.Columns[0])): // the header again, as when files are joined
		case separator == ',' && len(header.cells) > 0 && t.overflows(r, header):
			return nil, fmt.Errorf("line %d has %d cells, but the header on line %d has %d; "+
				"if commas are both decimal marks and separators, save the file with semicolons",
				r.line, len(r.cells), header.line, len(header.cells))
		default:
			t.rows = append(t.rows, r)
		}
	}
	if len(t.rows) <= 3 && len(t.Columns) >= 6 {
		return nil, fmt.Errorf("the data runs across %d columns; transpose it, so that it has a row for each point", len(t.Columns))
	}
	if separator == ',' && len(header.cells) == 0 && options.Decimal != "." && t.looksCutAtDecimals() {
		return nil, fmt.Errorf("line %d is ambiguous: its commas may be decimal marks as well as separators; "+
			"save the file with semicolons, or if these are whole numbers, set decimal to a point", t.rows[0].line)
	}
	i := slices.IndexFunc(rows[last+1:], func(r row) bool { return !r.comment })
	if i >= 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("the text from line %d on, below the data, was left out", rows[last+1+i].line))
	}
	return t, nil
}

// Line is where in the file a row of the table stands.
func (t *Table) Line(row int) int { return t.rows[row].line }

// Text reads a column of labels.
func (t *Table) Text(c Column) []string {
	cells := make([]string, len(t.rows))
	for i, r := range t.rows {
		cells[i] = r.cell(c)
	}
	return cells
}

// findColumns takes the positions at which numbers outnumber words, in the rows
// that hold two numbers or more.
func (t *Table) findColumns(rows []row) {
	var numbers, words []int
	total := 0
	for _, r := range rows {
		if n, _ := t.tally(r); r.comment || n < 2 {
			continue
		}
		total++
		for i, cell := range r.cells {
			if i == len(numbers) {
				numbers, words = append(numbers, 0), append(words, 0)
			}
			if t.isNumber(cell) {
				numbers[i]++
			} else if !isMissing(cell) {
				words[i]++
			}
		}
	}
	for i, n := range numbers {
		if n > words[i] && 4*n > total {
			t.Columns = append(t.Columns, Column{Position: i + 1})
		}
	}
}

// findBody returns the first and the last row of the data. A row that starts
// like a number belongs to it even if the rest is not, so that a typing error is reported
// and not dropped.
func (t *Table) findBody(rows []row) (first, last int) {
	isData := func(r row) bool {
		numeric := func(c Column) bool { return t.isNumber(r.cell(c)) }
		return startsLikeNumber(r.cell(t.Columns[0])) && slices.ContainsFunc(t.Columns[1:], numeric) ||
			numeric(t.Columns[0]) && len(r.cells) >= t.Columns[1].Position
	}
	first, last = -1, -1
	run := 0
	for i, r := range rows {
		switch {
		case r.comment:
		case isData(r):
			run++
			if run == 1 {
				first = i
			}
			last = i
		case run < 3 && !t.hasNumber(r):
			run = 0 // those were settings above the header
		}
	}
	if first < 0 {
		return 0, len(rows) - 1
	}
	return first, last
}

func (t *Table) hasNumber(r row) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return t.isNumber(r.cell(c)) })
}

// overflows reports whether a row has a number beyond the header's last cell.
func (t *Table) overflows(r, header row) bool {
	return len(r.cells) > len(header.cells) && slices.ContainsFunc(r.cells[len(header.cells):], t.isNumber)
}

var (
	wholeNumbers = regexp.MustCompile(`^[-+]?\d+(,[-+]?\d+){2,},*$`)
	// halfNumber is what a comma leaves of 0,25 or of 3,05.
	halfNumber = regexp.MustCompile(`,-?0,\d|,0\d`)
)

// looksCutAtDecimals reports whether every row is three or more whole numbers,
// and some of them read like the halves of a decimal.
func (t *Table) looksCutAtDecimals() bool {
	halves := 0
	for _, r := range t.rows {
		text := strings.Join(r.cells, ",")
		if !wholeNumbers.MatchString(text) {
			return false
		}
		if halfNumber.MatchString(text) {
			halves++
		}
	}
	return halves > 1
}
