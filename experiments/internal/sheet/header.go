package sheet

import (
	"slices"
	"strings"
)

// name gives the columns their headings, and lists the other headings as labels.
func (t *Table) name(header row) {
	for i, c := range t.Columns {
		t.Columns[i].Heading = header.cell(c)
	}
	numeric := t.Columns
	for i, heading := range header.cells {
		if len(numeric) > 0 && numeric[0].Position == i+1 {
			numeric = numeric[1:]
		} else if heading != "" {
			t.Labels = append(t.Labels, Column{heading, i + 1})
		}
	}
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
		unit = strings.Trim(unit, "()[] ")
		if unit != "" {
			header.cells[i] = strings.TrimSpace(header.cells[i] + " (" + unit + ")")
		}
	}
	return header
}
