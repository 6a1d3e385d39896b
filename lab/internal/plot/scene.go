package plot

import "unicode/utf8"

// A scene is a laid-out drawing whose height is fixed and whose width is not:
// a page stretches it to fit, while text and dots keep their size. So y is in
// pixels from the top, and x is a fraction of the plotting area's width.
type scene struct {
	height float64
	shapes []shape
	labels []label
	// minWidth is the narrowest plotting area in which labels do not collide.
	minWidth float64
	hover    hover
	legend   []legendEntry
}

type point struct{ x, y float64 }

// A shape is a set of paths in one ink. A path of one point is a dot.
type shape struct {
	paths [][]point
	ink   ink
	// width is that of the stroke or the dot; 0 fills the paths instead.
	width  float64
	dashed bool
	// sharp turns smoothing off, for cells and rules that lie along pixels.
	sharp bool
	// A pinned shape does not stretch: its x are pixels from the fraction pin.
	pinned bool
	pin    float64
}

// An anchor is the share of a label that lies before its position.
type anchor float64

const (
	middle anchor = 0.5
	end    anchor = 1
)

// A label is text whose vertical centre is at y, dx pixels from the fraction x.
type label struct {
	text     string
	x, dx, y float64
	anchor   anchor
	size     float64
	ink      ink
	bold     bool
	// mono sets bit strings in a fixed width, where the output has such a font.
	mono bool
	// upright turns the text to read from bottom to top.
	upright bool
}

// A legendEntry is a sample, drawn in pixels about y = 0, and its name.
type legendEntry struct {
	sample scene
	width  float64
	name   string
}

// hover is what a page's script needs to show values under the pointer.
type hover struct {
	// Points are [x, y, text].
	Points [][3]any `json:"points,omitempty"`
	Grid   *grid    `json:"grid,omitempty"`
}

const (
	marginLeft  = 64
	marginRight = 20
	areaHeight  = 250
	tickSize    = 12
	titleSize   = 13
)

func (s *scene) draw(sh shape) {
	if len(sh.paths) > 0 {
		s.shapes = append(s.shapes, sh)
	}
}

func (s *scene) write(l label) {
	if l.text != "" {
		s.labels = append(s.labels, l)
	}
}

func (s *scene) tip(at point, text string) {
	s.hover.Points = append(s.hover.Points, [3]any{round(at.x, 4), round(at.y, 1), text})
}

// place copies another scene's drawing to dx pixels across and dy down. Only
// pinned shapes can move across.
func (s *scene) place(other *scene, dx, dy float64) {
	for _, sh := range other.shapes {
		moved := make([][]point, len(sh.paths))
		for i, path := range sh.paths {
			for _, p := range path {
				moved[i] = append(moved[i], point{p.x + dx, p.y + dy})
			}
		}
		sh.paths = moved
		s.draw(sh)
	}
	for _, l := range other.labels {
		l.dx, l.y = l.dx+dx, l.y+dy
		s.write(l)
	}
}

func box(x0, y0, x1, y1 float64) []point { return []point{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}} }

// textWidth is a generous guess, since the reader's font is not known.
func textWidth(text string, size float64) float64 {
	return float64(utf8.RuneCountInString(text)) * size * 0.6
}

// shorten cuts the middle out of text that is longer than limit.
func shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}

func (p Panel) scene() *scene {
	s := &scene{}
	switch {
	case p.Bars != nil:
		s.drawBars(p)
	case p.Map != nil:
		s.drawMap(p)
	default:
		s.drawSeries(p)
	}
	return s
}
