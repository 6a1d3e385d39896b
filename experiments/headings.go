package experiments

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/qlab/qlab/experiments/internal/sheet"
)

// Which column of a user's file is which.

const (
	errorWords = "err error errors yerr dy sigma σ std stderr stdev stddev sd sem uncertainty unc ±"
	// sideWords head columns that are neither swept nor measured.
	sideWords = "fit model residual residuals shots averages temperature temp timestamp date"

	inPhaseWords, quadratureWords, phaseWords = "i re real", "q im imag imaginary", "phase arg angle ang deg rad"
)

// words cuts a heading into its words, in lower case.
func words(heading string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range strings.NewReplacer("Hz", "hz", "dB", "db").Replace(heading) {
		if unicode.IsUpper(c) && unicode.IsLower(previous) || c == '%' || previous == '±' {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(c)
		previous = c
	}
	return strings.FieldsFunc(strings.ToLower(spaced.String()), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("%°±\ufffd", c)
	})
}

func mentions(heading, anyOf string) bool {
	return slices.ContainsFunc(words(heading), func(word string) bool {
		return slices.Contains(strings.Fields(anyOf), word) || slices.Contains(strings.Fields(anyOf), strings.TrimSuffix(word, "s"))
	})
}

func (c column) isNamed(heading string) bool {
	return strings.HasPrefix(strings.Join(words(heading), "_")+"_", c.name+"_")
}

// isHeading recognises the name of any column that the experiment reads.
func (e *experiment) isHeading(text string) bool {
	named := func(c column) bool { return c.isNamed(text) || mentions(text, c.words+" x state") }
	return len(words(text)) <= 6 && slices.ContainsFunc(e.columns, named)
}

// A selection is the file's column for each of the experiment's. A zero Column
// is one that the file lacks.
type selection struct {
	columns []sheet.Column
	errors  sheet.Column
	// quadrature is Q, when the measured column is I, and phase goes with a magnitude.
	quadrature, phase sheet.Column
}

// A chooser hands out the columns of a file, each once.
type chooser struct {
	file *sheet.Table
	free []sheet.Column
}

// take hands out the column that matches, if only one does.
func (ch *chooser) take(matches func(sheet.Column) bool) sheet.Column {
	i := slices.IndexFunc(ch.free, matches)
	if i < 0 || slices.ContainsFunc(ch.free[i+1:], matches) {
		return sheet.Column{}
	}
	c := ch.free[i]
	ch.free = slices.Delete(ch.free, i, i+1)
	return c
}

// named hands out the column that a user gave by its heading or its position.
func (ch *chooser) named(name string) (sheet.Column, error) {
	name = strings.TrimSpace(name)
	for _, matches := range []func(sheet.Column) bool{
		func(c sheet.Column) bool { return strings.EqualFold(c.Heading, name) },
		func(c sheet.Column) bool { return strconv.Itoa(c.Position) == name },
		func(c sheet.Column) bool { return column{name: strings.Join(words(name), "_")}.isNamed(c.Heading) },
	} {
		if c := ch.take(matches); c.Position > 0 {
			return c, nil
		}
	}
	return sheet.Column{}, fmt.Errorf("%s does not name one column of numbers; there are %s", quote(name), listColumns(ch.file.Columns))
}

func listColumns(columns []sheet.Column) string {
	var names []string
	for _, c := range columns[:min(len(columns), 12)] {
		names = append(names, c.String())
	}
	return strings.Join(names, ", ")
}

// steps reports whether a column goes up by that much from each row to the next.
func (ch *chooser) steps(c sheet.Column, by float64) bool {
	numbers, err := ch.file.Numbers(c)
	for i := 1; err == nil && i < len(numbers); i++ {
		step := numbers[i].Value - numbers[i-1].Value
		if step != by && !math.IsNaN(step) {
			return false
		}
	}
	return err == nil
}

// choose finds the experiment's columns: as the user says, or else by their
// headings, or else by their order.
func (e *experiment) choose(file *sheet.Table, data Data) (s selection, err error) {
	ch := chooser{file, slices.Clone(file.Columns)}
	s.columns = make([]sheet.Column, len(e.columns))
	named := make([]sheet.Column, len(data.Columns))
	for i, name := range data.Columns {
		named[i], err = ch.named(name)
		if err != nil {
			return s, err
		}
	}
	named = e.chooseComplexPart(named, &s)
	if len(named) > 0 && (len(named) < e.requiredColumns() || len(named) > len(e.columns)) {
		return s, fmt.Errorf("columns names %d, but %s reads %s", len(named), e.name, e.columnNames())
	}
	copy(s.columns, named)
	if data.ErrorColumn != "" {
		s.errors, err = ch.named(data.ErrorColumn)
		if err != nil {
			return s, err
		}
	}
	if len(data.Columns) > 0 {
		return s, nil
	}
	e.chooseByHeading(&ch, &s)
	return s, e.chooseByOrder(&ch, &s)
}

