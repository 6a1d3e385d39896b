package kind

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/challenge"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
)

func init() {
	register(Kind{Name: Workflow, Type: "challenge", HasSteps: true, HasAnswer: true, summarise: typed(summariseAttempt), draw: drawPoints, values: attemptValues})
}

func summariseAttempt(r *Report, results challenge.Results) {
	r.Stats = append(r.Stats,
		Stat{Name: "Score", Value: fmt.Sprint(results.Score.Score), Unit: "of 100"},
		Stat{Name: "Device time", Value: fmt.Sprintf("%.4g", results.SpentSeconds), Unit: "s"})
	for _, c := range results.Criteria {
		r.addFact("Criteria", c.Name, fmt.Sprintf("%g of %g: %s", c.Points, c.MaxPoints, c.Detail))
	}
}

func drawPoints(_ context.Context, r figure.Record) ([]plot.Panel, error) {
	var score challenge.Score
	err := json.Unmarshal(r.Results, &score)
	bars := &plot.Bars{Groups: []plot.BarGroup{{Name: "earned"}, {Name: "possible"}}}
	for _, c := range score.Criteria {
		bars.Labels = append(bars.Labels, c.Name)
		bars.Groups[0].Values, bars.Groups[1].Values = append(bars.Groups[0].Values, c.Points), append(bars.Groups[1].Values, c.MaxPoints)
	}
	return []plot.Panel{{Title: "Points", X: plot.Axis{Label: "Criterion"}, Y: plot.Axis{Label: "Points"}, Bars: bars}}, err
}

func attemptValues(stored json.RawMessage) map[string]experiments.Estimate {
	var results challenge.Results
	if json.Unmarshal(stored, &results) != nil || results.Criteria == nil {
		return nil
	}
	return map[string]experiments.Estimate{
		"score":         {Value: results.Score.Score, Usable: true},
		"spent_seconds": {Value: results.SpentSeconds, Unit: "s", Usable: true},
	}
}
