package device

import (
	"math"
	"math/cmplx"
)

// A Pair is two neighbours. A flux pulse lowers High until |11⟩ meets the state
// with both quanta in High; one whole swap there and back makes a CZ.
type Pair struct {
	High, Low Transmon
	Coupling  float64
}

// ResonantAmplitude is the flux amplitude at which those two states meet, for
// qubits that many GHz apart.
func ResonantAmplitude(gap, anharmonicity, curvature float64) float64 {
	return math.Sqrt(max(gap*1000+anharmonicity, 0) / curvature)
}

// SwapTime is how long the swap there and back takes on resonance.
func SwapTime(coupling float64) float64 { return 1 / (2 * math.Sqrt2 * coupling) }

// Resonance is the flux amplitude of the ideal CZ.
func (p Pair) Resonance() float64 {
	return ResonantAmplitude(p.High.Freq-p.Low.Freq, p.High.Anharmonicity, p.High.FluxCurvature)
}

// Flux is what a square flux pulse does: the phase that High's |1⟩ gains from
// being lowered, and the further factor on |11⟩. An ideal CZ has a factor of
// -1; what it lacks of modulus 1 has leaked out of the qubits' levels.
func (p Pair) Flux(amplitude, duration float64) (phase float64, both complex128) {
	lowered := p.High.FluxCurvature * amplitude * amplitude
	if p.High.Dead || p.Low.Dead {
		return math.Remainder(2*math.Pi*lowered*duration, 2*math.Pi), 1
	}
	detuning := (p.High.Freq-p.Low.Freq)*1000 + p.High.Anharmonicity - lowered
	rate := math.Hypot(1/SwapTime(p.Coupling), detuning)
	sin, cos := math.Sincos(math.Pi * rate * duration)
	return math.Remainder(2*math.Pi*lowered*duration, 2*math.Pi),
		cmplx.Rect(1, -math.Pi*detuning*duration) * complex(cos, sin*detuning/rate)
}

// ZZ is how far each qubit's frequency rises when the other is excited, in MHz.
func (p Pair) ZZ() float64 {
	if !p.High.ThreeLevels || p.High.Dead || p.Low.Dead {
		return 0
	}
	return StaticZZ(p.High.Freq-p.Low.Freq, p.High.Anharmonicity, p.Low.Anharmonicity, p.Coupling)
}

// StaticZZ is the repulsion of |11⟩ by |20⟩ and |02⟩, to second order in the
// coupling, for qubits that many GHz apart.
func StaticZZ(gap, highAnharmonicity, lowAnharmonicity, coupling float64) float64 {
	return 2 * coupling * coupling * (1/(1000*gap-lowAnharmonicity) - 1/(1000*gap+highAnharmonicity))
}
