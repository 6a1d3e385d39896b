package plot

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"strings"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
)

// zoom makes the image about 1,300 pixels wide: small text is then legible to
// vision models, which shrink anything much wider.
const zoom = 1.5

// The font has no angle brackets.
var plainBrackets = strings.NewReplacer("⟨", "<", "⟩", ">")

// PNG returns the figure as an image, on white.
func (f Figure) PNG() ([]byte, error) {
	s := f.sheet()
	r := raster{gg.NewContext(sheetWidth*zoom, int(s.height*zoom)), map[typeface]font.Face{}}
	r.SetColor(color.White)
	r.Clear()
	for _, sh := range s.shapes {
		r.shape(sh)
	}
	for _, l := range s.labels {
		if err := r.label(l); err != nil {
			return nil, fmt.Errorf("load the plots' font: %w", err)
		}
	}
	var out bytes.Buffer
	err := r.EncodePNG(&out)
	return out.Bytes(), err
}

type raster struct {
	*gg.Context
	faces map[typeface]font.Face
}

type typeface struct {
	size float64
	bold bool
}

func pixel(fraction, dx, y float64) point {
	return point{(sheetLeft + fraction*sheetArea + dx) * zoom, y * zoom}
}

func (r raster) shape(sh shape) {
	r.SetColor(sh.ink.NRGBA)
	r.SetLineWidth(sh.width * zoom)
	r.SetDash()
	if sh.dashed {
		r.SetDash(5*zoom, 4*zoom)
	}
	for _, path := range sh.paths {
		for _, p := range path {
			if sh.pinned {
				p = pixel(sh.pin, p.x, p.y)
			} else {
				p = pixel(p.x, 0, p.y)
			}
			if sh.sharp {
				p = point{math.Round(p.x), math.Round(p.y)}
			}
			if len(path) == 1 {
				r.DrawCircle(p.x, p.y, sh.width*zoom/2)
			} else {
				r.LineTo(p.x, p.y)
			}
		}
		if sh.width > 0 && len(path) > 1 {
			r.Stroke()
		} else {
			r.ClosePath()
			r.Fill()
		}
	}
}

func (r raster) label(l label) error {
	face, err := r.face(typeface{l.size, l.bold})
	if err != nil {
		return err
	}
	r.Push()
	defer r.Pop()
	r.SetFontFace(face)
	r.SetColor(l.ink.NRGBA)
	p := pixel(l.x, l.dx, l.y)
	r.Translate(math.Round(p.x), math.Round(p.y))
	if l.upright {
		r.Rotate(-math.Pi / 2)
	}
	text := plainBrackets.Replace(l.text)
	width, _ := r.MeasureString(text)
	r.DrawString(text, math.Round(-width*float64(l.anchor)), math.Round(0.35*l.size*zoom))
	return nil
}

// face loads fonts for each image: it is quick, a face cannot be shared
// between goroutines, and a process that draws nothing pays nothing.
func (r raster) face(t typeface) (font.Face, error) {
	if face, ok := r.faces[t]; ok {
		return face, nil
	}
	file := liberationsansregular.TTF
	if t.bold {
		file = liberationsansbold.TTF
	}
	parsed, err := opentype.Parse(file)
	if err != nil {
		return nil, err
	}
	r.faces[t], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: t.size * zoom, DPI: 72})
	return r.faces[t], err
}
