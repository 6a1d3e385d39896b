package device

import "math"

// A Bloch vector is a qubit's state, with |0⟩ at Z = 1, or an axis to turn about.
type Bloch struct{ X, Y, Z float64 }

// AxisZ is the axis about which a qubit precesses.
var AxisZ = Bloch{Z: 1}

// A State is a transmon's lowest two levels as a Bloch vector, and the population
// that has leaked from them to |2⟩, which keeps no phase.
type State struct {
	Bloch
	Leaked float64
}

// Rest is the state in which every shot starts.
func (t Transmon) Rest() State { return State{Bloch: Bloch{Z: 1 - 2*t.Thermal}} }

// Excited is the chance of not being in |0⟩. The readout takes |2⟩ for |1⟩.
func (s State) Excited() float64 { return (1 + s.Leaked - s.Z) / 2 }

// Turn rotates the state about a unit axis.
func (s State) Turn(n Bloch, angle float64) State {
	sin, cos := math.Sincos(angle)
	along := (n.X*s.X + n.Y*s.Y + n.Z*s.Z) * (1 - cos)
	s.Bloch = Bloch{
		s.X*cos + (n.Y*s.Z-n.Z*s.Y)*sin + n.X*along,
		s.Y*cos + (n.Z*s.X-n.X*s.Z)*sin + n.Y*along,
		s.Z*cos + (n.X*s.Y-n.Y*s.X)*sin + n.Z*along,
	}
	return s
}

// Dephase shortens the part of the state that has a phase.
func (s State) Dephase(coherence float64) State {
	s.X, s.Y = s.X*coherence, s.Y*coherence
	return s
}

// A decay is what relaxation does in a given time.
type decay struct{ survival, coherence, restZ float64 }

func (t Transmon) decay(time float64) decay {
	return decay{math.Exp(-time / t.T1), math.Exp(-time / t.T2Star), t.Rest().Z}
}

// relax lets |2⟩ fall to |1⟩ twice as fast as |1⟩ falls to |0⟩.
func (s State) relax(d decay) State {
	s.Z = d.restZ - (d.restZ-s.Z)*d.survival + 3*s.Leaked*d.survival*(d.survival-1)
	s.Leaked *= d.survival * d.survival
	return s.Dephase(d.coherence)
}

// leak exchanges |1⟩ and |2⟩ with that chance.
func (s State) leak(chance float64) State {
	if chance == 0 {
		return s
	}
	moved := chance * (s.Excited() - 2*s.Leaked)
	s.Z, s.Leaked = s.Z+moved, s.Leaked+moved
	return s.Dephase(math.Sqrt(1 - chance))
}

// Drive plays pulses one after another. Each is cut into slices with relaxation
// between them, which follows the Bloch equations closely while a slice turns
// the qubit by less than a quarter of a circle.
func (t Transmon) Drive(s State, pulses ...Pulse) State {
	for _, p := range pulses {
		axis, angle := t.Rotation(p)
		slices := min(math.Ceil(angle/(math.Pi/2))+1, 64)
		half, leakage := t.decay(p.Width/slices/2), t.LeakChance(p)/2
		s = s.leak(leakage)
		for range int(slices) {
			s = s.relax(half).Turn(axis, angle/slices).relax(half)
		}
		s = s.leak(leakage)
	}
	return s
}

// Wait lets the qubit precess in the frame of a drive, and decay.
func (t Transmon) Wait(s State, freq, time float64) State {
	return s.Turn(AxisZ, -2*math.Pi*t.Detuning(freq)*time).relax(t.decay(time))
}

// Echo waits with a pulse halfway. The slow frequency noise that separates T2* from
// the echo's T2 is Lorentzian, so the share of the state that the pulse
// refocuses loses nothing to it, and the rest dephases as in Wait.
func (t Transmon) Echo(start State, middle Pulse, time float64) State {
	steady := t
	steady.T2Star = t.T2Echo
	var mean State
	slow := math.Exp(-time / 2 * (1/t.T2Star - 1/t.T2Echo))
	// Each half adds the same random phase, and the result holds only its first
	// two harmonics, so five phases with these weights give the exact mean.
	const phases = 5
	for i := range phases {
		phase := 2 * math.Pi * float64(i) / phases
		weight := (1 + 2*slow*math.Cos(phase) + 2*slow*slow*math.Cos(2*phase)) / phases
		s := t.Drive(steady.Wait(start, middle.Freq, time/2).Turn(AxisZ, phase), middle)
		s = steady.Wait(s, middle.Freq, time/2).Turn(AxisZ, phase)
		mean = State{Bloch{mean.X + weight*s.X, mean.Y + weight*s.Y, mean.Z + weight*s.Z}, mean.Leaked + weight*s.Leaked}
	}
	return mean
}
