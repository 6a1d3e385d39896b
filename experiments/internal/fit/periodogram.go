package fit

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
)

// guessOscillation fits a sinusoid by linear least squares at every frequency
// from a quarter of a period in the window up to the Nyquist limit, and keeps
// the best. Unlike a Fourier transform, that is right for less than one period
// and for uneven steps.
func guessOscillation(d Data) []float64 {
	n, mean := float64(len(d.X)), stat.Mean(d.Y, nil)
	step := 1 / (max(4, min(16, 2000/n)) * d.Span())
	lowest, highest := 0.25/d.Span(), 0.5/d.Step()
	if n > maxScanPoints {
		near := strongestFrequency(d)
		lowest, highest = max(lowest, near-2/d.Span()), min(highest, near+2/d.Span())
	}
	waves, turns := make([]complex128, len(d.X)), make([]complex128, len(d.X))
	for i, x := range d.X {
		waves[i] = cmplx.Rect(1, 2*math.Pi*lowest*(x-d.X[0]))
		turns[i] = cmplx.Rect(1, 2*math.Pi*step*(x-d.X[0]))
	}
	best, guess := 0.0, []float64{mean, 0, 0, lowest}
	for f := lowest; f < highest; f += step {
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
		explained := a*yc + b*ys
		if det > 1e-6*n*n && explained > best {
			best, guess = explained, []float64{mean - (a*c+b*s)/n, a, b, f}
		}
	}
	return guess
}

// maxScanPoints is the most points for which trying every frequency is quick.
const maxScanPoints = 2000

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
