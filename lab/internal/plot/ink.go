package plot

import (
	"image/color"
	"math"
	"strconv"
)

// An ink is a colour for white paper. One with a role takes the theme's colour
// for that role on a page.
type ink struct {
	color.NRGBA
	role string
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

var (
	textInk  = ink{rgb(0x1a1d29), "text"}
	mutedInk = ink{rgb(0x555b6e), "muted"}
	axisInk  = ink{rgb(0x9aa0b2), "axis"}
	gridInk  = ink{rgb(0xe7e9f0), "grid"}
)

// palette follows Okabe and Ito's hues, which readers with any common colour
// blindness can tell apart. The last four are for comparisons of up to twelve records.
var palette = []uint32{0x2a6fdb, 0xe07b00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xb8430a, 0xb5a300, 0x6b7280, 0x7c3aed, 0x7a4a21, 0xe11d74, 0x0b4f6c}

func seriesInk(index int) ink {
	index %= len(palette)
	return ink{rgb(palette[index]), strconv.Itoa(index)}
}

func (i ink) faded(opacity float64) ink {
	i.A = uint8(255 * opacity)
	return i
}

// heatInk runs from dark to light as t goes from 0 to 1, so it reads without hue.
func heatInk(t float64) ink {
	return blend(t, 0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151, 0xfde725)
}

// phaseInk is cyclic. 0 and π are blue and orange, and ±π/2 are light and dark,
// so no two quarters differ only in red and green.
func phaseInk(radians float64) ink {
	turns := radians / (2 * math.Pi)
	return blend(turns-math.Floor(turns), 0x3b7be8, 0x9fdcc4, 0xec8a1c, 0x8d3a8f, 0x3b7be8)
}

func blend(t float64, stops ...uint32) ink {
	t = min(max(t, 0), 1) * float64(len(stops)-1)
	i := min(int(t), len(stops)-2)
	from, to := rgb(stops[i]), rgb(stops[i+1])
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*(t-float64(i)))) }
	return ink{NRGBA: color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}}
}

// colorKey is a legend entry that shows a name, then a scale of inks between two labels.
func colorKey(name, low, high string, scale func(t float64) ink) legendEntry {
	const steps, stepWidth = 24, 4
	left := textWidth(name, titleSize)*0.85 + 14 + textWidth(low, tickSize) + 6
	right := left + steps*stepWidth
	entry := legendEntry{width: right + 6 + textWidth(high, tickSize)}
	for i := range steps {
		x := left + float64(i*stepWidth)
		entry.sample.draw(shape{paths: [][]point{box(x, -5, x+stepWidth, 5)}, ink: scale((float64(i) + 0.5) / steps), pinned: true, sharp: true})
	}
	entry.sample.write(label{text: name, size: titleSize, ink: textInk})
	entry.sample.write(label{text: low, dx: left - 6, anchor: end, size: tickSize, ink: mutedInk})
	entry.sample.write(label{text: high, dx: right + 6, size: tickSize, ink: mutedInk})
	return entry
}
