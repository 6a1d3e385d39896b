package experiments

import "slices"

// The arrays that only some outcomes have.
const (
	excludedArray   = "excluded"
	referenceXArray = "reference_positions"
	referenceYArray = "reference_values"
	phaseDataArray  = "phase_less_delay"
	phaseFitArray   = "phase_fit"
)

// Panels adapts the layout to the arrays that one outcome has. It returns a layout
// for each panel, the main one first.
func (l Layout) Panels(has func(array string) bool) []Layout {
	if l.Kind != "curve" || len(l.Series) != 1 {
		return []Layout{l}
	}
	l.Series = slices.Clone(l.Series)
	main := &l.Series[0]
	if !has(main.X) && has(durationColumn.name) {
		main.X, l.XLabel = durationColumn.name, "Pulse duration"
	}
	if has(excludedArray) {
		main.Excluded = excludedArray
	}
	phase := Series{X: main.X, Y: phaseDataArray, Fit: phaseFitArray, Excluded: main.Excluded}
	if has(referenceXArray) {
		l.Series = append(l.Series, Series{Label: "reference points", X: referenceXArray, Y: referenceYArray})
	}
	if has(phaseFitArray) {
		return []Layout{l, {Kind: "curve", XLabel: l.XLabel, YLabel: "Phase, less the cable delay", Series: []Series{phase}}}
	}
	return []Layout{l}
}
