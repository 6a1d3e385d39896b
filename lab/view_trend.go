package lab

import (
	"slices"

	"github.com/qlab/qlab/lab/internal/plot"
)

// Chart draws one value's trend: over the device's clock if that has moved,
// and otherwise over the versions. A restored value goes back in time, so a trend
// with one is drawn over the versions too, and still ends on the value in force.
func (h *CalibrationHistory) Chart(target, name, label, unit string) Chart {
	points := h.Trends[target][name]
	series := plot.Series{Style: plot.Joined}
	var hours []float64
	panel := plot.Panel{Title: label, X: plot.Axis{Label: "Calibration version", Whole: true}, Y: plot.Axis{Label: label, Unit: unit}}
	for _, p := range points {
		series.X, series.Y, series.Err = append(series.X, float64(p.Version)), append(series.Y, p.Value.Value), append(series.Err, p.Stderr)
		hours = append(hours, p.Hours)
	}
	if len(points) > 1 && hours[0] != hours[len(hours)-1] && slices.IsSorted(hours) {
		series.X, panel.X = hours, plot.Axis{Label: "Device clock", Unit: "h"}
	}
	panel.Series = []plot.Series{series}
	return chart(panel)
}
