package experiments

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/fit"
)

// A Verdict says whether a fit's results can be trusted.
type Verdict struct {
	// Quality is "good" or "bad".
	Quality     string  `json:"quality"`
	ReducedChi2 float64 `json:"reduced_chi2"`
	Reason      string  `json:"reason"`
	// Findings are what the fit saw besides its model, such as outliers.
	Findings []string `json:"findings"`
	// SuggestedParams is a whole set of parameters to try next. It is empty
	// when the fit is good, and when the fault lies in another calibration.
	SuggestedParams map[string]any `json:"suggested_params"`
}

// Good reports whether the results can be trusted.
func (v Verdict) Good() bool { return v.Quality == "good" }

// An Array is measured or fitted data, in row-major order.
type Array struct {
	Name   string    `json:"name"`
	Unit   string    `json:"unit"`
	Shape  []int     `json:"shape"`
	Values []float64 `json:"values"`
}

// An Outcome is what an experiment found. A bad fit keeps its data and its
// results, except those that the data leaves wholly undetermined.
type Outcome struct {
	Results map[string]Estimate `json:"results"`
	Fit     Verdict             `json:"fit"`
	Arrays  []Array             `json:"arrays"`
}

// An analysis is a fit and its judgement, as an experiment makes them.
type analysis struct {
	results     map[string]Estimate
	reducedChi2 float64
	// arrays join the table's columns, and replace those of the same name.
	arrays []Array
	// summary is the reason when there is no fault.
	summary string
	// findings are what the fit saw besides its model.
	findings []string
	fault    *fault
	// loose names minor results that are not usable, although the fit may be good.
	loose []string
}

// maxMinorError is the relative error beyond which a minor result is loose.
const maxMinorError = 0.3

func (a *analysis) find(format string, args ...any) {
	a.findings = append(a.findings, fmt.Sprintf(format, args...))
}

func (a *analysis) isUsable(result string) bool {
	return !slices.Contains(a.loose, result) && (a.fault == nil || slices.Contains(a.fault.spared, result))
}

// A fault is why a fit is bad, and the parameters to change.
type fault struct {
	reason  string
	changes params
	// spared names the results that stay usable.
	spared []string
}

// sparing limits a fault, which may be nil, to the other results.
func (f *fault) sparing(results ...string) *fault {
	if f != nil {
		f.spared = results
	}
	return f
}

func faulty(changes params, format string, args ...any) *fault {
	return &fault{reason: fmt.Sprintf(format, args...), changes: changes}
}

// misfit is the fault of data that does not follow the model.
func misfit(r fit.Result, changes params, likelyCause string) *fault {
	return faulty(changes, "the data does not follow the model (reduced chi-squared %.3g, residuals %.2g%% of the signal); %s",
		r.ReducedChi2, 100*r.Unexplained, likelyCause)
}

// noSignal is the fault of a curve that was not detected. The advice is for flat
// data, so it is not given where the data plainly moves.
func noSignal(r fit.Result, changes params, signal, advice string) *fault {
	if r.OnlyDrifts {
		return faulty(changes, "the data varies by more than its noise, but a drifting baseline explains that as well as any %s; "+
			"average more, or repeat the sweep to see if its shape stays", signal)
	}
	return faulty(changes, "no %s stands out of the noise%s", signal, advice)
}

func moreAverages(p params) params { return params{"num_averages": 4 * p.number("num_averages")} }

func estimate(v fit.Value, unit string) Estimate {
	return Estimate{Value: v.Value, Stderr: v.Stderr, Unit: unit}
}

// derived is an array of computed values, cut to the digits that mean something.
func derived(name string, values []float64) Array {
	rounded := make([]float64, len(values))
	for i, x := range values {
		if finite(x) {
			rounded[i] = round(x, 6)
		}
	}
	return Array{Name: name, Shape: []int{len(values)}, Values: rounded}
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (e *experiment) outcome(t table, p params, k known) *Outcome {
	a := e.analyse(t, p, k)
	o := &Outcome{Results: map[string]Estimate{}}
	o.Fit = Verdict{Quality: "good", Reason: a.summary, Findings: append(append([]string{}, t.findings...), a.findings...), SuggestedParams: map[string]any{}}
	for _, name := range slices.Sorted(maps.Keys(a.results)) {
		r := a.results[name]
		if finite(r.Value) && finite(r.Stderr) {
			continue
		}
		delete(a.results, name)
		if a.isUsable(name) {
			a.fault = faulty(nil, "the data does not determine %s", name)
		}
	}
	for name, r := range a.results {
		o.Results[name] = Estimate{Value: round(r.Value, 10), Stderr: round(r.Stderr, 4), Unit: r.Unit, Usable: a.isUsable(name)}
	}
	if finite(a.reducedChi2) {
		o.Fit.ReducedChi2 = round(a.reducedChi2, 4)
	}
	if a.fault != nil {
		o.Fit.Quality, o.Fit.Reason = "bad", a.fault.reason
		schema := e.schema()
		if t.imported {
			schema = schema.unbounded()
		}
		o.Fit.SuggestedParams = schema.suggest(p, a.fault.changes)
	}
	for i, values := range t.columns {
		c := e.columns[i]
		if i == 0 && t.sweepsTime {
			c = durationColumn
		}
		if !slices.ContainsFunc(a.arrays, func(own Array) bool { return own.Name == c.name }) {
			o.Arrays = append(o.Arrays, Array{c.name, c.unit, []int{len(values)}, values})
		}
	}
	o.Arrays = slices.Concat(o.Arrays, a.arrays, t.references)
	return o
}

// suggest applies changes to the parameters. It suggests nothing if their
// ranges leave nothing to change.
func (s Schema) suggest(p, changes params) params {
	next := maps.Clone(p)
	for name, value := range changes {
		if x, _ := asNumber(value); x != 0 || p[name] != nil { // users' data has no num_averages to multiply
			maps.Copy(next, s.clamp(params{name: value}))
		}
	}
	if maps.Equal(next, p) {
		return params{}
	}
	return next
}

// clamp brings computed settings into their ranges and types.
func (s Schema) clamp(computed params) params {
	clamped := params{}
	for name, value := range computed {
		p, _ := s.parameter(name)
		x, ok := asNumber(value)
		if !ok || p.Range == nil {
			continue
		}
		x = min(max(x, p.Range[0]), p.Range[1])
		clamped[name] = round(x, 10)
		if p.Type == "int" {
			clamped[name] = int(math.Ceil(x))
		}
	}
	return clamped
}
