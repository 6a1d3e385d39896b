package draw

import (
	"fmt"
	"html/template"
	"math"
)

// The sphere is seen from a little above, and a little round from +x towards +y.
const (
	radius    = 48
	azimuth   = 25 * math.Pi / 180
	elevation = 16 * math.Pi / 180
)

func project(x, y, z float64) (across, down float64) {
	near := x*math.Cos(azimuth) + y*math.Sin(azimuth)
	return radius * (y*math.Cos(azimuth) - x*math.Sin(azimuth)), radius * (near*math.Sin(elevation) - z*math.Cos(elevation))
}

// Bloch draws a qubit's Bloch vector in its sphere.
func Bloch(vector [3]float64) template.HTML {
	x, y, z := vector[0], vector[1], vector[2]
	tidy := func(v float64) float64 { return math.Round(v*1000)/1000 + 0 }
	reading := fmt.Sprintf("x = %g\ny = %g\nz = %g", tidy(x), tidy(y), tidy(z))
	var p pen
	p.printf(`<svg class="bloch" viewBox="-66 -68 132 136" role="img" tabindex="0" aria-label="Bloch vector: %s" data-tip="%[1]s">`, reading)
	p.printf(`<circle class="globe" r="%d"/>`, radius)
	for side, class := range []string{"near", "far"} {
		p.printf(`<path class="%s" d="M-%d 0A%[2]d %.1f 0 0 %d %[2]d 0"/>`, class, radius, radius*math.Sin(elevation), side)
	}
	for _, axis := range [][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
		across, down := project(axis[0], axis[1], axis[2])
		p.printf(`<path class="far" d="M%.1f %.1fL%.1f %.1f"/>`, -across, -down, across, down)
	}
	p.text("pole", 0, -radius-10, "|0⟩")
	p.text("pole", 0, radius+11, "|1⟩")
	p.text("pole", -27, 21, "x")
	p.text("pole", radius+8, 7, "y")
	tipX, tipY := project(x, y, z)
	footX, footY := project(x, y, 0)
	p.printf(`<path class="shadow" d="M0 0L%.1f %.1fL%.1f %.1f"/>`, footX, footY, tipX, tipY)
	p.printf(`<path class="vector" d="M0 0L%.1f %.1f"/><circle class="tip" cx="%.1[1]f" cy="%.1[2]f" r="4.5"/>`, tipX, tipY)
	return p.finish()
}
