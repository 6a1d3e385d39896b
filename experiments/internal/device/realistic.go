package device

import (
	"math"
	"math/rand/v2"
)

// Traits are what the realistic model adds to a transmon. Each is absent at its
// zero value, which is the default model.
type Traits struct {
	// ThreeLevels gives the qubit a two-photon line, and ZZ with its neighbours.
	ThreeLevels bool
	// Leakage scales how much of |1⟩ a pulse's edges drive into |2⟩.
	Leakage float64
	// Thermal is the excited population at rest.
	Thermal float64
	// ChargeSplitting is how far each charge parity lies from Freq, in MHz.
	ChargeSplitting float64
	// Compression is one over the amplitude at which the drive's amplifier saturates.
	Compression float64
	Defect      Defect
	Mode        Mode
	// Dead says that the junction is open: there is no qubit, only a bare resonator.
	Dead bool

	// Asymmetry is the phase that a mismatched feed line gives the resonator's coupling.
	Asymmetry float64
	Ripple    Ripple
	// CableDelay is in ns.
	CableDelay float64
	// ReadoutGain is the power that reaches the resonator, in dB from the design.
	ReadoutGain float64
	// ReadoutFlips is the odds that a tone of the design's power at the resonator
	// leaves the qubit in a random state.
	ReadoutFlips float64
}

// A Defect is a two-level system in the junction, all in MHz. Detuning is how
// far the qubit lies above it, and Width its own rate of decoherence.
type Defect struct{ Coupling, Detuning, Width float64 }

// A Mode is a resonance of the package. Photons in it move the readout
// resonator, so that under a long drive it looks like a qubit's line.
type Mode struct {
	Freq, Width float64
	// Height is the signal that it tends to, and Amplitude the drive that gives half of that.
	Height, Amplitude float64
}

// A Ripple is the standing wave in a feed line, with a Period in GHz.
type Ripple struct{ Depth, Period, Phase float64 }

// A Chip is all that decides the truth, besides the clock.
type Chip struct {
	Seed      uint64
	Realistic bool
	// Faults are applied in order, to a realistic chip.
	Faults []Fault
}

// Transmon returns a qubit after hours of drift.
func (c Chip) Transmon(index int, hours float64) Transmon {
	t := At(c.Seed, index, hours)
	if !c.Realistic {
		return t
	}
	origin := origin{design: DesignQubitFreq(index), freq: At(c.Seed, index, 0).Freq}
	r := draws{rand.New(rand.NewPCG(c.Seed, 0xd1b54a32d192ed03*uint64(index+1)))}
	t.Traits = r.traits(origin.freq, hours)
	t.Freq += 0.0006 * r.dailyDrift(hours)
	t.ResonatorFreq += 0.00035 * r.dailyDrift(hours)
	t.PiAmplitude *= 1 + 0.025*r.dailyDrift(hours)
	t.FluxCurvature *= 1 + 0.003*r.dailyDrift(hours)
	for _, f := range c.Faults {
		if f.Qubit == index && f.From <= hours {
			faults[f.Name](&t, f.Value, origin)
		}
	}
	return t.withDefect()
}

func (r draws) traits(freq, hours float64) Traits {
	const kelvinPerGHz = 0.04799 // h/k
	offsetCharge := 0.05 * r.drift(hours)
	return Traits{
		ThreeLevels:     true,
		Leakage:         r.between(0.1, 0.2),
		Thermal:         1 / (1 + math.Exp(kelvinPerGHz*freq/r.between(0.045, 0.062))),
		ChargeSplitting: r.sometimes(0.25) * r.between(0.02, 0.08) * math.Abs(math.Cos(2*math.Pi*offsetCharge)),
		Compression:     1 / r.between(2, 3.5),
		Defect:          r.defect(hours),
		Mode: Mode{
			Freq: freq + r.either(0.045, 0.2), Width: r.between(2, 4),
			Height: r.sometimes(0.6) * r.between(0.25, 0.8), Amplitude: r.between(0.05, 0.1),
		},
		Asymmetry:    r.either(0.1, 0.5),
		Ripple:       Ripple{Depth: r.between(0.03, 0.08), Period: r.between(0.6, 1.2), Phase: r.between(-math.Pi, math.Pi)},
		CableDelay:   r.between(40, 60),
		ReadoutGain:  r.between(-7, -3),
		ReadoutFlips: r.between(0.004, 0.01),
	}
}

// sometimes is 1 with that chance, and otherwise 0.
func (r draws) sometimes(chance float64) float64 {
	if r.Float64() < chance {
		return 1
	}
	return 0
}

// dailyDrift is the slow drift of a laboratory, with periods from a day to a week.
func (r draws) dailyDrift(hours float64) float64 { return r.flicker(hours, 24, 4) }

// defect draws a defect that jumps between two frequencies, one of them near the
// qubit. It starts far away, and its place is drawn again every few hours.
func (r draws) defect(hours float64) Defect {
	d := Defect{Coupling: r.sometimes(0.4) * r.between(1.2, 1.8), Detuning: r.either(4.5, 8), Width: r.between(0.03, 0.06)}
	interval, history := uint64(hours/r.between(4, 10)), r.Uint64()
	isNear := interval > 0 && rand.New(rand.NewPCG(history, interval)).Float64() < 0.3
	if !isNear {
		d.Detuning *= 8
	}
	return d
}

// withDefect adds the defect's effects, to second order in its coupling: it
// repels the qubit's frequency, and takes its energy at the golden-rule rate.
func (t Transmon) withDefect() Transmon {
	d := t.Defect
	if d.Coupling == 0 {
		return t
	}
	mixing := d.Coupling * d.Coupling / (d.Detuning*d.Detuning + d.Width*d.Width)
	decay := 4 * math.Pi * mixing * d.Width
	t.Freq += mixing * d.Detuning / 1000
	t.T1, t.T2Echo, t.T2Star = 1/(1/t.T1+decay), 1/(1/t.T2Echo+decay/2), 1/(1/t.T2Star+decay/2)
	return t
}

// Shifted returns the qubit with its frequency raised by that many MHz.
func (t Transmon) Shifted(by float64) Transmon {
	t.Freq += by / 1000
	return t
}

// Parities returns the qubit in each charge parity. A shot sees one of them, at
// random: quasiparticles tunnel often in a run, and seldom within a shot.
func (t Transmon) Parities() []Transmon {
	if t.ChargeSplitting == 0 {
		return []Transmon{t}
	}
	return []Transmon{t.Shifted(t.ChargeSplitting), t.Shifted(-t.ChargeSplitting)}
}
