package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/parquet-go/jsonlite"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

func init() {
	register(Kind{
		Name: Circuit, HasProgram: true, HasState: true,
		title: func(_, _ string) string { return "circuit" }, trim: withoutCounts, summarise: typed(summariseRun),
		draw: drawRun, values: expectationValues, caption: addState, overlay: (*figure.Overlay).AddCounts,
	})
}

const firstShot = "first_shot"

// withoutCounts empties a run's counts, which can be megabytes of bit strings.
// jsonlite skips them several times as fast as encoding/json.
func withoutCounts(results json.RawMessage) json.RawMessage {
	parsed, err := jsonlite.ParseMaxDepth(string(results), 1)
	if err != nil || parsed.Kind() != jsonlite.Object {
		return results
	}
	members := func(yield func(string, string) bool) {
		parsed.Object(func(key string, value *jsonlite.Value) bool {
			if key == "counts" {
				return yield(key, "{}")
			}
			return yield(key, value.JSON())
		})
	}
	return jsonlite.AppendObject(nil, members, func(b []byte, value string) []byte { return append(b, value...) })
}

func drawRun(ctx context.Context, r figure.Record) ([]plot.Panel, error) {
	var run compute.CircuitResults
	if err := json.Unmarshal(withoutCounts(json.RawMessage(r.Results)), &run); err != nil {
		return nil, err
	}
	return figure.Run(ctx, r, run)
}

func expectationValues(stored json.RawMessage) map[string]experiments.Estimate {
	var run compute.CircuitResults
	if json.Unmarshal(withoutCounts(stored), &run) != nil || len(run.Expectations) == 0 {
		return nil
	}
	return maps.Collect(expectations(run))
}

// expectations yields the observables in the order asked, where the record has that.
func expectations(run compute.CircuitResults) iter.Seq2[string, experiments.Estimate] {
	keys := run.ExpectationKeys
	if keys == nil {
		keys = slices.Sorted(maps.Keys(run.Expectations))
	}
	return func(yield func(string, experiments.Estimate) bool) {
		for i, key := range keys {
			value, ok := run.Expectations[key] // a reply may have shortened them
			e := experiments.Estimate{Value: value, Usable: true}
			if i < len(run.ExpectationErrors) {
				e.Stderr = run.ExpectationErrors[i]
			}
			if ok && !yield(key, e) {
				return
			}
		}
	}
}

// addSimulation says how the circuit ran, unless that was on a plain statevector.
func (r *Report) addSimulation(run compute.CircuitResults) {
	parts := run.Parts
	if parts == nil && run.Method != "" && run.Method != "statevector" {
		parts = []compute.Part{{Backend: run.Backend, Method: run.Method, Qubits: run.NumQubits}}
	}
	for _, part := range wording.First(parts, maxListed) {
		r.Simulation = append(r.Simulation, Fact{part.Backend, strings.ReplaceAll(part.Method, "_", " ") + ", " + wording.Count(part.Qubits, "qubit")})
	}
	if run.FidelityEstimate != nil {
		r.addCount("Bond dimension", run.BondDimension)
	}
	if compute.Truncated(run.FidelityEstimate) {
		r.Stats = append(r.Stats, Stat{Name: "Fidelity estimate", Value: compute.FidelityText(*run.FidelityEstimate)})
	}
}

func summariseRun(r *Report, run compute.CircuitResults) {
	const maxOutputs = 8
	r.addSize(run.NumQubits, run.NumGates, run.Depth)
	if run.NumOutcomes > 0 {
		r.addCount("Outcomes", run.NumOutcomes)
	}
	r.Stats = append(r.Stats, duration("Run time", run.ExecutionTimeMS))
	r.IsRun, r.Cautions, r.FirstShot, r.Legend = true, run.Warnings, run.StatevectorOf == firstShot, legend(run.Registers)
	r.addSimulation(run)
	table := "Expectation values" + errorMeaning(run)
	for key, e := range expectations(run) {
		text := fmt.Sprintf("%.6f", e.Value)
		if e.Stderr > 0 {
			text = e.String()
		}
		if len(r.Tables[table]) < maxListed {
			r.addFact(table, key, text)
		}
	}
	r.addDerived(run.Derived)
	for _, name := range wording.First(slices.Sorted(maps.Keys(run.Outputs)), maxOutputs) {
		r.addMostFrequent("Output "+wording.Clip(name, 60), run.Outputs[name])
	}
}

// errorMeaning ends the title of values that are not exact.
func errorMeaning(run compute.CircuitResults) string {
	switch {
	case !slices.ContainsFunc(run.ExpectationErrors, func(e float64) bool { return e > 0 }):
		return ""
	case compute.Truncated(run.FidelityEstimate):
		return ", ± a bound on the truncation's error"
	}
	return ", estimated, ± one standard error"
}

func duration(name string, milliseconds float64) Stat {
	if milliseconds >= 999.5 {
		return Stat{name, fmt.Sprintf("%.1f", milliseconds/1000), "s"}
	}
	return Stat{name, fmt.Sprintf("%.3g", milliseconds), "ms"}
}

func (r *Report) addMostFrequent(table string, shots map[string]int) {
	const maxRows = 12
	values := slices.SortedFunc(maps.Keys(shots), func(a, b string) int { return cmp.Or(shots[b]-shots[a], strings.Compare(a, b)) })
	for _, value := range wording.First(values, maxRows) {
		r.addFact(table, value, english.Plural(shots[value], "shot", ""))
	}
	if len(values) > maxRows {
		r.addFact(table, "…", english.Plural(len(values)-maxRows, "more value", ""))
	}
}

// legend names an outcome's bits from left to right.
func legend(registers []compute.Register) string {
	var parts []string
	for _, r := range slices.Backward(registers) {
		switch r.Size {
		case 1:
			parts = append(parts, r.Name)
		case 2:
			parts = append(parts, fmt.Sprintf("%s[1] %[1]s[0]", r.Name))
		default:
			parts = append(parts, fmt.Sprintf("%s[%d] … %[1]s[0]", r.Name, r.Size-1))
		}
	}
	return wording.Clip(strings.Join(parts, " "), 200)
}

// addState adds the largest amplitudes to a figure, unless they take long to read.
func addState(ctx context.Context, r figure.Record, drawn *plot.Figure) error {
	const maxQubits = 20
	drawn.Title = onTarget("circuit", r.Target)
	state, ok := r.State(ctx)
	if !ok || state.Qubits > maxQubits {
		return nil
	}
	amplitudes, err := state.Panel()
	var run compute.CircuitResults
	if json.Unmarshal(withoutCounts(json.RawMessage(r.Results)), &run) == nil && run.StatevectorOf == firstShot {
		amplitudes.Title += " of the first shot"
	}
	drawn.Panels = append(drawn.Panels, amplitudes)
	return err
}
