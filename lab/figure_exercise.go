package lab

import (
	"context"
	"encoding/json"
	"math"

	"github.com/qlab/qlab/lab/internal/plot"
)

// exercisePanels shows what was expected beside what an answer did or, when
// there is no such difference to show, the answer's counts.
func (s subject) exercisePanels(ctx context.Context) ([]plot.Panel, error) {
	var result ExerciseResult
	if err := json.Unmarshal(s.Results, &result); err != nil {
		return nil, err
	}
	switch m := result.Mismatch; {
	case m == nil:
	case m.Expected != nil && m.Actual != nil && m.Entangled:
		return []plot.Panel{termsPanel("Expected", m.Expected), termsPanel("Yours, on all its qubits", m.Actual)}, nil
	case m.Expected != nil && m.Actual != nil:
		return []plot.Panel{termsPanel("Expected", m.Expected, m.Actual), termsPanel("Yours", m.Actual, m.Expected)}, nil
	case len(m.ExpectedOutcomes) > 0 && len(m.ActualOutcomes) > 0:
		spreads := []spread{spreadOf(m.ExpectedOutcomes), spreadOf(m.ActualOutcomes)}
		return []plot.Panel{sideBySide("Outcomes", []string{"expected", "yours"}, spreads)}, nil
	}
	return s.histogram(ctx)
}

// termsPanel draws a state, and leaves room for the terms of any that it is
// shown beside, so that their bars line up and share a scale.
func termsPanel(title string, state *State, beside ...*State) plot.Panel {
	amplitudes, tallest := map[string]complex128{}, 0.0
	for _, other := range beside {
		for _, a := range other.Amplitudes {
			amplitudes[a.Basis], tallest = 0, max(tallest, math.Hypot(a.Value[0], a.Value[1]))
		}
	}
	for _, a := range state.Amplitudes {
		amplitudes[a.Basis] = complex(a.Value[0], a.Value[1])
	}
	panel := amplitudePanel(title, amplitudes)
	panel.Bars.Reach = tallest
	if state.Truncated {
		panel.Caption = "Only the largest amplitudes."
	}
	return panel
}
