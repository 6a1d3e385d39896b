package experiments

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

func analyseResonator(t table, p params, k known) analysis {
	d := t.data(1)
	res, phases := fitResonator(t)
	isMagnitude := !hasOffset(d)
	a := fitted(res.Result, map[string]Estimate{
		resonatorFreq: estimate(res.Centre, "GHz"),
		"q_factor":    estimate(res.Q, ""),
		"linewidth":   estimate(res.Width.Scale(1000), "MHz"),
	})
	a.summary = fmt.Sprintf("one resonance, %.3g MHz wide", 1000*res.Width.Value)
	search := lineSearch{resonatorFreq, k.qubit(resonatorFreq), "dip", "that power is not too low"}
	if t.imported {
		search.shape = "resonance"
	}
	a.fault = search.judge(res.Result, res.Line, d, p)
	if phases != nil {
		a.arrays = append(a.arrays, inRadians("phase", phases))
	}
	if res.Detected {
		a.findInResonance(res, phases != nil)
	}
	if res.Detected && isMagnitude && (t.imported || phases != nil) {
		a.addQualities(res, t.reflection)
	}
	a.findOffsets(d, "q_factor", "q_internal", "q_coupling")
	for _, other := range res.Others {
		a.find("a second line near %.5f GHz, %.2g times as deep, was not fitted", other.Centre.Value, relativeHeight(other, res.Line))
		if relativeHeight(other, res.Line) > rivalHeight && (a.fault == nil || a.fault.spared != nil) {
			a.fault = search.ambiguous(res.Line, other)
		}
	}
	if (a.fault == nil || a.fault.spared != nil) && !t.imported && p.number("power") > safePower {
		a.fault = faulty(params{"power": device.ReadoutPower},
			"at %g dBm the resonator is punched out, so this dip is not where the readout tone belongs; lower the power", p.number("power"))
	}
	return a
}

// fitResonator also returns the phases in radians. Where their unit is in doubt,
// it is the one in which they follow the model.
func fitResonator(t table) (fit.Resonance, []float64) {
	if d := t.data(1); hasOffset(d) {
		return fitWithOffset(d), t.phases
	}
	res := fit.Resonator(t.data(1), t.phases)
	if res.Phase == nil && t.phasesMayBeDegrees {
		converted := floats.ScaleTo(make([]float64, len(t.phases)), math.Pi/180, t.phases)
		other := fit.Resonator(t.data(1), converted)
		if other.Phase != nil {
			return other, converted
		}
	}
	return res, t.phases
}

// hasOffset reports whether a signal goes well below zero, as one quadrature does,
// or a magnitude from which a baseline was taken.
func hasOffset(d fit.Data) bool { return floats.Min(d.Y) < -0.1*(floats.Max(d.Y)-floats.Min(d.Y)) }

// fitWithOffset lifts the signal far above zero, where the model is a plain
// Lorentzian with an asymmetric part.
func fitWithOffset(d fit.Data) fit.Resonance {
	lift := 10*(floats.Max(d.Y)-floats.Min(d.Y)) - floats.Min(d.Y)
	d.Y = slices.Clone(d.Y)
	floats.AddConst(lift, d.Y)
	res := fit.Resonator(d, nil)
	floats.AddConst(-lift, res.Curve)
	return res
}

func inRadians(name string, values []float64) Array {
	array := derived(name, values)
	array.Unit = "rad"
	return array
}

func (a *analysis) findInResonance(res fit.Resonance, hasPhase bool) {
	switch {
	case res.Phase != nil:
		a.find("magnitude and phase were fitted together, with a cable delay of %v", estimate(res.Phase.Delay, "ns"))
		a.arrays = append(a.arrays, inRadians(phaseDataArray, res.Phase.Data), inRadians(phaseFitArray, res.Phase.Curve))
	case hasPhase:
		a.find("the phase is too noisy, or does not follow a resonance, so only the magnitude was fitted")
	}
	switch {
	case math.Abs(res.Floor.Value) > 1.2:
		a.find("the resonance is a peak")
	case math.Abs(res.Skew.Value) > 3*res.Skew.Stderr:
		a.find("the line is asymmetric, with its circle turned by %.2g rad, so resonator_freq is not at the extreme of the magnitude",
			math.Abs(res.Skew.Value))
	}
	a.findBackground(res.Result)
	if res.Zoomed {
		a.find("only the points near the resonance were fitted, since the background further out is not smooth")
	}
}

// addQualities splits a dip's loss into its two causes. A peak has no level to measure that by.
func (a *analysis) addQualities(res fit.Resonance, reflection bool) {
	if res.Floor.Value >= 1 || res.Floor.Value < -1.2 {
		return
	}
	// A notch cannot enclose the origin.
	reflection = reflection || res.Floor.Value < -0.1-3*res.Floor.Stderr
	internal, coupling := res.Qualities(reflection)
	for name, q := range map[string]fit.Value{"q_internal": internal, "q_coupling": coupling} {
		a.results[name] = estimate(q, "")
		// In reflection, the magnitude is the same if the two change places.
		if q.Value <= 0 || !q.Within(maxMinorError) || reflection && res.Phase == nil {
			a.loose = append(a.loose, name)
		}
		if !q.Within(1) { // not even its size is known
			delete(a.results, name)
		}
	}
	geometry := "a notch in a feed line"
	if reflection {
		geometry = "a measurement in reflection"
	}
	a.find("q_internal and q_coupling are those of %s", geometry)
}
