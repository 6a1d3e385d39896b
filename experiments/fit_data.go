package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qlab/qlab/experiments/internal/sheet"
)

const (
	fewestPoints = 6
	mostPoints   = 100_000
)

// Data is a measurement made elsewhere, such as on real hardware.
type Data struct {
	// CSV is the text of a file, with a row for each point.
	CSV string `json:"-"`
	// Columns and ErrorColumn pick columns by heading, or by position from 1.
	// Without them, headings and order decide.
	Columns     []string `json:"columns,omitempty"`
	ErrorColumn string   `json:"error_column,omitempty"`
	// XUnit is that of the swept column, where the file does not state it.
	XUnit string `json:"x_unit,omitempty"`
	// Decimal is "." or ",", for a file that leaves it in doubt.
	Decimal string `json:"decimal,omitempty"`
}

// ValidateForData is [Schema.Validate] for the settings under which data was
// measured elsewhere. None has a default but the qubit, and the ranges of the
// simulated instruments do not apply.
func (s Schema) ValidateForData(given map[string]any) Validation {
	v := s.unbounded().Validate(given)
	e, err := find(s.Name)
	if err != nil {
		return v
	}
	for _, name := range e.needed {
		if v.Params[name] == nil {
			v.refuse(name, "%s cannot be fitted without the parameter %s", s.Name, name)
		}
	}
	if first, ok := qubitIndex(v.Target); ok && e.onPair {
		if partner, ok := qubitIndex(v.Params["partner"]); ok {
			v.Target = qubitName(min(first, partner)) + "-" + qubitName(max(first, partner))
		} else {
			v.Target = pairName(first)
		}
	}
	return v
}

// unbounded has ranges that refuse only a wrong sign or a wrong unit.
func (s Schema) unbounded() Schema {
	s.Parameters = slices.Clone(s.Parameters)
	for i, p := range s.Parameters {
		if p.Range != nil {
			p.Default, p.Range = nil, []float64{min(1000*p.Range[0], 0), 1000 * max(p.Range[1], 1)}
		}
		if p.Unit == "GHz" {
			p.Range[1] = 100
		}
		s.Parameters[i] = p
	}
	return s
}

// Fit analyses data measured elsewhere, exactly as [Setup.Run] does its own. The
// warnings say what it assumed in reading the data.
func Fit(name string, data Data, given map[string]any) (*Outcome, []Problem, error) {
	e, err := find(name)
	if err != nil {
		return nil, nil, err
	}
	v := e.schema().ValidateForData(given)
	if err := v.err(); err != nil {
		return nil, nil, err
	}
	r := reading{experiment: e, data: data}
	t, err := r.table()
	if err != nil {
		return nil, nil, err
	}
	measured := t.columns[len(t.columns)-1]
	if t.errors == nil && floats.Min(measured) >= 0 && floats.Max(measured) <= 1 && slices.Contains(e.columns, populationColumn) {
		t.shots = params(v.Params).count("num_averages")
	}
	return e.outcome(t, v.Params, known{}), r.warnings, nil
}

// A reading turns a user's file into an experiment's table.
type reading struct {
	*experiment
	data     Data
	file     *sheet.Table
	warnings []Problem
}

func (r *reading) note(format string, args ...any) {
	r.warnings = append(r.warnings, Problem{"csv", fmt.Sprintf(format, args...)})
}

func (r *reading) table() (t table, err error) {
	if !slices.Contains([]string{"", ".", ","}, r.data.Decimal) {
		return t, fmt.Errorf(`decimal must be "." or ",", not %s`, quote(r.data.Decimal))
	}
	if r.file, err = sheet.Read(r.data.CSV, sheet.Options{Decimal: r.data.Decimal, IsUnit: isUnit, IsHeading: r.isHeading}); err != nil {
		return t, err
	}
	for _, note := range r.file.Notes {
		r.note("%s", note)
	}
	chosen, err := r.choose(r.file, r.data)
	if err != nil {
		return t, err
	}
	columns, err := r.readColumns(chosen)
	if err != nil {
		return t, err
	}
	t = table{columns: r.arrange(columns), imported: true}
	last := func() []float64 {
		values := t.columns[len(t.columns)-1]
		t.columns = t.columns[:len(t.columns)-1]
		return values
	}
	if chosen.errors.Position > 0 {
		t.errors = last()
	}
	if err := r.checkShape(t); err != nil {
		return t, err
	}
	if chosen.quadrature.Position > 0 {
		t.columns[1] = r.fromIQ(t.columns[1], last())
		r.note("%v and %v were combined as I and Q", chosen.columns[1], chosen.quadrature)
	}
	if err := r.checkErrors(t.errors); err != nil {
		return t, err
	}
	if r.columns[1] == magnitudeColumn && chosen.quadrature.Position == 0 {
		r.undoDecibels(t, chosen.columns[1])
	}
	return t, nil
}

// readColumns returns the experiment's columns, then Q and the errors if there are any.
func (r *reading) readColumns(chosen selection) (columns [][]float64, err error) {
	wanted := slices.Concat(r.columns, []column{{}, {}})
	for i, c := range slices.Concat(chosen.columns, []sheet.Column{chosen.quadrature, chosen.errors}) {
		if c.Position == 0 {
			continue
		}
		if c == chosen.errors && unitIn(c.Heading) == "" { // errors share the unit of what was measured
			c.Heading += " " + unitIn(chosen.columns[1].Heading)
		}
		values, err := r.convert(c, wanted[i])
		if err != nil {
			return nil, err
		}
		columns = append(columns, values)
	}
	return columns, nil
}

// arrange drops the rows that lack a value, and sorts the rest as fits expect.
func (r *reading) arrange(columns [][]float64) [][]float64 {
	var rows, dropped []int
	for row := range columns[0] {
		if slices.ContainsFunc(columns, func(values []float64) bool { return math.IsNaN(values[row]) }) {
			dropped = append(dropped, row)
		} else {
			rows = append(rows, row)
		}
	}
	if len(dropped) > 0 {
		r.note("rows that lack a value were left out: %d, the first on line %d", len(dropped), r.file.Line(dropped[0]))
	}
	for _, key := range columns[:r.sweptColumns()] {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(key[a], key[b]) })
	}
	arranged := make([][]float64, len(columns))
	for i, values := range columns {
		for _, row := range rows {
			arranged[i] = append(arranged[i], values[row])
		}
	}
	return arranged
}

func (e *experiment) sweptColumns() int {
	return map[string]int{"clouds": 0, "curve": 1, "map": 2}[e.plot.Kind]
}

func (r *reading) checkShape(t table) error {
	n := len(t.columns[0])
	if n > mostPoints {
		return fmt.Errorf("%d points exceeds the limit of %d; average them first", n, mostPoints)
	}
	for i, values := range t.columns[:max(r.sweptColumns(), 1)] {
		if different := len(distinct(values)); different < fewestPoints {
			return fmt.Errorf("too few points: a fit needs %d different %s, and the data has %d", fewestPoints, r.columns[i].name, different)
		}
	}
	if r.sweptColumns() == 2 {
		cells := map[[2]float64]bool{}
		for i, x := range t.columns[0] {
			cells[[2]float64{x, t.columns[1][i]}] = true
		}
		if want := len(distinct(t.columns[0])) * len(distinct(t.columns[1])); n != want || len(cells) != want {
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
