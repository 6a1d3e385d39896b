package experiments

import (
	"math"
	"math/cmplx"

	"github.com/qlab/qlab/experiments/internal/device"
)

// Truth returns the hidden values, by qubit or pair and then in the names and
// units of results. It is for people and tests that judge an agent, and must
// never reach the agent.
func (d Device) Truth() (qubits, pairs map[string]map[string]float64) {
	qubits, pairs = map[string]map[string]float64{}, map[string]map[string]float64{}
	for i := range d.Qubits {
		t := d.transmon(i)
		tone := device.Tone{Freq: t.ResonatorFreq, Power: device.ReadoutPower}
		values := map[string]float64{
			resonatorFreq: t.ResonatorFreq, "q_factor": 1000 * t.ResonatorFreq / t.Linewidth, qubitFreq: t.Freq,
			piAmplitude: t.PiAmplitude, piHalfAmplitude: t.HalfPiAmplitude(), dragBeta: t.DragBeta,
			t1Time: t.T1, t2Star: t.T2Star, t2Echo: t.T2Echo, cliffordError: coherenceLimit(t),
			"anharmonicity": t.Anharmonicity, "dispersive_shift": t.DispersiveShift,
		}
		if d.isRealistic() {
			addTraits(values, t)
			tone.Power = device.PowerOf(values[readoutAmplitude])
		}
		values[readoutFidelity] = readoutFidelityOf(t, tone)
		qubits[qubitName(i)] = values
	}
	for i := range d.Qubits - 1 {
		pair := d.pair(i)
		values := map[string]float64{czAmplitude: pair.Resonance(), czDuration: device.SwapTime(pair.Coupling), "coupling": pair.Coupling}
		if d.isRealistic() {
			values[zzRate] = pair.ZZ()
		}
		pairs[pairName(i)] = values
	}
	return qubits, pairs
}

// addTraits gives 0 for a mode or a defect that the qubit does not have.
func addTraits(values map[string]float64, t device.Transmon) {
	values[piHalfRatio], values[readoutAmplitude] = t.HalfPiAmplitude()/t.PiAmplitude, t.BestReadoutAmplitude()
	values["thermal_population"], values["charge_splitting"] = t.Thermal, t.ChargeSplitting
	values["resonator_asymmetry"], values["spurious_mode_freq"], values["defect_detuning"] = t.Asymmetry, 0, 0
	if t.Mode.Height > 0 {
		values["spurious_mode_freq"] = t.Mode.Freq
	}
	if t.Defect.Coupling > 0 {
		values["defect_detuning"] = t.Defect.Detuning
	}
}

// readoutFidelityOf is what readout_discrimination finds, to which a qubit that
// starts excited looks like a misreading.
func readoutFidelityOf(t device.Transmon, tone device.Tone) float64 {
	fidelity := t.Confusion(tone).Fidelity()
	return fidelity - t.Thermal*(2*fidelity-1)
}

// coherenceLimit is the error per Clifford of perfect pulses. Twenty of the 24
// Cliffords take one pulse, and the rest none.
func coherenceLimit(t device.Transmon) float64 {
	return 20.0 / 24 * device.PulseWidth * (1/t.T1 + 2/t.T2Star) / 6
}

// Errors returns what the calibration achieves on the device, and what the true
// values would. Each qubit has a gate_error and a readout_error, and each pair a
// cz_error. They come from the truth, and must never reach an agent.
func (s Setup) Errors() (achieved, best map[string]map[string]float64) {
	ideal := Setup{Device: s.Device, Calibration: designCalibration(s.Device.Qubits, s.Device.isRealistic())}
	ideal.calibrate(func(truth, _ float64) float64 { return truth })
	return s.errors(), ideal.errors()
}

func (s Setup) errors() map[string]map[string]float64 {
	errors := map[string]map[string]float64{}
	for i, name := range s.QubitNames() {
		q := s.drivenQubit(i)
		errors[name] = map[string]float64{"gate_error": (q.gateError(1) + q.gateError(0.5)) / 2, "readout_error": 1 - q.confusion().Fidelity()}
	}
	for i, name := range s.PairNames() {
		errors[name] = map[string]float64{"cz_error": czError(s.Device.pair(i), known{s.Calibration, i})}
	}
	return errors
}

// gateError is the infidelity of a calibrated pulse, averaged over the six
// cardinal states, which equals the average over all states.
func (q drivenQubit) gateError(turns float64) float64 {
	parities, fidelity := q.Parities(), 0.0
	for _, t := range parities {
		for _, b := range []device.Bloch{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}} {
			start := device.State{Bloch: b}
			got, want := t.Drive(start, q.pulse(turns, 0)), start.Turn(device.Bloch{X: 1}, turns*math.Pi)
			fidelity += (1 - got.Leaked + got.X*want.X + got.Y*want.Y + got.Z*want.Z) / 2
		}
	}
	return 1 - fidelity/float64(6*len(parities))
}

// czError is the average infidelity of the calibrated flux pulse, from its phases,
// its leakage and, to first order, both qubits' relaxation.
func czError(pair device.Pair, k known) float64 {
	duration := k.pair(czDuration)
	phase, both := pair.Flux(k.pair(czAmplitude), duration)
	turn := cmplx.Rect(1, phase-k.pair(czPhase))
	overlap, kept := cmplx.Abs(2+turn-turn*both), cmplx.Abs(both)
	relaxation := duration * (1/pair.High.T1 + 2/pair.High.T2Star + 1/pair.Low.T1 + 2/pair.Low.T2Star) / 5
	return 1 - (overlap*overlap+3+kept*kept)/20*(1-min(relaxation, 0.75))
}
