package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Trait is a way in which real data departs from the textbook curve. Traits
// combine as bits.
type Trait uint

// The traits that fits look for.
const (
	// Sloped, Curved and Rippled are baselines of degree 1, 2 and 4.
	Sloped Trait = 1 << iota
	Curved
	Rippled
	// Stretched is a decay as exp(−(rate·x)ⁿ), which is Gaussian for n = 2.
	Stretched
	// Beating is a second frequency, which starts in phase unless beatPhase is set.
	Beating
	beatPhase
	// Compressed is a drive that grows more slowly than its setting, and saturated
	// adds a second term to it.
	Compressed
	saturated
	// Damped is a Rabi oscillation that loses contrast.
	Damped
	// Detuned is a Rabi oscillation under a drive off resonance.
	Detuned
	// Distorted is a signal that is not linear in the population, as a magnitude is not.
	Distorted
	// Asymmetric is a resonance with a Fano shape.
	Asymmetric
	// Gaussian is a line whose wings fall faster than a Lorentzian's.
	Gaussian
	// chirped is a phase that bends across the window.
	chirped
	// secondLine and the bits above it are further lines of a spectrum.
	secondLine
)

func (t Trait) baselineDegree() int {
	switch {
	case t&Rippled != 0:
		return 4
	case t&Curved != 0:
		return 2
	case t&Sloped != 0:
		return 1
	}
	return 0
}

// A trait frees parameters of a model, which are zero without it.
type trait struct {
	id, needs, excludes Trait
	params              []int
	// places counts the independent places in which it is looked for, if several.
	places int
	// guesses gives starting points other than the fit so far. It may be nil.
	guesses func(p problem, params []float64) [][]float64
	// holds rejects fitted values that are not this trait. It may be nil.
	holds func(params []float64) bool
}

// with returns a copy of params, with the values from index i on replaced.
func with(params []float64, i int, values ...float64) []float64 {
	changed := slices.Clone(params)
	copy(changed[i:], values)
	return changed
}

func (m model) traitParams(traits Trait) (params []int) {
	for _, t := range m.traits {
		if traits&t.id != 0 {
			params = append(params, t.params...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(params)))
}

// A candidate is a fit with some traits.
type candidate struct {
	traits Trait
	free   []int
	params []float64
	// squares is χ², and penalty the deviance that its traits must save.
	squares, penalty float64
	// underDrift is its deviance if the baseline may wander, with the penalty.
	underDrift float64
	// drifts says that a wandering baseline may stand for some traits.
	drifts bool
	// weight is its likelihood beside the best candidate's.
	weight float64
}

const (
	// A trait is added when noise would mimic it less often than this.
	importedTraitChance, simulatedTraitChance = 2e-3, 1e-5
	// resolution is the share of the signal below which residuals are not worth a trait.
	resolution = 3e-4
	// A candidate whose deviance is within maxRivalDeviance of the best is its rival.
	maxRivalDeviance = 3
	// Traits that save less than minClearGain may still be a drift.
	minClearGain = 10
	// minDof keeps traits from using up the points.
	minDof = 8
)

// selectTraits adds one trait at a time, while any is worth its parameters. It
// also returns the rivals: other choices that explain the data about as well.
func (p problem) selectTraits(params []float64) (best candidate, rivals []candidate) {
	if len(p.traits) == 0 || !p.Imported && (distuv.ChiSquared{K: p.dof()}).Survival(p.chi2(params)) > 0.05 {
		return candidate{free: p.free, params: params}, nil
	}
	best = p.candidate(0, params)
	tried, path := []candidate{best}, []candidate{}
	for len(path) == 0 || best.traits != path[len(path)-1].traits {
		from := best
		path = append(path, from)
		for _, t := range p.traits {
			if slices.ContainsFunc(tried, func(old candidate) bool { return old.traits == from.traits^t.id }) {
				continue
			}
			c, ok := p.toggle(from, t)
			if !ok {
				continue
			}
			tried = append(tried, c)
			if p.deviance(c, best) < 0 {
				best = c
			}
		}
	}
	// The search took the noise for independent. Its last traits may only follow a drift.
	best = slices.MinFunc(path, func(a, b candidate) int { return cmp.Compare(a.underDrift, b.underDrift) })
	best.drifts = best.traits != path[len(path)-1].traits || best.traits != 0 && path[0].underDrift-best.underDrift < minClearGain
	for _, c := range tried {
		excess := c.underDrift - best.underDrift
		if c.traits != best.traits && excess < maxRivalDeviance {
			c.weight = math.Exp(-max(excess, 0) / 2)
			rivals = append(rivals, c)
		}
	}
	return best, rivals
}

// toggle refits with a trait added, or removed if a later one may have replaced it.
func (p problem) toggle(from candidate, t trait) (c candidate, ok bool) {
	traits := from.traits ^ t.id
	for _, other := range p.traits {
		if traits&other.id != 0 && (traits&other.needs != other.needs || traits&other.excludes != 0) {
			return c, false
		}
	}
	trial := p
	trial.free = slices.Concat(p.free, p.traitParams(traits))
	if trial.dof() < minDof {
		return c, false
	}
	guesses := [][]float64{from.params}
	if traits&t.id != 0 && t.guesses != nil {
		guesses = append(guesses, t.guesses(p, from.params)...)
	}
	for n, guess := range guesses {
		guesses[n] = make([]float64, len(guess))
		for _, j := range trial.free {
			guesses[n][j] = guess[j]
		}
	}
	params := trial.bestOf(guesses)
	for _, other := range p.traits {
		if traits&other.id != 0 && other.holds != nil && !other.holds(params) {
			return c, false
		}
	}
	return p.candidate(traits, params), true
}

func (p problem) candidate(traits Trait, params []float64) candidate {
	added, pulls := p.traitParams(traits), p.pulls(params)
	c := candidate{traits: traits, free: slices.Concat(p.free, added), params: params, squares: floats.Dot(pulls, pulls)}
	chance := simulatedTraitChance
	if p.Imported {
		chance = importedTraitChance
	}
	c.penalty = float64(len(added)) * math.Pow(distuv.UnitNormal.Quantile(chance/2), 2)
	for _, t := range p.traits {
		if traits&t.id != 0 && t.places > 1 {
			c.penalty += 2 * math.Log(float64(t.places))
		}
	}
	c.underDrift = walkDeviance(pulls) + c.penalty
	return c
}

// deviance is how much worse a explains the data than b does, penalties included.
func (p problem) deviance(a, b candidate) float64 {
	floor := float64(len(p.X)) * math.Pow(resolution*p.height()/floats.Max(p.sigma), 2)
	dof := float64(len(p.X) - max(len(a.free), len(b.free)))
	return dof*math.Log((a.squares+floor)/(b.squares+floor)) + a.penalty - b.penalty
}

// allowFor widens the errors by how far the rivals move the first count
// parameters, which mean the same with any trait.
func (r *Result) allowFor(rivals []candidate, count int) {
	if r.covariance == nil {
		return
	}
	for _, rival := range rivals {
		shift := mat.NewVecDense(len(r.fitted.free), nil)
		for n, j := range r.fitted.free[:count] {
			shift.SetVec(n, (rival.params[j]-r.params[j])/r.fitted.scales[j])
		}
		r.covariance.SymRankOne(r.covariance, rival.weight/(1+rival.weight), shift)
	}
}
