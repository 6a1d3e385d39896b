package experiments

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/qlab/qlab/experiments/internal/fit"
)

// splitReferences takes the reference points off the end of a sweep, and scales
// the rest to a population by them.
func (r *reading) splitReferences(t table) (table, error) {
	stated := strings.TrimSpace(r.data.ReferencePoints)
	if stated == "none" || stated == "0" || stated == "" && r.referenceFit == nil {
		return t, nil
	}
	if r.referenceFit == nil {
		return t, fmt.Errorf("%s has no reference points; leave reference_points out", r.name)
	}
	d, order := t.data(1), r.fileOrder
	if stated == "" {
		return r.withFoundReferences(t), nil
	}
	states, err := parseStates(stated, len(order))
	if err != nil {
		return t, err
	}
	split := max(len(order)-len(states), 0)
	if !d.Pick(slices.Sorted(slices.Values(order[:split]))).CanFit() {
		return t, fmt.Errorf("too few points: a fit needs %d besides the %d reference points, and the data has %d",
			fit.MinPoints, len(states), split)
	}
	ground, excited := fit.Levels(fit.Pick(d.Y, order[split:]), states)
	if ground == excited {
		return t, fmt.Errorf("the reference points of 0 and of 1 have the same value, %g, so they give no scale", ground)
	}
	return t.scaledBy(order, states, "as stated"), nil
}

func (r *reading) withFoundReferences(t table) table {
	d, order, model := t.data(1), r.fileOrder, r.referenceFit
	if t.sweepsTime {
		model = fringeCurve
	}
	if !slices.IsSorted(order[:len(order)/2]) { // the file's order is not the sweep's
		order = slices.Sorted(slices.Values(order))
	}
	states := fit.FindReferences(d, order, model)
	if states == nil {
		return t
	}
	// Some labs measure 1 first. Only a decay to the ground state shows it.
	split := len(order) - len(states)
	ground, excited := fit.Levels(fit.Pick(d.Y, order[split:]), states)
	end := d.Y[order[split-1]]
	if slices.Contains(r.calibrates, t1Time) && math.Abs(end-excited) < math.Abs(d.Y[order[0]]-excited) &&
		math.Abs(end-ground) > math.Abs(d.Y[order[0]]-ground) && !slices.Contains(states, 2) {
		states = slices.Clone(states)
		for i := range states {
			states[i] = 1 - states[i]
		}
	}
	return t.scaledBy(order, states, "found from their levels; reference_points states them, or is none")
}

// parseStates reads a list of prepared states, or their number, of which the first half are 0.
func parseStates(text string, points int) (states []int, err error) {
	fields := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("[], ", c) })
	count, err := strconv.Atoi(text)
	switch {
	case err == nil && count > 0 && count%2 == 0 && count <= points && strings.Trim(text, "01") != "":
		return slices.Concat(make([]int, count/2), slices.Repeat([]int{1}, count/2)), nil
	case len(fields) == 1:
		fields = strings.Split(fields[0], "") // as in 0011
	}
	for _, field := range fields {
		state, ok := stateNames[field]
		if !ok {
			states = nil
			break
		}
		states = append(states, state)
	}
	if !slices.Contains(states, 0) || !slices.Contains(states, 1) {
		return nil, fmt.Errorf("reference_points must list the prepared states of the last rows, with both 0 and 1, as in 0,0,1,1; "+
			"or be an even number, or none; not %s", quote(text))
	}
	return states, nil
}

// scaledBy moves the last points of order, which have those states, to the table's references.
func (t table) scaledBy(order, states []int, source string) table {
	split := len(order) - len(states)
	body, tail := t.pick(slices.Sorted(slices.Values(order[:split]))), t.pick(order[split:])
	ground, excited := fit.Levels(tail.columns[1], states)
	for _, values := range slices.Concat(body.columns[1:], tail.columns[1:2]) {
		for i, y := range values {
			values[i] = round((y-ground)/(excited-ground), 10)
		}
	}
	if body.shots > 0 { // the scaled values are no longer shares of the shots
		body.errors, body.shots = t.data(1).Pick(slices.Sorted(slices.Values(order[:split]))).ShotNoise(), 0
	}
	floats.Scale(1/math.Abs(excited-ground), body.errors)
	body.references = []Array{derived(referenceXArray, tail.columns[0]), derived(referenceYArray, tail.columns[1])}
	body.findings = append(slices.Clip(body.findings), fmt.Sprintf(
		"the last %d points are reference points, prepared in %s (%s); they were left out of the fit, "+
			"and scale the data from 0 at %.4g to 1 at %.4g",
		len(states), strings.ReplaceAll(strings.Trim(fmt.Sprint(states), "[]"), " ", ","), source, ground, excited))
	return body
}
