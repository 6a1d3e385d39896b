package experiments

import (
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

// judgeLine finds what is wrong with a fitted peak or dip, if anything. The
// calibrated frequency is 0 for data from elsewhere.
func judgeLine(line fit.Peak, d fit.Data, p params, calibrated float64, shape, otherCause string) *fault {
	low, high := d.X[0], d.X[len(d.X)-1]
	centre, width := line.Centre.Value, line.Width.Value
	wider := params{"center_freq": (low + high) / 2, "span": round(4*d.Span(), 3), "num_points": 4 * len(d.X)}
	switch {
	case !line.Detected && calibrated > 0 && (calibrated < low || calibrated > high):
		wider["center_freq"] = calibrated
		return faulty(wider, "no %s stands out of the noise between %.4f and %.4f GHz; move the window to the calibrated frequency, %.4f GHz",
			shape, low, high, calibrated)
	case !line.Detected && d.Span() < 0.99*widestSpan:
		return faulty(wider, "no %s stands out of the noise between %.4f and %.4f GHz; widen the window, or check %s",
			shape, low, high, otherCause)
	case !line.Detected:
		return faulty(moreAverages(p), "no %s stands out of the noise between %.4f and %.4f GHz; move the window, or check %s",
			shape, low, high, otherCause)
	case centre < low || centre > high:
		wider["center_freq"] = min(max(centre, low-d.Span()), high+d.Span())
		return faulty(wider, "no %s in the window, only the tail of one outside it; move the window towards %.4f GHz",
			shape, wider["center_freq"])
	case width > d.Span()/1.5:
		return faulty(wider, "no whole %s in the window: the data only slopes or bends; widen the window", shape)
	case centre-width/2 < low || centre+width/2 > high:
		return faulty(params{"center_freq": centre, "span": round(max(d.Span(), 8*width), 3)},
			"the %s at %.4f GHz is cut off by the edge of the window; centre the window on it", shape, centre)
	case width < d.Step():
		return faulty(params{"center_freq": centre, "span": round(20*d.Step(), 3)},
			"the %s at %.4f GHz is narrower than the step of %.3g MHz; zoom in on it", shape, centre, 1000*d.Step())
	case line.Misfit:
		return misfit(line.Result, params{"center_freq": centre, "span": round(8*width, 3)}, "there may be more than one line in the window")
	case !line.Width.Within(0.3):
		changes := moreAverages(p)
		changes["center_freq"], changes["span"] = centre, round(10*width, 3)
		return faulty(changes, "the %s near %.4f GHz is too weak to measure; zoom in and average more, or check %s", shape, centre, otherCause)
	}
	return nil
}
