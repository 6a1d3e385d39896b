package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/fit"
)

// What the two spectroscopies share: a line in a window of frequency.

var frequencyColumn = column{name: "frequencies", unit: "GHz", words: "frequency freq f"}

const widestSpan = 0.5

func spanParameter(value float64) Parameter {
	return number("span", value, 0.005, widestSpan, "GHz", "Width of the sweep")
}

func frequencies(p params) []float64 {
	return around(p.number("center_freq"), p.number("span"), p.count("num_points"))
}

// warnOfWindow checks a sweep against a line's expected centre (GHz) and width (MHz).
func warnOfWindow(p params, centre, width float64) []Problem {
	span := p.number("span")
	step := 1000 * span / (p.number("num_points") - 1)
	return slices.Concat(
		warning(step > width, "span", "the step of %.3g MHz is wider than the line (about %.2g MHz), so the sweep may miss it; "+
			"narrow span or raise num_points", step, width),
		warning(1000*span < 1.5*width, "span", "the window of %.3g MHz does not hold the whole line (about %.3g MHz wide); widen span",
			1000*span, width),
		warning(math.Abs(p.number("center_freq")-centre) > span/2, "center_freq", "the window leaves out the calibrated frequency, %.6f GHz",
			centre),
	)
}

// A lineSearch is what an experiment looked for in a spectrum.
type lineSearch struct {
	// centre names the result, and calibrated is its stored value, or 0 for data from elsewhere.
	centre     string
	calibrated float64
	// shape is such as "peak", and otherCause what to check if there is none.
	shape, otherCause string
}

// judge finds what is wrong with a fitted line, if anything.
func (s lineSearch) judge(r fit.Result, line fit.Line, d fit.Data, p params) *fault {
	low, high := d.X[0], d.X[len(d.X)-1]
	centre, width := line.Centre.Value, line.Width.Value
	wider := params{"center_freq": (low + high) / 2, "span": round(4*d.Span(), 3), "num_points": 4 * len(d.X)}
	switch {
	case !r.Detected:
		return s.notFound(r, d, p, wider)
	case centre < low || centre > high:
		wider["center_freq"] = min(max(centre, low-d.Span()), high+d.Span())
		return faulty(wider, "no %s in the window, only the tail of one outside it; move the window towards %.4f GHz",
			s.shape, wider["center_freq"])
	case width > d.Span()/1.5:
		return faulty(wider, "no whole %s in the window: the data only slopes or bends; widen the window", s.shape)
	case centre-width/2 < low || centre+width/2 > high:
		return faulty(params{"center_freq": centre, "span": round(max(d.Span(), 8*width), 3)},
			"the %s at %.4f GHz is cut off by the edge of the window; centre the window on it", s.shape, centre)
	case width < d.StepAt(centre):
		f := faulty(params{"center_freq": centre, "span": round(20*d.Step(), 3)},
			"the %s at %.4f GHz is narrower than the step of %.3g MHz; zoom in on it", s.shape, centre, 1000*d.StepAt(centre))
		if line.Points > 1 && line.Centre.Stderr < d.StepAt(centre) && !r.Misfit { // one point alone may be an outlier
			return f.sparing(s.centre)
		}
		return f
	case r.Misfit && !standsClear(r, line, d):
		return misfit(r, params{"center_freq": centre, "span": round(8*width, 3)}, "lines may overlap, or the background may ripple")
	case !line.Width.Within(0.3):
		changes := moreAverages(p)
		changes["center_freq"], changes["span"] = centre, round(10*width, 3)
		f := faulty(changes, "the width of the %s near %.4f GHz is too uncertain; zoom in and average more", s.shape, centre)
		if line.Centre.Stderr < width/2 && line.Height.Within(0.25) {
			return f.sparing(s.centre)
		}
		return f
	}
	return nil
}

// standsClear reports whether a line is so narrow and tall that a rough baseline,
// which its errors allow for, cannot have made it.
func standsClear(r fit.Result, line fit.Line, d fit.Data) bool {
	return d.Imported && r.Correlated && r.Unexplained < 0.2 && line.Width.Value < d.Span()/20 && line.Height.Within(0.2)
}

func (s lineSearch) notFound(r fit.Result, d fit.Data, p, wider params) *fault {
	low, high := d.X[0], d.X[len(d.X)-1]
	changes, advice := moreAverages(p), "move the window, or check "+s.otherCause
	switch {
	case s.calibrated > 0 && (s.calibrated < low || s.calibrated > high):
		wider["center_freq"] = s.calibrated
		changes, advice = wider, fmt.Sprintf("move the window to the calibrated frequency, %.4f GHz", s.calibrated)
	case d.Span() < 0.99*widestSpan:
		changes, advice = wider, "widen the window, or check "+s.otherCause
	}
	return noSignal(r, changes, s.shape, fmt.Sprintf(" between %.4f and %.4f GHz; %s", low, high, advice))
}

// minFrequency is in GHz. A sweep that starts lower holds offsets from a carrier or from a mixer's tone.
const minFrequency = 0.5

// findOffsets reports such a sweep, and withholds the results that need the frequency itself.
func (a *analysis) findOffsets(d fit.Data, results ...string) {
	if d.Imported && d.X[0] < minFrequency {
		a.find("the sweep starts below %g GHz, so it may hold offsets from a carrier; the frequency found is on the same scale", minFrequency)
		if d.X[0] <= 0 {
			a.loose = append(a.loose, results...)
		}
	}
}

// rivalHeight is the share of a line's height from which another may as well be the one sought.
const rivalHeight = 0.7

// ambiguous is the fault of two lines that the data cannot choose between.
func (s lineSearch) ambiguous(line, other fit.Line) *fault {
	centre, apart := line.Centre.Value, math.Abs(line.Centre.Value-other.Centre.Value)
	return faulty(params{"center_freq": centre, "span": round(apart, 3)},
		"two lines of like strength, at %.5f and %.5f GHz, and nothing says which is %s; sweep or fit each alone",
		centre, other.Centre.Value, s.centre)
}
