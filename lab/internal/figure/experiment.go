package figure

import (
	"cmp"
	"context"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/plot"
)

// measured is one of an experiment's series, read from its arrays.
type measured struct {
	label                string
	x, y, z, errors, fit []float64
}

// layouts are those of an experiment's panels, the main one first.
func (s Record) layouts() []experiments.Layout {
	experiment, _ := experiments.Lookup(s.Type)
	return experiment.Plot.Panels(func(name string) bool {
		_, ok := s.Array(name)
		return ok
	})
}

// measurements returns a panel's axes and its series, or no series if its arrays
// are gone. Points that were not fitted are a series of their own, without a fit.
func (s Record) measurements(ctx context.Context, layout experiments.Layout) (axes plot.Panel, all []measured, err error) {
	for i, names := range layout.Series {
		c, err := s.Columns(ctx, names.X, names.Y, names.Z, names.Errors, names.Fit, names.Excluded)
		if err != nil || c[0] == nil || c[1] == nil {
			return axes, nil, err
		}
		if i == 0 {
			axes.X, axes.Y = s.Axis(layout.XLabel, names.X), s.Axis(layout.YLabel, names.Y)
		}
		m, excluded := measured{names.Label, c[0], c[1], c[2], c[3], c[4]}, c[5]
		if excluded == nil {
			all = append(all, m)
			continue
		}
		left := m.where(excluded, 1)
		all = append(all, m.where(excluded, 0), measured{label: "not fitted", x: left.x, y: left.y})
	}
	return axes, all, nil
}

// where keeps the points of a curve that have that mark.
func (m measured) where(marks []float64, mark float64) measured {
	keep := func(values []float64) (kept []float64) {
		for i, value := range values {
			if i < len(marks) && marks[i] == mark {
				kept = append(kept, value)
			}
		}
		return kept
	}
	return measured{label: m.label, x: keep(m.x), y: keep(m.y), errors: keep(m.errors), fit: keep(m.fit)}
}

// Experiment draws an experiment's data, fit and residuals.
func Experiment(ctx context.Context, s Record) (panels []plot.Panel, err error) {
	for n, layout := range s.layouts() {
		panel, all, err := s.measurements(ctx, layout)
		if len(all) == 0 {
			return panels, err
		}
		switch layout.Kind {
		case "map":
			return all[0].maps(panel, s.Axis(layout.ZLabel, layout.Series[0].Z)), nil
		case "clouds":
			panel.Title = "Single shots"
			for i, m := range all {
				panel.Series = append(panel.Series, plot.Series{Name: m.label, Style: plot.Cloud, Color: i, X: m.x, Y: m.y})
			}
		default:
			panel.Title = "Data and fit"
			if n > 0 {
				panel.Title = layout.YLabel
			}
			addCurves(&panel, all)
		}
		panels = append(panels, panel)
	}
	return panels, nil
}

func addCurves(panel *plot.Panel, all []measured) {
	const grey = 7
	var residuals plot.Series
	severalFits := len(all) > 1 && all[1].fit != nil
	if severalFits {
		residuals.Color = grey
	}
	for i, m := range all {
		data, fit := m.curve(cmp.Or(m.label, "data"), i)
		if !severalFits {
			fit.Name, fit.Color = "fit", 1
			data.Color += min(i, 1) // the fit has the second colour
		}
		panel.Series = append(panel.Series, data)
		if m.fit != nil {
			panel.Series = append(panel.Series, fit)
		}
		if own := m.residuals(m.y); own != nil {
			residuals.X, residuals.Y = append(residuals.X, m.x...), append(residuals.Y, own...)
			panel.Residuals = &residuals
		}
	}
}

func (m measured) curve(name string, color int) (data, fit plot.Series) {
	return plot.Series{Name: name, Color: color, X: m.x, Y: m.y, Err: m.errors}, plot.Series{Style: plot.Line, Color: color, X: m.x, Y: m.fit}
}

// residuals are in standard errors, and nil where there is no fit.
func (m measured) residuals(values []float64) []float64 {
	if len(m.fit) != len(values) || len(m.errors) != len(values) {
		return nil
	}
	residuals := make([]float64, len(values))
	for i, v := range values {
		residuals[i] = (v - m.fit[i]) / m.errors[i]
	}
	return residuals
}

func (m measured) maps(axes plot.Panel, value plot.Axis) []plot.Panel {
	var panels []plot.Panel
	add := func(title string, z []float64, value plot.Axis) {
		if z != nil {
			panels = append(panels, plot.Panel{Title: title, X: axes.X, Y: axes.Y, Map: &plot.Map{X: m.x, Y: m.y, Z: z, Value: value}})
		}
	}
	add("Data", m.z, value)
	add("Fit", m.fit, value)
	add("Residuals", m.residuals(m.z), plot.Axis{Label: "Residual", Unit: "σ"})
	return panels
}
