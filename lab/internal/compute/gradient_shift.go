package compute

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// A shift is one term of a rule that gives a derivative from values elsewhere.
type shift struct{ by, weight float64 }

// shiftsOf returns the rule for an angle. An expectation is a trigonometric
// polynomial in it, whose frequencies are differences of those in the gate's matrix,
// so R of them need 2R values. A plain rotation has one.
func shiftsOf(angle circuit.Angle) (shifts []shift) {
	step, highest := 2, 0 // in halves
	frequencies := halfFrequencies(angle)
	for _, a := range frequencies {
		for _, b := range frequencies {
			highest = max(highest, a-b)
			if (a-b)%2 != 0 {
				step = 1
			}
		}
	}
	count, base := highest/step, float64(step)/2
	for i := range count {
		x := float64(2*i+1) * math.Pi / float64(2*count)
		weight := base * float64(1-i%2*2) / (4 * float64(count) * math.Pow(math.Sin(x/2), 2))
		shifts = append(shifts, shift{x / base, weight}, shift{-x / base, -weight})
	}
	return shifts
}

// halfFrequencies returns each k from −2 to 2 for which the gate has a term in
// e^(ikθ/2). Where its controls do not hold, it has a constant one.
func halfFrequencies(angle circuit.Angle) (present []int) {
	const samples, negligible = 5, 1e-12
	params, matrices := slices.Clone(angle.Op.Params), make([]circuit.Matrix, samples)
	for j := range matrices {
		params[angle.Param] = 4 * math.Pi * float64(j) / samples
		matrices[j] = angle.Op.Gate.Matrix(params)
	}
	if _, _, set, unset := angle.Op.Split(); len(set)+len(unset) > 0 {
		present = append(present, 0)
	}
	for k := -2; k <= 2; k++ {
		for i := range matrices[0] {
			var sum complex128
			for j, m := range matrices {
				sum += m[i] * cmplx.Rect(1, -2*math.Pi*float64(k*j)/samples)
			}
			if cmplx.Abs(sum) > negligible {
				present = append(present, k)
				break
			}
		}
	}
	return present
}

func zeros(rows, columns int) [][]float64 {
	t := make([][]float64, rows)
	for i := range t {
		t[i] = make([]float64, columns)
	}
	return t
}

// shift finds an evaluation's slopes by parameter shifts. It changes b's angles meanwhile.
func (o *objective) shift(ctx context.Context, b *boundProgram, e *evaluation, progress func(float64)) error {
	byAngle, variances := zeros(len(e.values), len(b.Angles)), zeros(len(e.values), len(b.Angles))
	for i, angle := range b.Angles {
		param := &angle.Op.Params[angle.Param]
		for _, s := range shiftsOf(angle) {
			at := *param
			*param += s.by
			shifted, err := o.evaluate(ctx, b, o.nextSeed())
			*param = at
			if err != nil {
				return err
			}
			for k, value := range shifted.values {
				byAngle[k][i] += s.weight * value
				spread := s.weight * shifted.errors[k]
				variances[k][i] += spread * spread
			}
		}
		progress(float64(i+1) / float64(len(b.Angles)))
	}
	for _, derivatives := range byAngle {
		e.slopes = append(e.slopes, o.chain(b, derivatives))
	}
	if slices.ContainsFunc(variances, anyPositive) {
		e.slopeErrors = o.chainErrors(b, variances, len(e.slopes[0]))
	}
	return nil
}

func anyPositive(numbers []float64) bool {
	return slices.ContainsFunc(numbers, func(x float64) bool { return x > 0 })
}

// chainErrors adds the angles' independent variances into each element's standard error.
func (o *objective) chainErrors(b *boundProgram, variances [][]float64, elements int) [][]float64 {
	errors, unit := zeros(len(variances), elements), make([]float64, len(b.Angles))
	for i := range unit {
		unit[i] = 1
		for j, slope := range o.chain(b, unit) {
			for k := range errors {
				errors[k][j] = math.Hypot(errors[k][j], slope*math.Sqrt(variances[k][i]))
			}
		}
		unit[i] = 0
	}
	return errors
}

// difference finds an evaluation's slopes by central differences, or by one-sided
// ones at the edge of an input's range.
func (o *objective) difference(ctx context.Context, inputs map[string]any, x []float64, e *evaluation, progress func(float64)) error {
	// The step balances the curvature against the error in each value.
	step := 1e-5
	if o.options.Precision == sim.F32 {
		step = 5e-3
	}
	if anyPositive(e.errors) {
		step = 0.05
	}
	x = slices.Clone(x)
	slopes, errors := zeros(len(e.values), len(x)), zeros(len(e.values), len(x))
	for j, at := range x {
		var sides [2]*evaluation
		var failure error
		width, h := 0.0, max(step, 1e-9*math.Abs(at))
		for side, moved := range [2]float64{at + h, at - h} {
			x[j], sides[side] = moved, e
			b, err := o.bind(ctx, overlay(inputs, byName(o.free, x)))
			var found *evaluation
			if err == nil {
				found, err = o.evaluate(ctx, b, o.nextSeed())
			}
			if err == nil {
				sides[side], width = found, width+math.Abs(moved-at)
			}
			failure = err
		}
		x[j] = at
		if width == 0 || ctx.Err() != nil {
			return simulationError(ctx, cmp.Or(ctx.Err(), failure))
		}
		for k := range slopes {
			slopes[k][j] = (sides[0].values[k] - sides[1].values[k]) / width
			errors[k][j] = math.Hypot(sides[0].errors[k], sides[1].errors[k]) / width
		}
		progress(float64(j+1) / float64(len(x)))
	}
	e.slopes = slopes
	if slices.ContainsFunc(errors, anyPositive) {
		e.slopeErrors = errors
	}
	return nil
}
