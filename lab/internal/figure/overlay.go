package figure

import (
	"context"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/plot"
)

// An Overlay gathers the panels that show several records together.
type Overlay struct {
	countNames []string
	counts     []Distribution
	panels     []plot.Panel
}

// letter names a record in an overlay by its index.
func letter(index int) string { return string(rune('A' + index)) }

// Panels has all counts first, in one panel.
func (o *Overlay) Panels() []plot.Panel {
	if len(o.counts) == 0 {
		return o.panels
	}
	return append([]plot.Panel{SideBySide("Counts", o.countNames, o.counts)}, o.panels...)
}

// AddCounts puts a record's counts beside those of the others.
func (o *Overlay) AddCounts(ctx context.Context, s Record, index int) error {
	counts, err := s.counts(ctx)
	if len(counts.outcomes) > 0 {
		o.countNames, o.counts = append(o.countNames, letter(index)), append(o.counts, counts)
	}
	return err
}

// AddApart shows a record's first panel by itself, where overlaying would hide one.
func (o *Overlay) AddApart(index int, panels []plot.Panel) {
	if len(panels) > 0 {
		panels[0].Title = letter(index) + ": " + panels[0].Title
		o.panels = append(o.panels, panels[0])
	}
}

// AddCurves draws an experiment on the same axes as the others of its type.
func (o *Overlay) AddCurves(ctx context.Context, s Record, index int) error {
	layout := s.layouts()[0]
	axes, all, err := s.measurements(ctx, layout)
	if err != nil || len(all) == 0 {
		return err
	}
	if layout.Kind != "curve" {
		panels, err := Experiment(ctx, s)
		o.AddApart(index, panels)
		return err
	}
	for i, m := range all {
		if i > 0 && m.fit == nil && all[0].label == "" { // reference points and outliers
			continue
		}
		axes.Title = strings.TrimSuffix(s.Type+", "+m.label, ", ")
		at := slices.IndexFunc(o.panels, func(p plot.Panel) bool { return p.Title == axes.Title && p.X == axes.X && p.Y == axes.Y })
		if at < 0 {
			at, o.panels = len(o.panels), append(o.panels, axes)
		}
		data, fit := m.curve(strings.TrimSpace(letter(index)+" "+s.Target), index)
		o.panels[at].Series = append(o.panels[at].Series, data, fit)
	}
	return nil
}
