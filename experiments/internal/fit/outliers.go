package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// outlierChance is how often plain noise has a point called an outlier.
	outlierChance = 2e-4
	// minOutlier is the share of the signal within which no point is one.
	minOutlier = 0.02
	// minOutlierGain is the deviance that leaving out each must save.
	minOutlierGain = 14
	// A sweep may lose one point in pointsPerOutlier, up to maxOutliers.
	pointsPerOutlier, maxOutliers = 12, 200
)

// withoutOutliers fits the data, and fits it again without any lone points that
// lie far from the curve.
func withoutOutliers(d Data, fit func(Data) Result) Result {
	all := fit(d)
	chi2, dof := all.fitted.chi2(all.params), all.fitted.dof()
	if !d.Imported && (distuv.ChiSquared{K: dof}).Survival(chi2) > implausible {
		return all
	}
	suspects := all.loneExtremes(d)
	if suspects == nil { // an outlier may have drawn the curve to itself
		suspects = loneExtremes(spikes(d.Y), minOutlier*d.height(), len(d.Y)/pointsPerOutlier)
	}
	for round := 0; round < 3 && suspects != nil; round++ {
		kept := indicesWhere(len(d.X), func(i int) bool { return !slices.Contains(suspects, i) })
		if !d.Pick(kept).CanFit() {
			break
		}
		rest := fit(d.Pick(kept))
		rest.spread(d, kept)
		confirmed := rest.loneExtremes(d)
		if !slices.Equal(confirmed, suspects) {
			suspects = confirmed
			continue
		}
		before, after := floats.Distance(d.Y, all.Curve, 2), floats.Distance(rest.fitted.Y, Pick(rest.Curve, kept), 2)
		if 2*rest.fitted.dof()*math.Log(before/after) > minOutlierGain*float64(len(suspects)) {
			rest.Outliers = Pick(d.X, suspects)
			return rest
		}
		break
	}
	return all
}

func (r *Result) loneExtremes(d Data) []int {
	pulls := difference(d.Y, r.Curve)
	floats.Div(pulls, r.Sigma)
	smallest := minOutlier * Data{Y: r.Curve}.height() / median(r.Sigma)
	if d.statesNoise() {
		smallest = max(smallest, 4.5)
	}
	return loneExtremes(pulls, smallest, min(len(pulls)/pointsPerOutlier, int(r.fitted.dof())/3))
}

// spikes gives each point's distance from the median of the five around it.
func spikes(y []float64) []float64 {
	distances := make([]float64, len(y))
	for i := range y {
		from := min(max(i-2, 0), len(y)-5)
		distances[i] = y[i] - median(y[from:from+5])
	}
	return distances
}

// loneExtremes applies Rosner's test for up to limit outliers, and keeps those
// that stand alone or in pairs: a longer run is a feature that the model lacks.
func loneExtremes(pulls []float64, smallest float64, limit int) (indices []int) {
	n := len(pulls)
	order := first(n)
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(pulls[b]), math.Abs(pulls[a])) })
	limit = min(limit, maxOutliers)
	rest := Pick(pulls, order[limit:])
	squares, count := floats.Dot(rest, rest), limit
	for ; count > 0; count-- {
		size, dof := math.Abs(pulls[order[count-1]]), float64(n-count-4)
		chance := 2 * distuv.StudentsT{Sigma: math.Sqrt(squares/dof) + 1e-100, Nu: dof}.Survival(size)
		if size > smallest && chance*float64(n) < outlierChance {
			break
		}
		squares += size * size
	}
	for _, i := range order[:count] {
		alike := func(j int) bool { return j >= 0 && j < n && pulls[j]/pulls[i] > 1.0/3 }
		inRun := alike(i-1) && (alike(i+1) || alike(i-2)) || alike(i+1) && alike(i+2)
		if !inRun {
			indices = append(indices, i)
		}
	}
	slices.Sort(indices)
	return indices
}
