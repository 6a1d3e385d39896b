// Package sheet finds the table of numbers in a text file as labs save it: any
// usual separator, decimal points or commas, and titles, comments, empty rows
// and footers around it. Where the file could mean two things, it says so.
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
	// IsUnit recognises a unit, whether after a number or in a row of its own.
	IsUnit func(text string) bool
	// IsHeading recognises the name of a column. It tells a header from a title
	// where their shapes do not.
	IsHeading func(text string) bool
}

// A Table is the numeric columns of a file.
type Table struct {
	Columns []Column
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
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("the data is not plain text; save it as CSV, in UTF-8")
	}
	t := &Table{options: options}
	t.allMarks = sync.OnceValue(func() string { return t.marks(t.Columns...) })
	rows, separator := t.split(text)
	t.findColumns(rows)
	if len(t.Columns) < 2 {
		return nil, errors.New("found no two columns of numbers; " +
			"give a row for each point, with its cells parted by commas, semicolons, tabs or spaces")
	}
	first, last := t.findBody(rows)
	header := t.findHeader(rows[:first], separator)
	for first > 0 && header.line > 0 && rows[first-1].line > header.line && !rows[first-1].comment && t.hasNumber(rows[first-1]) {
		first-- // a spoilt first row
	}
	for i, c := range t.Columns {
		t.Columns[i].Heading = header.cell(c)
	}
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
	if i := slices.IndexFunc(rows[last+1:], func(r row) bool { return !r.comment }); i >= 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("the text from line %d on, below the data, was left out", rows[last+1+i].line))
	}
	return t, nil
}

// Line is where in the file a row of the table stands.
func (t *Table) Line(row int) int { return t.rows[row].line }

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
// like a number belongs to it even if spoilt, so that a typing error is reported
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

// findHeader looks through the rows above the data, nearest first. Comments
// count, since many programs write the header as one.
func (t *Table) findHeader(above []row, separator rune) row {
	var header, units row
	for _, r := range slices.Backward(above) {
		r = t.realign(r, separator)
		switch {
		case len(units.cells) == 0 && t.holdsOnlyUnits(r):
			units = r
			continue
		case !t.namesColumns(r):
		case slices.ContainsFunc(r.cells, t.options.IsHeading):
			return withUnits(r, units)
		case len(header.cells) == 0 && !r.comment:
			header = r
		}
	}
	return withUnits(header, units)
}

// namesColumns reports whether a row has words, and no numbers, over two columns.
func (t *Table) namesColumns(r row) bool {
	named := 0
	for _, c := range t.Columns {
		if t.isNumber(r.cell(c)) {
			return false
		} else if r.cell(c) != "" {
			named++
		}
	}
	return named >= 2
}

func (t *Table) holdsOnlyUnits(r row) bool {
	found := false
	for _, c := range t.Columns {
		cell := strings.Trim(r.cell(c), "()[] ")
		if t.options.IsUnit(cell) {
			found = true
		} else if t.options.IsHeading(cell) {
			return false
		}
	}
	return found
}

func withUnits(header, units row) row {
	header.cells = slices.Clone(header.cells)
	for i, unit := range units.cells {
		if i == len(header.cells) {
			header.cells = append(header.cells, "")
		}
		if unit = strings.Trim(unit, "()[] "); unit != "" {
			header.cells[i] = strings.TrimSpace(header.cells[i] + " (" + unit + ")")
		}
	}
	return header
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
