package plot

import (
	"math"
	"strconv"
	"strings"
)

// A span is a range of values. The zero span holds nothing yet.
type span struct {
	low, high float64
	used      bool
}

// drawable leaves out values so large that a difference of two would overflow.
func drawable(v float64) bool { return math.Abs(v) < 1e300 }

// at reads values[i], or NaN if there is none.
func at(values []float64, i int) float64 {
	if i >= len(values) {
		return math.NaN()
	}
	return values[i]
}

func (s *span) include(values ...float64) {
	for _, v := range values {
		switch {
		case !drawable(v):
		case s.used:
			s.low, s.high = min(s.low, v), max(s.high, v)
		default:
			*s = span{v, v, true}
		}
	}
}

// padded adds a share of the span's width at each end, and gives a width to a
// span that has none, rounding errors aside.
func (s span) padded(share float64) span {
	size := max(math.Abs(s.low), math.Abs(s.high))
	pad := (s.high - s.low) * share
	switch {
	case size < 1e-300:
		pad = 1
	case s.high-s.low <= size*1e-12:
		pad = size / 20
	}
	return span{s.low - pad, s.high + pad, true}
}

func (s span) fraction(v float64) float64 { return (v - s.low) / (s.high - s.low) }

type tick struct {
	value float64
	text  string
}

// ticks returns at most about count round values in the span, and the axis's
// title. Where the values share many digits the ticks are offsets, and the
// title says from what.
func (a Axis) ticks(s span, count float64) (ticks []tick, title string) {
	step := roundStep((s.high - s.low) / count)
	if a.Whole {
		step = max(step, 1)
	}
	first, offset, scale := math.Ceil(s.low/step), 0.0, 1.0
	title = a.title()
	if max(math.Abs(s.low), math.Abs(s.high))/step > 1e5 {
		offset = first
		title += ", from " + number(first*step, 13)
		if a.Unit == "GHz" {
			scale, title = 1e6, a.Label+" (kHz from "+number(first*step, 13)+" GHz)"
		}
	}
	for i := 0.0; (first+i)*step <= s.high+step*1e-9; i++ {
		ticks = append(ticks, tick{(first + i) * step, tickText((first+i-offset)*step*scale, step*scale)})
	}
	return ticks, title
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least rough.
func roundStep(rough float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= rough {
			return m * power
		}
	}
	return 10 * power
}

func tickText(v, step float64) string {
	switch {
	case v == 0:
		return "0"
	case step < 1e-5 || step >= 1e6:
		return number(v, 5)
	}
	decimals := max(0, int(-math.Floor(math.Log10(step)+1e-9)))
	return strings.Replace(strconv.FormatFloat(v, 'f', decimals, 64), "-", "−", 1)
}

var tidyNumber = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

// number writes v with at most that many significant digits.
func number(v float64, digits int) string {
	return tidyNumber.Replace(strconv.FormatFloat(v, 'g', digits, 64))
}

func round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale) / scale
}

// A frame maps data onto a plotting area.
type frame struct {
	x, y        span
	top, bottom float64
}

func (f frame) locate(x, y float64) point {
	return point{f.x.fraction(x), f.bottom - f.y.fraction(y)*(f.bottom-f.top)}
}

// addFrame starts a plotting area at the scene's foot, with its y axis: the
// title above it, ticks at its left and a rule across it for each.
func (s *scene) addFrame(x, y span, axis Axis, height float64) frame {
	f := frame{x: x, y: y, top: s.height + 28, bottom: s.height + 28 + height}
	ticks, title := axis.ticks(y, max(height/32, 5))
	s.write(label{text: title, dx: -marginLeft + 4, y: s.height + 9, size: titleSize, ink: mutedInk})
	rules := shape{ink: gridInk, width: 1, sharp: true}
	for _, t := range ticks {
		level := f.locate(0, t.value).y
		rules.paths = append(rules.paths, []point{{0, level}, {1, level}})
		s.write(label{text: t.text, dx: -8, y: level, anchor: end, size: tickSize, ink: mutedInk})
	}
	s.draw(rules)
	s.draw(shape{paths: [][]point{{{0, f.bottom}, {1, f.bottom}}}, ink: axisInk, width: 1, sharp: true})
	s.height = f.bottom
	return f
}

// addXAxis puts ticks and a title under the last frame.
func (s *scene) addXAxis(f frame, axis Axis) {
	ticks, title := axis.ticks(f.x, 8)
	if len(ticks) > 5 && len(ticks[len(ticks)-1].text) > 4 {
		ticks, title = axis.ticks(f.x, 5)
	}
	marks := shape{ink: axisInk, width: 1, sharp: true}
	for _, t := range ticks {
		x := f.x.fraction(t.value)
		marks.paths = append(marks.paths, []point{{x, f.bottom}, {x, f.bottom + 4}})
		s.write(label{text: t.text, x: x, y: f.bottom + 15, anchor: middle, size: tickSize, ink: mutedInk})
	}
	s.draw(marks)
	s.height += 24
	s.addXTitle(title)
}

func (s *scene) addXTitle(title string) {
	s.write(label{text: title, x: 0.5, y: s.height + 12, anchor: middle, size: titleSize, ink: mutedInk})
	s.height += 24
}
