package experiments

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments/internal/fit"
	"github.com/qlab/qlab/experiments/internal/sheet"
)

// Single shots with a row for each: the prepared state, I and Q.

var stateNames = map[string]int{
	"0": 0, "g": 0, "ground": 0, "false": 0, "1": 1, "e": 1, "excited": 1, "true": 1, "2": 2, "f": 2,
}

// stateColumn is the zero Column unless the file has shots in that form.
func (r *reading) stateColumn() sheet.Column {
	if r.plot.Kind != "clouds" || len(r.data.Columns) != 0 && len(r.data.Columns) != 3 {
		return sheet.Column{}
	}
	ch := chooser{r.file, slices.Concat(r.file.Columns, r.file.Labels)}
	if len(r.data.Columns) == 3 {
		c, _ := ch.named(r.data.Columns[0]) // if there is none, the usual choice reports it
		return c
	}
	c := ch.take(func(c sheet.Column) bool { return mentions(c.Heading, "prepared prep") })
	if c.Position == 0 {
		c = ch.take(func(c sheet.Column) bool { return mentions(c.Heading, "state label") })
	}
	return c
}

func (r *reading) shotsByState(state sheet.Column) (t table, err error) {
	is, qs, err := r.readIQ(state)
	if err != nil {
		return t, err
	}
	t = table{columns: make([][]float64, 4), imported: true}
	labels, higher := r.file.Text(state), 0
	for _, row := range r.completeRows([][]float64{is, qs}) {
		prepared, ok := stateNames[stateLabel(labels[row])]
		switch {
		case !ok:
			return t, fmt.Errorf("line %d, %v: %s is not a prepared state; use 0 and 1, or g and e", r.file.Line(row), state, quote(labels[row]))
		case prepared > 1:
			higher++
		default:
			t.columns[2*prepared] = append(t.columns[2*prepared], is[row])
			t.columns[2*prepared+1] = append(t.columns[2*prepared+1], qs[row])
		}
	}
	if higher > 0 {
		r.note("the shots prepared in 2 were left out: %d", higher)
	}
	for prepared := range 2 {
		n := len(t.columns[2*prepared])
		if n < fit.MinPoints {
			return t, fmt.Errorf("too few shots: a fit needs %d prepared in %d, and the data has %d", fit.MinPoints, prepared, n)
		}
	}
	return t, nil
}

// stateLabel strips a ket, and the zero decimals of a number stored as a float.
func stateLabel(cell string) string {
	label := strings.ToLower(strings.Trim(cell, "|>⟩ "))
	if x, ok := asNumber(strings.ReplaceAll(label, ",", ".")); ok {
		return plain(x)
	}
	return label
}

func (r *reading) readIQ(state sheet.Column) (is, qs []float64, err error) {
	ch := chooser{r.file, slices.DeleteFunc(slices.Clone(r.file.Columns), func(c sheet.Column) bool { return c == state })}
	var parts [2][]float64
	for n, words := range []string{inPhaseWords, quadratureWords} {
		var c sheet.Column
		if len(r.data.Columns) == 3 {
			c, err = ch.named(r.data.Columns[n+1])
		} else if c = ch.take(func(c sheet.Column) bool { return mentions(c.Heading, words) }); c.Position == 0 {
			err = fmt.Errorf("it is not clear which of %s are I and Q; name the state, I and Q in columns", listColumns(r.file.Columns))
		}
		if err == nil {
			parts[n], err = r.convert(c, column{})
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return parts[0], parts[1], nil
}
