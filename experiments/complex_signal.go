package experiments

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/qlab/qlab/experiments/internal/sheet"
)

// Signals that come as I and Q, or as a magnitude and a phase.

// combine finishes the measured column of a table fresh from [reading.readColumns].
// A resonator keeps its phase. A qubit's signal becomes one number, and with a phase
// there are two ways to make it, since the phase may carry the signal or only drift.
func (r *reading) combine(t table, chosen selection) []table {
	measured, isResonator := chosen.columns[1], r.columns[1] == magnitudeColumn
	t.reflection = mentions(measured.Heading, "s11 s22 s33 s44 reflection")
	if chosen.quadrature.Position > 0 {
		is, qs := t.columns[1], t.phases
		t.columns[1], t.phases = r.fromIQ(is, qs), nil
		for i := 0; isResonator && i < len(is); i++ {
			t.phases = append(t.phases, math.Atan2(qs[i], is[i]))
		}
		r.note("%v and %v were combined as I and Q", measured, chosen.quadrature)
		return []table{t}
	}
	r.undoDecibels(t, measured, isResonator)
	if t.phases == nil {
		return []table{t}
	}
	t.phasesMayBeDegrees = toRadians(t.phases, chosen.phase, isResonator)
	if isResonator {
		return []table{t}
	}
	is, qs := slices.Clone(t.columns[1]), slices.Clone(t.columns[1])
	for i, phase := range t.phases {
		is[i], qs[i] = is[i]*math.Cos(phase), qs[i]*math.Sin(phase)
	}
	t.phases = nil
	if floats.Min(t.columns[1]) < 0 {
		t.findings = []string{"the phase was not used, since the signal is not a linear magnitude"}
		return []table{t}
	}
	projected := t
	projected.columns = slices.Clone(t.columns)
	projected.columns[1] = r.fromIQ(is, qs)
	r.phaseDrifts = leavesPrincipalAxis(t.columns[0], is, qs)
	return []table{t, projected}
}

// toRadians converts phases in place. It reports whether they state no unit and
// were left as they are, although they may be degrees. Only a sweep of the readout
// tone winds its phase through many turns.
func toRadians(phases []float64, c sheet.Column, winds bool) (inDoubt bool) {
	stated, _ := findUnit(unitIn(c.Heading))
	largest := 0.0
	for i, phase := range phases[1:] {
		if winds {
			phase -= phases[i]
		}
		largest = max(largest, math.Abs(phase))
	}
	// In radians, even a wrap is a step of only 2π.
	if stated.name == "deg" || stated.name != "rad" && largest > 2.2*math.Pi {
		floats.Scale(math.Pi/180, phases)
		return false
	}
	return stated.name != "rad"
}

// undoDecibels makes a signal linear, as the models are. A magnitude below zero needs no unit to be in dB.
func (r *reading) undoDecibels(t table, c sheet.Column, isMagnitude bool) {
	levels := t.columns[1]
	if !strings.HasPrefix(unitIn(c.Heading), "db") {
		if !isMagnitude || stat.Mean(levels, nil) >= 0 || unitIn(c.Heading) != "" {
			return
		}
		r.note("the magnitudes are negative, and were taken as dB")
	}
	for i, level := range levels {
		levels[i] = round(math.Pow(10, min(max(level, -300), 300)/20), 10)
		if t.errors != nil {
			t.errors[i] *= levels[i] * math.Ln10 / 20
		}
	}
}

func magnitudes(is, qs []float64) []float64 {
	sizes := make([]float64, len(is))
	for n := range sizes {
		sizes[n] = round(math.Hypot(is[n], qs[n]), 10)
	}
	return sizes
}
