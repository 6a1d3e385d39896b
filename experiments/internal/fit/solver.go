package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A model is a curve with parameters.
type model struct {
	at func(x float64, p []float64) float64
	// scales are the changes in each parameter that alter the curve markedly.
	scales []float64
	// free are the parameters that a fit varies. The others belong to traits.
	free []int
	// traits are what real data may add to the curve.
	traits []trait
	// minGain is how far the curve must beat a random walk; see [onlyDrifts].
	minGain float64
}

// first lists the indices below n.
func first(n int) []int { return indicesWhere(n, func(int) bool { return true }) }

// A problem is a model, data and fixed weights. Its linear algebra works in
// units of the model's scales, so that GHz and µs are equally well conditioned.
type problem struct {
	Data
	model
	sigma []float64
	// rough takes one-sided differences, which cost half and are enough for a search.
	rough bool
}

func newProblem(d Data, m model) problem { return problem{Data: d, model: m, sigma: d.noise(d.Y)} }

func (p problem) curve(params []float64) []float64 {
	curve := make([]float64, len(p.X))
	for i, x := range p.X {
		curve[i] = p.at(x, params)
	}
	return curve
}

// pulls are the residuals in units of sigma.
func (p problem) pulls(params []float64) []float64 {
	pulls := difference(p.Y, p.curve(params))
	floats.Div(pulls, p.sigma)
	return pulls
}

func (p problem) chi2(params []float64) float64 {
	sum := 0.0
	for i, x := range p.X {
		r := (p.Y[i] - p.at(x, params)) / p.sigma[i]
		sum += r * r
	}
	return sum
}

func (p problem) dof() float64 { return float64(len(p.X) - len(p.free)) }

// gradient takes central differences of f in the free parameters. It changes
// params, and puts them back.
func (m model) gradient(dst []float64, f func([]float64) float64, params []float64) {
	for n, j := range m.free {
		centre := params[j]
		h := max(1e-5*m.scales[j], 1e-12*math.Abs(centre))
		params[j] = centre + h
		above := f(params)
		params[j] = centre - h
		dst[n] = (above - f(params)) / (2 * h)
		params[j] = centre
	}
}

// jacobianRow fills in one point's row of J, and returns its pull.
func (p *problem) jacobianRow(row []float64, i int, params []float64) float64 {
	x := p.X[i]
	y := p.at(x, params)
	if !p.rough {
		p.gradient(row, func(q []float64) float64 { return p.at(x, q) }, params)
	}
	for n, j := range p.free {
		if p.rough {
			centre := params[j]
			params[j] += max(1e-6*p.scales[j], 1e-12*math.Abs(centre))
			row[n] = (p.at(x, params) - y) / (params[j] - centre)
			params[j] = centre
		}
		row[n] *= p.scales[j] / p.sigma[i]
	}
	return (p.Y[i] - y) / p.sigma[i]
}

// linearise returns JᵀJ and Jᵀr.
func (p problem) linearise(params []float64) (*mat.SymDense, *mat.VecDense) {
	n := len(p.free)
	curvature, downhill, row := make([]float64, n*n), make([]float64, n), make([]float64, n)
	for i := range p.X {
		floats.AddScaled(downhill, p.jacobianRow(row, i, params), row)
		for j, slope := range row {
			floats.AddScaled(curvature[j*n:(j+1)*n], slope, row)
		}
	}
	return mat.NewSymDense(n, curvature), mat.NewVecDense(n, downhill)
}

// factorise damps the diagonal as Marquardt does. The floor keeps a parameter
// that the data says nothing about from making the matrix singular.
func factorise(curvature mat.Symmetric, damping float64) (*mat.Cholesky, bool) {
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

// minimise finds the least χ² near a guess.
func (p problem) minimise(guess []float64) []float64 {
	if len(p.X) > maxSearchPoints {
		return p.bestOf([][]float64{guess})
	}
	return p.descend(guess, 100, 1e-10)
}

// descend is the Levenberg–Marquardt method. It stops when a step lowers χ² by
// less than the tolerance, which is a share of χ².
func (p problem) descend(guess []float64, maxSteps int, tolerance float64) []float64 {
	params := slices.Clone(guess)
	chi2, damping := p.chi2(params), 1e-3
	for range maxSteps {
		curvature, downhill := p.linearise(params)
		before := chi2
		for ; damping < 1e10; damping *= 10 {
			var step mat.VecDense
			c, ok := factorise(curvature, damping)
			if !ok || c.SolveVecTo(&step, downhill) != nil {
				continue
			}
			trial := slices.Clone(params)
			for n, j := range p.free {
				trial[j] += step.AtVec(n) * p.scales[j]
			}
			next := p.chi2(trial)
			if next <= chi2 {
				params, chi2, damping = trial, next, max(damping/10, 1e-12)
				break
			}
		}
		if !(before-chi2 > tolerance*before) {
			break
		}
	}
	return params
}

// maxSearchPoints bounds the points on which several guesses are tried.
const maxSearchPoints = 3000

// bestOf takes a few steps from each guess, and goes on from the best two. A long
// sweep is searched on a sample of its points, and only the last steps use them all.
func (p problem) bestOf(guesses [][]float64) []float64 {
	p.rough = true
	sample := p.sample()
	tolerance := 0.02 / float64(len(sample.X))
	found := slices.Clone(guesses)
	if len(found) > 2 {
		for n, guess := range found {
			found[n] = sample.descend(guess, 4, tolerance)
		}
		found = sample.ranked(found)[:2]
	}
	for n, guess := range found {
		found[n] = sample.descend(guess, 25, tolerance)
	}
	if len(sample.X) == len(p.X) {
		return p.ranked(found)[0]
	}
	// The sample may have missed a narrow line, so the guesses compete too.
	return p.descend(p.ranked(append(found, guesses...))[0], 8, 0.1/float64(len(p.X)))
}

// ranked orders parameters by their χ², the least first.
func (p problem) ranked(candidates [][]float64) [][]float64 {
	fits, order := make([]float64, len(candidates)), first(len(candidates))
	for n, params := range candidates {
		fits[n] = -p.chi2(params) // so that NaN, which compares lowest, comes last
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(fits[b], fits[a]) })
	ranked := make([][]float64, len(order))
	for n, i := range order {
		ranked[n] = candidates[i]
	}
	return ranked
}

// sample keeps about maxSearchPoints, at uneven steps so that nothing aliases.
func (p problem) sample() problem {
	n := len(p.X)
	if n <= maxSearchPoints {
		return p
	}
	random := rand.New(rand.NewPCG(1, 1))
	kept := indicesWhere(n, func(i int) bool { return i == 0 || i == n-1 || random.IntN(n) < maxSearchPoints })
	p.Data, p.sigma = p.Pick(kept), Pick(p.sigma, kept)
	return p
}

// inverseCurvature is the inverse of JᵀJ, or nil where there is none.
func (p problem) inverseCurvature(params []float64) *mat.SymDense {
	curvature, _ := p.linearise(params)
	var inverse mat.SymDense
	c, ok := factorise(curvature, 0)
	if !ok || c.InverseTo(&inverse) != nil {
		return nil
	}
	return &inverse
}
