// Package experiments is the calibration lab: a simulated chip of transmons,
// the experiments that measure it, the fits that read their data, and the
// calibration that those fits keep up to date. No hardware is driven.
//
// The truth about the chip is hidden behind a [Setup]. Experiments play pulses
// made from the stored calibration, so a wrong value spoils what follows; fits
// see only the data, so they serve equally for data from real hardware.
package experiments

import (
	"fmt"
	"slices"

	"github.com/qlab/qlab/experiments/internal/fit"
)

// An experiment is split by what each part may see: only measure has the device.
type experiment struct {
	name, description string
	// onPair says that it acts on two neighbours.
	onPair     bool
	parameters []Parameter
	plot       Layout
	// columns are what measure returns and analyse reads.
	columns []column
	// calibrates names the results that the calibration stores.
	calibrates []string
	// rescale is the factor from a result to the stored value. Nil means 1.
	rescale func(p params) float64
	// needed are the parameters without which users' data cannot be analysed.
	needed []string
	// fromIQ makes the measured column from users' I and Q. It is nil where the
	// analysis needs true populations.
	fromIQ func(is, qs []float64) []float64
	// referenceFit is the model by which reference points are told from the rest
	// of users' data. It is nil where a sweep has none.
	referenceFit func(d fit.Data) fit.Result
	// defaults gives the parameters that come from the calibration. It may be nil.
	defaults func(k known) params
	// firstTry holds the parameters in which a tune-up departs from the defaults.
	firstTry params
	// warn finds settings that are valid but unlikely to work. It may be nil.
	warn func(p params, k known) []Problem
	// workload gives the device time that a run takes, and so must not depend on the truth.
	workload func(p params, k known) workload
	measure  func(b *bench, p params) (table, error)
	analyse  func(t table, p params, k known) analysis
}

// A column is one measured or swept quantity, stored as the array of its name.
type column struct {
	name, unit string
	// words are those by which a heading in users' data may name it.
	words string
	// optional says that users' data may leave it out.
	optional bool
}

const signalWords = "population pop probability prob p p1 pe excited signal response readout counts voltage magnitude magn mag msr s21 survival y"

var populationColumn = column{name: "excited_population", words: signalWords}

// curve lays out one measured column against one swept.
func curve(x, xLabel, y, yLabel string) Layout {
	return Layout{Kind: "curve", XLabel: xLabel, YLabel: yLabel, Series: []Series{{X: x, Y: y, Errors: "errors", Fit: "fit"}}}
}

func populationCurve(x, xLabel string) Layout {
	return curve(x, xLabel, populationColumn.name, "Excited population")
}

func (e *experiment) schema() Schema {
	targets := []Parameter{{Name: "qubit", Type: "str", Default: "Q0", Description: "The qubit to measure"}}
	if e.onPair {
		targets = append(targets, Parameter{Name: "partner", Type: "str", Description: "Its neighbour; by default the next along the line"})
	}
	return Schema{Name: e.name, Description: e.description, Parameters: slices.Concat(targets, e.parameters), Plot: e.plot}
}

// warning returns one problem if the condition holds, and none otherwise.
func warning(holds bool, parameter, format string, args ...any) []Problem {
	if !holds {
		return nil
	}
	return []Problem{{parameter, fmt.Sprintf(format, args...)}}
}
