package device

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// ReadoutPower is the power of the tone that reads a qubit, in dBm.
	ReadoutPower = -20.0
	// DesignReadoutAmplitude is the amplitude of that power.
	DesignReadoutAmplitude = 0.1
	// ReadoutMargin is the fidelity that is not worth a stronger tone.
	ReadoutMargin = 0.0002
	// PunchOutPower is where the resonator decouples from its qubit, and
	// falls by the Lamb shift to its bare frequency.
	PunchOutPower = -4.0
	lambShift     = 6.0
	dipDepth      = 0.85
)

// A Tone reads a qubit. Its Power is in dBm.
type Tone struct{ Freq, Power float64 }

// PowerOf gives the power of a readout amplitude, in dBm.
func PowerOf(amplitude float64) float64 { return 20 * math.Log10(amplitude) }

// Transmission is S21 of the notch resonator, with the qubit in level 0, 1 or 2.
func (t Transmon) Transmission(tone Tone, level int) complex128 {
	bare := 1 / (1 + math.Pow(10, 0.8*(PunchOutPower-tone.Power-t.ReadoutGain)))
	if t.Dead {
		bare = 1
	}
	detuning := (tone.Freq-t.ResonatorFreq)*1000 + bare*lambShift
	detuning += (1 - bare) * 2 * t.DispersiveShift * float64(level)
	line := cmplx.Rect(t.Ripple.at(tone.Freq), t.CablePhase-2*math.Pi*tone.Freq*t.CableDelay)
	return line * (1 - cmplx.Rect(dipDepth, t.Asymmetry)/complex(1, 2*detuning/t.Linewidth))
}

func (r Ripple) at(freq float64) float64 {
	if r.Depth == 0 {
		return 1
	}
	return 1 + r.Depth*math.Cos(2*math.Pi*freq/r.Period+r.Phase)
}

// Noise is the amplifier's noise in each quadrature of one shot, relative to a
// tone of that power.
func (t Transmon) Noise(power float64) float64 {
	return t.ReadoutNoise * math.Pow(10, (ReadoutPower-power-t.ReadoutGain)/20)
}

// flipChance is that of a transition caused by the tone itself. Its odds grow as
// the square of the number of photons in the resonator.
func (t Transmon) flipChance(power float64) float64 {
	odds := t.ReadoutFlips * math.Pow(10, (power+t.ReadoutGain-ReadoutPower)/5)
	return odds / (1 + odds) / 2
}

// Shot is one integrated readout of a qubit in a state. One that decays in the
// first half of the readout looks like the level below.
func (t Transmon) Shot(r *rand.Rand, tone Tone, s State) complex128 {
	level, draw := 0, r.Float64()
	if draw < s.Leaked {
		level = 2
	} else if draw < s.Excited() {
		level = 1
	}
	if level > 0 && r.Float64() < float64(level)*t.readoutDecay() {
		level--
	}
	if t.ReadoutFlips > 0 && r.Float64() < t.flipChance(tone.Power) {
		level = 1 - min(level, 1)
	}
	noise := t.Noise(tone.Power)
	return t.Transmission(tone, level) + complex(noise*r.NormFloat64(), noise*r.NormFloat64())
}

func (t Transmon) readoutDecay() float64 { return -math.Expm1(-ReadoutTime / (2 * t.T1)) }

// BestReadoutAmplitude is the weakest whose fidelity is within ReadoutMargin of the best.
func (t Transmon) BestReadoutAmplitude() float64 {
	amplitudes := floats.LogSpan(make([]float64, 700), 0.001, 1)
	fidelities := make([]float64, len(amplitudes))
	for i, a := range amplitudes {
		fidelities[i] = t.Confusion(Tone{t.ResonatorFreq, PowerOf(a)}).Fidelity()
	}
	enough := floats.Max(fidelities) - ReadoutMargin
	return amplitudes[slices.IndexFunc(fidelities, func(f float64) bool { return f >= enough })]
}

// A Confusion holds the chances of misreading each state.
type Confusion struct{ ZeroAsOne, OneAsZero float64 }

// Confusion is that of a threshold midway between the two clouds of shots. As
// the tone leaves the resonator the clouds merge, and both chances tend to ½.
func (t Transmon) Confusion(tone Tone) Confusion {
	separation := cmplx.Abs(t.Transmission(tone, 1) - t.Transmission(tone, 0))
	overlap := math.Erfc(separation/t.Noise(tone.Power)/(2*math.Sqrt2)) / 2
	wrong := overlap + t.flipChance(tone.Power)*(1-2*overlap)
	return Confusion{wrong, wrong + t.readoutDecay()*(1-2*wrong)}
}

// ReadsOne is the chance of reading 1, given that of being in |1⟩.
func (c Confusion) ReadsOne(excited float64) float64 {
	return excited*(1-c.OneAsZero) + (1-excited)*c.ZeroAsOne
}

// Fidelity is the chance of reading a state rightly, averaged over the two.
func (c Confusion) Fidelity() float64 { return 1 - (c.ZeroAsOne+c.OneAsZero)/2 }
