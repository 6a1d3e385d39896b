package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/store"
)

// A subject is a record to draw, with its arrays at hand.
type subject struct {
	*store.Record
	arrays []store.Stored
}

func (l *Lab) subject(ctx context.Context, id string) (subject, error) {
	r, err := l.record(ctx, id)
	if err != nil {
		return subject{}, err
	}
	arrays, err := l.store.Arrays(ctx, r.Seq)
	return subject{r, arrays}, err
}

func (s subject) array(name string) (store.Stored, bool) {
	i := slices.IndexFunc(s.arrays, func(a store.Stored) bool { return a.Name == name })
	if i < 0 {
		return store.Stored{}, false
	}
	return s.arrays[i], true
}

// columns reads several arrays of numbers whole. One that is absent is nil.
func (s subject) columns(ctx context.Context, names ...string) ([][]float64, error) {
	columns := make([][]float64, len(names))
	for i, name := range names {
		if a, ok := s.array(name); ok {
			raw, err := a.Read(ctx, 0, a.Len())
			if err != nil {
				return nil, err
			}
			columns[i] = a.Floats(raw)
		}
	}
	return columns, nil
}

// axis is labelled with the unit of an array.
func (s subject) axis(label, arrayName string) plot.Axis {
	a, _ := s.array(arrayName)
	return plot.Axis{Label: label, Unit: a.Unit}
}

// panels draws what a record measured. A statevector is left to [subject.state],
// since it may take long to read.
func (s subject) panels(ctx context.Context) ([]plot.Panel, error) {
	if s.Tool == sweepTool && len(s.arrays) > 0 {
		return s.sweepPanels(ctx) // one that was stopped has its finished points
	}
	if s.ErrorCode != "" || !s.Finished() {
		return nil, nil
	}
	switch s.Kind {
	case kindCircuit:
		return s.histogram(ctx)
	case kindExercise:
		return s.exercisePanels(ctx)
	case kindExperiment:
		return s.experimentPanels(ctx)
	case kindWorkflow:
		return s.tuneUpPanels(ctx)
	}
	return nil, nil
}

// figure draws a record for a file or for an agent. It has no panels when the
// record has nothing to draw.
func (l *Lab) figure(ctx context.Context, id string) (plot.Figure, error) {
	const widestDrawn = 20
	s, err := l.subject(ctx, id)
	if err != nil {
		return plot.Figure{}, err
	}
	figure := plot.Figure{Title: s.title(), Notes: s.findings()}
	if figure.Panels, err = s.panels(ctx); err != nil {
		return figure, err
	}
	if state, ok := s.state(ctx); ok && state.qubits <= widestDrawn {
		amplitudes, err := state.panel()
		var run struct {
			StatevectorOf string `json:"statevector_of"`
		}
		if json.Unmarshal(withoutCounts(s.Results), &run) == nil && run.StatevectorOf == "first_shot" {
			amplitudes.Title += " of the first shot"
		}
		figure.Panels = append(figure.Panels, amplitudes)
		return figure, err
	}
	return figure, nil
}

func (s subject) title() string {
	name := s.Type
	if s.Kind == kindCircuit {
		name = "circuit"
	}
	return strings.TrimSuffix(name+" on "+s.Target, " on ")
}

// findings are the lines under a figure's title.
func (s subject) findings() []string {
	if s.Kind == kindExperiment {
		return s.fitFindings()
	}
	return []string{cmp.Or(s.Summary, s.Status)}
}

// plotPNG draws a record for the plot argument. It is nil for a record with
// nothing to draw.
func (l *Lab) plotPNG(ctx context.Context, id string) ([]byte, error) {
	figure, err := l.figure(ctx, id)
	if err != nil || len(figure.Panels) == 0 {
		return nil, err
	}
	return figure.PNG()
}
