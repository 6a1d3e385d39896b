package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func sampled(n int, f func(i float64) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(float64(i))
	}
	return values
}

// gallery has one figure of each kind, with about size points in it.
func gallery(size int) map[string]Figure {
	random := rand.New(rand.NewPCG(1, 2))
	normal := func(float64) float64 { return random.NormFloat64() }
	x := sampled(size, func(i float64) float64 { return 30 * i / float64(size-1) })
	fit := sampled(size, func(i float64) float64 { t := x[int(i)]; return 0.5 + 0.45*math.Cos(t)*math.Exp(-t/20) })
	noise := sampled(size, normal)
	data := sampled(size, func(i float64) float64 { return fit[int(i)] + 0.02*noise[int(i)] })
	side := int(math.Sqrt(float64(size))) * 4
	steps := sampled(side, func(i float64) float64 { return i })
	var labels []string
	for i := range min(size/4, 1000) {
		labels = append(labels, fmt.Sprintf("%05b", i))
	}
	delay, population := Axis{Label: "Delay", Unit: "µs"}, Axis{Label: "Excited population"}
	return map[string]Figure{
		"curve": {Title: "Ramsey on Q0", Notes: []string{"T₂* = 20.1 ± 0.3 µs, χ² = 1.02, |1⟩"}, Panels: []Panel{{
			X: delay, Y: population, Residuals: &Series{X: x, Y: noise},
			Series: []Series{
				{Name: "Data", X: x, Y: data, Err: sampled(size, func(float64) float64 { return 0.02 })},
				{Name: "Fit", Style: Line, Color: 1, X: x, Y: fit},
			},
		}}},
		"clouds": {Title: "Readout", Panels: []Panel{{X: Axis{Label: "I"}, Y: Axis{Label: "Q"}, Series: []Series{
			{Name: "0", Style: Cloud, X: sampled(9*size, normal), Y: sampled(9*size, normal)},
			{Name: "1", Style: Cloud, Color: 1, X: sampled(9*size, func(float64) float64 { return 5 + normal(0) }), Y: sampled(9*size, normal)},
		}}}},
		"map": {Title: "Chevron", Panels: []Panel{{X: delay, Y: Axis{Label: "Detuning", Unit: "MHz"}, Map: &Map{
			X: steps, Y: steps, Value: population,
			Z: sampled(side*side, func(i float64) float64 { return math.Sin(math.Mod(i, float64(side)) * i / 4000) }),
		}}}},
		"bars": {Title: "A circuit", Panels: []Panel{
			{Title: "Counts", X: Axis{Label: "Outcome"}, Y: Axis{Label: "Shots", Whole: true},
				Bars: &Bars{Labels: []string{"00", "11"}, Groups: []BarGroup{{Values: []float64{498, 526}}}}},
			{Title: "Amplitudes", Caption: "The largest.", X: Axis{Label: "State"}, Y: Axis{Label: "Magnitude"},
				Bars: &Bars{Labels: labels, Groups: []BarGroup{{Values: fit, Phases: x}}}},
		}},
	}
}

type fataler interface{ Fatalf(string, ...any) }

// texts parses markup, and returns its character data and its elements' names.
func texts(t fataler, markup string) (text string, elements []string) {
	decoder := xml.NewDecoder(strings.NewReader(markup))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text, elements
		} else if err != nil {
			t.Fatalf("%v in %s", err, markup)
		}
		switch token := token.(type) {
		case xml.CharData:
			text += string(token) + "\n"
		case xml.StartElement:
			elements = append(elements, token.Name.Local)
		}
	}
}

