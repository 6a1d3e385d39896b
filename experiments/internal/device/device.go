// Package device is the hidden physics of the simulated chip: transmons in a
// line, each with a readout resonator. It knows nothing of calibrations or
// fits; it answers what a pulse of given settings really does.
//
// Frequencies are in GHz, rates and detunings in MHz, and times in µs.
package device

import (
	"math"
	"math/rand/v2"
)

// What the chip was designed to be. These are public knowledge.
const (
	PulseWidth          = 0.04 // of every one-qubit gate
	ReadoutTime         = 1.0
	ResetTime           = 250.0 // between shots, for the qubits to come to rest
	RingDownTime        = 9.0   // between shots that excite no qubit
	LoadingTime         = 1e6   // of the waveforms, once in each run
	DesignPiAmplitude   = 0.4
	DesignDragBeta      = 0.5
	DesignAnharmonicity = -220.0
	DesignLinewidth     = 3.5 // of a resonator
	DesignT1            = 70.0
	DesignT2Echo        = 60.0
	DesignT2Star        = 25.0
	DesignCoupling      = 10.0
	DesignFluxCurvature = 2000.0 // MHz that a flux pulse of amplitude 1 lowers a qubit by
)

// DesignQubitFreq alternates between a high band and a low one, so that the
// even qubit of every pair is the one that a flux pulse lowers.
func DesignQubitFreq(index int) float64 {
	return []float64{5.0, 4.25, 5.05, 4.3}[index%4]
}

// DesignResonatorFreq spreads five resonators along each feed line.
func DesignResonatorFreq(index int) float64 {
	return []float64{5.8, 5.9, 6.0, 6.1, 6.2}[index%5]
}

// A Transmon is the truth about one qubit at one moment.
type Transmon struct {
	Freq          float64
	Anharmonicity float64
	// PiAmplitude is the drive strength: the amplitude that turns the qubit by
	// π in PulseWidth.
	PiAmplitude float64
	// DragBeta is the DRAG coefficient that cancels the drive's phase error.
	DragBeta           float64
	T1, T2Echo, T2Star float64
	// ResonatorFreq is where the resonator dips with the qubit in |0⟩.
	ResonatorFreq   float64
	Linewidth       float64
	DispersiveShift float64 // χ: |1⟩ lowers the resonator by 2χ
	ReadoutNoise    float64 // of one shot, in each quadrature, against a transmission of 1
	CablePhase      float64
	FluxCurvature   float64
	Coupling        float64 // to the next qubit along the line
	Traits
}

// At returns a qubit of the default model, drawn from seed, after hours of drift.
// It does not depend on how many qubits the chip has.
func At(seed uint64, index int, hours float64) Transmon {
	r := draws{rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15*uint64(index+1)))}
	t1 := r.between(50, 95) * math.Exp(0.12*r.drift(hours))
	echo := 1 / (1/(2*t1) + 1/(r.between(80, 160)*math.Exp(0.1*r.drift(hours))))
	return Transmon{
		Freq:            DesignQubitFreq(index) + r.either(0.03, 0.145) + 0.0003*r.drift(hours),
		Anharmonicity:   DesignAnharmonicity + r.between(-15, 15),
		PiAmplitude:     DesignPiAmplitude / (1 + r.either(0.04, 0.2)) * (1 + 0.012*r.drift(hours)),
		DragBeta:        DesignDragBeta + r.between(-0.25, 0.25),
		T1:              t1,
		T2Echo:          echo,
		T2Star:          1 / (1/echo + 1/(r.between(30, 55)*math.Exp(0.1*r.drift(hours)))),
		ResonatorFreq:   DesignResonatorFreq(index) + r.either(0.015, 0.035) + 0.00008*r.drift(hours),
		Linewidth:       DesignLinewidth + r.between(-0.5, 0.5),
		DispersiveShift: r.between(1.4, 1.9),
		ReadoutNoise:    r.between(0.125, 0.145),
		CablePhase:      r.between(-math.Pi, math.Pi),
		FluxCurvature:   DesignFluxCurvature * r.between(0.97, 1.03) * (1 + 0.0003*r.drift(hours)),
		Coupling:        DesignCoupling + r.between(-1.5, 1.5),
	}
}

type draws struct{ *rand.Rand }

func (r draws) between(low, high float64) float64 { return low + (high-low)*r.Float64() }

// either draws a size between low and high, with either sign.
func (r draws) either(low, high float64) float64 {
	return r.between(low, high) * float64(1-2*r.IntN(2))
}

// drift is 1/f noise with periods from six hours to a month.
func (r draws) drift(hours float64) float64 { return r.flicker(hours, 6, 8) }

// flicker is 1/f noise that starts at zero and spreads to about one: a sinusoid
// in each octave of period. Being a function of the clock alone, two drifts of
// 12 hours are one of 24.
func (r draws) flicker(hours, shortestPeriod float64, octaves int) float64 {
	sum := 0.0
	for octave := range octaves {
		period := shortestPeriod * math.Exp2(float64(octave)+r.between(-0.5, 0.5))
		phase := r.between(0, 2*math.Pi)
		sum += math.Sin(2*math.Pi*hours/period+phase) - math.Sin(phase)
	}
	return sum / math.Sqrt(float64(octaves))
}
