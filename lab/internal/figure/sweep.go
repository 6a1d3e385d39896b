package figure

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

// A sweep is drawn within these bounds, whatever its size.
const (
	maxLines, maxLinePanels, maxMaps = 8, 4, 2
	// An axis with fewer values makes lines, which are easier to read than a map.
	minMapSide = 6
)

// A sweepAxis is one side of a sweep's grid. It has numbers or else names.
type sweepAxis struct {
	plot.Axis
	size, stride int
	numbers      []float64
	names        []string
}

func (a sweepAxis) name(index int) string {
	if a.numbers == nil {
		return wording.Clip(a.names[index], 30)
	}
	return strconv.FormatFloat(a.numbers[index], 'g', 6, 64)
}

// along picks from values, which has one for each point, those met on the way from a point.
func (a sweepAxis) along(values []float64, from int) []float64 {
	if values == nil {
		return nil
	}
	picked := make([]float64, a.size)
	for i := range picked {
		picked[i] = values[from+i*a.stride]
	}
	return picked
}

// sweepAxes has the axis to draw across first, and then any others that vary.
func (s Record) sweepAxes(ctx context.Context, results compute.SweepResults) ([]sweepAxis, error) {
	var axes []sweepAxis
	stride := results.Points
	for _, given := range results.Axes {
		if results.Zipped {
			stride = given.Size
		}
		stride /= given.Size
		stored, ok := s.Array(given.Array)
		if !ok {
			return nil, nil
		}
		raw, err := stored.Read(ctx, 0, (given.Size-1)*stride+1)
		if err != nil {
			return nil, err
		}
		a := sweepAxis{Axis: plot.Axis{Label: given.Name, Unit: stored.Unit}, size: given.Size, stride: stride}
		if stored.DType != array.String {
			a.numbers = a.along(stored.Floats(raw), 0)
		}
		for i := 0; i < a.size && a.numbers == nil; i++ {
			a.names = append(a.names, stored.Strings(raw[i*stride*stored.Width:][:stored.Width])...)
		}
		axes = append(axes, a)
	}
	slices.SortStableFunc(axes, func(a, b sweepAxis) int {
		return cmp.Or(max(len(b.numbers), 1)-max(len(a.numbers), 1), b.size-a.size)
	})
	if len(axes) == 0 {
		return nil, nil
	}
	return append(axes[:1], slices.DeleteFunc(axes[1:], func(a sweepAxis) bool { return a.size == 1 })...), nil
}

// Sweep draws lines, bars or heat maps, as the shape of the grid suggests.
func Sweep(ctx context.Context, s Record) ([]plot.Panel, error) {
	var results compute.SweepResults
	if err := json.Unmarshal(s.Results, &results); err != nil || results.Succeeded == 0 {
		return nil, err
	}
	axes, err := s.sweepAxes(ctx, results)
	if len(axes) == 0 {
		return nil, err
	}
	if results.Zipped {
		axes = []sweepAxis{listAxis(axes)}
	}
	groups, err := s.traceGroups(ctx, results)
	if err != nil {
		return nil, err
	}
	var panels []plot.Panel
	asMaps := len(axes) > 1 && len(axes[1].numbers) >= minMapSide
	for _, f := range groups {
		if len(axes) == 1 {
			panels = append(panels, f.lines(axes, f.title, f.traces))
			continue
		}
		for _, t := range f.traces {
			if asMaps {
				panels = append(panels, f.heatMap(axes, t))
			} else {
				panels = append(panels, f.lines(axes, f.titleOf(t), []trace{t}))
			}
		}
	}
	if asMaps {
		return firstPanels(panels, maxMaps), nil
	}
	return firstPanels(panels, maxLinePanels), nil
}

// listAxis is the axis to draw a list of points across: one of theirs that only
// rises, or else their places in the list.
func listAxis(axes []sweepAxis) sweepAxis {
	for _, a := range axes {
		if a.numbers != nil && slices.IsSorted(a.numbers) && len(slices.Compact(slices.Clone(a.numbers))) == a.size {
			return a
		}
	}
	places := sweepAxis{Axis: plot.Axis{Label: "Point", Whole: true}, size: axes[0].size, stride: 1}
	for i := range places.size {
		places.numbers = append(places.numbers, float64(i))
	}
	return places
}

func firstPanels(panels []plot.Panel, limit int) []plot.Panel {
	if len(panels) > limit {
		panels[limit-1].Caption = strings.TrimSpace(panels[limit-1].Caption + " The record's arrays hold more than is drawn.")
	}
	return wording.First(panels, limit)
}

// heatMap spans the first two axes, with any others at their first value.
func (f traceGroup) heatMap(axes []sweepAxis, t trace) plot.Panel {
	x, y := axes[0], axes[1]
	m := &plot.Map{X: x.numbers, Y: y.numbers, Value: f.axis}
	for row := range y.size {
		m.Z = append(m.Z, x.along(t.values, row*y.stride)...)
	}
	panel := plot.Panel{Title: f.titleOf(t), Caption: f.caption, X: x.Axis, Y: y.Axis, Map: m}
	if _, where := slice(axes[2:], 0); where != "" {
		panel.Caption = strings.TrimSpace("At " + where + ". " + panel.Caption)
	}
	return panel
}

// slice gives the first point, and the name, of the nth combination of the axes' values.
func slice(axes []sweepAxis, n int) (point int, name string) {
	var parts []string
	for _, a := range axes {
		point, parts = point+n%a.size*a.stride, append(parts, a.Label+" = "+a.name(n%a.size))
		n /= a.size
	}
	return point, strings.Join(parts, ", ")
}

// lines runs along the first axis, once for each trace and each combination of
// the other axes. It draws bars instead if that axis has names.
func (f traceGroup) lines(axes []sweepAxis, title string, traces []trace) plot.Panel {
	x, combinations := axes[0], 1
	for _, a := range axes[1:] {
		combinations *= a.size
	}
	panel := plot.Panel{Title: title, Caption: f.caption, X: x.Axis, Y: f.axis}
	if combinations > maxLines {
		panel.Caption = fmt.Sprintf("The first %d of %d combinations of the other values.", maxLines, combinations)
	}
	for _, t := range traces {
		for n := range min(combinations, maxLines) {
			from, name := slice(axes[1:], n)
			panel.Series = append(panel.Series, plot.Series{
				Name: cmp.Or(name, t.name), Style: plot.Joined, Color: len(panel.Series), X: x.numbers, Y: x.along(t.values, from), Err: x.along(t.errors, from),
			})
		}
	}
	if x.numbers == nil {
		panel.Bars = &plot.Bars{Labels: x.names}
		for _, series := range panel.Series {
			panel.Bars.Groups = append(panel.Bars.Groups, plot.BarGroup{Name: series.Name, Values: series.Y})
		}
	}
	return panel
}
