package plot

import "strings"

const (
	sheetPadding = 20
	// sheetArea is the plotting area's width in a file, enough for MaxBars labels.
	sheetArea  = MaxBars * tickSize
	sheetLeft  = sheetPadding + marginLeft
	sheetWidth = sheetLeft + sheetArea + marginRight + sheetPadding
	lineWidth  = marginLeft + sheetArea
)

// sheet lays the figure out for a file, where headings and legends, which a
// page sets as its own text, must be drawn too.
func (f Figure) sheet() *scene {
	s := &scene{height: sheetPadding}
	s.addText(f.Title, label{size: 19, ink: textInk, bold: true})
	for _, note := range f.Notes {
		s.addText(note, label{size: 14, ink: textInk})
	}
	for _, p := range f.Panels {
		s.height += 12
		if len(f.Panels) > 1 {
			s.addText(p.Title, label{size: 15, ink: textInk, bold: true})
		}
		s.addText(p.Caption, label{size: titleSize, ink: mutedInk})
		panel := p.scene()
		s.addLegend(panel.legend)
		s.place(panel, 0, s.height)
		s.height += panel.height
	}
	s.height += sheetPadding
	return s
}

// addText writes text at the scene's foot, wrapped between words.
func (s *scene) addText(text string, style label) {
	// Prose is narrower than the digits that textWidth allows for.
	limit := int(lineWidth / (style.size * 0.5))
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && len([]rune(lines[last]+word)) < limit {
			lines[last] += " " + word
		} else {
			lines = append(lines, shorten(word, limit))
		}
	}
	for _, line := range lines {
		style.text, style.dx, style.y = line, -marginLeft+4, s.height+style.size*0.7
		s.write(style)
		s.height += style.size * 1.5
	}
}

func (s *scene) addLegend(entries []legendEntry) {
	if len(entries) == 0 {
		return
	}
	x := 4.0
	for _, entry := range entries {
		name := shorten(entry.name, 60)
		width := entry.width + textWidth(name, titleSize) + 20
		if x+width > lineWidth {
			x, s.height = 4, s.height+20
		}
		s.place(&entry.sample, x-marginLeft, s.height+10)
		s.write(label{text: name, dx: x - marginLeft + entry.width + 6, y: s.height + 10, size: titleSize, ink: textInk})
		x += width
	}
	s.height += 26
}
