package script

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/wording"
)

// FitPrefix begins the names of the fit's arrays, if any would take the name of
// a different array of the script's: the fit sorts data and converts its units.
const FitPrefix = "fitted."

// Result makes a record's result from what a script returned, and fits its data
// if it has a fit. It adds the script's values and plots to details.
func (s Script) Result(returned []byte, params map[string]any, details *Details) (*compute.Result, error) {
	o, err := parseOutput(returned)
	if err != nil {
		return nil, err
	}
	details.Error, details.Values, details.Plots = o.reason, o.values, o.plots
	results := compute.ExperimentResults{Estimates: o.estimates()}
	result := &compute.Result{Summary: o.summary(results.Estimates), Failed: o.failed}
	if details.Fit != "" && !o.failed {
		fitted := o.fit(details.Fit, params)
		s.adapt(fitted.Fit.SuggestedParams)
		if result, err = compute.Fitted(fitted, nil); err != nil {
			return nil, err
		}
		results.Estimates, results.Fit = fitted.Results, fitted.Fit
		o.addFitArrays(fitted)
	}
	result.Arrays = nil
	for _, a := range o.arrays {
		result.Arrays = append(result.Arrays, array.Floats(a.name, a.unit, a.values, a.shape...))
	}
	results.Warnings = wording.First(o.warnings, 20)
	if results.Script, err = json.Marshal(details); err == nil {
		result.Results, err = json.Marshal(results)
	}
	return result, err
}

// adapt makes a fit's suggestion one that the script takes: of its own parameters, within their ranges.
func (s Script) adapt(suggested map[string]any) {
	for name, value := range suggested {
		i := slices.IndexFunc(s.Parameters, func(p experiments.Parameter) bool { return p.Name == name })
		if i < 0 {
			delete(suggested, name)
		} else if x, err := strconv.ParseFloat(fmt.Sprint(value), 64); err == nil && len(s.Parameters[i].Range) == 2 {
			suggested[name] = min(max(x, s.Parameters[i].Range[0]), s.Parameters[i].Range[1])
		}
	}
}

// estimates are the script's own numbers, which stand as the results where qlab has no fit.
func (o *output) estimates() map[string]experiments.Estimate {
	const maxEstimates = 64
	estimates := map[string]experiments.Estimate{}
	for _, name := range slices.Sorted(maps.Keys(o.values)) {
		v := o.values[name]
		number, _ := v.Value.(json.Number)
		x, err := number.Float64()
		if err == nil && len(estimates) < maxEstimates && usableName(name) && !slices.Contains([]string{"fit", "warnings", ResultsKey}, name) {
			estimates[name] = experiments.Estimate{Value: x, Stderr: v.Stderr, Unit: v.Unit, Usable: !o.failed}
		}
	}
	return estimates
}

func (o *output) summary(estimates map[string]experiments.Estimate) string {
	if o.failed {
		return "the script failed: " + o.reason
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(estimates)) {
		parts = append(parts, name+" "+estimates[name].String())
	}
	return cmp.Or(strings.Join(parts, ", "), "measured "+wording.Count(len(o.arrays), "array"))
}

// fit always gives a verdict: data that the model cannot take makes a bad one.
func (o *output) fit(name string, params map[string]any) *experiments.Outcome {
	model, _ := experiments.Lookup(name)
	known := map[string]any{}
	for _, p := range model.Parameters {
		if value, ok := params[p.Name]; ok {
			known[p.Name] = value
		}
	}
	table, err := o.table(model.Plot)
	var fitted *experiments.Outcome
	var warnings []experiments.Problem
	if err == nil {
		fitted, warnings, err = experiments.Fit(name, experiments.Data{CSV: table, Decimal: "."}, known)
	}
	if err != nil {
		return &experiments.Outcome{Fit: experiments.Verdict{Quality: "bad", Findings: []string{}, Reason: "the data could not be fitted as " + name + ": " + err.Error()}}
	}
	for _, w := range warnings {
		o.warn("data", "%s", w.Message)
	}
	return fitted
}

// table writes the arrays as the CSV that a fit reads, with a row for each point.
func (o *output) table(layout experiments.Layout) (string, error) {
	columns := o.columns(layout.Series[0].X)
	if layout.Kind == "map" {
		columns = o.gridColumns(layout.Series[0], columns)
	}
	if len(columns) < 2 {
		return "", errors.New("the script returned no two arrays of one length")
	}
	var text strings.Builder
	out, row := csv.NewWriter(&text), make([]string, len(columns))
	for i, c := range columns {
		row[i] = strings.TrimSuffix(c.name+" ("+c.unit+")", " ()")
	}
	err := out.Write(row)
	for point := 0; point < len(columns[0].values) && err == nil; point++ {
		for i, c := range columns {
			row[i] = strconv.FormatFloat(c.values[point], 'g', -1, 64)
		}
		err = out.Write(row)
	}
	out.Flush()
	return text.String(), err
}

// columns are the flat arrays as long as the swept one: that with the model's name for it, or else the first.
func (o *output) columns(swept string) []namedArray {
	flat := o.flat()
	if len(flat) == 0 {
		return nil
	}
	length := len(cmp.Or(o.array(swept), &flat[0]).values)
	return slices.DeleteFunc(flat, func(a namedArray) bool { return len(a.values) != length })
}

func (o *output) flat() []namedArray {
	return slices.DeleteFunc(slices.Clone(o.arrays), func(a namedArray) bool { return len(a.shape) != 1 })
}

// gridColumns unrolls a map that came as two axes and a table with a row for each
// value of the second, or of the first if only that fits. Otherwise it returns columns.
func (o *output) gridColumns(names experiments.Series, columns []namedArray) []namedArray {
	flat, i := o.flat(), slices.IndexFunc(o.arrays, func(a namedArray) bool { return len(a.shape) == 2 })
	if i < 0 || len(flat) < 2 {
		return columns
	}
	x, y, z := *cmp.Or(o.array(names.X), &flat[0]), *cmp.Or(o.array(names.Y), &flat[1]), *cmp.Or(o.array(names.Z), &o.arrays[i])
	across, down := &x, &y
	if !slices.Equal(z.shape, []int{len(y.values), len(x.values)}) {
		across, down = down, across
	}
	if !slices.Equal(z.shape, []int{len(down.values), len(across.values)}) {
		return columns
	}
	width, rows := len(across.values), down.values
	across.values, down.values = slices.Repeat(across.values, len(rows)), nil
	for _, value := range rows {
		down.values = append(down.values, slices.Repeat([]float64{value}, width)...)
	}
	return []namedArray{x, y, z}
}

func (o *output) addFitArrays(fitted *experiments.Outcome) {
	prefix := ""
	for _, a := range fitted.Arrays {
		if own := o.array(a.Name); own != nil && !slices.Equal(own.values, a.Values) {
			prefix = FitPrefix
		}
	}
	for _, a := range fitted.Arrays {
		shape := a.Shape
		if len(shape) == 0 {
			shape = []int{len(a.Values)}
		}
		if o.array(prefix+a.Name) == nil {
			o.arrays = append(o.arrays, namedArray{prefix + a.Name, a.Unit, shape, a.Values})
		}
	}
}
