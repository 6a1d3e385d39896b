package fit

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// An Oscillation is a fitted offset + amplitude·exp(−rate·x)·cos(2π·frequency·x + phase).
type Oscillation struct {
	Result
	// Amplitude and Frequency are positive.
	Amplitude, Frequency Value
	// Rate is zero unless the fit was damped.
	Rate Value
	// Drift is how far a [Sloped] baseline moves over the window.
	Drift Value
	// start is the x from which the phase is counted.
	start float64
}

// The parameters that all oscillations share. The phase is held as the weights
// of a cosine and a sine, which have no branch cut.
const (
	offset = iota
	cosine
	sine
	frequency
	rate
	slope
	oscillationParams
)

// Cosine fits an oscillation that does not decay.
func Cosine(d Data) Oscillation {
	return newOscillation(withoutOutliers(d, func(d Data) Result { return solve(d, oscillating(d, rate), guessOscillation(d)) }))
}

// DampedCosine fits an oscillation that decays exponentially.
func DampedCosine(d Data) Oscillation {
	return newOscillation(withoutOutliers(d, func(d Data) Result { return solve(d, oscillating(d, rate+1), guessDamped(d)) }))
}

// Harmonic fits an oscillation of known frequency, such as a sweep of phase.
func Harmonic(d Data, known float64) Oscillation {
	m := oscillating(d, frequency)
	m.minGain = minDecayGain // there is no search for the frequency
	return newOscillation(solve(d, m, []float64{stat.Mean(d.Y, nil), 0, 0, known}))
}

// oscillating is the model with the first count of the parameters free.
func oscillating(d Data, count int) model {
	return model{
		at: func(x float64, p []float64) float64 {
			x -= d.X[0]
			sin, cos := math.Sincos(2 * math.Pi * p[frequency] * x)
			wave := p[cosine]*cos + p[sine]*sin
			if p[rate] != 0 {
				wave *= math.Exp(-p[rate] * x)
			}
			return p[offset] + wave
		},
		scales: []float64{d.height(), d.height(), d.height(), 1 / d.Span(), 1 / d.Span(), d.height()},
		free:   first(count), minGain: minOscillationGain,
	}
}

func guessDamped(d Data) []float64 {
	p := newProblem(d, oscillating(d, rate+1))
	var guesses [][]float64
	add := func(window Data, lifetimes float64) {
		// The steady guess has the mean amplitude, so this one starts higher.
		steady, gain := guessOscillation(window), lifetimes/-math.Expm1(-lifetimes)
		guesses = append(guesses, p.minimise([]float64{
			steady[offset], gain * steady[cosine], gain * steady[sine], steady[frequency], lifetimes / window.Span(), 0,
		}))
	}
	add(d, 0.5)
	add(d, 4)
	// Fringes that die early are lost in the whole window's spectrum.
	early := d.Pick(first(len(d.X) / 4))
	if d.Imported && early.CanFit() {
		add(early, 2)
	}
	return p.ranked(guesses)[0]
}

func newOscillation(r Result) Oscillation {
	return Oscillation{
		Result: r, start: r.fitted.X[0], Frequency: r.size(frequency), Rate: r.param(rate), Drift: r.param(slope).Scale(2),
		Amplitude: r.derive(func(p []float64) float64 { return math.Hypot(p[cosine], p[sine]) }),
	}
}

// PhaseAt is the cosine's argument at x, between −π and π.
func (o *Oscillation) PhaseAt(x float64) Value {
	phase := func(p []float64) float64 {
		return math.Copysign(1, p[frequency]) * (2*math.Pi*p[frequency]*(x-o.start) - math.Atan2(p[sine], p[cosine]))
	}
	centre := phase(o.params)
	change := o.derive(func(p []float64) float64 { return math.Remainder(phase(p)-centre, 2*math.Pi) })
	return Value{math.Remainder(centre, 2*math.Pi), change.Stderr}
}

// MinimumNear is the trough of the cosine that is nearest to x.
func (o *Oscillation) MinimumNear(x float64) Value { return o.phaseNear(x, math.Pi, 2*math.Pi) }

// ExtremeNear is the crest or the trough that is nearest to x.
func (o *Oscillation) ExtremeNear(x float64) Value { return o.phaseNear(x, 0, math.Pi) }

// CrossingNear is where the cosine crosses its middle, nearest to x.
func (o *Oscillation) CrossingNear(x float64) Value { return o.phaseNear(x, math.Pi/2, math.Pi) }

// phaseNear finds where the argument is phase, give or take multiples of period.
func (o *Oscillation) phaseNear(x, phase, period float64) Value {
	speed := 2 * math.Pi * o.Frequency.Value
	x += math.Remainder(phase-o.PhaseAt(x).Value, period) / speed
	return Value{x, o.PhaseAt(x).Stderr / speed}
}
