package fit

import (
	"cmp"
	"math"
	"slices"
)

// A wide sweep of a feed line has standing waves and other resonators in it, which
// no polynomial follows. The resonance is then fitted in a window of its own.

const (
	// A window reaches zoomWidths widths to either side, and holds minZoomPoints or more.
	zoomWidths, minZoomPoints = 5, 30
	// Beyond maxSmoothResiduals of the signal, the whole sweep's fit may have followed a ripple.
	maxSmoothResiduals = 0.03
	// Lines whose widths are within this factor are of one kind.
	likeWidths = 4
)

// fitWhereSmooth fits the magnitude, zoomed in if need be, and lists the other resonances.
func fitWhereSmooth(d Data) (r Result, others []Line, zoomed bool) {
	whole := withoutOutliers(d, fitMagnitude)
	if !whole.Correlated && !whole.Misfit {
		return whole, nil, false
	}
	sharp, main := sharpLines(d), newResonance(whole).Line
	if len(sharp) > 0 && whole.Unexplained > maxSmoothResiduals && likeWidths*sharp[0].Width.Value < main.Width.Value {
		r, ok := zoomIn(d, sharp[0], linesBeside(sharp[0], sharp))
		if ok && math.Abs(r.params[lineWidth]) < main.Width.Value/3 {
			return r, linesBeside(newResonance(r).Line, sharp), true
		}
	}
	others = linesBeside(main, sharp)
	// A window chosen for its dip flatters a drift, so that dip must also have passed in the whole.
	if whole.Detected || others != nil {
		r, zoomed = zoomIn(d, main, others)
	}
	if !zoomed {
		return whole, others, false
	}
	return r, others, true
}

// zoomIn fits the points near a line. ok is false if those are most of the sweep, or too few.
func zoomIn(d Data, line Line, others []Line) (r Result, ok bool) {
	centre := line.Centre.Value
	reach := max(zoomWidths*line.Width.Value, minZoomPoints/2*d.Step())
	for _, other := range others {
		reach = min(reach, math.Abs(other.Centre.Value-centre)/2)
	}
	kept := indicesWhere(len(d.X), func(i int) bool { return math.Abs(d.X[i]-centre) <= reach })
	if 3*len(kept) > 2*len(d.X) || len(kept) < minZoomPoints/2 || !d.Pick(kept).CanFit() {
		return r, false
	}
	r = withoutOutliers(d.Pick(kept), fitMagnitude)
	r.spread(d, kept)
	return r, r.Detected
}

// sharpLines roughly places the narrowest kind of line that is far above the noise, tallest first.
func sharpLines(d Data) (lines []Line) {
	const minSignificance = 15 // standard errors
	noise, step := scatter(d.Y, float64(len(d.Y))), d.Step()
	sharpness := func(l regression, width float64) float64 {
		if width < 2*step || math.Sqrt(l.explained) < minSignificance*noise {
			return 0
		}
		return l.explained / math.Pow(width, 1.5) // the height counts for more than the area
	}
	for len(lines) < 2*maxLines && d.CanFit() {
		p := scanLineBy(d, sharpness)
		if p[lineHeight] == 0 || len(lines) > 0 && p[lineWidth] > likeWidths*lines[0].Width.Value {
			break
		}
		lines = append(lines, Line{Centre: Value{Value: p[lineCentre]}, Width: Value{Value: p[lineWidth]}, Height: Value{Value: p[lineHeight]}})
		d = d.Pick(indicesWhere(len(d.X), func(i int) bool { return math.Abs(d.X[i]-p[lineCentre]) > 3*p[lineWidth] }))
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(math.Abs(b.Height.Value), math.Abs(a.Height.Value)) })
	return lines
}

// linesBeside keeps the lines that are like the main one, and clear of it.
func linesBeside(main Line, lines []Line) (others []Line) {
	for _, l := range lines {
		if l.Height.Value/main.Height.Value > 0.25 && l.Width.Value < likeWidths*main.Width.Value &&
			math.Abs(l.Centre.Value-main.Centre.Value) > 3*main.Width.Value {
			others = append(others, l)
		}
	}
	return others
}
