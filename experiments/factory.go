package experiments

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/qlab/qlab/experiments/internal/device"
)

// designCalibration is all that is known of a chip before it is measured.
func designCalibration(qubits int) Calibration {
	var c Calibration
	set := func(target string, values map[string]float64) {
		for name, x := range values {
			c.put(slot{target, name}, Value{Value: x, Source: fromDesign})
		}
	}
	for i := range qubits {
		set(qubitName(i), map[string]float64{
			resonatorFreq: device.DesignResonatorFreq(i), qubitFreq: device.DesignQubitFreq(i),
			piAmplitude: device.DesignPiAmplitude, dragBeta: device.DesignDragBeta, readoutFidelity: 0.98, cliffordError: 0.0005,
			t1Time: device.DesignT1, t2Star: device.DesignT2Star, t2Echo: device.DesignT2Echo,
		})
	}
	for i := range qubits - 1 {
		set(pairName(i), map[string]float64{
			czAmplitude: known{c, i}.expectedCZAmplitude(), czDuration: round(device.SwapTime(device.DesignCoupling), 3),
			czPhase: 0, conditionalPhase: round(math.Pi, 10),
		})
	}
	return c
}

// calibrateAtFactory sets every value to the truth plus the error of a good
// measurement, so that a new lab works without giving the truth away.
func (s Setup) calibrateAtFactory() {
	random := rand.New(rand.NewPCG(s.Device.Seed, 0))
	set := func(target, quantity string, truth, stderr float64) float64 {
		value := round(truth+stderr*random.NormFloat64(), 10)
		place := slot{target, quantity}
		s.Calibration.put(place, Value{Value: value, Stderr: stderr, Source: fromFactory, Basis: s.Calibration.basis(place)})
		return value
	}
	for i, name := range s.QubitNames() {
		t := s.Device.transmon(i)
		readout := set(name, resonatorFreq, t.ResonatorFreq, 5e-6)
		set(name, qubitFreq, t.Freq, 2e-6)
		set(name, piAmplitude, t.PiAmplitude, 1e-4)
		set(name, dragBeta, t.DragBeta, 0.003)
		set(name, readoutFidelity, t.Confusion(readout).Fidelity(), 0.002)
		set(name, t1Time, t.T1, 0.7)
		set(name, t2Star, t.T2Star, 0.3)
		set(name, t2Echo, t.T2Echo, 0.7)
		set(name, cliffordError, coherenceLimit(t), 2e-5)
	}
	for i, name := range s.PairNames() {
		pair := s.Device.pair(i)
		amplitude := set(name, czAmplitude, pair.Resonance(), 2e-5)
		duration := set(name, czDuration, device.SwapTime(pair.Coupling), 1e-5)
		phase, both := pair.Flux(amplitude, duration)
		set(name, czPhase, phase, 0.005)
		set(name, conditionalPhase, math.Pi+cmplx.Phase(-both), 0.007)
	}
}

// coherenceLimit is the error per Clifford of perfect pulses. Twenty of the 24
// Cliffords take one pulse, and the rest none.
func coherenceLimit(t device.Transmon) float64 {
	return 20.0 / 24 * device.PulseWidth * (1/t.T1 + 2/t.T2Star) / 6
}

// Truth returns the hidden values, by qubit or pair and then in the names and
// units of results. It is for people and tests that judge an agent, and must
// never reach the agent.
func (d Device) Truth() (qubits, pairs map[string]map[string]float64) {
	qubits, pairs = map[string]map[string]float64{}, map[string]map[string]float64{}
	for i := range d.Qubits {
		t := d.transmon(i)
		qubits[qubitName(i)] = map[string]float64{
			resonatorFreq: t.ResonatorFreq, "q_factor": 1000 * t.ResonatorFreq / t.Linewidth, qubitFreq: t.Freq,
			piAmplitude: t.PiAmplitude, "pi_half_amplitude": t.PiAmplitude / 2, dragBeta: t.DragBeta,
			t1Time: t.T1, t2Star: t.T2Star, t2Echo: t.T2Echo,
			readoutFidelity: t.Confusion(t.ResonatorFreq).Fidelity(), cliffordError: coherenceLimit(t),
			"anharmonicity": t.Anharmonicity, "dispersive_shift": t.DispersiveShift,
		}
	}
	for i := range d.Qubits - 1 {
		pair := d.pair(i)
		pairs[pairName(i)] = map[string]float64{
			czAmplitude: pair.Resonance(), czDuration: device.SwapTime(pair.Coupling), "coupling": pair.Coupling,
		}
	}
	return qubits, pairs
}
