package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// The usual standard errors take residuals to be independent and alike. Where
// they are not, a model of the noise is carried through to the parameters
// instead (a sandwich estimate), so a misfit counts by what it does to each.

// A noiseModel is independent noise of variance 1, plus a slow part that keeps
// the share memory of itself from each point to the next.
type noiseModel struct {
	memory, slowVariance float64
	// scale is the variance that fits it to the pulls, and weight its probability.
	scale, weight float64
}

// minCorrelatedGain is the deviance that a slow part must usually save.
const minCorrelatedGain = 5.0

// widen turns the inverse curvature, which r.covariance holds, into the sandwich
// estimate. It changes nothing, and reports false, if the residuals are plain noise.
func (r *Result) widen(minGain float64) bool {
	p := r.fitted
	n, k := len(p.X), len(p.free)
	if p.dof() < minDof {
		return false
	}
	pulls := p.pulls(r.params)
	rows := mat.NewDense(n, k+1, nil) // J, and then the pulls
	for i := range n {
		p.jacobianRow(rows.RawRowView(i)[:k], i, r.params)
	}
	rows.SetCol(k, pulls)
	jacobian := rows.Slice(0, n, 0, k)
	var influence mat.Dense // of each point on each parameter
	influence.Mul(jacobian, r.covariance)
	leverage := make([]float64, n)
	for i := range leverage {
		leverage[i] = min(floats.Dot(influence.RawRowView(i), rows.RawRowView(i)[:k]), 0.9)
	}

	noises, gain := fitNoise(rows, correlation(pulls), minGain)
	sizes := localSizes(pulls, leverage, p.statesNoise())
	r.Correlated, r.Uneven = gain > max(minGain, 2), sizes != nil
	if len(noises) == 1 && !r.Uneven {
		return false
	}
	r.covariance.Zero()
	for _, noise := range noises {
		noise.addTo(r.covariance, &influence, sizes)
	}
	return true
}

// fitNoise weighs noise models by their restricted likelihood, which allows for the
// slow noise that the fit itself has absorbed. One sweep says little of how slow
// that is, so all are averaged. If none gains minGain, independent noise stands alone.
func fitNoise(rows *mat.Dense, correlation, minGain float64) (noises []noiseModel, gain float64) {
	n, _ := rows.Dims()
	plain, scale := noiseModel{}.deviance(rows)
	independent := noiseModel{scale: scale, weight: 1}
	if correlation*math.Sqrt(float64(n)) < 0.5 && minGain > 0 || math.IsInf(plain, 0) {
		return []noiseModel{independent}, 0
	}
	// Drifts on hardware are mostly slow, so each shorter memory is thought less likely.
	noises, logWeights, prior := []noiseModel{independent}, []float64{0}, 0.1
	for length := float64(4 * n); length > 1; length, prior = length/6, prior/3 {
		memory := math.Exp(-1 / length)
		for step := 0.1 / length; step < 300; step *= 3 {
			noise := noiseModel{memory: memory, slowVariance: step / (1 - memory*memory)}
			var deviance float64
			deviance, noise.scale = noise.deviance(rows)
			gain = max(gain, plain-deviance)
			noises, logWeights = append(noises, noise), append(logWeights, math.Log(prior)+(plain-deviance)/2)
		}
	}
	if gain < minGain {
		return []noiseModel{independent}, gain
	}
	total := floats.LogSumExp(logWeights)
	for i := range noises {
		noises[i].weight = math.Exp(logWeights[i] - total)
	}
	return append(noises[:1], slices.DeleteFunc(noises[1:], func(m noiseModel) bool { return !(m.weight > 1e-3) })...), gain
}

// deviance whitens J and the pulls with a Kalman filter. It also returns the
// variance that scales the model to the pulls.
func (m noiseModel) deviance(rows *mat.Dense) (deviance, variance float64) {
	n, width := rows.Dims()
	k := width - 1
	gram := mat.NewSymDense(width, nil)
	sums := gram.RawSymmetric().Data
	level, innovation, levelVariance := make([]float64, width), make([]float64, width), m.slowVariance
	for i := range n {
		total := levelVariance + 1
		floats.SubTo(innovation, rows.RawRowView(i), level)
		for j, v := range innovation {
			floats.AddScaled(sums[j*width+j:(j+1)*width], v/total, innovation[j:])
			level[j] = m.memory * (level[j] + v*levelVariance/total)
		}
		deviance += math.Log(total)
		levelVariance = m.memory*m.memory*levelVariance/total + m.slowVariance*(1-m.memory*m.memory)
	}
	c, ok := factorise(gram.SliceSym(0, k), 0)
	var step mat.VecDense
	downhill := mat.NewVecDense(k, mat.Col(nil, k, gram)[:k])
	if !ok || c.SolveVecTo(&step, downhill) != nil {
		return math.Inf(1), gram.At(k, k) / float64(n-k)
	}
	variance = max(gram.At(k, k)-mat.Dot(&step, downhill), 1e-24) / float64(n-k)
	return deviance + c.LogDet() + float64(n-k)*math.Log(variance), variance
}

// addTo adds what this noise does to the parameters. sizes, which may be nil, scale
// the slow part's steps and not its level: the fit absorbs a level, but not one with a bump.
func (m noiseModel) addTo(covariance *mat.SymDense, influence *mat.Dense, sizes []float64) {
	n, k := influence.Dims()
	ofStep := mat.NewVecDense(k, nil) // the influence of a step, which every later point remembers
	for i := n - 1; i >= 0; i-- {
		variance, stepVariance := m.weight*m.scale, m.slowVariance*(1-m.memory*m.memory)
		if sizes != nil {
			variance *= sizes[i] * sizes[i]
		}
		ofStep.AddScaledVec(influence.RowView(i), m.memory, ofStep)
		covariance.SymRankOne(covariance, variance, influence.RowView(i))
		covariance.SymRankOne(covariance, variance*stepVariance, ofStep)
	}
	covariance.SymRankOne(covariance, m.weight*m.scale*m.slowVariance*m.memory*m.memory, ofStep) // the level before the sweep
}

// localSizes gives the size of the residuals around each point, relative to
// their mean. It is nil unless they are clearly larger where the leverage is
// high, as on a line that is noisier than its baseline.
func localSizes(pulls, leverage []float64, noiseIsStated bool) []float64 {
	n := len(pulls)
	squares := make([]float64, n)
	for i, pull := range pulls {
		squares[i] = pull * pull / (1 - leverage[i])
	}
	floats.Scale(1/stat.Mean(squares, nil), squares)
	excess := stat.Mean(squares, leverage) - 1
	stderr := math.Sqrt(2*float64(n)*stat.PopVariance(leverage, nil)) / floats.Sum(leverage)
	if noiseIsStated { // it already differs from point to point, so ask for more evidence
		stderr *= 2
	}
	if !(excess > max(2.5*stderr, 0.3)) {
		return nil
	}
	const reach = 3
	sizes := make([]float64, n)
	for i := range sizes {
		sizes[i] = math.Sqrt(stat.Mean(squares[max(i-reach, 0):min(i+reach+1, n)], nil))
	}
	return sizes
}
