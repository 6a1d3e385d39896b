package compute

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/wording"
)

const (
	// StatusArray says of each point whether it is a success, failed or unfinished.
	StatusArray = "point_status"
	// ExpectationsArray has a column for each observable, and ErrorsArray their standard errors.
	ExpectationsArray = "expectations"
	ErrorsArray       = "expectation_errors"
	stderrSuffix      = "_stderr"

	maxFailures, maxWarnings = 100, 8
	// cachedBytes of parts are read once. Any beyond are read again for each array.
	cachedBytes = 64 << 20
)

// SweepResults is the Results of a sweep. Each of its arrays has a row for each point.
type SweepResults struct {
	Points    int `json:"points"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	// Axes reshape an array into the grid: the last varies fastest.
	Axes []SweepAxis `json:"axes"`
	// Zipped says that the points are a list, and each axis has a value for every one.
	Zipped bool `json:"zipped,omitempty"`
	// Observables names the columns of the array expectations.
	Observables []string `json:"observables,omitempty"`
	// Quantities names the arrays of fitted values. NAME_stderr has their errors.
	Quantities []string `json:"quantities,omitempty"`
	// AlignedOutcomes says that all rows of the array outcomes are the same, so
	// that a column of counts is one outcome.
	AlignedOutcomes bool `json:"aligned_outcomes,omitempty"`
	// Backends lists those that ran the points, and Warnings the first of their warnings.
	Backends []string `json:"backends,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Failures has the first of the points that failed.
	Failures []PointFailure `json:"failures,omitempty"`
}

// A SweepAxis is something that a sweep varies. Array has its value at each point.
type SweepAxis struct {
	Name  string `json:"name"`
	Array string `json:"array"`
	Size  int    `json:"size"`
}

