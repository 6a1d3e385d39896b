package device

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

const (
	// ReadoutPower is the power of the tone that reads a qubit, in dBm.
	ReadoutPower = -20.0
	// PunchOutPower is where the resonator decouples from its qubit, and
	// falls by the Lamb shift to its bare frequency.
	PunchOutPower = -4.0
	lambShift     = 6.0
	dipDepth      = 0.85
)

// Transmission is S21 of the notch resonator, for a tone at freq and power.
func (t Transmon) Transmission(freq, power float64, excited bool) complex128 {
	bare := 1 / (1 + math.Pow(10, 0.8*(PunchOutPower-power)))
	detuning := (freq-t.ResonatorFreq)*1000 + bare*lambShift
	if excited {
		detuning += (1 - bare) * 2 * t.DispersiveShift
	}
	return cmplx.Rect(1, t.CablePhase) * (1 - dipDepth/complex(1, 2*detuning/t.Linewidth))
}

// Noise is the amplifier's noise in each quadrature of one shot, relative to a
// tone of that power.
func (t Transmon) Noise(power float64) float64 {
	return t.ReadoutNoise * math.Pow(10, (ReadoutPower-power)/20)
}

// Shot is one integrated readout of a qubit. One that decays in the first half
// of the readout looks like |0⟩.
func (t Transmon) Shot(r *rand.Rand, freq float64, excited bool) complex128 {
	excited = excited && r.Float64() >= t.readoutDecay()
	noise := t.Noise(ReadoutPower)
	return t.Transmission(freq, ReadoutPower, excited) + complex(noise*r.NormFloat64(), noise*r.NormFloat64())
}

func (t Transmon) readoutDecay() float64 { return -math.Expm1(-ReadoutTime / (2 * t.T1)) }

// A Confusion holds the chances of misreading each state.
type Confusion struct{ ZeroAsOne, OneAsZero float64 }

// Confusion is that of a threshold midway between the two clouds of shots. As
// the tone leaves the resonator the clouds merge, and both chances tend to ½.
func (t Transmon) Confusion(freq float64) Confusion {
	separation := cmplx.Abs(t.Transmission(freq, ReadoutPower, true) - t.Transmission(freq, ReadoutPower, false))
	overlap := math.Erfc(separation/t.Noise(ReadoutPower)/(2*math.Sqrt2)) / 2
	return Confusion{overlap, overlap + t.readoutDecay()*(1-2*overlap)}
}

// ReadsOne is the chance of reading 1, given that of being in |1⟩.
func (c Confusion) ReadsOne(excited float64) float64 {
	return excited*(1-c.OneAsZero) + (1-excited)*c.ZeroAsOne
}

// Fidelity is the chance of reading a state rightly, averaged over the two.
func (c Confusion) Fidelity() float64 { return 1 - (c.ZeroAsOne+c.OneAsZero)/2 }
