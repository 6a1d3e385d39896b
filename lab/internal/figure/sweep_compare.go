package figure

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/plot"
)

// AddSweep draws a sweep's lines on the same axes as other sweeps' lines.
func (o *Overlay) AddSweep(ctx context.Context, s Record, index int) error {
	panels, err := Sweep(ctx, s)
	if len(panels) > 0 && (panels[0].Map != nil || panels[0].Bars != nil) {
		o.AddApart(index, panels)
		return err
	}
	for _, panel := range panels {
		// One panel for each line, so that a colour stands for one record.
		for _, series := range panel.Series[:min(len(panel.Series), maxLinePanels)] {
			title := strings.TrimSuffix(panel.Title+", "+series.Name, ", ")
			at := slices.IndexFunc(o.panels, func(p plot.Panel) bool { return p.Title == title && p.X == panel.X && p.Y == panel.Y })
			if at < 0 {
				at, o.panels = len(o.panels), append(o.panels, plot.Panel{Title: title, X: panel.X, Y: panel.Y})
			}
			series.Name, series.Color = letter(index), index
			o.panels[at].Series = append(o.panels[at].Series, series)
		}
	}
	return err
}

// SweepDistance compares two sweeps at the points that both have. For each
// thing that both draw, it gives the largest difference at any of those points.
func SweepDistance(ctx context.Context, a, b Record) (commonPoints int, largest map[string]float64, err error) {
	first, err := a.sweepValues(ctx)
	if err != nil {
		return 0, nil, err
	}
	second, err := b.sweepValues(ctx)
	largest = map[string]float64{}
	for place, i := range first.points {
		j, shared := second.points[place]
		if !shared {
			continue
		}
		commonPoints++
		for name, values := range first.traces {
			others := second.traces[name]
			if others != nil && !math.IsNaN(values[i]-others[j]) {
				largest[name] = max(largest[name], math.Abs(values[i]-others[j]))
			}
		}
	}
	return commonPoints, largest, err
}

type sweepValues struct {
	// points gives a point's index by the names and values of its axes.
	points map[string]int
	traces map[string][]float64
}

func (s Record) sweepValues(ctx context.Context) (sweepValues, error) {
	found := sweepValues{map[string]int{}, map[string][]float64{}}
	var results compute.SweepResults
	if err := json.Unmarshal(s.Results, &results); err != nil || results.Succeeded == 0 {
		return found, err
	}
	axes, err := s.sweepAxes(ctx, results)
	if len(axes) == 0 {
		return found, err
	}
	slices.SortFunc(axes, func(a, b sweepAxis) int { return strings.Compare(a.Label, b.Label) })
	for point := range results.Points {
		var place []string
		for _, a := range axes {
			i := point / a.stride % a.size
			if a.numbers == nil {
				place = append(place, a.Label, a.names[i])
			} else {
				place = append(place, a.Label, strconv.FormatFloat(a.numbers[i], 'g', 12, 64))
			}
		}
		found.points[strings.Join(place, "\x00")] = point
	}
	groups, err := s.traceGroups(ctx, results)
	for _, group := range groups {
		for _, t := range group.traces {
			found.traces[group.titleOf(t)] = t.values
		}
	}
	return found, err
}