// A PointFailure says why a point has no results.
type PointFailure struct {
	Point   int    `json:"point"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// A SavedPart is where the rows of some points are to be had.
type SavedPart struct {
	First, Count int
	Load         func() ([]byte, error)
	// Delete frees the part's space. Only [DeleteParts] calls it.
	Delete func() error
}

// A table turns a sweep's rows into its arrays, with few of them in memory at once.
type table struct {
	SweepResults
	parts []SavedPart
	cache map[int][]row
	// free is the bytes that the cache may still take.
	free int

	statuses []string
	// columns describe a row of each array: the largest cell that any point has.
	columns  []array.Info
	outcomes outcomeLayout
}

// Tabulate makes a sweep's result from its parts, which are in order and may
// leave gaps. Its arrays read the parts again as they are read themselves.
func Tabulate(task Task, g *Grid, parts []SavedPart) (_ *Result, err error) {
	defer contain(&err)
	t := &table{parts: parts, cache: map[int][]row{}, free: cachedBytes, statuses: slices.Repeat([]string{"unfinished"}, g.Points)}
	t.Points = g.Points
	for i, part := range parts {
		rows, err := t.rows(i)
		if err != nil {
			return nil, err
		}
		for j := range rows {
			t.survey(part.First+j, &rows[j])
		}
	}
	measured := t.measuredArrays()
	result := &Result{Arrays: append(t.settingArrays(task, g, measured), measured...), Failed: t.Succeeded == 0, Summary: t.summary()}
	if task.Experiment == "" {
		var params CircuitParams
		if err := Decode(task.Params, &params); err != nil {
			return nil, err
		}
		t.Observables = params.Observables.Keys()
		if len(t.Backends) == 1 {
			result.Target = t.Backends[0]
		}
	}
	result.Results, err = json.Marshal(t.SweepResults)
	return result, err
}

// DeleteParts makes the largest array of a tabulated result delete each part once
// it has read it, for a disk that cannot hold both. It returns that array, which
// must be read after the others, or nil if no array is made from the parts.
func DeleteParts(result *Result) (largest *array.Array) {
	var reader *columnReader
	for i, a := range result.Arrays {
		if column, ok := a.Data.(*columnReader); ok && (largest == nil || a.Size() > largest.Size()) {
			largest, reader = &result.Arrays[i], column
		}
	}
	if reader != nil {
		reader.deleteParts = true
	}
	return largest
}

func (t *table) rows(part int) ([]row, error) {
	if rows, ok := t.cache[part]; ok {
		return rows, nil
	}
	data, err := t.parts[part].Load()
	if err != nil {
		return nil, err
	}
	rows, err := decodePart(data, t.parts[part].Count)
	if err == nil && len(data) <= t.free {
		t.cache[part], t.free = rows, t.free-len(data)
	}
	return rows, err
}

func (t *table) survey(point int, r *row) {
	if r.Code == "" {
		t.statuses[point] = "success"
		t.Succeeded++
	} else {
		t.statuses[point] = "failed"
		t.Failed++
		t.Failures = wording.First(append(t.Failures, PointFailure{point, r.Code, wording.Clip(r.Failure, 300)}), maxFailures)
	}
	if r.Backend != "" && !slices.Contains(t.Backends, r.Backend) {
		t.Backends = append(t.Backends, r.Backend)
	}
	for _, warning := range r.Warnings {
		if len(t.Warnings) < maxWarnings && !slices.Contains(t.Warnings, warning) {
			t.Warnings = append(t.Warnings, warning)
		}
	}
	t.outcomes.survey(r.Counts)
	for _, c := range r.Cells {
		i := slices.IndexFunc(t.columns, func(column array.Info) bool { return column.Name == c.Info.Name })
		if i < 0 {
			i, t.columns = len(t.columns), append(t.columns, c.Info)
			t.columns[i].Shape = slices.Clone(c.Info.Shape)
		}
		for side, size := range c.Info.Shape {
			t.columns[i].Shape[side] = max(t.columns[i].Shape[side], size)
		}
	}
}

func (t *table) measuredArrays() []array.Array {
	var arrays []array.Array
	for _, column := range t.columns {
		arrays = append(arrays, t.stream(column, cellWriter(column)))
		if name, ok := strings.CutSuffix(column.Name, stderrSuffix); ok {
			t.Quantities = append(t.Quantities, name)
		}
	}
	if t.outcomes.most > 0 {
		t.AlignedOutcomes = t.outcomes.align()
		labels, counts := t.outcomes.columns()
		arrays = append(arrays, t.stream(labels, t.outcomes.writeLabels), t.stream(counts, t.outcomes.writeCounts))
	}
	return arrays
}

// settingArrays says what each point was and how it went.
func (t *table) settingArrays(task Task, g *Grid, measured []array.Array) []array.Array {
	seeds := make([]int, g.Points)
	for i := range seeds {
		seeds[i] = int(pointSeed(task.Seed, i))
	}
	common := []array.Array{array.Strings(StatusArray, t.statuses), array.Ints("seeds", "", seeds)}
	var arrays []array.Array
	for i, a := range g.axes {
		name := a.name
		for slices.ContainsFunc(slices.Concat(arrays, common, measured), func(other array.Array) bool { return other.Name == name }) {
			name = "swept_" + name
		}
		arrays = append(arrays, g.column(i, name, parameterUnit(task.Experiment, a.name)))
		t.Axes, t.Zipped = append(t.Axes, SweepAxis{a.name, name, len(a.values)}), g.zipped
	}
	return append(arrays, common...)
}

func parameterUnit(experiment, name string) string {
	known, _ := experiments.Lookup(experiment)
	for _, p := range known.Parameters {
		if p.Name == name {
			return p.Unit
		}
	}
	return ""
}

func (t *table) summary() string {
	var names []string
	for _, a := range t.Axes {
		names = append(names, a.Name)
	}
	text := wording.Count(t.Points, "point") + " over " + wording.Clip(strings.Join(names, ", "), 60)
	if t.Failed > 0 {
		text += fmt.Sprintf("; %d failed, first point %d: %s", t.Failed, t.Failures[0].Point, t.Failures[0].Message)
	}
	return text
}
