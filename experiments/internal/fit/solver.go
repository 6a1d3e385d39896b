package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A problem is a model, data and fixed weights. Its linear algebra works in
// units of the model's scales, so that GHz and µs are equally well conditioned.
type problem struct {
	Data
	model
	sigma []float64
}

func (p problem) curve(params []float64) []float64 {
	curve := make([]float64, len(p.X))
	for i, x := range p.X {
		curve[i] = p.at(x, params)
	}
	return curve
}

func (p problem) chi2(params []float64) float64 {
	sum := 0.0
	for i, x := range p.X {
		r := (p.Y[i] - p.at(x, params)) / p.sigma[i]
		sum += r * r
	}
	return sum
}

// gradient takes central differences of f. It changes params, and puts them back.
func gradient(dst []float64, f func([]float64) float64, params, scales []float64) {
	for j, centre := range params {
		h := max(1e-5*scales[j], 1e-12*math.Abs(centre))
		params[j] = centre + h
		above := f(params)
		params[j] = centre - h
		dst[j] = (above - f(params)) / (2 * h)
		params[j] = centre
	}
}

// linearise returns JᵀJ and Jᵀr.
func (p problem) linearise(params []float64) (*mat.SymDense, *mat.VecDense) {
	n := len(params)
	curvature, downhill, row := make([]float64, n*n), make([]float64, n), make([]float64, n)
	for i, x := range p.X {
		gradient(row, func(q []float64) float64 { return p.at(x, q) }, params, p.scales)
		for j := range row {
			row[j] *= p.scales[j] / p.sigma[i]
		}
		floats.AddScaled(downhill, (p.Y[i]-p.at(x, params))/p.sigma[i], row)
		for j, slope := range row {
			floats.AddScaled(curvature[j*n:(j+1)*n], slope, row)
		}
	}
	return mat.NewSymDense(n, curvature), mat.NewVecDense(n, downhill)
}

// factorise damps the diagonal as Marquardt does. The floor keeps a parameter
// that the data says nothing about from making the matrix singular.
func factorise(curvature *mat.SymDense, damping float64) (*mat.Cholesky, bool) {
	n := curvature.SymmetricDim()
	damped := mat.NewSymDense(n, nil)
	damped.CopySym(curvature)
	floor := 1e-14 * mat.Trace(curvature)
	for j := range n {
		damped.SetSym(j, j, curvature.At(j, j)*(1+damping)+floor)
	}
	var c mat.Cholesky
	return &c, !math.IsNaN(floor) && !math.IsInf(floor, 0) && c.Factorize(damped)
}

// minimise is the Levenberg–Marquardt method.
func (p problem) minimise(guess []float64) []float64 {
	params := slices.Clone(guess)
	chi2, damping := p.chi2(params), 1e-3
	for range 100 {
		curvature, downhill := p.linearise(params)
		before := chi2
		for ; damping < 1e10; damping *= 10 {
			var step mat.VecDense
			if c, ok := factorise(curvature, damping); !ok || c.SolveVecTo(&step, downhill) != nil {
				continue
			}
			trial := slices.Clone(params)
			for j := range trial {
				trial[j] += step.AtVec(j) * p.scales[j]
			}
			if next := p.chi2(trial); next <= chi2 {
				params, chi2, damping = trial, next, max(damping/10, 1e-12)
				break
			}
		}
		if !(before-chi2 > 1e-10*before) {
			break
		}
	}
	return params
}

// covariance is the inverse of JᵀJ, and infinite where there is none.
func (p problem) covariance(params []float64) [][]float64 {
	curvature, _ := p.linearise(params)
	var inverse mat.SymDense
	c, ok := factorise(curvature, 0)
	ok = ok && c.InverseTo(&inverse) == nil
	covariance := make([][]float64, len(params))
	for i := range covariance {
		covariance[i] = slices.Repeat([]float64{math.Inf(1)}, len(params))
		for j := 0; ok && j < len(params); j++ {
			covariance[i][j] = inverse.At(i, j) * p.scales[i] * p.scales[j]
		}
	}
	return covariance
}
