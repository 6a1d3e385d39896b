package fit

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
)

// An Oscillation is a fitted offset + amplitude·exp(−rate·x)·cos(2π·frequency·x + phase).
type Oscillation struct {
	Result
	// Amplitude and Frequency are positive.
	Amplitude, Frequency Value
	// Rate is zero unless the fit was damped.
	Rate  Value
	start float64
}

// The parameters of an oscillation. Its phase is counted from the first point,
// and held as the weights of a cosine and a sine, which have no branch cut.
const (
	offset = iota
	cosine
	sine
	frequency
	rate
)

// Cosine fits an oscillation that does not decay.
func Cosine(d Data) Oscillation {
	return newOscillation(d, solve(d, oscillating(d, rate), guessOscillation(d)))
}

// DampedCosine fits an oscillation that decays exponentially.
func DampedCosine(d Data) Oscillation {
	m := oscillating(d, rate+1)
	p := problem{Data: d, model: m, sigma: d.noise(d.Y)}
	steady := guessOscillation(d)
	var best []float64
	for _, lifetimes := range []float64{0.5, 4} {
		// The steady guess has the mean amplitude, so this one starts higher.
		gain := lifetimes / -math.Expm1(-lifetimes)
		trial := p.minimise([]float64{steady[offset], gain * steady[cosine], gain * steady[sine], steady[frequency], lifetimes / d.Span()})
		if best == nil || p.chi2(trial) < p.chi2(best) {
			best = trial
		}
	}
	o := newOscillation(d, solve(d, m, best))
	o.Rate = o.param(rate)
	return o
}

// Harmonic fits an oscillation of known frequency, such as a sweep of phase.
func Harmonic(d Data, known float64) Oscillation {
	m := oscillating(d, frequency)
	free := m.at
	m.at = func(x float64, p []float64) float64 { return free(x, []float64{p[offset], p[cosine], p[sine], known}) }
	r := solve(d, m, []float64{stat.Mean(d.Y, nil), 0, 0})
	return Oscillation{Result: r, Amplitude: r.derive(amplitude), Frequency: Value{Value: known}, start: d.X[0]}
}

func amplitude(p []float64) float64 { return math.Hypot(p[cosine], p[sine]) }

// oscillating is the model with the first count of the parameters.
func oscillating(d Data, count int) model {
	return model{
		at: func(x float64, p []float64) float64 {
			x -= d.X[0]
			sin, cos := math.Sincos(2 * math.Pi * p[frequency] * x)
			wave := p[cosine]*cos + p[sine]*sin
			if len(p) > rate {
				wave *= math.Exp(-p[rate] * x)
			}
			return p[offset] + wave
		},
		scales: []float64{d.height(), d.height(), d.height(), 1 / d.Span(), 1 / d.Span()}[:count],
	}
}

func newOscillation(d Data, r Result) Oscillation {
	return Oscillation{
		Result: r, start: d.X[0], Amplitude: r.derive(amplitude),
		Frequency: r.derive(func(p []float64) float64 { return math.Abs(p[frequency]) }),
	}
}

// PhaseAt is the cosine's argument at x, between −π and π.
func (o *Oscillation) PhaseAt(x float64) Value {
	phase := func(p []float64) float64 {
		f := o.Frequency.Value
		if len(p) > frequency {
			f = p[frequency]
		}
		return math.Copysign(1, f) * (2*math.Pi*f*(x-o.start) - math.Atan2(p[sine], p[cosine]))
	}
	centre := phase(o.params)
	change := o.derive(func(p []float64) float64 { return math.Remainder(phase(p)-centre, 2*math.Pi) })
	return Value{math.Remainder(centre, 2*math.Pi), change.Stderr}
}

// MinimumNear is the trough of the cosine that is nearest to x.
func (o *Oscillation) MinimumNear(x float64) Value {
	slope := 2 * math.Pi * o.Frequency.Value
	x += math.Remainder(math.Pi-o.PhaseAt(x).Value, 2*math.Pi) / slope
	return Value{x, o.PhaseAt(x).Stderr / slope}
}

// guessOscillation fits a sinusoid by linear least squares at every frequency
// from a quarter of a period in the window up to the Nyquist limit, and keeps
// the best. Unlike a Fourier transform, that is right for less than one period
// and for uneven steps.
func guessOscillation(d Data) []float64 {
	n, mean := float64(len(d.X)), stat.Mean(d.Y, nil)
	step := 1 / (max(4, min(16, 2000/n)) * d.Span())
	first, last := 0.25/d.Span(), 0.5/d.Step()
	if n > longestScan {
		near := strongestFrequency(d)
		first, last = max(first, near-2/d.Span()), min(last, near+2/d.Span())
	}
	waves, turns := make([]complex128, len(d.X)), make([]complex128, len(d.X))
	for i, x := range d.X {
		waves[i] = cmplx.Rect(1, 2*math.Pi*first*(x-d.X[0]))
		turns[i] = cmplx.Rect(1, 2*math.Pi*step*(x-d.X[0]))
	}
	best, guess := 0.0, []float64{mean, 0, 0, first}
	for f := first; f < last; f += step {
		var c, s, cc, cs, yc, ys float64
		for i, w := range waves {
			re, im, y := real(w), imag(w), d.Y[i]-mean
			c, s, cc, cs, yc, ys = c+re, s+im, cc+re*re, cs+re*im, yc+y*re, ys+y*im
			waves[i] *= turns[i]
		}
		ss := n - cc - s*s/n
		cc, cs = cc-c*c/n, cs-c*s/n
		det := cc*ss - cs*cs
		a, b := (yc*ss-ys*cs)/det, (ys*cc-yc*cs)/det
		if explained := a*yc + b*ys; det > 1e-6*n*n && explained > best {
			best, guess = explained, []float64{mean - (a*c+b*s)/n, a, b, f}
		}
	}
	return guess
}

// longestScan is the most points for which trying every frequency is quick.
const longestScan = 2000

// strongestFrequency is the peak of the Fourier transform, with each point moved
// to the nearest place on an even grid.
func strongestFrequency(d Data) float64 {
	step, mean := d.Step()/2, stat.Mean(d.Y, nil)
	grid := make([]float64, 4<<bits.Len(uint(len(d.X))))
	for i, x := range d.X {
		grid[int(math.Round((x-d.X[0])/step))] += d.Y[i] - mean
	}
	spectrum, peak := fourier.NewFFT(len(grid)).Coefficients(nil, grid), 0
	for i, c := range spectrum[:len(spectrum)/2] {
		if cmplx.Abs(c) > cmplx.Abs(spectrum[peak]) {
			peak = i
		}
	}
	return float64(peak) / (float64(len(grid)) * step)
}
