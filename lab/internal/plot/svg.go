package plot

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// SVG returns the figure as a file of its own, on white.
func (f Figure) SVG() []byte {
	s := f.sheet()
	var b svgBuffer
	b.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" `+
		`font-family="Helvetica, Arial, 'Liberation Sans', sans-serif">`, sheetWidth, s.height)
	b.printf(`<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/><g transform="translate(%d)">`, escape(f.Title), sheetLeft)
	b.scene(s, sheetArea)
	b.WriteString("</g></svg>\n")
	return b.Bytes()
}

// HTML returns the panel's legend and drawing for a page, without its title and
// caption. It has no style and no script: the page's own give colours to the
// ink-ROLE classes, margins to plot-area, and a tooltip to data-hover.
func (p Panel) HTML() string {
	s := p.scene()
	var b svgBuffer
	if len(s.legend) > 0 {
		b.WriteString(`<ul class="legend">`)
		for _, entry := range s.legend {
			b.printf(`<li><svg width="%.0f" height="14" viewBox="0 -7 %.0[1]f 14" aria-hidden="true">`, entry.width)
			b.scene(&entry.sample, fluid)
			b.printf(`</svg>%s</li>`, escape(entry.name))
		}
		b.WriteString(`</ul>`)
	}
	values, _ := json.Marshal(s.hover) // only strings and finite numbers
	// The empty drawing holds the area open, so that it scrolls before labels collide.
	b.printf(`<div class="plot"><div class="plot-area"><svg width="%.0f" height="0" aria-hidden="true"></svg>`, s.minWidth)
	b.printf(`<svg width="100%%" height="%.0f" role="img" tabindex="0" aria-label="%s" data-hover='%s'>`,
		s.height, escape(fmt.Sprintf("%s: %s by %s. Arrow keys read the values.", p.Title, p.Y.title(), p.X.title())),
		bytes.ReplaceAll(values, []byte("'"), []byte(`\u0027`)))
	b.scene(s, fluid)
	b.WriteString(`</svg></div></div>`)
	return b.String()
}

// fluid stands for the width of a plotting area that the browser decides.
// Its shapes are drawn fluidUnits wide and stretched.
const (
	fluid      = 0
	fluidUnits = 1000
)

type svgBuffer struct{ bytes.Buffer }

func (b *svgBuffer) printf(format string, args ...any) { fmt.Fprintf(b, format, args...) }

func (b *svgBuffer) scene(s *scene, width float64) {
	stretching := false
	stretch := func(on bool) {
		if on && !stretching {
			b.printf(`<svg viewBox="0 0 %d %.0f" height="%.0[2]f" preserveAspectRatio="none" overflow="visible">`, fluidUnits, s.height)
		} else if stretching && !on {
			b.WriteString(`</svg>`)
		}
		stretching = on
	}
	for _, sh := range s.shapes {
		stretch(width == fluid && !sh.pinned)
		switch {
		case sh.pinned:
			b.pinned(sh.pin, width, func() { b.shape(sh, 1) })
		case width == fluid:
			b.shape(sh, fluidUnits)
		default:
			b.shape(sh, width)
		}
	}
	stretch(false)
	for _, l := range s.labels {
		b.pinned(l.x, width, func() { b.label(l) })
	}
}

// pinned moves the origin of what draw writes to a fraction of the width.
func (b *svgBuffer) pinned(fraction, width float64, draw func()) {
	switch {
	case fraction == 0:
		draw()
	case width == fluid:
		b.printf(`<svg x="%.2f%%" overflow="visible">`, 100*fraction)
		draw()
		b.WriteString(`</svg>`)
	default:
		b.printf(`<g transform="translate(%.1f)">`, fraction*width)
		draw()
		b.WriteString(`</g>`)
	}
}

func (b *svgBuffer) shape(sh shape, xScale float64) {
	if len(sh.paths) == 0 {
		return
	}
	b.WriteString(`<path`)
	b.ink(sh.ink)
	if sh.width == 0 {
		b.WriteString(` fill="currentColor"`)
	} else {
		b.printf(` fill="none" stroke="currentColor" stroke-width="%g" stroke-linecap="round" stroke-linejoin="round"`, sh.width)
		if xScale == fluidUnits {
			b.WriteString(` vector-effect="non-scaling-stroke"`)
		}
	}
	if sh.dashed {
		b.WriteString(` stroke-dasharray="5 4"`)
	}
	if sh.sharp {
		b.WriteString(` shape-rendering="crispEdges"`)
	}
	b.WriteString(` d="`)
	for _, path := range sh.paths {
		b.path(path, xScale)
	}
	b.WriteString(`"/>`)
}

func (b *svgBuffer) path(path []point, xScale float64) {
	put := func(command byte, v float64) {
		b.WriteByte(command)
		b.Write(strconv.AppendFloat(b.AvailableBuffer(), round(v, 1), 'f', -1, 64))
	}
	for i, p := range path {
		switch {
		case i == 0:
			put('M', p.x*xScale)
			put(' ', p.y)
		case p.y == path[i-1].y:
			put('H', p.x*xScale)
		case p.x == path[i-1].x:
			put('V', p.y)
		default:
			put('L', p.x*xScale)
			put(' ', p.y)
		}
	}
	if len(path) == 1 {
		b.WriteString("h.01") // its round ends make the dot
	}
}

func (b *svgBuffer) label(l label) {
	b.WriteString(`<text fill="currentColor"`)
	b.ink(l.ink)
	if l.upright {
		b.printf(` transform="translate(%.1f %.1f) rotate(-90)"`, l.dx, l.y)
	} else {
		b.printf(` x="%.1f" y="%.1f"`, l.dx, l.y)
	}
	b.printf(` dy=".35em" font-size="%g"`, l.size)
	switch l.anchor {
	case middle:
		b.WriteString(` text-anchor="middle"`)
	case end:
		b.WriteString(` text-anchor="end"`)
	}
	if l.bold {
		b.WriteString(` font-weight="bold"`)
	}
	if l.mono {
		b.WriteString(` font-family="ui-monospace, monospace"`)
	}
	b.printf(`>%s</text>`, escape(l.text))
}

func (b *svgBuffer) ink(i ink) {
	b.printf(` color="#%02x%02x%02x"`, i.R, i.G, i.B)
	if i.role != "" {
		b.printf(` class="ink-%s"`, i.role)
	}
	if i.A < 255 {
		b.printf(` opacity="%.2f"`, float64(i.A)/255)
	}
}

// escape makes text safe in XML and HTML, control characters included.
func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder does not fail
	return b.String()
}
