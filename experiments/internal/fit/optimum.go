package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An Optimum is the peak of a readout's fidelity over the amplitude of its tone.
type Optimum struct {
	Result
	Amplitude, Fidelity Value
}

// ReadoutOptimum fits ½ + ½·contrast·erf(x/rise)/(1 + (x/fall)^power): two
// Gaussian clouds that move apart, until the tone disturbs the qubit. The peak may
// be a plateau, so Amplitude is the weakest whose fidelity is within margin of it.
func ReadoutOptimum(d Data, margin float64) Optimum {
	// The logarithms keep rise, fall and power positive.
	const contrast, logRise, logFall, logPower = 0, 1, 2, 3
	odds := func(x float64, p []float64) float64 { return math.Pow(x/math.Exp(p[logFall]), math.Exp(p[logPower])) }
	curve := func(x float64, p []float64) float64 {
		return 0.5 + 0.5*p[contrast]*math.Erf(x/math.Exp(p[logRise]))/(1+odds(x, p))
	}

	// The first guess takes rise and fall from where the data crosses half its height.
	top := floats.Max(d.Y)
	isHigh := func(y float64) bool { return y >= min((0.5+top)/2, top) }
	first, last := max(slices.IndexFunc(d.Y, isHigh), 0), len(d.Y)-1
	for last > first && !isHigh(d.Y[last]) {
		last--
	}
	fall := 1.5 * d.X[last]
	if last+1 < len(d.X) {
		fall = (d.X[last] + d.X[last+1]) / 2
	}
	guess := []float64{2*top - 1, math.Log(2 * max(d.X[first], d.FirstStep())), math.Log(math.Abs(fall) + d.FirstStep()), math.Log(4)}
	r := solve(d, model{at: curve, scales: []float64{1, 1, 1, 1}, free: []int{0, 1, 2, 3}, minGain: minDecayGain}, guess)

	// At the peak the logarithmic slopes of the two factors cancel.
	peak := func(p []float64) float64 {
		rise := math.Exp(p[logRise])
		return bisect(rise/100, rise*100, func(x float64) bool {
			u, o := x/rise, odds(x, p)
			return 2/math.SqrtPi*u*math.Exp(-u*u)/math.Erf(u) > math.Exp(p[logPower])*o/(1+o)
		})
	}
	weakest := func(p []float64) float64 {
		top := peak(p)
		return bisect(top/100, top, func(x float64) bool { return curve(x, p) < curve(top, p)-margin })
	}
	return Optimum{Result: r, Amplitude: r.derive(weakest), Fidelity: r.derive(func(p []float64) float64 { return curve(peak(p), p) })}
}

// bisect finds where isBelow stops holding, between two positive numbers.
func bisect(low, high float64, isBelow func(x float64) bool) float64 {
	for range 60 {
		x := math.Sqrt(low * high)
		if isBelow(x) {
			low = x
		} else {
			high = x
		}
	}
	return low
}
