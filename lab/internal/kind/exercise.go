package kind

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/tutor"
)

func init() {
	register(Kind{
		Name: Exercise, HasProgram: true,
		Volatile: []string{"newly_solved", "feedback", "slips", "hint"}, // the advice may be better in a later version
		title:    exerciseTitle, form: exerciseForm, draw: drawAttempt, overlay: (*figure.Overlay).AddCounts,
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

// drawAttempt shows the case that an answer got wrong, or a right answer's counts.
// A wrong answer's counts are of another run than the one that its feedback describes.
func drawAttempt(ctx context.Context, r figure.Record) ([]plot.Panel, error) {
	var result Attempt
	if err := json.Unmarshal(r.Results, &result); err != nil {
		return nil, err
	}
	m := result.Mismatch
	switch {
	case result.Passed:
		panels, err := figure.Histogram(ctx, r)
		for i := range panels {
			panels[i].Caption = strings.TrimSpace(panels[i].Caption + " A sample of the program as written, without the checker's inputs.")
		}
		return panels, err
	case m == nil:
		return nil, nil
	case m.Expected != nil && m.Actual != nil && m.Entangled:
		return []plot.Panel{figure.Terms("Expected", m.Expected), figure.Terms("Yours, on all its qubits", m.Actual)}, nil
	case m.Expected != nil && m.Actual != nil:
		return []plot.Panel{figure.Terms("Expected", m.Expected, m.Actual), figure.Terms("Yours", m.Actual, m.Expected)}, nil
	}
	title, names, sides := "Your outcomes", []string{"yours"}, []figure.Distribution{figure.DistributionOf(m.ActualOutcomes)}
	if len(m.ExpectedOutcomes) > 0 {
		title, names, sides = "Outcomes", []string{"expected", "yours"}, slices.Insert(sides, 0, figure.DistributionOf(m.ExpectedOutcomes))
	}
	return []plot.Panel{figure.SideBySide(strings.TrimSpace(title+" "+m.Case), names, sides)}, nil
}
