package compute

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/wording"
)

// MaxPoints is the limit on a sweep.
const MaxPoints = 100_000

// A Grid is every combination of its axes' values. The axes are in the order of
// their names, since JSON objects have none, and the last varies fastest.
type Grid struct {
	axes []axis
	// zipped says that the axes vary together, so that they only list the points.
	zipped bool
	// Points counts the combinations.
	Points int
}

type axis struct {
	name   string
	values []any
}

// A Point is one combination, and its place in the grid.
type Point struct {
	Index  int            `json:"index"`
	Values map[string]any `json:"values"`
}

// An interval stands for evenly spaced values, both ends included.
type interval struct {
	Start  float64 `json:"start" required:"true"`
	Stop   float64 `json:"stop" required:"true"`
	Points int     `json:"points" required:"true" min:"1"`
}

// NewGrid reads each axis as a list of values and intervals.
func NewGrid(sweep map[string][]any) (*Grid, error) {
	if len(sweep) == 0 {
		return nil, badArgument(`sweep is empty: name what to vary, as in {"theta": [0, 0.5, 1]}, or give a list in points`)
	}
	g := &Grid{Points: 1}
	for _, name := range slices.Sorted(maps.Keys(sweep)) {
		values, err := expand(name, sweep[name])
		if err != nil {
			return nil, err
		}
		g.axes = append(g.axes, axis{name, values})
		g.Points *= len(values)
		if g.Points > MaxPoints {
			return nil, tooManyPoints(g.Points, len(g.axes) == len(sweep))
		}
	}
	return g, nil
}

func expand(name string, given []any) ([]any, error) {
	var values []any
	for _, item := range given {
		switch item := item.(type) {
		case nil:
			return nil, badArgument("sweep.%.60s has a null among its values", name)
		case map[string]any:
			var span interval
			item = maps.Clone(item)
			for key, value := range item {
				item[key] = evaluatePi(value)
			}
			if err := schema.Decode(item, &span); err != nil {
				return nil, badArgument("sweep.%.60s: an interval is {start, stop, points}: %v", name, err)
			}
			if span.Points > MaxPoints-len(values) {
				return nil, tooManyPoints(max(span.Points, span.Points+len(values)), false)
			}
			values = span.appendTo(values)
		default:
			values = append(values, item)
		}
	}
	if len(values) == 0 {
		return nil, badArgument("sweep.%.60s has no values", name)
	}
	return values, nil
}

func (span interval) appendTo(values []any) []any {
	for i := range span.Points {
		share := float64(i) / float64(max(span.Points-1, 1))
		// The conversions forbid a fused multiply-add, which some processors would use.
		x := float64(span.Start*(1-share)) + float64(span.Stop*share)
		if i > 0 && i < span.Points-1 {
			x = tidy(x, max(math.Abs(span.Start), math.Abs(span.Stop)))
		}
		text, _ := json.Marshal(x) // it lies between two finite numbers
		values = append(values, json.Number(text))
	}
	return values
}

// tidy rounds away what is only rounding error among numbers of that scale, so
// that steps of 0.1 give 0.3, and whole steps give whole numbers.
func tidy(x, scale float64) float64 {
	places := 13 - math.Floor(math.Log10(scale))
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', int(min(max(places, 0), 340)), 64), 64)
	return x + 0
}

func tooManyPoints(points int, exact bool) error {
	count := strconv.Itoa(points)
	if !exact {
		count = "at least " + count
	}
	return badArgument("the sweep has %s points, which exceeds the limit of 100,000 points: use fewer values, or several sweeps", count)
}

// Slice returns count points from first on.
func (g *Grid) Slice(first, count int) []Point {
	points := make([]Point, count)
	for i := range points {
		points[i] = Point{first + i, make(map[string]any, len(g.axes))}
		rest := first + i
		for _, a := range slices.Backward(g.axes) {
			points[i].Values[a.name] = a.values[rest%len(a.values)]
			if !g.zipped {
				rest /= len(a.values)
			}
		}
	}
	return points
}

// String names the point as messages do: "point 3 (phi=0, theta=0.5)".
func (p Point) String() string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		settings = append(settings, wording.Clip(name, 40)+"="+wording.Clip(valueText(p.Values[name]), 40))
	}
	return fmt.Sprintf("point %d (%s)", p.Index, wording.Clip(strings.Join(settings, ", "), 200))
}

// pointSeed is the output of SplitMix64 at that index, cut to the 53 bits that
// JSON keeps.
func pointSeed(sweepSeed uint64, index int) uint64 {
	z := sweepSeed + uint64(index+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return (z ^ z>>31) >> 11
}

// column holds each point's value on one axis: numbers if all are, and else text.
func (g *Grid) column(index int, name, unit string) array.Array {
	values, repeat := g.axes[index].values, 1
	for _, later := range g.axes[index+1:] {
		if !g.zipped {
			repeat *= len(later.values)
		}
	}
	texts, numbers, numeric := make([]string, len(values)), make([]float64, len(values)), true
	for i, value := range values {
		text := valueText(value)
		numeric = numeric && json.Unmarshal([]byte(text), &numbers[i]) == nil
		texts[i] = ascii(wording.Clip(text, 200))
	}
	if numeric {
		return array.Floats(name, unit, tile(numbers, repeat, g.Points))
	}
	return array.Strings(name, tile(texts, repeat, g.Points))
}

func tile[T any](values []T, repeat, length int) []T {
	tiled := make([]T, length)
	for i := range tiled {
		tiled[i] = values[i/repeat%len(values)]
	}
	return tiled
}

func valueText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}

// ascii escapes what an array of strings cannot hold.
func ascii(text string) string {
	quoted := strconv.QuoteToASCII(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}
