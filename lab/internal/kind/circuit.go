package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/parquet-go/jsonlite"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

func init() {
	register(Kind{
		Name: Circuit, HasProgram: true, HasState: true,
		title: func(_, _ string) string { return "circuit" }, trim: withoutCounts, summarise: typed(summariseRun),
		draw: figure.Histogram, caption: addState, overlay: (*figure.Overlay).AddCounts,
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

func summariseRun(r *Report, run compute.CircuitResults) {
	const maxOutputs = 8
	r.addSize(run.NumQubits, run.NumGates, run.Depth)
	r.addCount("Outcomes", run.NumOutcomes)
	r.Stats = append(r.Stats, duration("Run time", run.ExecutionTimeMS))
	r.IsRun, r.Cautions, r.FirstShot, r.Legend = true, run.Warnings, run.StatevectorOf == firstShot, legend(run.Registers)
	for _, observable := range wording.First(slices.Sorted(maps.Keys(run.Expectations)), maxListed) {
		r.addFact("Expectation values", observable, fmt.Sprintf("%.6f", run.Expectations[observable]))
	}
	for _, name := range wording.First(slices.Sorted(maps.Keys(run.Outputs)), maxOutputs) {
		r.addMostFrequent("Output "+wording.Clip(name, 60), run.Outputs[name])
	}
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
