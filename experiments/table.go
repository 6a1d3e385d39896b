package experiments

import "github.com/qlab/qlab/experiments/internal/fit"

// A table is an experiment's data, with a row for each point.
type table struct {
	columns [][]float64
	// errors, or else shots, give the noise of the measured columns. Users'
	// data may have neither.
	errors []float64
	shots  int
	// imported says that it was measured elsewhere, so that neither this chip's
	// design nor its calibration says anything about it.
	imported bool

	// phases go with the measured column, which is then a magnitude. They are in
	// radians, or else in degrees if phasesMayBeDegrees.
	phases             []float64
	phasesMayBeDegrees bool
	// reflection says that a resonator was measured in reflection.
	reflection bool
	// sweepsTime says that a Rabi sweeps the pulse's duration.
	sweepsTime bool
	// references are the arrays of the reference points, which the columns no
	// longer hold, and findings tell of them.
	references []Array
	findings   []string
}

// data pairs the first column with another.
func (t table) data(column int) fit.Data {
	return fit.Data{X: t.columns[0], Y: t.columns[column], Sigma: t.errors, Shots: t.shots, Imported: t.imported}
}

// pick returns the table with those rows, in that order.
func (t table) pick(rows []int) table {
	columns := make([][]float64, len(t.columns))
	for i, values := range t.columns {
		columns[i] = fit.Pick(values, rows)
	}
	t.columns, t.errors, t.phases = columns, fit.Pick(t.errors, rows), fit.Pick(t.phases, rows)
	return t
}
