package lab

import (
	"context"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/store"
)

// An Overlay is several records drawn on the same axes. Its charts call them
// A, B, C and so on.
type Overlay struct {
	Records []*Record
	// Differences is as in [Comparison].
	Differences map[string][]any
	Charts      []Chart
}

// ViewOverlay draws records together: all counts in one chart, and the data of
// each experiment in one. Unlike [Lab.Compare], it reads no statevector.
func (l *Lab) ViewOverlay(ctx context.Context, ids []string) (*Overlay, error) {
	const most = 12
	if len(ids) < 2 || len(ids) > most {
		return nil, refuse(codeInvalidArgument, "choose 2 to %d records to compare, not %d", most, len(ids))
	}
	var overlay Overlay
	var stored []*store.Record
	var layers layers
	for i, id := range ids {
		s, err := l.subject(ctx, id)
		if err != nil {
			return nil, err
		}
		record, err := l.describe(s.Record, s.arrays)
		if err == nil {
			err = layers.add(ctx, s, i)
		}
		if err != nil {
			return nil, err
		}
		record.Source = s.Source
		overlay.Records, stored = append(overlay.Records, record), append(stored, s.Record)
	}
	if len(layers.counts) > 0 {
		layers.panels = slices.Insert(layers.panels, 0, sideBySide("Counts", layers.counted, layers.counts))
	}
	overlay.Charts = charts(layers.panels)
	var err error
	overlay.Differences, err = differingSettings(stored)
	return &overlay, err
}

// layers gathers what each record adds to an overlay.
type layers struct {
	counted []string
	counts  []spread
	panels  []plot.Panel
}

func (o *layers) add(ctx context.Context, s subject, index int) error {
	name := string(rune('A' + index))
	switch {
	case s.ErrorCode != "" || !s.Finished():
		return nil
	case s.Kind == kindExperiment:
		return o.addExperiment(ctx, s, name, index)
	case s.Kind == kindCircuit || s.Kind == kindExercise:
		counts, err := s.counts(ctx)
		if len(counts.outcomes) > 0 {
			o.counted, o.counts = append(o.counted, name), append(o.counts, counts)
		}
		return err
	}
	panels, err := s.panels(ctx)
	o.addApart(name, panels)
	return err
}

// addApart shows a record's first panel beside the others, where overlaying would hide one.
func (o *layers) addApart(name string, panels []plot.Panel) {
	if len(panels) > 0 {
		panels[0].Title = name + ": " + panels[0].Title
		o.panels = append(o.panels, panels[0])
	}
}

func (o *layers) addExperiment(ctx context.Context, s subject, name string, color int) error {
	layout, axes, all, err := s.measurements(ctx)
	if err != nil || len(all) == 0 {
		return err
	}
	if layout.Kind != "curve" {
		panels, err := s.experimentPanels(ctx)
		o.addApart(name, panels)
		return err
	}
	for _, m := range all {
		axes.Title = strings.TrimSuffix(s.Type+", "+m.label, ", ")
		at := slices.IndexFunc(o.panels, func(p plot.Panel) bool { return p.Title == axes.Title && p.X == axes.X && p.Y == axes.Y })
		if at < 0 {
			at, o.panels = len(o.panels), append(o.panels, axes)
		}
		data, fit := m.curve(strings.TrimSpace(name+" "+s.Target), color)
		o.panels[at].Series = append(o.panels[at].Series, data, fit)
	}
	return nil
}
