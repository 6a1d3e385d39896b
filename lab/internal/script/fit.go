package script

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/experiments"
)

// FitPrefix begins the names of the fit's arrays, if any would take the name of
// a different array of the script's: the fit sorts data and converts its units.
const FitPrefix = "fitted."

// fit always gives a verdict: data that the model cannot take makes a bad one.
func (s Script) fit(o *output, name string, params map[string]any) *experiments.Outcome {
	model, _ := experiments.Lookup(name)
	settings, ignored := o.settings(model, params)
	table, err := o.table(model.Plot)
	var fitted *experiments.Outcome
	var warnings []experiments.Problem
	if err == nil {
		fitted, warnings, err = experiments.Fit(name, experiments.Data{CSV: table, Decimal: "."}, settings)
	}
	if err != nil {
		return &experiments.Outcome{Fit: experiments.Verdict{Quality: "bad", Findings: []string{}, Reason: "the data could not be fitted as " + name + ": " + err.Error()}}
	}
	for _, w := range warnings {
		o.warn("data", "%s", w.Message)
	}
	s.adapt(fitted.Fit.SuggestedParams, ignored)
	return fitted
}

// settings gives each of the model's parameters the script's of that name, or else
// a scalar that it returned. It ignores those that cannot mean the same, such as a frequency in Hz.
func (o *output) settings(model experiments.Schema, params map[string]any) (settings map[string]any, ignored []string) {
	settings = map[string]any{}
	for _, p := range model.Parameters {
		returned := o.values[p.Name]
		switch {
		case params[p.Name] != nil:
			settings[p.Name] = params[p.Name]
		case returned.Value == nil:
		case returned.Unit == "" || p.Unit == "" || returned.Unit == p.Unit:
			settings[p.Name] = returned.Value
		default:
			o.warn(p.Name, "the fit ignores %s, which it needs in %s", p.Name, p.Unit)
		}
	}
	for _, problem := range model.ValidateForData(settings).Errors {
		if settings[problem.Parameter] != nil {
			o.warn(problem.Parameter, "the fit ignores a setting: %s", problem.Message)
			delete(settings, problem.Parameter)
			ignored = append(ignored, problem.Parameter)
		}
	}
	return settings, ignored
}

// adapt makes a fit's suggestion one that the script takes: of its own parameters, within their ranges.
func (s Script) adapt(suggested map[string]any, ignored []string) {
	for name, value := range suggested {
		i := slices.IndexFunc(s.Parameters, func(p experiments.Parameter) bool { return p.Name == name })
		if i < 0 || slices.Contains(ignored, name) {
			delete(suggested, name)
			continue
		}
		x, err := strconv.ParseFloat(fmt.Sprint(value), 64)
		limits := s.Parameters[i].Range
		if err == nil && len(limits) == 2 {
			suggested[name] = min(max(x, limits[0]), limits[1])
		}
	}
}

// table writes the arrays as the CSV that a fit reads, with a row for each point.
func (o *output) table(layout experiments.Layout) (string, error) {
	columns := sweptColumns(o.flat(), layout.Series[0].X)
	if layout.Kind == "map" {
		columns = o.gridColumns(layout.Series[0], columns)
	} else if len(columns) < 2 {
		columns = sweptColumns(append(o.flat(), o.complexParts()...), layout.Series[0].X)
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

// sweptColumns keeps the arrays that are as long as the swept one: that with the model's name for it, or else the first.
func sweptColumns(flat []namedArray, swept string) []namedArray {
	if len(flat) == 0 {
		return nil
	}
	i := slices.IndexFunc(flat, func(a namedArray) bool { return a.name == swept })
	length := len(flat[max(i, 0)].values)
	return slices.DeleteFunc(flat, func(a namedArray) bool { return len(a.values) != length })
}

// complexParts splits each array of [re, im] pairs into I and Q.
func (o *output) complexParts() (parts []namedArray) {
	for _, a := range o.arrays {
		if len(a.shape) != 2 || a.shape[1] != 2 {
			continue
		}
		i, q := namedArray{name: "i_" + a.name, unit: a.unit}, namedArray{name: "q_" + a.name, unit: a.unit}
		for pair := range slices.Chunk(a.values, 2) {
			i.values, q.values = append(i.values, pair[0]), append(q.values, pair[1])
		}
		parts = append(parts, i, q)
	}
	return parts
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