// chooseComplexPart takes the last of three named columns for Q or for a phase,
// and returns the rest. Without a heading it is a phase, unless the experiment has
// a third column of its own.
func (e *experiment) chooseComplexPart(named []sheet.Column, s *selection) []sheet.Column {
	switch {
	case len(named) != 3 || e.fromIQ == nil:
		return named
	case mentions(named[2].Heading, quadratureWords):
		s.quadrature = named[2]
	case mentions(named[2].Heading, phaseWords) || len(e.columns) == 2:
		s.phase = named[2]
	default:
		return named
	}
	return named[:2]
}

func (e *experiment) chooseByHeading(ch *chooser, s *selection) {
	var phase sheet.Column
	if e.columns[0].unit != "rad" && len(ch.file.Columns) > e.requiredColumns() {
		phase = ch.take(func(c sheet.Column) bool { return mentions(c.Heading, phaseWords) && !mentions(c.Heading, errorWords) })
	}
	for i, wanted := range e.columns {
		s.columns[i] = ch.take(func(c sheet.Column) bool { return wanted.isNamed(c.Heading) && !mentions(c.Heading, errorWords+" fit") })
	}
	if s.errors.Position == 0 && len(ch.file.Columns) > e.requiredColumns() {
		s.errors = ch.take(func(c sheet.Column) bool {
			return mentions(c.Heading, errorWords) && !mentions(c.Heading, e.columns[0].words+" x")
		})
	}
	if len(ch.file.Columns) > e.requiredColumns() {
		ch.free = slices.DeleteFunc(ch.free, func(c sheet.Column) bool { return mentions(c.Heading, sideWords+" "+errorWords) })
	}
	for i, wanted := range e.columns {
		if s.columns[i].Position == 0 {
			s.columns[i] = ch.take(func(c sheet.Column) bool { return mentions(c.Heading, wanted.words) })
		}
	}
	if s.columns[0].Position == 0 && e.columns[0] == amplitudeColumn && e.plot.Kind == "curve" {
		s.columns[0] = ch.take(func(c sheet.Column) bool { return mentions(c.Heading, durationColumn.words) && !ch.steps(c, 0) })
	}
	if e.fromIQ == nil {
		return
	}
	isI := func(c sheet.Column) bool { return mentions(c.Heading, inPhaseWords) }
	if s.columns[1].Position == 0 && slices.ContainsFunc(ch.free, isI) {
		s.quadrature = ch.take(func(c sheet.Column) bool { return mentions(c.Heading, quadratureWords) })
	}
	if s.quadrature.Position > 0 {
		s.columns[1] = ch.take(isI)
	} else if phase.Position > 0 && !ch.steps(phase, 0) {
		s.phase = phase
	}
}

func (e *experiment) chooseByOrder(ch *chooser, s *selection) error {
	var open []int
	for i, wanted := range e.columns {
		if s.columns[i].Position == 0 && !wanted.optional {
			open = append(open, i)
		}
	}
	if len(ch.free) > len(open) {
		ch.free = slices.DeleteFunc(ch.free, func(c sheet.Column) bool { return ch.steps(c, 0) })
	}
	if len(ch.free) > len(open) && isRowNumber(ch, ch.free[0]) {
		ch.free = ch.free[1:]
	}
	if len(open) > 0 && len(ch.free) != len(open) {
		return fmt.Errorf("%s reads %s, and it is not clear which those are among %s; "+
			"name them in columns, and any standard errors in error_column",
			e.name, e.columnNames(), listColumns(ch.file.Columns))
	}
	for n, i := range open {
		s.columns[i] = ch.free[n]
	}
	return nil
}

// isRowNumber needs a header: without one, 0, 1, 2 may as well be the delays.
func isRowNumber(ch *chooser, c sheet.Column) bool {
	headed := slices.ContainsFunc(ch.file.Columns, func(c sheet.Column) bool { return c.Heading != "" })
	return headed && (len(words(c.Heading)) == 0 || mentions(c.Heading, "index idx id no nr n row point unnamed")) && ch.steps(c, 1)
}

func (e *experiment) requiredColumns() int {
	if i := slices.IndexFunc(e.columns, func(c column) bool { return c.optional }); i >= 0 {
		return i
	}
	return len(e.columns)
}

func (e *experiment) columnNames() string {
	var names []string
	for _, c := range e.columns[:e.requiredColumns()] {
		names = append(names, c.name)
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
