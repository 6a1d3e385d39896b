package experiments

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/qlab/qlab/experiments/internal/device"
)

// designCalibration is all that is known of a chip before it is measured.
func designCalibration(qubits int, realistic bool) Calibration {
	var c Calibration
	set := func(target string, values map[string]float64) {
		for name, x := range values {
			if realistic || !findQuantity(name).realistic {
				c.put(slot{target, name}, Value{Value: x, Source: fromDesign})
			}
		}
	}
	for i := range qubits {
		set(qubitName(i), map[string]float64{
			resonatorFreq: device.DesignResonatorFreq(i), qubitFreq: device.DesignQubitFreq(i),
			piAmplitude: device.DesignPiAmplitude, piHalfRatio: 0.5, dragBeta: device.DesignDragBeta,
			readoutAmplitude: device.DesignReadoutAmplitude, readoutFidelity: 0.98, cliffordError: 0.0005,
			t1Time: device.DesignT1, t2Star: device.DesignT2Star, t2Echo: device.DesignT2Echo,
		})
	}
	for i := range qubits - 1 {
		k := known{c, i}
		set(pairName(i), map[string]float64{
			czAmplitude: k.expectedCZAmplitude(), czDuration: round(device.SwapTime(device.DesignCoupling), 3),
			czPhase: 0, conditionalPhase: round(math.Pi, 10), twoQubitError: 0.01,
			zzRate: round(device.StaticZZ(k.gap(), device.DesignAnharmonicity, device.DesignAnharmonicity, device.DesignCoupling), 2),
		})
	}
	return c
}

// calibrateAtFactory sets every value to the truth plus the error of a good
// measurement, so that a new lab works without giving the truth away.
func (s Setup) calibrateAtFactory() {
	random := rand.New(rand.NewPCG(s.Device.Seed, 0))
	s.calibrate(func(truth, stderr float64) float64 { return round(truth+stderr*random.NormFloat64(), 10) })
}

// calibrate replaces, in place, every value that the calibration holds.
func (s Setup) calibrate(measure func(truth, stderr float64) float64) {
	set := func(target, quantity string, truth, stderr float64) float64 {
		place := slot{target, quantity}
		if !s.Calibration.has(place) {
			return 0
		}
		value := measure(truth, stderr)
		s.Calibration.put(place, Value{Value: value, Stderr: stderr, Source: fromFactory, Hours: s.Device.Hours, Basis: s.Calibration.basis(place)})
		return value
	}
	for i, name := range s.QubitNames() {
		t := s.Device.transmon(i)
		set(name, resonatorFreq, t.ResonatorFreq, 5e-6)
		set(name, qubitFreq, t.Freq, 2e-6)
		set(name, piAmplitude, t.PiAmplitude, 1e-4)
		set(name, dragBeta, t.DragBeta, 0.003)
		if s.Device.isRealistic() {
			set(name, piHalfRatio, t.HalfPiAmplitude()/t.PiAmplitude, 3e-4)
			set(name, readoutAmplitude, t.BestReadoutAmplitude(), 0.002)
		}
		set(name, readoutFidelity, readoutFidelityOf(t, known{s.Calibration, i}.tone()), 0.002)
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
		set(name, zzRate, pair.ZZ(), 0.001)
		set(name, twoQubitError, twoQubitLimit(pair), 3e-4)
	}
}

// twoQubitLimit estimates the error per two-qubit Clifford of perfect pulses. On
// average one takes 1.5 CZs and 2.1 pulses on each qubit, with ZZ acting between.
func twoQubitLimit(pair device.Pair) float64 {
	const czs, pulses = 1.5, 2.1
	duration := czs*device.SwapTime(pair.Coupling) + pulses*device.PulseWidth
	angle := 2 * math.Pi * pair.ZZ() * device.PulseWidth
	return duration*(1/pair.High.T1+2/pair.High.T2Star+1/pair.Low.T1+2/pair.Low.T2Star)/5 + pulses*0.15*angle*angle
}
