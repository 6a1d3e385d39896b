package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/fit"
	"github.com/qlab/qlab/experiments/internal/sheet"
)

// MaxPoints bounds the points of a sweep that [Fit] takes, and the shots of each state.
const MaxPoints = 100_000

// A reading turns a user's file into an experiment's table.
type reading struct {
	*experiment
	data     Data
	file     *sheet.Table
	warnings []Problem
	// fileOrder lists the rows of the sorted table as the file had them.
	fileOrder []int
	// phaseDrifts says that a qubit's signal leaves its line in the IQ plane as the sweep goes on.
	phaseDrifts bool
}

func (r *reading) note(format string, args ...any) {
	r.warnings = append(r.warnings, Problem{"csv", fmt.Sprintf(format, args...)})
}

// tables returns the ways to read the file, of which there are two where a qubit's signal
// comes with a phase: its magnitude, and its projection.
func (r *reading) tables() ([]table, error) {
	if err := r.open(); err != nil {
		return nil, err
	}
	if state := r.stateColumn(); state.Position > 0 {
		t, err := r.shotsByState(state)
		return []table{t}, err
	}
	chosen, err := r.choose(r.file, r.data)
	if err != nil {
		return nil, err
	}
	t, err := r.readColumns(chosen)
	if err != nil {
		return nil, err
	}
	t = r.arrange(t)
	if err := cmp.Or(r.checkShape(t), r.checkErrors(t.errors)); err != nil {
		return nil, err
	}
	return r.combine(t, chosen), nil
}

func (r *reading) open() (err error) {
	if !slices.Contains([]string{"", ".", ","}, r.data.Decimal) {
		return fmt.Errorf(`decimal must be "." or ",", not %s`, quote(r.data.Decimal))
	}
	options := sheet.Options{Decimal: r.data.Decimal, Dataset: r.data.Dataset, MaxRows: MaxPoints, IsUnit: isUnit, IsHeading: r.isHeading}
	if r.plot.Kind == "clouds" {
		options.MaxRows *= 2
	}
	r.file, err = sheet.Read(r.data.CSV, options)
	if err != nil {
		return err
	}
	for _, note := range r.file.Notes {
		r.note("%s", note)
	}
	return nil
}

// readColumns leaves Q or the phase, whichever the file has, in the table's phases.
func (r *reading) readColumns(chosen selection) (t table, err error) {
	t.imported, t.sweepsTime = true, r.sweepsTime(chosen.columns[0])
	wanted := slices.Clone(r.columns)
	if t.sweepsTime {
		wanted[0] = durationColumn
	}
	read := func(c sheet.Column, as column) (values []float64) {
		if c.Position > 0 && err == nil {
			values, err = r.convert(c, as)
		}
		return values
	}
	for i, c := range chosen.columns {
		if c.Position > 0 {
			t.columns = append(t.columns, read(c, wanted[i]))
		}
	}
	if unitIn(chosen.errors.Heading) == "" { // errors share the unit of what was measured
		chosen.errors.Heading += " " + unitIn(chosen.columns[1].Heading)
	}
	t.errors, t.phases = read(chosen.errors, column{}), read(cmp.Or(chosen.quadrature, chosen.phase), column{})
	return t, err
}

// sweepsTime reports whether the swept column of a Rabi holds durations.
func (r *reading) sweepsTime(swept sheet.Column) bool {
	if r.columns[0] != amplitudeColumn || r.plot.Kind != "curve" {
		return false
	}
	stated := cmp.Or(r.data.XUnit, unitIn(swept.Heading))
	if numbers, err := r.file.Numbers(swept); err == nil && len(numbers) > 0 {
		stated = cmp.Or(stated, numbers[0].Unit)
	}
	u, _ := findUnit(stated)
	return u.dimension == "time" || mentions(swept.Heading, durationColumn.words) && !mentions(swept.Heading, amplitudeColumn.words)
}

// arrange drops the rows that lack a value, and sorts the rest as fits expect.
func (r *reading) arrange(t table) table {
	rows := r.completeRows(slices.Concat(t.columns, [][]float64{t.errors, t.phases}))
	inFile := slices.Clone(rows)
	for _, key := range t.columns[:r.sweptColumns()] {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(key[a], key[b]) })
	}
	sortedAt := make([]int, len(t.columns[0]))
	for i, row := range rows {
		sortedAt[row] = i
	}
	for _, row := range inFile {
		r.fileOrder = append(r.fileOrder, sortedAt[row])
	}
	return t.pick(rows)
}

// completeRows lists the rows with a value in every column that is not nil.
func (r *reading) completeRows(columns [][]float64) (rows []int) {
	var dropped []int
	for row := range columns[0] {
		if slices.ContainsFunc(columns, func(values []float64) bool { return values != nil && math.IsNaN(values[row]) }) {
			dropped = append(dropped, row)
		} else {
			rows = append(rows, row)
		}
	}
	if len(dropped) > 0 {
		r.note("rows that lack a value were left out: %d, the first on line %d", len(dropped), r.file.Line(dropped[0]))
	}
	return rows
}

func (e *experiment) sweptColumns() int {
	return map[string]int{"clouds": 0, "curve": 1, "map": 2}[e.plot.Kind]
}

func (r *reading) checkShape(t table) error {
	n := len(t.columns[0])
	if n > MaxPoints {
		return fmt.Errorf("%d points exceeds the limit of %d; average them first", n, MaxPoints)
	}
	for i, values := range t.columns[:max(r.sweptColumns(), 1)] {
		different := len(distinct(values))
		if different < fit.MinPoints {
			return fmt.Errorf("too few points: a fit needs %d different %s, and the data has %d", fit.MinPoints, r.columns[i].name, different)
		}
	}
	if r.sweptColumns() == 2 {
		cells := map[[2]float64]bool{}
		for i, x := range t.columns[0] {
			cells[[2]float64{x, t.columns[1][i]}] = true
		}
		want := len(distinct(t.columns[0])) * len(distinct(t.columns[1]))
		if n != want || len(cells) != want {
			return fmt.Errorf("a map needs one row for each of the %d pairs of %s and %s, and the data has %d rows for %d of them",
				want, r.columns[0].name, r.columns[1].name, n, len(cells))
		}
	}
	return nil
}

// checkErrors also raises the errors of zero, which would have infinite weight.
func (r *reading) checkErrors(sigma []float64) error {
	if sigma == nil {
		return nil
	}
	levels := distinct(sigma)
	if levels[0] < 0 || levels[len(levels)-1] == 0 {
		return errors.New("standard errors must be positive; leave them out to have the noise judged from the residuals")
	}
	if levels[0] == 0 {
		r.note("standard errors of 0 were raised to the next smallest, %g", levels[1])
		for i := range sigma {
			sigma[i] = max(sigma[i], levels[1])
		}
	}
	return nil
}