// QLAB_GALLERY names a folder in which to keep the pictures, to look at.
func TestEveryKindIsDrawnWithItsAxes(t *testing.T) {
	for name, figure := range gallery(81) {
		image, err := figure.PNG()
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := png.Decode(bytes.NewReader(image))
		if err != nil {
			t.Fatal(err)
		}
		inked, bounds := 0, decoded.Bounds()
		for y := 0; y < bounds.Dy(); y += 2 {
			for x := 0; x < bounds.Dx(); x += 2 {
				if r, _, b, _ := decoded.At(x, y).RGBA(); b > r+0x3000 {
					inked++
				}
			}
		}
		if inked < 300 {
			t.Errorf("%s: only %d pixels have the data's colour", name, inked)
		}
		panel := figure.Panels[0]
		for _, markup := range []string{string(figure.SVG()), panel.HTML()} {
			if text, _ := texts(t, markup); !strings.Contains(text, panel.X.title()) || !strings.Contains(text, panel.Y.title()) {
				t.Errorf("%s lacks an axis's title:\n%s", name, text)
			}
		}
		if dir := os.Getenv("QLAB_GALLERY"); dir != "" {
			if err := os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestHugeDataMakesSmallPages(t *testing.T) {
	for name, figure := range gallery(100_000) {
		for _, panel := range figure.Panels {
			if size := len(panel.HTML()); size > 220_000 {
				t.Errorf("%s takes %d bytes", name, size)
			}
		}
	}
}

func TestThinningKeepsANarrowPeak(t *testing.T) {
	series := Series{X: sampled(100_000, func(i float64) float64 { return -i }), Y: make([]float64, 100_000)}
	series.Y[54_321] = 1
	if kept := series.thinned(100); len(kept) > 100 || !slices.Contains(kept, 54_321) {
		t.Errorf("kept %v", kept)
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis      Axis
		low, high float64
		want      string
	}{
		{Axis{Label: "p"}, -0.05, 1.05, "p: 0 0.5 1.0"},
		{Axis{Label: "f", Unit: "GHz"}, 4.88, 4.92, "f (GHz): 4.88 4.89 4.90 4.91 4.92"},
		{Axis{Label: "n", Whole: true}, -1.2, 1.2, "n: −1 0 1"},
		{Axis{Label: "f", Unit: "GHz"}, 4.9000009, 4.9000042, "f (kHz from 4.900001 GHz): 0 1 2 3"},
		{Axis{Label: "f"}, 4.9000009, 4.9000042, "f, from 4.900001: 0 1e−6 2e−6 3e−6"},
	} {
		ticks, got := c.axis.ticks(span{c.low, c.high, true}, 5)
		got += ":"
		for _, tick := range ticks {
			got += " " + tick.text
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const text = `<script>'"&</script>` + "\x00"
	axis := Axis{Label: text, Unit: text}
	figure := Figure{Title: text, Notes: []string{text}, Panels: []Panel{
		{Title: text, Caption: text, X: axis, Y: axis, Series: []Series{{Name: text, X: []float64{1}, Y: []float64{1}}}},
		{X: axis, Y: axis, Bars: &Bars{Labels: []string{text}, Groups: []BarGroup{{Name: text, Values: []float64{1}}}}},
		{X: axis, Y: axis, Map: &Map{X: []float64{1}, Y: []float64{1}, Z: []float64{1}, Value: axis}},
	}}
	markup := string(figure.SVG())
	for _, panel := range figure.Panels {
		markup += panel.HTML()
	}
	if _, elements := texts(t, markup); slices.Contains(elements, "script") || strings.Contains(markup, "style") {
		t.Errorf("markup has a script or a style: %s", markup)
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	awkward := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, 5e-324, 0, 1, 1 + 1e-15})
	numbers := rapid.SliceOfN(rapid.OneOf(rapid.Float64(), awkward), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := numbers.Draw(t, "a"), numbers.Draw(t, "b"), numbers.Draw(t, "c")
		for _, panel := range []Panel{
			{Series: []Series{{Style: Joined, X: a, Y: b, Err: c}}, Residuals: &Series{X: a, Y: c}},
			{Bars: &Bars{Labels: make([]string, len(a)), Groups: []BarGroup{{Values: b, Phases: c}}}},
			{Map: &Map{X: a, Y: b, Z: c}},
		} {
			markup := panel.HTML()
			texts(t, markup)
			if strings.Contains(markup, "NaN") || strings.Contains(markup, "Inf") || strings.Contains(markup, "data-hover=''") {
				t.Fatalf("not a number in %s", markup)
			}
		}
	})
}
