package compute

import (
	"maps"
	"slices"
)

// NewList reads axes of one length, whose values are taken together.
func NewList(sweep map[string][]any) (*Grid, error) {
	list := &Grid{zipped: true}
	for _, name := range slices.Sorted(maps.Keys(sweep)) {
		g, err := NewGrid(map[string][]any{name: sweep[name]})
		if err != nil {
			return nil, err
		}
		if list.axes != nil && g.Points != list.Points {
			return nil, badArgument("with zip, the lists in sweep must have one length, but %.60s has %d values and %.60s has %d",
				list.axes[0].name, list.Points, name, g.Points)
		}
		list.axes, list.Points = append(list.axes, g.axes...), g.Points
	}
	if list.axes == nil {
		return NewGrid(nil)
	}
	return list, nil
}

// Transpose turns a list of points into the axes that NewList takes.
func Transpose(points []map[string]any) (map[string][]any, error) {
	axes := map[string][]any{}
	for i, point := range points {
		for name, value := range point {
			if _, isInterval := value.(map[string]any); isInterval || value == nil {
				return nil, badArgument("points[%d].%.60s must be one value", i, name)
			}
			axes[name] = append(axes[name], value)
		}
		if len(point) == 0 || len(point) != len(points[0]) || len(axes) != len(point) {
			return nil, badArgument(`every point must give the same names, as in [{"theta": 0, "phi": 1}, {"theta": 2, "phi": 3}], and points[%d] does not`, i)
		}
	}
	return axes, nil
}
