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

// Rotation is what a pulse does in the frame of its drive: a turn about a unit
// axis. The third level shows only as a Stark shift, which the right DRAG
// coefficient cancels. A higher qubit turns the negative way about z.
func (t Transmon) Rotation(p Pulse) (axis Bloch, angle float64) {
	rabi := RabiRate(p.Amplitude, t.PiAmplitude)
	detuning := t.Detuning(p.Freq) + rabi*rabi*(p.Beta-t.DragBeta)/t.Anharmonicity
	rate := math.Hypot(rabi, detuning)
	if rate == 0 {
		return Ground, 0
	}
	sin, cos := math.Sincos(p.Phase)
	return Bloch{rabi * cos / rate, rabi * sin / rate, -detuning / rate}, 2 * math.Pi * rate * p.Width
}

// Saturation is the steady excited population under a long drive: a Lorentzian
// line, broadened by the drive's power.
func (t Transmon) Saturation(freq, amplitude float64) float64 {
	rabi := 2 * math.Pi * RabiRate(amplitude, t.PiAmplitude)
	s := rabi * rabi * t.T1 * t.T2Star
	offset := 2 * math.Pi * t.Detuning(freq) * t.T2Star
	return s / (2 * (1 + s + offset*offset))
}

// A Bloch vector is a qubit's state, with |0⟩ at Z = 1.
type Bloch struct{ X, Y, Z float64 }

// Ground is |0⟩, where every shot starts.
var Ground = Bloch{Z: 1}

// Excited is the chance of being in |1⟩.
func (b Bloch) Excited() float64 { return (1 - b.Z) / 2 }

// Turn rotates the state about a unit axis.
func (b Bloch) Turn(n Bloch, angle float64) Bloch {
	sin, cos := math.Sincos(angle)
	along := (n.X*b.X + n.Y*b.Y + n.Z*b.Z) * (1 - cos)
	return Bloch{
		b.X*cos + (n.Y*b.Z-n.Z*b.Y)*sin + n.X*along,
		b.Y*cos + (n.Z*b.X-n.X*b.Z)*sin + n.Y*along,
		b.Z*cos + (n.X*b.Y-n.Y*b.X)*sin + n.Z*along,
	}
}

func (b Bloch) relax(time, t1, t2 float64) Bloch {
	coherence := math.Exp(-time / t2)
	return Bloch{b.X * coherence, b.Y * coherence, 1 - (1-b.Z)*math.Exp(-time/t1)}
}

// Drive plays pulses one after another. Each is cut into slices with relaxation
// between them, which follows the Bloch equations closely while a slice turns
// the qubit by less than a quarter of a circle.
func (t Transmon) Drive(b Bloch, pulses ...Pulse) Bloch {
	for _, p := range pulses {
		axis, angle := t.Rotation(p)
		slices := min(math.Ceil(angle/(math.Pi/2))+1, 64)
		half := p.Width / slices / 2
		for range int(slices) {
			b = b.relax(half, t.T1, t.T2Star).Turn(axis, angle/slices).relax(half, t.T1, t.T2Star)
		}
	}
	return b
}

// Wait lets the qubit precess in the frame of a drive, and decay.
func (t Transmon) Wait(b Bloch, freq, time float64) Bloch {
	return b.Turn(Ground, -2*math.Pi*t.Detuning(freq)*time).relax(time, t.T1, t.T2Star)
}

// Echo waits with a pulse halfway. The slow frequency noise that separates T2* from
// the echo's T2 is Lorentzian, so the share of the state that the pulse
// refocuses loses nothing to it, and the rest dephases as in Wait.
func (t Transmon) Echo(b Bloch, middle Pulse, time float64) Bloch {
	steady := t
	steady.T2Star = t.T2Echo
	var mean Bloch
	slow := math.Exp(-time / 2 * (1/t.T2Star - 1/t.T2Echo))
	// Each half adds the same random phase, and the result holds only its first
	// two harmonics, so five phases with these weights give the exact mean.
	const phases = 5
	for i := range phases {
		phase := 2 * math.Pi * float64(i) / phases
		weight := (1 + 2*slow*math.Cos(phase) + 2*slow*slow*math.Cos(2*phase)) / phases
		s := t.Drive(steady.Wait(b, middle.Freq, time/2).Turn(Ground, phase), middle)
		s = steady.Wait(s, middle.Freq, time/2).Turn(Ground, phase)
		mean = Bloch{mean.X + weight*s.X, mean.Y + weight*s.Y, mean.Z + weight*s.Z}
	}
	return mean
}
