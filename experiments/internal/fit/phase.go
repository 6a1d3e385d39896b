package fit

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Phase is what the fit of a complex response adds to a [Resonance].
type Phase struct {
	// Delay is that of the cables, in the inverse of X's unit.
	Delay Value
	// Data and Curve are the measured and the fitted phase, less the delay's.
	Data, Curve []float64
}

// The parameters that a phase adds: a polynomial in the place in the window. A
// negative width stands for the other sign convention.
const (
	phaseOffset = resonanceParams + iota
	phaseSlope
	phaseCurve
	complexParams
)

// A response is complex data, within the window that the parameters refer to.
type response struct {
	Data
	z []complex128
}

func bareResponse(x float64, p []float64) complex128 {
	u := 2 * (x - p[lineCentre]) / p[lineWidth]
	return complex(p[near], p[far]*u+p[skew]) * complex(1/(1+u*u), -u/(1+u*u))
}

func (s response) cablePhase(x float64, p []float64) float64 {
	return polynomial(s.place(x), p[phaseOffset:]...)
}

func (s response) at(x float64, p []float64) complex128 {
	return bareResponse(x, p) * cmplx.Rect(background(s.place(x), p), s.cablePhase(x, p))
}

// stacked makes the fit a real one, with two values for each point: the parts
// along and across the guess's value. They have their own noise, since a phase
// often jitters more than a magnitude. The measured value would not do for the
// direction: its noise would enter the Jacobian, and pass for a drift.
func (s response) stacked(guess []float64) (Data, model) {
	n := len(s.z)
	back, parts := make([]complex128, n), make([]float64, 2*n)
	for i, z := range s.z {
		back[i] = cmplx.Rect(1, -cmplx.Phase(s.at(s.X[i], guess)))
		parts[i], parts[n+i] = real(z*back[i]), imag(z*back[i])
	}
	height, width := floats.Max(s.Y), math.Abs(guess[lineWidth])
	m := model{
		at: func(index float64, p []float64) float64 {
			i := int(math.Round(index))
			turned := s.at(s.X[i%n], p) * back[i%n]
			if i < n {
				return real(turned)
			}
			return imag(turned)
		},
		scales: []float64{height, height, width, width, height, 1, 1, 1, 1, 1, 1, 1},
		free:   append(first(skew+1), phaseOffset, phaseSlope),
		traits: append(backgrounds(s.Data), trait{id: chirped, params: []int{phaseCurve}}),
	}
	return Data{X: floats.Span(make([]float64, 2*n), 0, float64(2*n-1)), Y: parts, Imported: true}, m
}

// maxJitter is how many times noisier than the magnitude a useful phase may be.
const maxJitter = 10

// withPhase refits a resonance in the complex plane. It returns the fit of the
// magnitude unchanged if the phase does not follow the model.
func withPhase(d Data, phases []float64, magnitude Resonance) Resonance {
	kept := indicesWhere(len(d.X), func(i int) bool { return magnitude.Excluded == nil || !magnitude.Excluded[i] })
	s, n := response{Data: d.Pick(kept)}, len(kept)
	for _, i := range kept {
		s.z = append(s.z, cmplx.Rect(d.Y[i], phases[i]))
	}
	guesses := s.guesses(magnitude.params)
	guess := newProblem(s.stacked(guesses[0])).bestOf(guesses)
	stack, m := s.stacked(guess)
	residuals := difference(stack.Y, newProblem(stack, m).curve(guess))
	noise := func(part []float64) float64 { return max(scatter(part, float64(n)), 1e-9*floats.Max(s.Y)) }
	along, across := noise(residuals[:n]), noise(residuals[n:])
	if !(across < maxJitter*max(along, 1e-3*s.height()) && across < s.height()/2+2*along) {
		return magnitude
	}
	// Sigma holds only the ratio of the two, so the noise is judged from the residuals.
	stack.Sigma = slices.Concat(slices.Repeat([]float64{along / 10}, n), slices.Repeat([]float64{max(across, along) / 10}, n))
	r := solve(stack, m, guess)

	res := newResonance(r)
	res.Curve = make([]float64, len(d.X))
	res.Phase = &Phase{Delay: r.size(phaseSlope).Scale(1 / (math.Pi * s.Span()))}
	for i, x := range d.X {
		bare := bareResponse(x, r.params)
		res.Curve[i] = cmplx.Abs(s.at(x, r.params))
		res.Phase.Curve = append(res.Phase.Curve, cmplx.Phase(bare))
		res.Phase.Data = append(res.Phase.Data,
			cmplx.Phase(bare)+math.Remainder(phases[i]-s.cablePhase(x, r.params)-cmplx.Phase(bare), 2*math.Pi))
	}
	if !res.replaces(magnitude, s, kept) {
		return magnitude
	}
	return res
}

