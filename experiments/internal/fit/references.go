package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Many labs end a sweep with reference points: the qubit is prepared in 0, in 1
// and sometimes in 2, and measured at once. Their X means nothing.

// referencePatterns are the usual orders of the prepared states, likeliest first.
var referencePatterns = [][]int{
	{0, 0, 1, 1}, {0, 1, 0, 1}, {0, 0, 0, 1, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 0, 0, 0, 1, 1, 1, 1, 1}, {0, 0, 1, 1, 2, 2},
	{0, 1}, {0, 1, 2},
}

// Levels are the mean values of the points prepared in 0 and in 1.
func Levels(values []float64, states []int) (ground, excited float64) {
	return stat.Mean(preparedIn(0, values, states), nil), stat.Mean(preparedIn(1, values, states), nil)
}

func preparedIn(state int, values []float64, states []int) []float64 {
	return Pick(values, indicesWhere(len(states), func(i int) bool { return states[i] == state }))
}

// FindReferences returns the states of the reference points that end a sweep, or
// nil. order lists the points as they were measured, and fit is the sweep's model.
func FindReferences(d Data, order []int, fit func(Data) Result) []int {
	for _, states := range referencePatterns {
		split := len(order) - len(states)
		if split < max(MinPoints, 2*len(states)) {
			continue
		}
		body, tail := d.Pick(slices.Sorted(slices.Values(order[:split]))), d.Pick(order[split:])
		if !body.CanFit() || !formsLevels(tail.Y, states, body.height()) {
			continue
		}
		r := fit(body)
		if (r.Detected || r.OnlyDrifts) && r.isBoundedBy(tail, states) && r.isLeftBy(tail, states) {
			return states
		}
	}
	return nil
}

// formsLevels reports whether the points of each state agree, and those of 0 and
// 1 are as far apart as the sweep's signal needs.
func formsLevels(values []float64, states []int, height float64) bool {
	ground, excited := Levels(values, states)
	contrast := math.Abs(excited - ground)
	for state := range slices.Max(states) + 1 {
		own := preparedIn(state, values, states)
		if floats.Max(own)-floats.Min(own) > 0.35*contrast {
			return false
		}
	}
	return contrast > 0.4*height
}

// isBoundedBy reports whether the curve stays between the two levels, as a
// population must, and comes near one of them.
func (r *Result) isBoundedBy(tail Data, states []int) bool {
	ground, excited := Levels(tail.Y, states)
	low, high := min(ground, excited), max(ground, excited)
	below, above := (floats.Min(r.Curve)-low)/(high-low), (high-floats.Max(r.Curve))/(high-low)
	if len(states) == 2 && min(below, above) < -0.12 { // two points could be anything
		return false
	}
	return min(below, above) > -0.3 && min(below, above) < 0.35
}

// isLeftBy reports whether all the points of some state lie far from the curve.
func (r *Result) isLeftBy(tail Data, states []int) bool {
	ground, excited := Levels(tail.Y, states)
	noise := floats.Distance(r.fitted.Y, r.fitted.curve(r.params), 2) / math.Sqrt(r.fitted.dof())
	distances := make([]float64, len(states))
	for i, x := range tail.X {
		distances[i] = math.Abs(tail.Y[i] - r.At(x))
	}
	for state := range 2 {
		own := preparedIn(state, distances, states)
		if floats.Min(own) > max(5*noise/math.Sqrt(float64(len(own))), 0.25*math.Abs(excited-ground)) {
			return true
		}
	}
	return false
}
