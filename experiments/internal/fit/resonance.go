package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Resonance is a fitted (far·iu + near + i·skew)/(1 + iu), where u is
// 2(x − centre)/width, times a background that may be [Sloped], [Curved] or [Rippled].
// That is a dip or a peak, and [Asymmetric] unless skew is zero.
type Resonance struct {
	Result
	Line
	// Q is the centre over the width: the loaded quality factor.
	Q Value
	// Floor is near/far, the real part of the response on resonance. It is negative
	// if the circle encloses the origin, which only a phase can show.
	Floor Value
	// Skew is the angle by which the resonance's circle is turned.
	Skew Value
	// Others are further resonances in the window, roughly placed.
	Others []Line
	// Zoomed says that only the points near the resonance were fitted.
	Zoomed bool
	// Phase is nil unless a phase was given and followed the model.
	Phase *Phase
}

// The parameters of a resonance. Its two levels are magnitudes, so that no trial
// has a negative power, where the root would make a false minimum.
const (
	far, near       = 0, 1 // lineCentre and lineWidth follow
	skew            = 4
	backgroundStart = 5 // four coefficients, from the slope up
	resonanceParams = 9
)

// Resonator fits a resonator's response. phases are in radians, and may be nil.
func Resonator(d Data, phases []float64) Resonance {
	r, others, zoomed := fitWhereSmooth(d)
	res := newResonance(r)
	if phases != nil {
		res = withPhase(d, phases, res)
	}
	res.Others, res.Zoomed = others, zoomed
	return res
}

// Qualities returns the internal and the coupling quality factor of a dip. That is
// taken for a notch in a feed line, unless it was measured in reflection.
func (r *Resonance) Qualities(reflection bool) (internal, coupling Value) {
	coupled := func(p []float64) float64 { // the share of the loss
		if reflection {
			return (1 - r.floor(p)) / 2
		}
		return 1 - r.floor(p)
	}
	return r.derive(func(p []float64) float64 { return loadedQ(p) / (1 - coupled(p)) }),
		r.derive(func(p []float64) float64 { return loadedQ(p) / coupled(p) })
}

func loadedQ(p []float64) float64 { return math.Abs(p[lineCentre] / p[lineWidth]) }

func (r *Result) floor(p []float64) float64 {
	if len(p) == resonanceParams {
		return math.Abs(p[near] / p[far])
	}
	return p[near] / p[far]
}

func newResonance(r Result) Resonance {
	res := Resonance{Result: r, Q: r.derive(loadedQ), Floor: r.derive(r.floor)}
	res.Centre, res.Width = r.param(lineCentre), r.size(lineWidth)
	res.Height = r.derive(func(p []float64) float64 { return math.Abs(p[near]) - math.Abs(p[far]) })
	res.Skew = r.derive(func(p []float64) float64 { return math.Atan(p[skew] / p[far] / (1 - r.floor(p))) })
	res.Points = r.countClear(func(x float64) float64 { return bareMagnitude(x, r.params) - math.Abs(r.params[far]) })
	return res
}

func bareMagnitude(x float64, p []float64) float64 {
	shape := lorentzian(x, p[lineCentre], p[lineWidth])
	u := 2 * (x - p[lineCentre]) / p[lineWidth]
	return math.Sqrt(max(p[far]*p[far]*(1-shape)+p[near]*p[near]*shape+p[skew]*(2*p[far]*u+p[skew])*shape, 0))
}

func background(place float64, p []float64) float64 {
	return 1 + place*polynomial(place, p[backgroundStart:resonanceParams]...)
}

// guessResonance turns a line in the power into a resonance's parameters.
func guessResonance(d Data, find func(Data) []float64) []float64 {
	power := Data{X: d.X, Y: floats.MulTo(make([]float64, len(d.Y)), d.Y, d.Y)}
	guess, least := find(power), 0.01*power.height()
	guess[far], guess[near] = math.Sqrt(max(guess[offset], least)), math.Sqrt(max(guess[offset]+guess[lineHeight], least))
	return with(make([]float64, resonanceParams), 0, guess...)
}

func fitMagnitude(d Data) Result {
	guess := guessResonance(d, guessPeak)
	height, width := d.height(), guess[lineWidth]
	m := model{
		at:     func(x float64, p []float64) float64 { return bareMagnitude(x, p) * background(d.place(x), p) },
		scales: []float64{height, height, width, width, height, 1, 1, 1, 1},
		free:   first(4), minGain: minLineGain, traits: backgrounds(d),
	}
	// The first fit may have taken the background for the resonance.
	for i, degree := range []int{1, 2, 4} {
		m.traits[i].guesses = func(problem, []float64) [][]float64 { return [][]float64{guessOnBackground(d, degree)} }
	}
	m.traits = append(m.traits, trait{id: Asymmetric, params: []int{skew}, guesses: func(_ problem, p []float64) [][]float64 {
		turned := func(sign float64) []float64 {
			return with(p, near, max(math.Abs(p[near]), p[far]/5), p[lineCentre]+sign*p[lineWidth]/4, p[lineWidth], sign*p[far]/2)
		}
		return [][]float64{turned(1), turned(-1)}
	}})
	return solve(d, m, guess)
}

// backgrounds are told from the resonance only in a window several times as wide.
func backgrounds(d Data) []trait {
	holdsWidths := func(count float64) func(p []float64) bool {
		return func(p []float64) bool { return count*math.Abs(p[lineWidth]) < d.Span() }
	}
	const b = backgroundStart
	return []trait{
		{id: Sloped, params: []int{b}, holds: holdsWidths(2)},
		{id: Curved, params: []int{b, b + 1}, holds: holdsWidths(4)},
		{id: Rippled, params: []int{b, b + 1, b + 2, b + 3}, holds: holdsWidths(8)},
	}
}

func guessOnBackground(d Data, degree int) []float64 {
	level, trend := detrend(d, degree)
	floats.AddConst(trend[0], level.Y)
	guess := guessResonance(level, scanLine)
	floats.Scale(1/trend[0], trend)
	return with(guess, backgroundStart, trend[1:]...)
}