// replaces reports whether the complex fit is sound. It restates that fit in terms
// of the magnitude, which is what plots show.
func (r *Resonance) replaces(magnitude Resonance, s response, kept []int) bool {
	dof := magnitude.fitted.dof()
	rms := func(curve []float64) float64 { return floats.Distance(s.Y, Pick(curve, kept), 2) / math.Sqrt(dof) }
	missed := floats.Distance(r.fitted.Y, r.fitted.curve(r.params), 2) / math.Sqrt(r.fitted.dof())
	diameter := math.Hypot(r.params[far]-r.params[near], r.params[skew])
	// An overcoupled resonator in reflection shows in the phase alone.
	r.Detected = magnitude.Detected || diameter > 15*missed && diameter > math.Abs(r.params[far])
	r.OnlyDrifts, r.Misfit = false, false
	r.Sigma, r.Excluded, r.Outliers = magnitude.Sigma, magnitude.Excluded, magnitude.Outliers
	pulls := difference(s.Y, Pick(r.Curve, kept))
	floats.Div(pulls, Pick(r.Sigma, kept))
	r.ReducedChi2 = floats.Dot(pulls, pulls) / dof
	r.Points = len(indicesWhere(len(s.X), func(i int) bool {
		return diameter*math.Sqrt(lorentzian(s.X[i], r.Centre.Value, r.Width.Value)) > 3*missed
	}))
	return r.Detected && missed < diameter/3 && rms(r.Curve) < max(1.5*rms(magnitude.Curve), 0.03*diameter)
}

// guesses places the resonance where the magnitude has it, and where the phase
// turns fastest, in both sign conventions.
func (s response) guesses(magnitude []float64) (guesses [][]float64) {
	steps := Data{X: s.X[1:]}
	for i, z := range s.z[1:] {
		steps.Y = append(steps.Y, cmplx.Phase(z*cmplx.Conj(s.z[i])))
	}
	places := [][]float64{magnitude}
	if steps.CanFit() {
		places = append(places, scanLine(steps))
	}
	slope := s.roughSlope()
	for _, p := range places {
		for _, sign := range []float64{1, -1} {
			guesses = append(guesses, s.guessAt(p[lineCentre], sign*p[lineWidth], slope))
		}
	}
	return guesses
}

// roughSlope is the median turn of the phase over half the window. It is refined
// over ever longer steps, so that noise neither hides it nor wraps it.
func (s response) roughSlope() (slope float64) {
	for lag := 1; lag == 1 || lag <= len(s.z)/8; lag *= 4 {
		var slopes []float64
		for i, z := range s.z[lag:] {
			step := s.place(s.X[i+lag]) - s.place(s.X[i])
			if step > 0 {
				slopes = append(slopes, math.Remainder(cmplx.Phase(z*cmplx.Conj(s.z[i]))-slope*step, 2*math.Pi)/step)
			}
		}
		if slopes != nil {
			slope += median(slopes)
		}
	}
	return slope
}

// guessAt fits a + b/(1 + iu) by linear least squares, at delays near a rough one.
func (s response) guessAt(centre, width, roughSlope float64) []float64 {
	guess, best := with(make([]float64, complexParams), 0, 1, 1, centre, width), -1.0
	for slope := roughSlope - 3; slope <= roughSlope+3; slope += 0.15 {
		var count, sum, shape, squares, product complex128
		for i := 0; i < len(s.z); i += 1 + len(s.z)/maxSearchPoints {
			z, pole := s.z[i]*cmplx.Rect(1, -slope*s.place(s.X[i])), 1/complex(1, 2*(s.X[i]-centre)/width)
			count, sum, shape = count+1, sum+z, shape+pole
			squares, product = squares+pole*cmplx.Conj(pole), product+z*cmplx.Conj(pole)
		}
		b := (product - sum*cmplx.Conj(shape)/count) / (squares - shape*cmplx.Conj(shape)/count)
		a := (sum - b*shape) / count
		explained := real(cmplx.Conj(a)*sum + cmplx.Conj(b)*product)
		if explained > best {
			onResonance := (a + b) * cmplx.Rect(1, -cmplx.Phase(a))
			best = explained
			guess[far], guess[near], guess[skew] = cmplx.Abs(a), real(onResonance), imag(onResonance)
			guess[phaseOffset], guess[phaseSlope] = cmplx.Phase(a), slope
		}
	}
	return guess
}
