package plot

import (
	"cmp"
	"math"
	"slices"
)

// The most points that one panel draws, and describes on hover.
const (
	maxPoints = 3000
	maxTips   = 800
)

func (s *scene) drawSeries(p Panel) {
	var x, y span
	y.include(p.Reach...)
	for _, series := range p.Series {
		for i, v := range series.Y {
			if drawable(v) && drawable(at(series.X, i)) {
				x.include(series.X[i])
				y.include(v, v-at(series.Err, i), v+at(series.Err, i))
			}
		}
	}
	f := s.addFrame(x.padded(0.02), y.padded(0.06), p.Y, areaHeight)
	if !x.used {
		s.write(label{text: "No data", x: 0.5, y: f.top + areaHeight/3, anchor: middle, size: titleSize, ink: mutedInk})
	}
	for _, curves := range []bool{true, false} {
		for _, series := range p.Series {
			if (series.Style == Line) == curves {
				s.addSeries(f, series, p.X, p.Y, len(p.Series))
			}
		}
	}
	for _, series := range p.Series {
		if series.Name != "" {
			s.legend = append(s.legend, series.legendEntry())
		}
	}
	if p.Residuals != nil {
		f = s.addResiduals(f.x, *p.Residuals, p.X)
	}
	s.addXAxis(f, p.X)
}

func (s *scene) addResiduals(x span, residuals Series, xAxis Axis) frame {
	y := span{-3, 3, true}
	for _, v := range residuals.Y {
		y.include(v, -v)
	}
	axis := Axis{Label: "Residual", Unit: "σ"}
	s.height += 10
	f := s.addFrame(x, y.padded(0.08), axis, 72)
	zero := f.locate(0, 0).y
	s.draw(shape{paths: [][]point{{{0, zero}, {1, zero}}}, ink: axisInk, width: 1, dashed: true, sharp: true})
	s.addSeries(f, residuals, xAxis, axis, 2)
	return f
}

// addSeries draws one of the sharers series that share a panel's budget of points.
func (s *scene) addSeries(f frame, series Series, xAxis, yAxis Axis, sharers int) {
	shown := series.thinned(max(maxPoints/sharers, 8))
	tipEvery := len(shown)*sharers/maxTips + 1
	var dots, bars, lines [][]point
	broken := true
	for n, i := range shown {
		x, y, err := series.X[i], series.Y[i], at(series.Err, i)
		if !drawable(y) || x < f.x.low || x > f.x.high {
			broken = true
			continue
		}
		p := f.locate(x, y)
		if broken {
			lines, broken = append(lines, nil), false
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], p)
		dots = append(dots, []point{p})
		value := number(y, 7)
		if drawable(y-err) && drawable(y+err) && err > 0 {
			bars = append(bars, []point{f.locate(x, y-err), f.locate(x, y+err)})
			value += " ± " + number(err, 2)
		}
		if n%tipEvery == 0 && series.Style != Line { // a curve would hide the values of its points
			s.tip(p, tipText(series.Name, xAxis.reading(number(x, 7)), yAxis.reading(value)))
		}
	}
	if series.Style == Line && len(dots)*sharers <= maxPoints/4 {
		for i := range lines {
			lines[i] = smoothed(lines[i])
		}
	}
	s.shapes = append(s.shapes, series.shapes(dots, bars, lines)...)
}

// smoothed adds points along a cubic spline, since a fit is known only where
// there is data.
func smoothed(line []point) []point {
	const pieces = 4
	out := []point{line[0]}
	for i := 1; i < len(line); i++ {
		a, b := line[i-1], line[i]
		// How far this stretch and its neighbours would each rise over its width.
		rise := func(end int) float64 {
			end = min(max(end, 1), len(line)-1)
			return (line[end].y - line[end-1].y) / (line[end].x - line[end-1].x) * (b.x - a.x)
		}
		before, own, after := rise(i-1), rise(i), rise(i+1)
		// Beside one much steeper stretch, as at the foot of a narrow peak, a spline would swing wide.
		gentle := max(math.Abs(before), math.Abs(after)) < 4*max(math.Abs(own), min(math.Abs(before), math.Abs(after)))
		for t := 1.0 / pieces; t < 1 && gentle; t += 1.0 / pieces {
			bulge := t * (1 - t) * ((1-t)*(before-own) - t*(after-own)) / 2
			out = append(out, point{a.x + t*(b.x-a.x), a.y + t*own + bulge})
		}
		out = append(out, b)
	}
	return out
}

func (series Series) shapes(dots, bars, lines [][]point) []shape {
	color, size := seriesInk(series.Color), 6.0
	if len(dots) > 70 {
		size = 4.5
	}
	errors := shape{paths: bars, ink: color.faded(0.45), width: 1.25}
	line := shape{paths: lines, ink: color, width: 2, dashed: series.Color >= len(palette)}
	switch {
	case series.Style == Cloud:
		return []shape{{paths: dots, ink: color.faded(0.5), width: 3.5}}
	case series.Style == Points:
		return []shape{errors, {paths: dots, ink: color, width: size}}
	case series.Style == Joined && len(dots) <= 120:
		return []shape{errors, line, {paths: dots, ink: color, width: size}}
	}
	return []shape{line}
}

func (series Series) legendEntry() legendEntry {
	entry := legendEntry{name: series.Name, width: 18}
	if series.Style == Cloud {
		series.Style = Points
	}
	for _, sh := range series.shapes([][]point{{{9, 0}}}, nil, [][]point{{{1, 0}, {17, 0}}}) {
		sh.pinned = true
		entry.sample.draw(sh)
	}
	return entry
}

// thinned returns the indexes of at most limit points. A cloud is sampled
// evenly. Anything else is sorted by x and keeps each stretch's lowest and
// highest point, so that a narrow peak survives.
func (series Series) thinned(limit int) []int {
	var all []int
	for i := range series.Y {
		if drawable(at(series.X, i)) {
			all = append(all, i)
		}
	}
	if series.Style != Cloud {
		slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(series.X[a], series.X[b]) })
	}
	if len(all) <= limit {
		return all
	}
	var kept []int
	for stretch := range slices.Chunk(all, int(math.Ceil(float64(len(all))/float64(limit/2)))) {
		first, second := 0, len(stretch)-1
		if series.Style != Cloud {
			first, second = extremes(series.Y, stretch)
		}
		kept = append(kept, stretch[first], stretch[second])
	}
	return slices.Compact(kept)
}

// extremes returns, in order, where in indexes the least and greatest values are.
func extremes(values []float64, indexes []int) (first, second int) {
	low, high := 0, 0
	for n, i := range indexes {
		if values[i] < values[indexes[low]] || !drawable(values[indexes[low]]) {
			low = n
		}
		if values[i] > values[indexes[high]] || !drawable(values[indexes[high]]) {
			high = n
		}
	}
	return min(low, high), max(low, high)
}

func tipText(heading string, lines ...string) string {
	for _, line := range lines {
		if heading != "" {
			heading += "\n"
		}
		heading += line
	}
	return heading
}
