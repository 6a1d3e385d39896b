package kind

import (
	"context"
	"encoding/json"

	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/tutor"
)

func init() {
	register(Kind{
		Name: Exercise, HasProgram: true, Volatile: []string{"newly_solved"},
		title: exerciseTitle, form: exerciseForm, draw: drawAttempt, overlay: (*figure.Overlay).AddCounts,
		summarise: typed(func(r *Report, a Attempt) { r.Attempt, r.Diagnostics = &a, a.Diagnostics }),
	})
}

// An Attempt is the results of an exercise's record.
type Attempt struct {
	tutor.Verdict
	// A pass has NewlySolved, and a failure has Hint.
	NewlySolved *bool  `json:"newly_solved,omitempty"`
	Hint        string `json:"hint,omitempty"`
}

// exerciseTitle leaves a refused call, which has no learner, its tool's name.
func exerciseTitle(exercise, learner string) string {
	if learner == "" {
		return exercise
	}
	return "exercise " + exercise
}

func exerciseForm(r Shown) Form {
	if !r.Finished || r.Failed {
		return Form{Circuit: true, Params: r.Params}
	}
	return Form{Exercise: r.Type, Params: r.Params}
}

// drawAttempt shows what was expected beside what an answer did or, when
// there is no such difference to show, the answer's counts.
func drawAttempt(ctx context.Context, r figure.Record) ([]plot.Panel, error) {
	var result Attempt
	if err := json.Unmarshal(r.Results, &result); err != nil {
		return nil, err
	}
	switch m := result.Mismatch; {
	case m == nil:
	case m.Expected != nil && m.Actual != nil && m.Entangled:
		return []plot.Panel{figure.Terms("Expected", m.Expected), figure.Terms("Yours, on all its qubits", m.Actual)}, nil
	case m.Expected != nil && m.Actual != nil:
		return []plot.Panel{figure.Terms("Expected", m.Expected, m.Actual), figure.Terms("Yours", m.Actual, m.Expected)}, nil
	case len(m.ExpectedOutcomes) > 0 && len(m.ActualOutcomes) > 0:
		both := []figure.Distribution{figure.DistributionOf(m.ExpectedOutcomes), figure.DistributionOf(m.ActualOutcomes)}
		return []plot.Panel{figure.SideBySide("Outcomes", []string{"expected", "yours"}, both)}, nil
	}
	return figure.Histogram(ctx, r)
}
