package lab

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/plot"
)

// Charts draws what the calibration achieved as the attempt went on. It draws
// nothing while the truth is hidden.
func (r *AttemptReport) Charts() []Chart {
	if len(r.Steps) < 2 {
		return nil
	}
	var panels []plot.Panel
	for _, measure := range [][2]string{{"gate_error", "One-qubit gates"}, {"readout_error", "Readout"}, {"cz_error", "CZ"}} {
		panel := plot.Panel{
			Title: measure[1], X: plot.Axis{Label: "Device time", Unit: "s"}, Y: plot.Axis{Label: "log₁₀ of the " + strings.ReplaceAll(measure[0], "_", " ")},
		}
		for _, target := range slices.Sorted(maps.Keys(r.Steps[0].Errors)) {
			if _, ok := r.Steps[0].Errors[target][measure[0]]; !ok {
				continue
			}
			series := plot.Series{Name: target, Style: plot.Joined, Color: len(panel.Series)}
			for _, step := range r.Steps {
				series.X, series.Y = append(series.X, step.StartSeconds), append(series.Y, math.Log10(step.Errors[target][measure[0]]))
			}
			panel.Series = append(panel.Series, series)
		}
		if len(panel.Series) > 0 {
			panels = append(panels, panel)
		}
	}
	return charts(panels)
}
