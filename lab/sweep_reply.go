package lab

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

const (
	// outcomesShown is how many of a point's outcomes its row in a reply has.
	outcomesShown = 4
	// mostValuesRead bounds the counts that are read only to find those.
	mostValuesRead = 1 << 20
)

// SweepReply is the reply of run_sweep. A queued sweep has no results yet.
type SweepReply struct {
	Receipt
	Points    int    `json:"points"`
	Succeeded int    `json:"succeeded"`
	Failed    int    `json:"failed"`
	Seed      int64  `json:"seed"`
	Summary   string `json:"summary,omitempty"`
	// Arrays names the record's arrays, and Rows shows its first points.
	Arrays []string   `json:"arrays,omitempty"`
	Rows   []SweepRow `json:"rows,omitempty"`
	Truncation
}

// A SweepRow is one point of a sweep.
type SweepRow struct {
	// At has the swept values.
	At           map[string]any                  `json:"at"`
	Expectations map[string]float64              `json:"expectations,omitempty"`
	Results      map[string]experiments.Estimate `json:"results,omitempty"`
	// TopCounts has the most frequent outcomes only.
	TopCounts map[string]int `json:"top_counts,omitempty"`
	// Failure is set for a point that failed.
	Failure string `json:"failure,omitempty"`
}

func (l *Lab) sweepReply(ctx context.Context, r *store.Record, points int, size limited) (*SweepReply, error) {
	reply := SweepReply{Receipt: l.receipt(r), Points: points, Seed: *r.Seed}
	if !r.Finished() {
		return &reply, nil
	}
	view := sweepView{arrays: map[string]store.Stored{}}
	if err := decode(r.Results, &view.SweepResults); err != nil {
		return nil, err
	}
	reply.Succeeded, reply.Failed, reply.Summary = view.Succeeded, view.Failed, r.Summary
	arrays, err := l.store.Arrays(ctx, r.Seq)
	if err != nil {
		return nil, err
	}
	for _, a := range arrays {
		view.arrays[a.Name], reply.Arrays = a, append(reply.Arrays, a.Name)
	}
	shown := min(points, size.limit())
	if counts, ok := view.arrays["counts"]; ok {
		shown = min(shown, max(1, mostValuesRead/rowLength(counts)))
	}
	all := view.firstRows(ctx, shown)
	if view.err != nil {
		return nil, view.err
	}
	return within(size, func(limit int) (*SweepReply, error) {
		part := reply
		if part.Rows = firstOf(all, limit); len(part.Rows) < points {
			part.cut(fmt.Sprintf("rows has the first %d of %d points: qca_get_array reads them all from the arrays", len(part.Rows), points))
		}
		return &part, nil
	})
}

// A sweepView reads the arrays of a finished sweep, and keeps the first error.
type sweepView struct {
	compute.SweepResults
	arrays map[string]store.Stored
	err    error
}

func (v *sweepView) firstRows(ctx context.Context, count int) []SweepRow {
	rows := make([]SweepRow, count)
	for i := range rows {
		rows[i] = SweepRow{At: map[string]any{}, Expectations: map[string]float64{}, Results: map[string]experiments.Estimate{}}
	}
	for _, axis := range v.Axes {
		for i, value := range v.read(ctx, axis.Array, count) {
			rows[i].At[axis.Name] = value
		}
	}
	for i, value := range v.read(ctx, "expectations", count) {
		if x, ok := value.(float64); ok {
			rows[i/len(v.Observables)].Expectations[v.Observables[i%len(v.Observables)]] = x
		}
	}
	for _, name := range v.Quantities {
		stderrs := v.read(ctx, name+"_stderr", count)
		for i, value := range v.read(ctx, name, count) {
			if x, ok := value.(float64); ok {
				stderr, _ := stderrs[i].(float64)
				rows[i].Results[name] = experiments.Estimate{Value: x, Stderr: stderr, Unit: v.arrays[name].Unit}
			}
		}
	}
	v.addCounts(ctx, rows)
	v.addFailures(ctx, rows)
	return rows
}

func (v *sweepView) addCounts(ctx context.Context, rows []SweepRow) {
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
		rows[i].TopCounts = mostFrequent(all, outcomesShown)
	}
}

func (v *sweepView) addFailures(ctx context.Context, rows []SweepRow) {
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
func (v *sweepView) read(ctx context.Context, name string, rows int) []any {
	a, ok := v.arrays[name]
	if !ok || v.err != nil {
		return nil
	}
	var raw []byte
	if raw, v.err = a.Read(ctx, 0, rows*rowLength(a)); v.err != nil {
		return nil
	}
	return a.Values(raw)
}
