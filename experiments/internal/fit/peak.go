package fit

import (
	"math"
	"slices"
	"sort"
)

// A Line is a peak or a dip in a spectrum.
type Line struct {
	Centre Value
	// Width is the full width at half height.
	Width Value
	// Height is negative for a dip.
	Height Value
	// Points counts the points in which it stands clear of the noise.
	Points int
	// Cut says that its half height lies beyond an end of the window. If its centre
	// does too, Height is the part that shows.
	Cut bool
}

// A Spectrum is one line or several, which may be [Gaussian], on a baseline that
// may be [Sloped] or [Curved].
type Spectrum struct {
	Result
	// Lines has the tallest first.
	Lines []Line
}

// A spectrum's parameters start with the offset and the first line. Each line is
// a height, a centre and a width.
const (
	lineHeight = 1 + iota
	lineCentre
	lineWidth
	baselineSlope
	baselineCurve
	gaussianShare
	moreLines

	maxLines = 5
)

func lorentzian(x, centre, width float64) float64 {
	u := 2 * (x - centre) / width
	return 1 / (1 + u*u)
}

// lineStart is the index of a line's height.
func lineStart(line int) int {
	if line == 0 {
		return lineHeight
	}
	return moreLines + 3*(line-1)
}

// lineAt is one line of a spectrum: a Lorentzian, mixed with a Gaussian of the same width.
func lineAt(x float64, p []float64, line int) float64 {
	own := p[lineStart(line):]
	if own[0] == 0 {
		return 0
	}
	shape := lorentzian(x, own[1], own[2])
	if p[gaussianShare] != 0 {
		shape += p[gaussianShare] * (math.Exp2(1-1/shape) - shape)
	}
	return own[0] * shape
}

// Lorentzians fits the lines of a spectrum.
func Lorentzians(d Data) Spectrum {
	r := withoutOutliers(d, func(d Data) Result {
		guess := guessPeak(d)
		return solve(d, spectrumModel(d, guess[lineWidth]), guess)
	})
	s := Spectrum{Result: r}
	for line := 0; line == 0 || r.Has(secondLine<<(line-1)); line++ {
		i := lineStart(line)
		points := r.countClear(func(x float64) float64 { return lineAt(x, r.params, line) })
		l := Line{Height: r.param(i), Centre: r.param(i + 1), Width: r.size(i + 2), Points: points}
		beyond := d.beyond(l.Centre.Value)
		l.Cut, l.Height = beyond > -l.Width.Value/2, l.Height.Scale(lorentzian(max(beyond, 0), 0, l.Width.Value))
		s.Lines = append(s.Lines, l)
	}
	// A line of one point may be an outlier, so it goes last.
	rank := func(l Line) float64 { return math.Abs(l.Height.Value) * float64(min(max(l.Points-1, 0), 1)) }
	sort.SliceStable(s.Lines, func(a, b int) bool { return rank(s.Lines[a]) > rank(s.Lines[b]) })
	return s
}

// countClear counts the different X at which a part of the curve is over twice the noise.
func (r *Result) countClear(part func(x float64) float64) (count int) {
	noise := median(r.Sigma)
	for _, x := range slices.Compact(slices.Clone(r.fitted.X)) {
		if math.Abs(part(x)) > 2*noise {
			count++
		}
	}
	return count
}

func spectrumModel(d Data, width float64) model {
	middle, perHalf := d.X[0]+d.Span()/2, 2/d.Span() // [Data.place], without its division
	m := model{
		at: func(x float64, p []float64) float64 {
			y := p[offset]
			for line := range maxLines {
				y += lineAt(x, p, line)
			}
			place := (x - middle) * perHalf
			return y + place*(p[baselineSlope]+place*p[baselineCurve])
		},
		scales: []float64{d.height(), d.height(), width, width, d.height(), d.height(), 1},
		free:   first(4), minGain: minLineGain,
	}
	// The first fit may have taken the baseline for the line.
	afresh := func(degree int) func(problem, []float64) [][]float64 {
		return func(_ problem, p []float64) [][]float64 {
			level, trend := detrend(d, degree)
			fresh := with(make([]float64, len(p)), 0, scanLine(level)...)
			fresh[offset] = trend[0]
			return [][]float64{with(fresh, baselineSlope, trend[1:]...)}
		}
	}
	isNarrow := func(p []float64) bool { return math.Abs(p[lineWidth]) < d.Span()/2 }
	m.traits = []trait{
		{id: Sloped, params: []int{baselineSlope}, guesses: afresh(1), holds: isNarrow},
		{id: Curved, params: []int{baselineSlope, baselineCurve}, guesses: afresh(2), holds: isNarrow},
		{id: Gaussian, params: []int{gaussianShare}, holds: func(p []float64) bool { return p[gaussianShare] > 0 && p[gaussianShare] < 2 }},
	}
	for line := 1; line < maxLines; line++ {
		m.scales = append(m.scales, d.height(), width, width)
		m.traits = append(m.traits, furtherLine(d, line))
	}
	return m
}

// furtherLine is the trait of one more line, which must stand apart from the others.
// It may lie just outside the window.
func furtherLine(d Data, line int) trait {
	i, id, step := lineStart(line), secondLine<<(line-1), d.Step()
	return trait{
		id: id, needs: id >> 1 &^ (secondLine - 1), params: []int{i, i + 1, i + 2}, places: len(d.X),
		guesses: func(p problem, params []float64) [][]float64 {
			found := scanLine(Data{X: d.X, Y: difference(d.Y, p.curve(params))})
			added := with(params, i, found[lineHeight:]...)
			// One broad line may have stood for two, so also try it cut in half.
			height, centre, width := params[lineHeight], params[lineCentre], params[lineWidth]
			return [][]float64{added, with(with(params, lineHeight, height, centre-width/3, width/3), i, height, centre+width/3, width/3)}
		},
		holds: func(p []float64) bool {
			centre, width := p[i+1], math.Abs(p[i+2])
			for other := range line {
				j := lineStart(other)
				if math.Abs(p[j+1]-centre) < (math.Abs(p[j+2])+width)/2 {
					return false
				}
			}
			return d.beyond(centre) < width && width > step/2 && width < d.Span()/2
		},
	}
}
