package device

import "math"

// A Pulse is a square microwave pulse on a qubit's drive line.
type Pulse struct {
	Freq, Amplitude, Width float64
	// Phase is the azimuth of the axis: 0 is x, and π/2 is y.
	Phase float64
	// Beta is the DRAG coefficient.
	Beta float64
}

// RabiRate is how fast an amplitude turns a qubit with that π amplitude, in MHz.
func RabiRate(amplitude, piAmplitude float64) float64 {
	return amplitude / (2 * piAmplitude * PulseWidth)
}

// Detuning is how far the qubit lies above a drive, in MHz.
func (t Transmon) Detuning(freq float64) float64 { return (t.Freq - freq) * 1000 }

// amplified is the output of the drive's amplifier, in Rapp's model.
func (t Transmon) amplified(amplitude float64) float64 {
	x := amplitude * t.Compression
	return amplitude / math.Sqrt(1+x*x)
}

func (t Transmon) rabiRate(amplitude float64) float64 {
	if t.Dead {
		return 0
	}
	return RabiRate(t.amplified(amplitude), t.amplified(t.PiAmplitude))
}

// HalfPiAmplitude turns the qubit by π/2. Compression makes it less than half of PiAmplitude.
func (t Transmon) HalfPiAmplitude() float64 {
	out := t.amplified(t.PiAmplitude) / 2
	return out / math.Sqrt(1-out*out*t.Compression*t.Compression)
}

// Rotation is what a pulse does in the frame of its drive: a turn about a unit
// axis. The third level adds a Stark shift, which the right DRAG coefficient
// cancels. A higher qubit turns the negative way about z.
func (t Transmon) Rotation(p Pulse) (axis Bloch, angle float64) {
	rabi := t.rabiRate(p.Amplitude)
	detuning := t.Detuning(p.Freq) + rabi*rabi*(p.Beta-t.DragBeta)/t.Anharmonicity
	rate := math.Hypot(rabi, detuning)
	if rate == 0 {
		return AxisZ, 0
	}
	sin, cos := math.Sincos(p.Phase)
	return Bloch{rabi * cos / rate, rabi * sin / rate, -detuning / rate}, 2 * math.Pi * rate * p.Width
}

// LeakChance is the chance that a pulse takes |1⟩ to |2⟩, to first order: the
// power that its edges have at that transition. DRAG removes that power at twice
// the coefficient which cancels the phase error.
func (t Transmon) LeakChance(p Pulse) float64 {
	if t.Leakage == 0 {
		return 0
	}
	rabi, gap := t.rabiRate(p.Amplitude), t.Detuning(p.Freq)+t.Anharmonicity
	left := 1 - p.Beta/(2*t.DragBeta)
	return min(t.Leakage*left*left*rabi*rabi/(gap*gap+2*rabi*rabi+1e-9), 0.5)
}

// Saturation is the signal under a long drive: the steady excited population,
// whose lines are Lorentzian and broadened by the drive's power.
func (t Transmon) Saturation(freq, amplitude float64) float64 {
	rabi := 2 * math.Pi * t.rabiRate(amplitude)
	if t.ThreeLevels {
		excited := t.steadyState(freq, rabi)
		return excited + (1-excited)*t.Mode.signal(freq, t.amplified(amplitude))
	}
	s := rabi * rabi * t.T1 * t.T2Star
	offset := 2 * math.Pi * t.Detuning(freq) * t.T2Star
	return s / (2 * (1 + s + offset*offset))
}

// steadyState solves the rate equations of three levels, for 1 − P(0). Two
// photons drive 0 to 2 at half the anharmonicity below the qubit, and since 2
// decays through 1, that line saturates at 3/4 where the qubit's own does at 1/2.
func (t Transmon) steadyState(freq, rabi float64) float64 {
	pumping := func(rabi, detuning, coherence float64) float64 {
		offset := 2 * math.Pi * detuning * coherence
		return rabi * rabi * coherence / (2 * (1 + offset*offset))
	}
	detuning, anharmonicity := t.Detuning(freq), t.Anharmonicity
	w01 := pumping(rabi, detuning, t.T2Star)
	w12 := pumping(math.Sqrt2*rabi, detuning+anharmonicity, t.T2Star/2)
	w02 := pumping(math.Sqrt2*rabi*rabi/(2*math.Pi*anharmonicity), 2*detuning+anharmonicity, t.T2Star/2)
	up, down := t.Thermal/t.T1, (1-t.Thermal)/t.T1
	r01, r10, r12, r21 := w01+up, w01+down, w12+2*up, w12+2*down
	// Each level's weight is the sum over the ways in which the other two lead to it.
	p0 := r10*w02 + r12*w02 + r21*r10
	p1 := r01*r21 + w02*r21 + w02*r01
	p2 := w02*r12 + r01*r12 + r10*w02
	return (p1 + p2) / (p0 + p1 + p2)
}

func (m Mode) signal(freq, amplitude float64) float64 {
	drive, offset := amplitude/m.Amplitude, 2000*(freq-m.Freq)/m.Width
	return m.Height * drive * drive / (1 + drive*drive + offset*offset)
}
