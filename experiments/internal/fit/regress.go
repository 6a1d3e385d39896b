package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A regression is the best offset + height·shape(x) through the data. First guesses
// try many shapes, and keep the one that explains the most.
type regression struct{ offset, height, explained float64 }

func regress(d Data, shape func(x float64) float64) regression {
	var s, ss, y, sy float64
	for i, x := range d.X {
		v, dy := shape(x), d.Y[i]-d.Y[0]
		s, ss, y, sy = s+v, ss+v*v, y+dy, sy+v*dy
	}
	n := float64(len(d.X))
	spread, together := ss-s*s/n, sy-s*y/n
	if !(spread > 1e-12*ss) {
		return regression{offset: d.Y[0] + y/n}
	}
	height := together / spread
	return regression{d.Y[0] + (y-height*s)/n, height, height * together}
}

// Slope is the height of the best offset + height·shape(x) through the data.
func Slope(d Data, shape func(x float64) float64) float64 { return regress(d, shape).height }

// polynomial is the sum of coefficients[k]·tᵏ.
func polynomial(t float64, coefficients ...float64) (sum float64) {
	for _, c := range slices.Backward(coefficients) {
		sum = sum*t + c
	}
	return sum
}

// detrend subtracts the best polynomial in [Data.place], and returns its coefficients too.
func detrend(d Data, degree int) (Data, []float64) {
	powers := mat.NewDense(len(d.X), degree+1, nil)
	for i, x := range d.X {
		for k := range degree + 1 {
			powers.Set(i, k, math.Pow(d.place(x), float64(k)))
		}
	}
	coefficients := make([]float64, degree+1)
	if mat.NewVecDense(degree+1, coefficients).SolveVec(powers, mat.NewVecDense(len(d.Y), d.Y)) != nil {
		clear(coefficients)
	}
	d.Y = slices.Clone(d.Y)
	for i, x := range d.X {
		d.Y[i] -= polynomial(d.place(x), coefficients...)
	}
	return d, coefficients
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func difference(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// scatter is the noise of a fit's residuals from point to point, to which a
// smooth misfit adds little.
func scatter(residuals []float64, dof float64) float64 {
	return floats.Distance(residuals[1:], residuals[:len(residuals)-1], 2) / math.Sqrt(2*dof)
}

// correlation is that of neighbouring residuals, and 0 if they do not vary.
func correlation(residuals []float64) float64 {
	c := stat.Correlation(residuals[1:], residuals[:len(residuals)-1], nil)
	if math.IsNaN(c) {
		return 0
	}
	return c
}
