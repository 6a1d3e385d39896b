package plot

import (
	"math"
	"slices"
)

const (
	// levelWidth is the room for level labels. A phone has less, and sets them smaller.
	levelWidth  = 330
	maxBarLabel = 30
	dialRadius  = 5.5
)

func (s *scene) drawBars(p Panel) {
	labels := p.Bars.Labels[:min(len(p.Bars.Labels), MaxBars)]
	y := span{used: true}
	y.include(p.Bars.Reach)
	for _, group := range p.Bars.Groups {
		y.include(group.Values[:min(len(group.Values), len(labels))]...)
	}
	if y.high-y.low < 1e-300 {
		y.high = 1
	}
	y.high += (y.high - y.low) * 0.12
	// A few bars stay narrow, in the middle.
	spare := max(0, 4-float64(len(labels))) / 2
	f := s.addFrame(span{-0.5 - spare, float64(len(labels)) - 0.5 + spare, true}, y, p.Y, areaHeight*0.8)
	for g, group := range p.Bars.Groups {
		s.addBarGroup(f, p, labels, g)
		if group.Name != "" && group.Phases == nil {
			entry := legendEntry{name: group.Name, width: 12}
			entry.sample.draw(shape{paths: [][]point{box(0, -6, 12, 6)}, ink: seriesInk(g), pinned: true})
			s.legend = append(s.legend, entry)
		}
	}
	if slices.ContainsFunc(p.Bars.Groups, func(g BarGroup) bool { return g.Phases != nil }) {
		s.legend = append(s.legend, colorKey("Phase", "−π", "π", func(t float64) ink { return phaseInk((2*t - 1) * math.Pi) }))
	}
	s.addBarLabels(f, labels)
	s.addXTitle(p.X.title())
}

func (s *scene) addBarGroup(f frame, p Panel, labels []string, g int) {
	group, groups := p.Bars.Groups[g], float64(len(p.Bars.Groups))
	width := 0.72 / groups
	for i, name := range labels {
		value, phase := at(group.Values, i), at(group.Phases, i)
		if !drawable(value) {
			continue
		}
		left := float64(i) - 0.36 + float64(g)*width
		foot, head := f.locate(left, 0), f.locate(left+width*0.96, value)
		top := point{(foot.x + head.x) / 2, head.y}
		bar := shape{paths: [][]point{box(foot.x, foot.y, head.x, head.y)}, ink: seriesInk(g)}
		text := tipText(group.Name, p.X.reading(shorten(name, 4*maxBarLabel)), p.Y.reading(number(value, 6)))
		switch {
		case drawable(phase) && value != 0:
			bar.ink = phaseInk(phase)
			text = tipText(text, "Phase: "+number(round(phase/math.Pi, 3)+0, 4)+"π")
			s.addDial(point{top.x, top.y - dialRadius - 4}, phase)
		case group.Phases == nil && groups == 1 && len(labels) <= 8:
			s.write(label{text: number(value, barDigits(p.Y)), x: top.x, y: min(foot.y, head.y) - 9, anchor: middle, size: tickSize, ink: textInk})
		}
		s.draw(bar)
		s.tip(top, text)
	}
}

func barDigits(a Axis) int {
	if a.Whole {
		return 7
	}
	return 4
}

// addDial shows a phase as the direction of a hand, for those who cannot use its colour.
func (s *scene) addDial(centre point, phase float64) {
	onRim := func(angle float64) point {
		return point{dialRadius * math.Cos(angle), centre.y - dialRadius*math.Sin(angle)}
	}
	hub := point{0, centre.y}
	// Without a rim, a level hand reads as a minus sign.
	s.draw(shape{paths: [][]point{{hub}}, ink: axisInk, width: 2*dialRadius + 3, pinned: true, pin: centre.x})
	s.draw(shape{paths: [][]point{{hub}}, ink: gridInk, width: 2*dialRadius + 1, pinned: true, pin: centre.x})
	s.draw(shape{paths: [][]point{{hub, onRim(phase)}}, ink: textInk, width: 1.5, pinned: true, pin: centre.x})
}

// addBarLabels writes the labels level if they fit in a narrow column, and upright otherwise.
func (s *scene) addBarLabels(f frame, labels []string) {
	widest := 0.0
	for _, text := range labels {
		widest = max(widest, textWidth(shorten(text, maxBarLabel), tickSize))
	}
	slots := f.x.high - f.x.low
	upright := (widest+4)*slots > levelWidth
	for i, text := range labels {
		l := label{text: shorten(text, maxBarLabel), x: f.x.fraction(float64(i)), y: f.bottom + 14, anchor: middle, size: tickSize, ink: mutedInk, mono: true}
		if upright {
			l.upright, l.anchor, l.y = true, end, f.bottom+7
		}
		s.write(l)
	}
	s.height += 22
	if upright {
		s.height += widest - 10
		s.minWidth = slots * tickSize
	}
}
