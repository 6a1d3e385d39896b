package sweep

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
)

const (
	// outcomesShown is how many of a point's outcomes its row in a reply has.
	outcomesShown = 4
	// maxValuesRead bounds the counts that are read only to find those.
	maxValuesRead = 1 << 20
)

// A Row is one point of a sweep.
type Row struct {
	// At has the swept values.
	At           map[string]any     `json:"at"`
	Expectations map[string]float64 `json:"expectations,omitempty"`
	// ExpectationErrors has the standard errors of those that are not exact.
	ExpectationErrors map[string]float64              `json:"expectation_errors,omitempty"`
	FidelityEstimate  *float64                        `json:"fidelity_estimate,omitempty"`
	Results           map[string]experiments.Estimate `json:"results,omitempty"`
	// TopCounts has the most frequent outcomes only.
	TopCounts map[string]int `json:"top_counts,omitempty"`
	// Failure is set for a point that failed.
	Failure string `json:"failure,omitempty"`
}

// FirstRows reads up to count rows of a finished sweep: fewer if they have very many counts.
func FirstRows(ctx context.Context, results compute.SweepResults, arrays []store.Stored, count int) ([]Row, error) {
	v := rowReader{SweepResults: results, arrays: map[string]store.Stored{}}
	for _, a := range arrays {
		v.arrays[a.Name] = a
	}
	if counts, ok := v.arrays["counts"]; ok {
		count = min(count, max(1, maxValuesRead/(counts.RowLength()*(1+v.arrays["outcomes"].Bits()/64))))
	}
	rows := v.firstRows(ctx, count)
	return rows, v.err
}

// A rowReader reads the arrays of a finished sweep, and keeps the first error.
type rowReader struct {
	compute.SweepResults
	arrays map[string]store.Stored
	err    error
}

func (v *rowReader) firstRows(ctx context.Context, count int) []Row {
	rows := make([]Row, count)
	for i := range rows {
		rows[i] = Row{At: map[string]any{}, Expectations: map[string]float64{}, ExpectationErrors: map[string]float64{}, Results: map[string]experiments.Estimate{}}
	}
	for _, axis := range v.Axes {
		for i, value := range v.read(ctx, axis.Array, count) {
			rows[i].At[axis.Name] = value
		}
	}
	for i, value := range v.read(ctx, compute.ExpectationsArray, count) {
		if x, ok := value.(float64); ok {
			rows[i/len(v.Observables)].Expectations[v.Observables[i%len(v.Observables)]] = x
		}
	}
	for i, value := range v.read(ctx, compute.ErrorsArray, count) {
		if x, _ := value.(float64); x > 0 {
			rows[i/len(v.Observables)].ExpectationErrors[v.Observables[i%len(v.Observables)]] = x
		}
	}
	for i, value := range v.read(ctx, "fidelity_estimate", count) {
		if x, ok := value.(float64); ok {
			rows[i].FidelityEstimate = &x
		}
	}
	for _, name := range v.Quantities {
		stderrs := v.read(ctx, name+"_stderr", count)
		for i, value := range v.read(ctx, name, count) {
			if x, ok := value.(float64); ok {
				stderr, _ := stderrs[i].(float64)
				rows[i].Results[name] = experiments.Estimate{Value: x, Stderr: stderr, Unit: v.arrays[name].Unit, Usable: true}
			}
		}
	}
	v.addCounts(ctx, rows)
	v.addFailures(ctx, rows)
	return rows
}

func (v *rowReader) addCounts(ctx context.Context, rows []Row) {
	outcomes, counts := v.read(ctx, "outcomes", len(rows)), v.read(ctx, "counts", len(rows))
	if len(counts) == 0 {
		return
	}
	width := len(counts) / len(rows)
	for i := range rows {
		all := map[string]int{}
		for j := i * width; j < (i+1)*width; j++ {
			if n, _ := counts[j].(int64); n > 0 {
				all[fmt.Sprint(outcomes[j])] = int(n)
			}
		}
		rows[i].TopCounts = shorten.Counts(all, outcomesShown)
	}
}

func (v *rowReader) addFailures(ctx context.Context, rows []Row) {
	for i, status := range v.read(ctx, compute.StatusArray, len(rows)) {
		if status != store.Success {
			rows[i].Failure = fmt.Sprint(status)
		}
	}
	for _, failure := range v.Failures {
		if failure.Point < len(rows) {
			rows[failure.Point].Failure = failure.Message
		}
	}
}

// read returns the values of an array's first rows: none if there is no such
// array, and none after an error.
func (v *rowReader) read(ctx context.Context, name string, rows int) []any {
	a, ok := v.arrays[name]
	if !ok || v.err != nil {
		return nil
	}
	var raw []byte
	raw, v.err = a.Read(ctx, 0, rows*a.RowLength())
	if v.err != nil {
		return nil
	}
	return a.Values(raw)
}
