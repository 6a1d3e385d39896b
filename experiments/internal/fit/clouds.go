package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Clouds describes two sets of single shots in the IQ plane, and the line that
// separates them: a shot is of the second if I·cos(Angle) + Q·sin(Angle) > Threshold.
type Clouds struct {
	Angle, Threshold Value
	// Separation is the distance between the centres, in standard deviations.
	Separation Value
	// FirstAsSecond and SecondAsFirst are the shares on the wrong side.
	FirstAsSecond, SecondAsFirst, Fidelity Value
	// ReducedChi2 compares the first cloud with a Gaussian.
	ReducedChi2 float64
}

// TwoClouds finds each centre by a median, which the shots that ended in the
// other cloud hardly move, and draws the line halfway between.
func TwoClouds(i0, q0, i1, q1 []float64) Clouds {
	angle := math.Atan2(stat.Mean(q1, nil)-stat.Mean(q0, nil), stat.Mean(i1, nil)-stat.Mean(i0, nil))
	first, second := project(i0, q0, angle), project(i1, q1, angle)
	quantile := func(p float64, sorted []float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	low, high := quantile(0.5, first), quantile(0.5, second)
	sigma := (quantile(0.75, first) - quantile(0.25, first)) / (2 * distuv.UnitNormal.Quantile(0.75))
	threshold, separation := (low+high)/2, (high-low)/sigma
	n0, n1 := float64(len(first)), float64(len(second))
	n := 2 * n0 * n1 / (n0 + n1)
	c := Clouds{
		// For Gaussian shots a median has the variance πσ²/2n, and a width
		// from the quartiles 1.36σ²/n.
		Angle:         Value{angle, math.Sqrt(2/n) / math.Abs(separation)},
		Threshold:     Value{threshold, sigma * math.Sqrt(math.Pi/n) / 2},
		Separation:    Value{separation, math.Sqrt((math.Pi + 1.36*separation*separation) / n)},
		FirstAsSecond: share(1-stat.CDF(threshold, stat.Empirical, first, nil), n0),
		SecondAsFirst: share(stat.CDF(threshold, stat.Empirical, second, nil), n1),
		ReducedChi2:   gaussianChi2(first, low, sigma),
	}
	c.Fidelity = Value{1 - (c.FirstAsSecond.Value+c.SecondAsFirst.Value)/2, math.Hypot(c.FirstAsSecond.Stderr, c.SecondAsFirst.Stderr) / 2}
	return c
}

// project returns the shots' positions along a direction, in ascending order.
func project(is, qs []float64, angle float64) []float64 {
	sin, cos := math.Sincos(angle)
	along := make([]float64, len(is))
	for n := range is {
		along[n] = is[n]*cos + qs[n]*sin
	}
	slices.Sort(along)
	return along
}

func share(p, n float64) Value {
	smoothed := (p*n + 1) / (n + 2)
	return Value{p, math.Sqrt(smoothed * (1 - smoothed) / n)}
}

// gaussianChi2 counts values into bins that a Gaussian would fill equally.
func gaussianChi2(values []float64, centre, sigma float64) float64 {
	const bins = 20
	if !(sigma > 0) {
		return math.NaN()
	}
	observed := make([]float64, bins)
	for _, x := range values {
		observed[min(int(bins*distuv.UnitNormal.CDF((x-centre)/sigma)), bins-1)]++
	}
	return stat.ChiSquare(observed, slices.Repeat([]float64{float64(len(values)) / bins}, bins)) / (bins - 3)
}
