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

// measurements returns an experiment's axes and its series, or no series if its arrays are gone.
func (s Record) measurements(ctx context.Context) (experiments.Layout, plot.Panel, []measured, error) {
	experiment, _ := experiments.Lookup(s.Type)
	layout := experiment.Plot
	var axes plot.Panel
	var all []measured
	for _, names := range layout.Series {
		c, err := s.Columns(ctx, names.X, names.Y, names.Z, names.Errors, names.Fit)
		if err != nil || c[0] == nil || c[1] == nil {
			return layout, axes, nil, err
		}
		axes.X, axes.Y = s.Axis(layout.XLabel, names.X), s.Axis(layout.YLabel, names.Y)
		all = append(all, measured{names.Label, c[0], c[1], c[2], c[3], c[4]})
	}
	return layout, axes, all, nil
}

// Experiment draws an experiment's data, fit and residuals.
func Experiment(ctx context.Context, s Record) ([]plot.Panel, error) {
	layout, panel, all, err := s.measurements(ctx)
	if len(all) == 0 {
		return nil, err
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
		addCurves(&panel, all)
	}
	return []plot.Panel{panel}, nil
}

func addCurves(panel *plot.Panel, all []measured) {
	residuals := plot.Series{Color: len(all) / 2 * 7} // grey, when they are of several series
	for i, m := range all {
		data, fit := m.curve(cmp.Or(m.label, "data"), i)
		if len(all) == 1 {
			fit.Name, fit.Color = "fit", 1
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
