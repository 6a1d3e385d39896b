package device

import (
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/sim/circuit"
)

// The same physics as matrices, for circuits that run on the engine.

// Unitary is a pulse's [Transmon.Rotation].
func (t Transmon) Unitary(p Pulse) circuit.Matrix {
	n, angle := t.Rotation(p)
	sin, cos := math.Sincos(angle / 2)
	return circuit.Matrix{
		complex(cos, -sin*n.Z), complex(-sin*n.Y, -sin*n.X),
		complex(sin*n.Y, -sin*n.X), complex(cos, sin*n.Z),
	}
}

// Relaxation is the Kraus operators of decay and dephasing for a time, after
// pulses that leaked with that chance. The engine has no third level, so what
// leaks stays excited and loses its phase.
func (t Transmon) Relaxation(time, leaked float64) []circuit.Matrix {
	d := t.decay(time)
	kraus := circuit.Relaxation(d.survival, d.coherence*math.Sqrt(1-leaked))
	if t.Thermal == 0 {
		return kraus
	}
	// A warm qubit relaxes towards |1⟩ with the weight of its thermal population.
	var both []circuit.Matrix
	cold, warm := root(1-t.Thermal), root(t.Thermal)
	for _, k := range kraus {
		both = append(both,
			circuit.Matrix{cold * k[0], cold * k[1], cold * k[2], cold * k[3]},
			circuit.Matrix{warm * k[3], warm * k[2], warm * k[1], warm * k[0]})
	}
	return both
}

// Kraus flips a qubit that is about to be measured, as often as it is misread.
func (c Confusion) Kraus() []circuit.Matrix {
	return []circuit.Matrix{
		{root(1 - c.ZeroAsOne), 0, 0, root(1 - c.OneAsZero)},
		{0, 0, root(c.ZeroAsOne), 0},
		{0, root(c.OneAsZero), 0, 0},
	}
}

// Gate is a flux pulse on High (the lower bit) and Low, less a correction of
// High's phase. What leaks from |11⟩ ends as High alone excited, which is how
// the readout would see it.
func (p Pair) Gate(amplitude, duration, correction float64) (unitary circuit.Matrix, leakage []circuit.Matrix) {
	phase, both := p.Flux(amplitude, duration)
	phase -= correction
	kept := cmplx.Abs(both)
	unitary = circuit.Matrix{0: 1, 5: cmplx.Rect(1, phase), 10: 1, 15: cmplx.Rect(1, phase+cmplx.Phase(both))}
	return unitary, []circuit.Matrix{{0: 1, 5: 1, 10: 1, 15: complex(kept, 0)}, {7: root(1 - kept*kept), 15: 0}}
}

func root(x float64) complex128 { return complex(math.Sqrt(max(x, 0)), 0) }
